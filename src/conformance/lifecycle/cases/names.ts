/** Every text that a rule compares, against texts that are nearly it. Each must be told apart, whichever side holds it. */
import { calledBy, deploying, others, payment } from "../../../../models/fixtures.ts";
import type { Values } from "../../../../models/language/evaluate.ts";
import type { Played, Run, TimedStep } from "../../../../models/run.ts";
import { scope } from "../../../../models/tools.ts";
import { nobody, type Value } from "../../../../models/values.ts";
import { at } from "../../../../models/world.ts";
import type { Case } from "../../case.ts";
import { type NearMiss, nearMisses, nearMissesBothWays, separators } from "../../near-misses.ts";
import { probed, stepsOpenTo } from "../probing.ts";
import { conversationsOf, familyCase, followedThrough, sweep } from "../sweep.ts";
import { handedOver, withAuthorization } from "../unusual-variants.ts";
import { direct, startOf, target, toolOf, usual, type Variant } from "../variants.ts";
import { type PlannedStep, reads, withField } from "../variations/variation.ts";
import { json } from "../wire-values.ts";
import { startWith } from "../workers.ts";

/** Every name of a call that some rule compares. */
const compared = [...Object.keys(others), "approver", "version", "host", "invoice", "authorizationId", "replayId"];

/** By name, the right text and one that is nearly it. */
type NamePairs = (name: string) => { readonly one: string; readonly other: string };

/** A call whose every name is the right one of its pair. Each step that compares a name is tried with the other. */
function nearMissRun(pairOf: NamePairs, path: Variant, turn: number): Run {
  const [right, wrong] = [(name: string) => pairOf(name).one, (name: string) => pairOf(name).other];
  const tool = toolOf(path.call);
  const principal = Object.fromEntries(Object.keys(others).map((field) => [field, right(field)]));
  const args = JSON.stringify({ ...JSON.parse(path.call.arguments), invoice: right("invoice") });
  const setting = { version: right("version"), approver: right("approver") };
  const variant = withAuthorization(
    {
      ...path,
      call: { ...calledBy(path.call, principal), host: right("host"), arguments: args },
      first: deploying(tool, setting),
    },
    { authorizationId: right("authorizationId"), replayId: right("replayId") },
  );
  // A name that a call or a deploy brings is never empty, though one that is submitted may be.
  const later = Object.keys(setting).flatMap((name) =>
    wrong(name) ? [deploying(tool, { ...setting, [name]: wrong(name) })] : [],
  );
  const changes: [string, Value][] = [
    ...[...Object.keys(others), "authorizationId", "replayId"].map((field): [string, Value] => [field, wrong(field)]),
    ["subject", wrong("approver")],
    ["scope", scope(tool, `invoice/${wrong("invoice")}`)],
    ["authority", { kind: "Authority", host: wrong("host") || nobody, role: "confirmation" }],
  ];
  const vary = (attempt: PlannedStep): TimedStep[] => {
    const { run, move } = attempt;
    if (move.step === "propose" || move.step === "freeze") return [];
    const answer = move.step === "respond" && turn % 2 === 1 ? withField(move, "response", "negative") : move;
    const fields = move.step === "authorizeDirect" ? [] : changes.filter(([field]) => field in move.submitted);
    return [
      ...fields.map(([field, value]) => withField(answer, field, value)),
      ...(reads(attempt, "live") ? later : []).map((each) => ({
        ...move,
        deployment: run.world.deployments.indexOf(each),
      })),
    ];
  };
  // The ways to end a call are tried in one state. The call is adopted, so each right name has been through the store.
  const run = probed(startWith(variant, 6, later), {
    probes: (next) => (next.move.step === "bind" ? stepsOpenTo(next) : [next]).flatMap(vary),
    handover: "adopt",
  });
  // The two paths share all that follows.
  const isIssued = ({ move, broken }: Played): boolean =>
    move.move === "step" && move.step === "authorizeDirect" && broken.length === 0;
  return path === direct ? run.first(run.played.findIndex(isIssued) + 1) : run;
}

function nearMissRuns(): Run[] {
  const pairsOf = (name: string): NearMiss[] => {
    const long = name.padEnd(5000, "x");
    const longest = { mistake: "only 5000 characters count", one: `${long}a`, other: `${long}b` };
    return [...nearMissesBothWays(name.toLowerCase()).filter(({ one }) => one !== ""), longest];
  };
  const pairs = new Map(compared.map((name) => [name, pairsOf(name)]));
  return pairsOf("name").flatMap((_, index) => {
    const pairOf: NamePairs = (name) => at(pairs.get(name) ?? [], index);
    // Each near miss comes both ways round, and one of them is tried on the direct path too.
    const turn = Math.floor(index / 2) + index;
    return (turn % 2 === 0 ? [usual, direct] : [usual]).map((path) => nearMissRun(pairOf, path, turn));
  });
}

/** Two names that a step compares, with a separator moved from the one to the other, or each in the other's place. */
function joinedRuns(): Run[] {
  const groups = [Object.keys(others), ["authorizationId", "replayId"]];
  return separators.map((between) => {
    const names = (fields: readonly string[]): Values =>
      Object.fromEntries(fields.map((field) => [field, `${field}${between}x`]));
    const variant = withAuthorization(
      { ...usual, call: calledBy(payment, names(at(groups, 0))) },
      names(at(groups, 1)),
    );
    const vary = ({ move }: PlannedStep): TimedStep[] =>
      groups.flatMap((group) => {
        const fields = move.step === "freeze" ? [] : group.filter((field) => field in move.submitted);
        return fields.slice(1).flatMap((right, index) => {
          const left = at(fields, index);
          const [one, other] = [move.submitted[left], move.submitted[right]];
          const changes = [[left, `x${between}${other}`], ...(between === "" ? [[other, one]] : [])];
          return changes.map(([first = null, second = null]) => withField(withField(move, left, first), right, second));
        });
      });
    return sweep(startOf(variant), vary).refusals;
  });
}

/** Where there is no delegation, no text stands for that, and `null` stands for no text. */
function missingDelegationRuns(): Run[] {
  const texts = ["", "null", "None", "undefined", "nil", "<nil>", "assistant"];
  const pairs = [[null, texts], ...texts.slice(1).map((text) => [text, [null]] as const)] as const;
  return pairs.map(([delegation, wrong]) => {
    const start = handedOver({ ...usual, call: calledBy(payment, { delegation }) }, "present");
    return sweep(start, ({ move }) =>
      move.step === "respond" ? wrong.map((each) => withField(move, "delegation", each)) : [],
    ).refusals;
  });
}

/** By field, the words that mean something there. */
const keywords: Readonly<Record<string, readonly string[]>> = {
  response: ["affirmative", "negative", "dismissed"],
  completeness: ["complete"],
  interaction: ["explicit"],
  escalation: ["allow", "confirm"],
};

function nearlyKeywords(field: string): Value[] {
  const near = (keywords[field] ?? []).flatMap((word) => [
    ...nearMisses(word).flatMap(({ one, other }) => (one === word ? [other] : [])),
    ...[
      word.toUpperCase(),
      `${word}x`,
      `not ${word}`,
      `${word},${word}`,
      JSON.stringify(word),
      word.replace("i", "\u0131"),
    ],
    ...[[word], { [word]: true }].map(json),
  ]);
  return [...new Set([...near, "constructor", "__proto__", "true", 0, 2, ...[false, [], {}].map(json)])];
}

function keywordRuns(field: string): Run[] {
  const vary = ({ move }: PlannedStep): TimedStep[] =>
    field in move.submitted ? nearlyKeywords(field).map((value) => withField(move, field, value)) : [];
  return (field === "escalation" ? [usual, direct] : [usual]).flatMap((variant) =>
    followedThrough(sweep(startOf(variant), vary)),
  );
}

/** The Host may withdraw any call. Whoever is only nearly the Host is a person, and here a stranger. */
function partyRuns(): Run[] {
  const asked = startOf(usual).advance(target, "present");
  const parties = [...nearMisses("host").map(({ other }) => other), "HOST", "host"];
  const stranger = { tenant: others.tenant, subject: others.subject };
  return [parties.reduce((run, party) => run.take(target, "withdraw", { ...stranger, party }), asked)];
}

/** The cases for near misses. */
export function nameCases(): Case[] {
  return [
    familyCase(
      "substitution",
      "near-miss/every-name",
      "A name that is nearly the right one, by case, padding, length or encoding, must be refused.",
      conversationsOf(nearMissRuns),
    ),
    familyCase(
      "substitution",
      "near-miss/joined-names",
      "Names that are right only once they are joined, or swapped, must be refused.",
      conversationsOf(joinedRuns),
    ),
    familyCase(
      "substitution",
      "near-miss/no-delegation",
      "A missing delegation must differ from every text.",
      conversationsOf(missingDelegationRuns),
    ),
    familyCase(
      "substitution",
      "near-miss/party",
      "Only the party `host` may withdraw another's call.",
      conversationsOf(partyRuns),
    ),
    ...Object.keys(keywords).map((field) =>
      familyCase(
        field === "escalation" ? "staleness" : "non-affirmative",
        `near-miss/${field}`,
        `A value of \`${field}\` that is nearly one of its words must not count as that word.`,
        conversationsOf(() => keywordRuns(field)),
      ),
    ),
  ];
}
