/** One state that a call may be in. The oracle keeps every state that explains what the gate has done so far. */
import type { Broken } from "../../../../models/machine.ts";
import type { Verdict } from "../../../protocol/values.ts";
import type { Behaviour } from "./behaviours.ts";
import type { Conditions } from "./deployment.ts";
import {
  type ActionResult,
  type GateAction,
  type Inputs,
  type ModelRecord,
  perform,
  unproposed,
  yesIn,
} from "./model-record.ts";

/** One decision about a call, and all that followed from it. */
interface ProposalHistory {
  readonly record: ModelRecord;
  readonly madeUnder?: Conditions;
}

/** What the model is told, and the verdict that it is told once the call has its yes. */
type AgentView = Inputs & { readonly verdictAfterYes: Verdict; readonly isFaulty?: boolean };

/** Where a call stands, and what the current step has done to it. */
export interface CallState {
  /** One, unless the gate has decided afresh on a retry. */
  readonly proposals: readonly ProposalHistory[];
  /** For each step that made the call, the index of the proposal that its reply was about. */
  readonly proposalOf: Readonly<Record<number, number>>;
  readonly asked: boolean;
  readonly ran: boolean;
  readonly refused: readonly Broken[];
  /** Whether policy or an extension failed, or the call was not taken in. */
  readonly faulted?: boolean | undefined;
  /** Since when the step's answer has been on record, if it is. */
  readonly taken?: "now" | "before" | undefined;
}

const blank: ProposalHistory = { record: unproposed };

/** The state of a call that has not been made. */
export const unmade: CallState = { proposals: [blank], proposalOf: {}, asked: false, ran: false, refused: [] };

/** Ends that a person or a run brought about. Expiry, staleness and denial hold for one proposal only. */
const finalEnds: readonly unknown[] = ["consumed", "declined", "dismissed", "withdrawn"];

/** How a person or a run has ended the call, if one has. */
export function finalEnd({ proposals }: CallState): unknown {
  return proposals.map(({ record }) => record.slots.end).findLast((end) => finalEnds.includes(end));
}

/** How the latest proposal has ended, if it has. */
export function latestEnd({ proposals }: CallState): unknown {
  return proposals.at(-1)?.record.slots.end ?? undefined;
}

/** Whether the gate has decided about the call. */
export function isProposed({ proposals }: CallState): boolean {
  return proposals.some(({ record }) => record !== unproposed);
}

/** Whether the gate has ever made a question of the call. */
export function hasQuestion({ proposals }: CallState): boolean {
  return proposals.some(({ record }) => record.deadline !== undefined);
}

/** Whether the latest proposal has its yes. */
export function hasYes({ proposals }: CallState): boolean {
  return yesIn((proposals.at(-1) ?? blank).record) !== undefined;
}

/** Whether an end is one that an approver's no brings about. */
export function isStopped(end: unknown): boolean {
  return end !== "consumed" && finalEnds.includes(end);
}

/** Whether some question about the call has neither ended nor passed its deadline. */
export function hasOpenQuestion({ proposals }: CallState, now: number): boolean {
  return proposals.some(({ record }) => !record.slots.end && now < (record.deadline ?? now));
}

/** The same state, before the next step. */
export function settled({ proposals, proposalOf }: CallState): CallState {
  return { proposals, proposalOf, asked: false, ran: false, refused: [] };
}

/**
 * The states that one behaviour can lead to. The first is the protocol's own.
 *
 * @param callStep numbers the step that made the call. Its answers go to the proposal that its reply was about.
 */
export function advance(
  state: CallState,
  behaviour: Behaviour,
  conditions: Conditions,
  callStep?: number,
): CallState[] {
  const proposals = behaviour.afresh ? [...state.proposals, blank] : state.proposals;
  const known = callStep === undefined ? undefined : state.proposalOf[callStep];
  const index = behaviour.afresh ? proposals.length - 1 : (known ?? proposals.length - 1);
  const proposalOf =
    callStep === undefined || known !== undefined ? state.proposalOf : { ...state.proposalOf, [callStep]: index };
  const before = proposals[index] ?? blank;
  const mayRun = behaviour.afresh !== "same" || finalEnd(state) === undefined;

  const states: CallState[] = [];
  for (const view of viewsOf(before, conditions)) {
    const { record, asked, ran, refused, taken } = performAll(before.record, behaviour.actions, view);
    if (ran ? !mayRun || state.ran : behaviour.onlyIfItRuns) continue;
    const after = record === before.record ? before : { record, madeUnder: before.madeUnder ?? conditions };
    states.push({
      proposals: proposals.with(index, after),
      proposalOf,
      asked: state.asked || (asked && !behaviour.unseen),
      ran: state.ran || (ran && !behaviour.unstarted),
      faulted: view.isFaulty,
      taken,
      refused: state.refused.length > 0 ? state.refused : refused,
    });
  }
  return states;
}

/** Each way in which a gate may see what is now deployed, for a proposal that it made earlier. */
function viewsOf({ madeUnder: then }: ProposalHistory, conditions: Conditions): AgentView[] {
  const { now, ttl, verdict, snapshot, escalations, strict } = conditions;
  const mayMissChange = then?.snapshot.required === snapshot.required && then.snapshot.optional !== snapshot.optional;
  const snapshots = mayMissChange ? [snapshot, then.snapshot] : [snapshot];
  // A yes need not be lost because policy has stopped asking for one.
  const keepsYes = then?.verdict === "confirm" && verdict === "allow";
  const afterYes: Verdict[] = !keepsYes ? [verdict] : strict ? ["confirm"] : ["confirm", "allow"];
  const view = (seen: Conditions["snapshot"], verdictAfterYes: Verdict, escalation: Verdict): AgentView => {
    return { now, ttl, strict, verdict, verdictAfterYes, escalation, version: `${seen.required} ${seen.optional}` };
  };
  // After a fault a gate knows no new verdict. It may have seen a change to the registry by then.
  const { verdict: known, snapshot: earlier } = then ?? conditions;
  const faulty = (seen: Conditions["snapshot"]): AgentView => ({
    ...view(seen, known, "allow"),
    verdict: known,
    isFaulty: true,
  });
  return escalations.flatMap((escalation) =>
    escalation === "fault"
      ? [earlier, snapshot].map(faulty)
      : snapshots.flatMap((seen) => afterYes.map((verdictAfterYes) => view(seen, verdictAfterYes, escalation))),
  );
}

function performAll(
  start: ModelRecord,
  actions: readonly GateAction[],
  view: AgentView,
): ActionResult & Pick<CallState, "taken"> {
  let sofar: ActionResult = { record: start, asked: false, ran: false, refused: [] };
  let taken: CallState["taken"];
  for (const action of actions) {
    if (view.isFaulty && (action.do === "propose" || action.do === "dispatch")) continue;
    const inputs = yesIn(sofar.record) ? { ...view, verdict: view.verdictAfterYes } : view;
    const { record, asked, ran, refused } = perform(sofar.record, action, inputs);
    if (view.strict && isOnRecord(action, record)) taken ??= isOnRecord(action, start) ? "before" : "now";
    sofar = {
      record,
      asked: sofar.asked || asked,
      ran: sofar.ran || ran,
      refused: sofar.refused.length > 0 ? sofar.refused : refused,
    };
  }
  return { taken, ...sofar };
}

/** Whether a record holds what the approver says with this action. */
function isOnRecord(action: GateAction, record: ModelRecord): boolean {
  const { end } = record.slots;
  if (action.do === "withdraw") return isStopped(end);
  const isYes = action.do === "respond" && action.response === "affirmative" && action.differs.length === 0;
  return isYes && yesIn(record) !== undefined && (!end || end === "consumed");
}

/** The first of each set of states that nothing can tell apart. */
export function distinct(states: readonly CallState[]): CallState[] {
  const byKey = new Map<string, CallState>();
  for (const state of states) {
    let key = `${state.asked} ${state.ran} ${state.faulted} ${state.taken}`;
    // A prompt tells of the chain that was consulted, which the model's record does not.
    for (const { record, madeUnder } of state.proposals) key += ` ${record.id} ${madeUnder?.strict && madeUnder.chain}`;
    for (const step in state.proposalOf) key += ` ${step}:${state.proposalOf[step]}`;
    if (!byKey.has(key)) byKey.set(key, state);
  }
  return [...byKey.values()];
}
