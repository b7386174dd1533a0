/** A worker may have missed any number of claims: the question, each seat, the last yes or the lapse. */
import type { Run, TimedStep } from "../../../models/run.ts";
import { equal } from "../../../models/values.ts";
import { at } from "../../../models/world.ts";
import { fieldOf } from "../../verify/trace/edit.ts";
import type { Case } from "../case.ts";
import { groupBy } from "../group-by.ts";
import { conversationsOf, familyCase } from "../lifecycle/sweep.ts";
import { target } from "../lifecycle/variants.ts";
import { withField } from "../lifecycle/variations/variation.ts";
import { completed, spareWorker } from "../lifecycle/workers.ts";
import { ofTheTeam, startUnder } from "./team.ts";

/** A call under way, and a worker for each length that its record has had. Each is about to make its claim. */
interface Race {
  readonly run: Run;
  readonly workers: readonly number[];
}

/** Each claim that a worker can try, at a time when it is due. */
function claimsOf(run: Run, worker: number): TimedStep[] {
  const due = { lapse: run.held(worker, "challenge")?.expiresAt, expire: run.held(worker, "prospective")?.windowEnd };
  return Object.keys(run.model.chart[run.stateOf(worker)]?.on ?? {}).flatMap((step) => {
    const move = run.honest(worker, step);
    if (step === "lapse" || step === "expire") return [{ ...move, now: Number(due[step]) }];
    if (step === "invalidate") return [withField(move, "escalation", "deny")];
    if (step === "respond") return [move, ...["negative", "dismissed"].map((no) => withField(move, "response", no))];
    return step === "validate" ? [] : [move];
  });
}

/** The race after its last worker has made its claim, on a copy, and another has come as far as the next claim. */
function advanced({ run, workers }: Race): Race {
  const [last, copy] = [at(workers, workers.length - 1), spareWorker(run)];
  const claimed = run.fork(last, copy).take(copy, run.nextStep(last) ?? "");
  const worker = claimed.isOpen(copy) ? copy : spareWorker(claimed);
  const ready = claimed.advanceUntil(worker, (each) => ["respond", "consume"].includes(each.nextStep(worker) ?? ""));
  return { run: ready ?? claimed, workers: [...workers, worker] };
}

/** The race after a copy of the first worker that has the question has lapsed it, whatever seats that has missed. */
function lapsed({ run, workers }: Race): Race {
  const copy = spareWorker(run);
  const forked = run.fork(at(workers, 1), copy);
  return {
    run: forked.playAll(claimsOf(forked, copy).filter(({ step }) => step === "lapse")),
    workers: [...workers, copy],
  };
}

/** The call at each length of its record, with a lapse at each point, and with a seat that is claimed after the lapse. */
function races(quorum: number): Race[] {
  const inOrder: Race[] = [{ run: startUnder(ofTheTeam(quorum)).advance(target, "challenge"), workers: [target] }];
  for (let claims = 0; claims <= quorum; claims++) inOrder.push(advanced(at(inOrder, claims)));
  const lapses = inOrder.slice(1, -1).map(lapsed);
  const seatedLate = lapses.slice(0, 1).map(({ run, workers }) => {
    const copy = spareWorker(run);
    return { run: run.fork(at(workers, 1), copy).take(copy, "respond"), workers };
  });
  return [...inOrder, ...lapses, ...seatedLate];
}

/** The run after each claim that a worker can try, and loses. */
function lost(start: Run, worker: number): Run {
  return claimsOf(start, worker).reduce((run, move) => (start.play(move).refused ? run.play(move) : run), start);
}

/** The kinds of claim that a worker has missed. */
function missedBy(run: Run, worker: number): string {
  const { challenge, seat, answer } = at(run.state.store, worker);
  const { endorsement, yes, ...retained } = run.retainedBy(worker);
  const lastYes = fieldOf(answer, "yes");
  return [
    !equal(challenge, retained.challenge),
    !equal(seat, endorsement),
    !equal(lastYes, yes),
    answer && !lastYes,
  ].join();
}

/** Each worker of each race ends the call. Among those that have missed the same kinds of claim, every ending comes up. */
function raceRuns(): Run[] {
  const enders = [3, 1].flatMap(races).flatMap((race) => race.workers.map((worker) => ({ ...race, worker })));
  const alike = groupBy(enders, ({ run, worker }) => `${run.stateOf(worker)} ${missedBy(run, worker)}`);
  return [...alike.values()].flatMap((group) => {
    const endingsOf = ({ run, worker }: (typeof group)[number]): TimedStep[] =>
      claimsOf(run, worker).filter((move) => at(run.play(move).state.store, worker).end !== null);
    return Array.from({ length: Math.max(group.length, endingsOf(group[0]).length) }, (_, turn) => {
      const ender = at(group, turn % group.length);
      const { run, workers, worker } = ender;
      const endings = endingsOf(ender);
      const ended = lost(run, worker).play(at(endings, turn % endings.length));
      return completed(lost(ended, at(workers, turn % workers.length)));
    });
  });
}

/** The case for races. */
export function raceCase(): Case {
  return familyCase(
    "replay",
    "races/every-missed-claim",
    "A worker must be able to end a call whatever claims it has missed, and must lose each claim that another has made.",
    conversationsOf(raceRuns, "quorum"),
  );
}
