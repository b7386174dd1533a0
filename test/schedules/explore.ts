/** Runs every schedule of a scenario on real gates, and has each judged. */
import { setImmediate } from "node:timers/promises";
import { Choices } from "./choices.ts";
import { Listings } from "./listings.ts";
import { approversOf, Facts, statusOf } from "./oracle/facts.ts";
import { type CallName, describe, epoch, type Request } from "./requests.ts";
import type { Family, Scenario } from "./scenarios.ts";
import { Schedule, type Snapshot } from "./schedule.ts";
import type { Start } from "./starts.ts";
import { Workers } from "./workers.ts";

export interface Exploration {
  /** Each is counted once, however often it was run. */
  readonly schedules: number;
  /** The first schedule that broke a rule. It ends the exploration. */
  readonly violation?: { readonly rule: string; readonly report: string };
}

/** A worker that takes no part in a race. */
const bystander = 3;
const month = 30 * 86_400;

/** Explores a family's scenarios from each start. Of the schedules that break one rule, it reports the shortest. */
export async function exploreFamily(family: Family, starts: readonly Start[]) {
  const count = { scenarios: 0, schedules: 0 };
  const reports = new Map<string, string>();
  for (const start of starts) {
    const followedUp = new Set<string>();
    for (const scenario of family.scenarios(start)) {
      const { schedules, violation } = await explore(scenario, followedUp);
      count.scenarios++;
      count.schedules += schedules;
      if (violation && !(reports.get(violation.rule)?.length <= violation.report.length)) {
        reports.set(violation.rule, violation.report);
      }
    }
  }
  return { ...count, violations: [...reports.values()] };
}

/** @param followedUp What races from the same start have left behind, where that has been followed up already. */
export async function explore(scenario: Scenario, followedUp = new Set<string>()): Promise<Exploration> {
  await setImmediate();
  const workers = new Workers(scenario);
  try {
    return await enumerate(workers, scenario, followedUp);
  } finally {
    workers.release();
  }
}

async function enumerate(workers: Workers, scenario: Scenario, followedUp: Set<string>): Promise<Exploration> {
  const { requests, faults, isOneWorker, isReduced } = scenario;
  const setUp = await reachStart(workers, scenario);
  if (setUp.facts.violations.length > 0) return { schedules: 0, violation: violationOf(scenario, setUp) };
  const start: Snapshot = setUp.snapshot();
  const cached = workers.caches.save();
  const listings = requests.length > 1 ? new Listings() : undefined;
  for (const [, [claim]] of start.writes) listings?.add(claim.listing);

  let choices = new Choices();
  async function race() {
    workers.caches.restore(cached);
    choices.rewind();
    const schedule = new Schedule(workers, start);
    return { schedule, failed: await schedule.race(requests, { choices, faults, isOneWorker, isReduced, listings }) };
  }

  for (let schedules = 0; ; ) {
    let { schedule, failed } = await race();
    if (listings?.takeRefutation()) {
      choices = new Choices();
      schedules = 0;
      continue;
    }
    if (!schedule.isRepeat) schedules++;
    if (!schedule.isRepeat && schedule.facts.violations.length === 0) {
      const left = leftBy(schedule, scenario, workers);
      const isNew = (key: string) => followedUp.size < followedUp.add(key).size;
      if (isNew(left)) await followUp(schedule, scenario, []);
      if (schedule.facts.violations.length === 0 && failed.length > 0 && isNew(`${left} ${failed.map(describe)}`)) {
        ({ schedule, failed } = await race());
        await followUp(schedule, scenario, failed);
      }
    }
    if (schedule.facts.violations.length > 0) return { schedules, violation: violationOf(scenario, schedule) };
    if (!choices.advance()) return { schedules };
  }
}

/** All that the follow-up of a race depends on: its records and, on one worker, what is cached. */
function leftBy({ written }: Schedule, { requests, isOneWorker }: Scenario, { caches }: Workers): string {
  const cached = isOneWorker ? caches.save().map(([, key, chain]) => [key, Object.keys(chain.slots)]) : "";
  return `${written} ${cached} ${latestClock(requests)} ${callsIn(requests)}`;
}

async function reachStart(workers: Workers, { start, requests, cache, isOneWorker }: Scenario): Promise<Schedule> {
  const schedule = new Schedule(workers, { facts: new Facts(start), now: epoch, writes: [] });
  const look = async () => {
    for (const worker of isOneWorker ? [0] : requests.keys()) {
      for (const { name } of schedule.facts.stored) await schedule.alone({ does: "history", call: name }, worker);
    }
  };
  for (const [place, request] of start.after.entries()) {
    await schedule.alone(request, bystander);
    await learnHandles(schedule, bystander);
    if (place === 0 && cache === "outdated") await look();
  }
  if (cache === "current") await look();
  schedule.now += start.wait ?? 0;
  return schedule;
}

/** Finds out each call's id and digest as a person would, even where no event has told of it. */
async function learnHandles(schedule: Schedule, worker: number): Promise<void> {
  for (const { name, id, digest, needs } of schedule.facts.stored) {
    const call = name === "edit" ? "first" : name;
    if (!id) await schedule.alone({ does: "find", call }, worker);
    if (!digest && typeof needs === "object") await schedule.alone({ does: "prompt", call }, worker);
  }
}

/**
 * Takes each call to its end, with nothing else going wrong, and looks at it on the way and after pruning. The oracle
 * lets no request be refused or put off without cause, so this shows that a call with a yes can still run.
 */
async function followUp(schedule: Schedule, { requests, isOneWorker }: Scenario, again: Request[]): Promise<void> {
  const { facts } = schedule;
  const worker = isOneWorker ? 0 : bystander;
  const send = (request: Request) => schedule.alone(request, worker);
  const sent = () => callsIn([...requests, ...facts.stored.map(({ name }) => ({ call: name }))]);
  async function look() {
    await learnHandles(schedule, worker);
    for (const { name } of facts.stored) await send({ does: "history", call: name });
    await send({ does: "calls" });
    if (facts.grantUses) await send({ does: "grants" });
  }

  schedule.now += latestClock(requests);
  for (const request of again) await send({ ...request, ahead: 0, tool: undefined });
  await look();
  for (const by of facts.policy.approvers ?? []) await send({ does: "pending", by });

  for (const call of sent()) await send({ does: "dispatch", call });
  await learnHandles(schedule, worker);
  for (const call of facts.stored.filter((call) => statusOf(call) === "confirmation_required")) {
    for (const by of approversOf(call)) if (!call.isAffirmed) await send({ does: "yes", call: call.name, by });
    await send({ does: "resume", call: call.name });
  }

  for (let round = 0; round < 2; round++) {
    schedule.now += month;
    await send({ does: "prune" });
    if (facts.stored.every(({ pruned }) => pruned)) break;
    for (const call of facts.stored.filter((call) => statusOf(call) === "unknown")) {
      await send({ does: "resolve", call: call.name, by: "frank", outcome: "failed" });
    }
  }
  for (const { name, pruned } of facts.stored) facts.demand(pruned, `${name} is never pruned`);
  await look();
  for (const call of sent()) await send({ does: "dispatch", call });
}

/** The agent's calls that these requests are about. */
function callsIn(requests: readonly Pick<Request, "call">[]): CallName[] {
  return [...new Set(requests.map(({ call = "first" }) => (call === "edit" ? "first" : call)))].sort();
}

function latestClock(requests: readonly Request[]): number {
  return Math.max(0, ...requests.map(({ does, ahead = 0 }) => (does === "wait" ? 0 : ahead)));
}

function violationOf({ start, requests, cache, isOneWorker }: Scenario, schedule: Schedule) {
  const [rule] = schedule.facts.violations;
  const where = `${isOneWorker ? "on one worker" : "on separate workers"}, cache ${cache}`;
  const heading = `${rule}\n  from: ${start.name}\n  race: ${requests.map(describe).join(" | ")}, ${where}`;
  return { rule, report: [heading, ...schedule.trace()].join("\n    ") };
}
