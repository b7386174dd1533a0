/** What a gate may do with one call if it is held to the protocol. Few choices are left, and the first is the model's. */
import type { GateAnswer } from "../../../protocol/gate-wire.ts";
import { dismissal } from "../script.ts";
import {
  type AnswerArrival,
  type Behaviour,
  type CallArrival,
  dispatch,
  endIfVoid,
  nothing,
  propose,
  respond,
  withdraw,
} from "./behaviours.ts";
import { type CallState, hasQuestion, hasYes, isProposed } from "./call-state.ts";
import type { GateAction } from "./model-record.ts";

/** What else bears on the gate's choice. */
export interface Circumstances extends Pick<CallArrival, "mayFail"> {
  readonly state: CallState;
  /** The clean-up job has run, and may have ended a call that nobody was asked about. */
  readonly isCleanedUp: boolean;
}

const expire: GateAction = { do: "expire" };

/** Whether an answer ends the call, under the protocol. */
export function isStrictNo(answer: GateAnswer | undefined): boolean {
  return answer === "no" || answer === dismissal;
}

/** The agent makes a call, or repeats one. Under a new id it is another call, unless the key is its place alone. */
export function strictlyOnCall(circumstances: Circumstances, hasNewId = false): Behaviour[] {
  const { state, mayFail, isCleanedUp } = circumstances;
  const behaviours: Behaviour[] = [{ actions: [dispatch, endIfVoid] }];
  // A call that is both late and stale may end as either.
  if (isProposed(state)) behaviours.push({ actions: [expire, dispatch, endIfVoid] });
  if (isProposed(state) && !hasQuestion(state) && isCleanedUp) behaviours.push({ actions: [withdraw] });
  if (hasNewId) behaviours.push({ actions: [dispatch], afresh: "another" });
  if (!mayFail) return behaviours;
  return [
    ...behaviours,
    nothing,
    { actions: [propose] },
    { actions: [dispatch], unseen: true, unstarted: true },
    { actions: [dispatch], unseen: true },
  ];
}

/** A delivery carries a call, and may resume it. Any question that this leads to is not shown. */
export function strictlyOnResume(circumstances: Circumstances, resumes: AnswerArrival["resumes"]): Behaviour[] {
  const resumed = resumes === "no" ? [] : strictlyOnCall(circumstances).map((each) => ({ ...each, unseen: true }));
  return resumes === "yes" ? resumed : [nothing, { actions: [expire] }, ...resumed];
}

/** An answer arrives, or the run resumes without one. */
export function strictlyOnAnswer(
  circumstances: Circumstances,
  { answer, differs, resumes }: Pick<AnswerArrival, "answer" | "differs" | "resumes">,
): Behaviour[] {
  const isStranger = differs.includes("tenant") || differs.includes("subject");
  const answered = [
    ...(differs.length > 0 ? [respond(answer, differs)] : []),
    ...(isStranger ? [] : waysToTake(answer, circumstances.state)),
    ...(circumstances.mayFail ? [[]] : []),
  ];
  const next = strictlyOnResume(circumstances, isStranger && resumes === "maybe" ? "no" : resumes);
  return answered.flatMap((first) => next.map((then) => ({ ...then, actions: [...first, ...then.actions] })));
}

function waysToTake(answer: GateAnswer, state: CallState): GateAction[][] {
  if (!isStrictNo(answer)) return [respond(answer, [])];
  const said = respond("no", []);
  // A no is taken even after a yes, or by a clock that is behind, unless the gate finds first that the call is void.
  return [[...said, endIfVoid, withdraw], [...said, expire, withdraw], ...(hasYes(state) ? [[withdraw]] : [])];
}
