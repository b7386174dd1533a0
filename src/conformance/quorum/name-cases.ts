/** Lists of approvers, of signers and of keys, against those that are nearly the same. */
import { team } from "../../../models/fixtures.ts";
import type { Run, TimedStep } from "../../../models/run.ts";
import { namesIn } from "../../../models/values.ts";
import { at } from "../../../models/world.ts";
import type { Case } from "../case.ts";
import type { StepProfile } from "../lifecycle/conditions.ts";
import { probed, stepsOpenTo } from "../lifecycle/probing.ts";
import { conversationsOf, familyCase } from "../lifecycle/sweep.ts";
import { target } from "../lifecycle/variants.ts";
import { signatureOn } from "../lifecycle/variations/kinds.ts";
import { type PlannedStep, reads, withField } from "../lifecycle/variations/variation.ts";
import { spareWorker } from "../lifecycle/workers.ts";
import { nearMisses, separators } from "../near-misses.ts";
import { answeredBy, type Group, shownTo, startUnder } from "./team.ts";

/** A call that is tried under each later policy, at each step that reads it. */
function redeployedTo(decided: Group, later: readonly Group[]): Run {
  const start = startUnder(decided, later, 6);
  const deployments = [...start.world.deployments.keys()].slice(-later.length);
  const probes = (next: PlannedStep): TimedStep[] => {
    const reading = (next.move.step === "consume" ? stepsOpenTo(next) : [next]).filter(
      (attempt) => attempt.move.step !== "propose" && reads(attempt, "live"),
    );
    return deployments.flatMap((deployment) => reading.map(({ move }) => ({ ...move, deployment })));
  };
  return probed(start, { probes, handover: "adopt" });
}

/** Two lists, in which the names at each place are one pair of near misses. No name is near that of another place. */
function nearLists(): [string[], string[]][] {
  const pairs = nearMisses("name")
    .map((_, index) => at(nearMisses(`${"abcdefghijklmnopqrstuvwxyz".charAt(index).repeat(2)}name`), index))
    .filter(({ other }) => other !== "");
  const [ones, others] = [pairs.map(({ one }) => one), pairs.map(({ other }) => other)];
  return [
    [ones, others],
    [others, ones],
  ];
}

function nearPolicies(): Run[] {
  const ofOne = (approvers: readonly string[]): Group => ({ approvers, quorum: 1 });
  const allowing = (approvers: readonly string[]): Group => ({ ...ofOne(approvers), verdict: "allow" });
  const many = Array.from({ length: 300 }, (_, index) => `approver-${1000 + index}`);
  const joined = separators.flatMap((between) => [[`bob${between}carol`, "dan"], [team.join(between)]]);
  return [
    // Whom policy names is part of its snapshot even where nobody is asked, which makes for the shortest runs.
    ...nearLists().map(([listed, near]) =>
      redeployedTo(
        allowing(listed),
        near.map((name, index) => allowing(listed.with(index, name))),
      ),
    ),
    ...separators.map((between) =>
      redeployedTo(allowing([`bob${between}carol`, "dan"]), [allowing(["bob", `carol${between}dan`]), allowing(team)]),
    ),
    redeployedTo(ofOne(team), joined.map(ofOne)),
    redeployedTo(
      { approvers: many, quorum: 2 },
      [many.with(0, "a"), many.with(150, `${many[150]}a`), many.with(-1, "z"), many.toReversed()].map((approvers) => ({
        approvers,
        quorum: 2,
      })),
    ),
    // Names that a locale's order takes for equal must still be sorted in one way.
    redeployedTo(ofOne(["zo\u00eb", "zoe\u0308", "Zoe", "zoe"]), [ofOne(["zoe", "Zoe", "zoe\u0308", "zo\u00eb"])]),
  ];
}

/** Whoever is only nearly listed can neither be shown the question nor withdraw it, and nor can two who are, joined. */
function nearApprovers(): Run[] {
  const joined = separators.flatMap((between) => [`bob${between}carol`, team.join(between)]);
  const split = separators.map((between) => `bob${between}carol`);
  return [...nearLists(), [team, joined], [split, ["bob", "carol"]]].map(([approvers = [], outsiders = []]) => {
    const asked = startUnder({ approvers, quorum: 2 }).advance(target, "present");
    return outsiders
      .reduce((run, subject) => run.take(target, "present", { subject }).take(target, "withdraw", { subject }), asked)
      .advance(target);
  });
}

/** Each pair of near misses has both of its texts in one list, and in the other way round in the other. */
function twins(): string[][] {
  return nearLists().map(([first, second]) => first.flatMap((name, index) => [name, at(second, index)]));
}

/** Names that are nearly the same count as so many people. Before the last yes, none of them can agree again. */
function nearSigners(): Run[] {
  return twins().map((approvers, turn) => {
    const start = startUnder({ approvers, quorum: approvers.length }, [], 90);
    const agree = (run: Run, subject: string): Run => answeredBy(run, subject, spareWorker(run));
    const allButOne = approvers.slice(0, -1).reduce(agree, start);
    const adopted = allButOne.take(target, "adopt");
    const again = approvers
      .slice(0, -1)
      .filter((_, index) => index % 2 === turn)
      .reduce((run, subject) => {
        const copy = spareWorker(run);
        return answeredBy(run.fork(target, copy), subject, copy);
      }, adopted);
    return again.advance(target).advance(spareWorker(again));
  });
}

/** The same for keys. Each of the last two yeses first tries every key before it. */
function nearKeys(): Run[] {
  return twins().map((keys) => {
    const approvers = keys.map((_, index) => `approver-${index}`);
    const earlier = ({ run, move }: PlannedStep): number =>
      namesIn(run.held(move.worker, "endorsement")?.signers).length;
    const signedWith = (attempt: PlannedStep, key: string): TimedStep =>
      withField(attempt.move, "signature", signatureOn(attempt, key));
    return probed(startUnder({ approvers, quorum: keys.length, signed: true }, [], keys.length), {
      instead: (next) => (next.move.step === "respond" ? signedWith(next, at(keys, earlier(next))) : next.move),
      probes: (next) =>
        next.move.step === "respond" && earlier(next) >= keys.length - 2
          ? keys.slice(0, earlier(next)).map((key) => signedWith(next, key))
          : [],
    });
  });
}

/** Each approver is shown the question, and an answer or a signature then names one who is nearly them, and listed too. */
function nearAnswers(signed?: true): Run[] {
  return nearLists().map(([shown, near]) => {
    const asked = startUnder(
      { approvers: [...shown, ...near], quorum: 1, ...(signed && { signed }) },
      [],
      shown.length,
    ).advance(target, "present");
    const attacked = shown.reduce((before, subject, index) => {
      const copy = spareWorker(before);
      const run = shownTo(before.fork(target, copy), subject, copy);
      const move = run.honest(copy, "respond");
      const [other, signature] = [at(near, index), signatureOn({ run, move }, "key")];
      const changes = signed
        ? ["keyHolder", "subject"].map((field) => withField(move, "signature", { ...signature, [field]: other }))
        : [withField(move, "subject", other)];
      return changes.reduce((tried, change) => tried.play(change), run);
    }, asked);
    return attacked.advance(target);
  });
}

/** A statement whose response is only nearly a yes. */
function nearResponses(): Run {
  const responses = nearMisses("affirmative").map(({ other }) => other);
  const probes = (next: PlannedStep): TimedStep[] =>
    (next.move.step === "respond" ? responses : []).map((response) =>
      withField(next.move, "signature", { ...signatureOn(next, "key"), response }),
    );
  return probed(startUnder({ approvers: team, quorum: 1, signed: true }), { probes });
}

/** A call whose approvers, signers and keys have one order by code units, and others by code points, escapes, number or locale. */
function hardToSort(areSigned: boolean): Run {
  const names = ["\uff21", "b", "😀", "10", "a b", "9", "B", "a\n", "a"];
  const start = startUnder({ approvers: names, quorum: names.length, ...(areSigned && { signed: true }) });
  return names.reduce((before, subject, index) => {
    const worker = index === names.length - 1 ? target : spareWorker(before);
    const run = shownTo(before, subject, worker);
    const signature = signatureOn({ run, move: run.honest(worker, "respond") }, at(names.toReversed(), index));
    return run.take(worker, "respond", areSigned ? { signature } : {}).advance(worker);
  }, start);
}

/** That call, and one whose list names one approver twice, which is bound as a single approver. */
export function hardLists(areSigned: boolean): Run[] {
  const repeated = startUnder({ approvers: ["bob", "bob"], quorum: 1, ...(areSigned && { signed: true }) });
  return [hardToSort(areSigned), repeated.take(target, "propose")];
}

function family(profile: StepProfile, attack: string, name: string, summary: string, runs: () => Run[]): Case {
  return familyCase(attack, `near-miss/${name}`, summary, conversationsOf(runs, profile));
}

/** The cases for the names of a group. */
export function groupNameCases(): Case[] {
  return [
    family(
      "quorum",
      "staleness",
      "lists",
      "A list of approvers that is nearly the one decided, or reads alike once it is joined, must make the call stale.",
      nearPolicies,
    ),
    family("quorum", "substitution", "approvers", "A name that is nearly an approver's must not pass for it.", () => [
      ...nearApprovers(),
      ...nearAnswers(),
    ]),
    family(
      "quorum",
      "replay",
      "signers",
      "Dozens of names that are nearly the same must each count, and count once.",
      nearSigners,
    ),
  ];
}

/** The cases for the names in a signature. */
export function signatureNameCases(): Case[] {
  return [
    family(
      "signed",
      "replay",
      "keys",
      "Dozens of keys whose names are nearly the same must each count, and count once.",
      nearKeys,
    ),
    family(
      "signed",
      "substitution",
      "statements",
      "A signature must be refused if its holder, its approver or its response is only nearly right.",
      () => [...nearAnswers(true), nearResponses()],
    ),
  ];
}
