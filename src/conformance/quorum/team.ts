/** A payment that several people must approve, and the moves that they make. The model decides what comes of each. */
import { deploying, payment, team } from "../../../models/fixtures.ts";
import type { Run } from "../../../models/run.ts";
import { equal } from "../../../models/values.ts";
import { startOf, target, twin, usual, worldAround } from "../lifecycle/variants.ts";

/** Who must approve. */
export interface Group {
  readonly approvers: readonly string[];
  readonly quorum: number;
  readonly signed?: true;
}

/** Some number of Bob, Carol and Dan. */
export function ofTheTeam(quorum: number): Group {
  return { approvers: team, quorum };
}

/** Each yes takes a worker of its own, so the call has this many besides the target and its twin. */
const spareWorkers = 12;

/** A second worker of the call that differs from the payment in its key. */
const neighboursTwin = { name: "x", call: { ...payment, key: "turn-2" } };

/** The start of the payment's run. Policy names the first group, and {@link redeployed} can change to the second. */
export function startUnder(group: Group, later: Group = group): Run {
  const world = worldAround(payment);
  const spare = Array.from({ length: spareWorkers }, (_, index) => ({ name: `w${index + 1}`, call: payment }));
  const deployments = [group, later].map(({ approvers, ...terms }) =>
    deploying("pay_invoice", { approvers: [...approvers], ...terms }),
  );
  return startOf(
    { ...usual, deployment: world.deployments.length },
    {
      world: {
        ...world,
        workers: [...world.workers, ...spare, neighboursTwin],
        deployments: [...world.deployments, ...deployments],
      },
    },
  );
}

/** The run after a worker takes a step under the second group's policy. */
export function redeployed(run: Run, worker: number, step: string): Run {
  return run.play({ ...run.honest(worker, step), deployment: run.world.deployments.length - 1 });
}

/** A worker of the payment that has done nothing yet, other than the target and its twin. */
export function spareWorker(run: Run): number {
  return run.world.workers.findIndex(
    ({ call }, worker) =>
      worker !== target && worker !== twin && equal(call, payment) && run.stateOf(worker) === "idle",
  );
}

/** The run after a worker has proposed or adopted the call, and shown it to someone. */
export function shownTo(run: Run, subject: string, worker = target): Run {
  return run.advance(worker, "present").take(worker, "present", { subject });
}

/** The run after that person has also answered. */
export function answeredBy(run: Run, subject: string, worker = target, response = "affirmative"): Run {
  return shownTo(run, subject, worker).take(worker, "respond", { response });
}

/** The run after each of some people has said yes, each on a spare worker. */
export function agreedBy(run: Run, ...subjects: readonly string[]): Run {
  return subjects.reduce((before, subject) => answeredBy(before, subject, spareWorker(before)), run);
}

/**
 * The run after honest workers have gathered the yeses that are missing, until one runs the tool or is stopped. A reply
 * names no state, so this is how a case sees how many yeses an implementation has counted.
 */
export function completed(run: Run): Run {
  const worker = spareWorker(run);
  if (worker === -1) return run;
  const next = run.advance(worker);
  return next.stateOf(worker) === "endorsed" ? completed(next) : next;
}
