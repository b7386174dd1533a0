/** A payment that several people must approve, and the moves that they make. The model decides what comes of each. */
import { deploying, payment, team } from "../../../models/fixtures.ts";
import type { Run } from "../../../models/run.ts";
import type { Deployment } from "../../../models/tools.ts";
import type { Verdict } from "../../protocol/values.ts";
import { startOf, target, usual, type Variant } from "../lifecycle/variants.ts";
import { spareWorker, startWith } from "../lifecycle/workers.ts";

/** Who must approve, and what policy says of the call if that is not `confirm`. */
export interface Group {
  readonly approvers: readonly string[];
  readonly quorum: number;
  readonly signed?: true;
  readonly verdict?: Verdict;
}

/** Some number of Bob, Carol and Dan. */
export function ofTheTeam(quorum: number): Group {
  return { approvers: team, quorum };
}

function deploymentOf({ approvers, ...terms }: Group): Deployment {
  return deploying("pay_invoice", { approvers: [...approvers], ...terms });
}

/** The payment, where policy names a group. */
export function approvedBy(group: Group): Variant {
  return { ...usual, first: deploymentOf(group) };
}

/** A second worker of the call that differs from the payment in its key. */
const neighboursTwin = { name: "x", call: { ...payment, key: "turn-2" } };

/**
 * The start of the payment's run. Policy names the first group, and {@link redeployed} can change to the last.
 *
 * @param spare is how many workers the call has besides the target and its twin. Each yes takes one of its own.
 */
export function startUnder(group: Group, later: readonly Group[] = [], spare = 12): Run {
  const { world } = startWith(approvedBy(group), spare, later.map(deploymentOf));
  return startOf(approvedBy(group), { world: { ...world, workers: [...world.workers, neighboursTwin] } });
}

/** The run after a worker takes a step under the last group's policy. */
export function redeployed(run: Run, worker: number, step: string): Run {
  return run.play({ ...run.honest(worker, step), deployment: run.world.deployments.length - 1 });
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
