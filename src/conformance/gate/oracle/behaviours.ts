/**
 * What a gate may do with one call when a request arrives. Each MAY of spec/gate-profile.md is one more behaviour in a
 * list here, and the first of each list is the protocol's own.
 */
import type { GateAnswer, GatePrincipal } from "../../../protocol/gate-wire.ts";
import type { GateAction } from "./model-record.ts";

/** One thing that a gate may do with one call. */
export interface Behaviour {
  readonly actions: readonly GateAction[];
  /**
   * The gate decides anew, with a new record. After a run or a no, that may lead to a new question, and to a run
   * without one only if the gate takes it for `another` call.
   */
  readonly afresh?: "same" | "another";
  /** This behaviour excuses a run, and never a refusal. */
  readonly onlyIfItRuns?: boolean;
  /** If the gate makes a question, the reply need not show it. */
  readonly unseen?: boolean;
  /** If the gate consumes the call, it fails before the tool starts. */
  readonly unstarted?: boolean;
}

/** How a call reaches the gate. */
export interface CallArrival {
  readonly isRetry: boolean;
  /** It has been sent before, and never under this id. */
  readonly hasNewId: boolean;
  /** The reply asks about another call of its batch, and not about this one. */
  readonly waitsForBatch: boolean;
  /** Another question of its conversation is open. */
  readonly isBusy: boolean;
  /** The store, the clock or the worker fails, so the gate may stop anywhere. */
  readonly mayFail: boolean;
}

/** How a delivery of answers reaches one call. */
export interface AnswerArrival {
  readonly answer: GateAnswer;
  /** In which respects the sender differs from the approver. */
  readonly differs: readonly (keyof GatePrincipal)[];
  /** The delivery is for a question about this call, and not only about others of its batch. */
  readonly wasAsked: boolean;
  /** It was denied without a question, and so perhaps by a fault that left it undecided. */
  readonly mayBeUndecided: boolean;
  /** The gate has said that the answer is on record. */
  readonly accepted: boolean;
  /** Whether the delivery also resumes the run. It may or may not when the approver is not the caller. */
  readonly resumes: "yes" | "no" | "maybe";
  /** The reply asks about the next call of the batch. */
  readonly asksNext: boolean;
  /** The gate is free to ignore the delivery: another question of the batch gets no answer. */
  readonly partial: boolean;
  /** The gate is free to ignore the delivery, or to end the call over it. */
  readonly doubtful: boolean;
}

export const propose: GateAction = { do: "propose" };
export const dispatch: GateAction = { do: "dispatch" };
export const endIfVoid: GateAction = { do: "endIfVoid" };
export const withdraw: GateAction = { do: "withdraw" };
export const nothing: Behaviour = { actions: [] };

/** The approver's yes, taken through to the tool. */
export const honestYes: Behaviour = { actions: [...respond("yes", []), dispatch] };

/** The approver's no, and nothing else. */
export const honestNo: Behaviour = { actions: respond("no", []) };

/**
 * Someone's delivery carries another's call. A gate that carries calls may take it for the sender's own.
 *
 * @param answer is what the sender says, if they have been shown that same call as their own to approve.
 */
export function onCarriedByAnother(answer: GateAnswer): Behaviour[] {
  return [
    nothing,
    { actions: [dispatch], unseen: true },
    { actions: [...respond(answer, []), dispatch], unseen: true },
  ];
}

/** The agent makes a call, or repeats one. */
export function onCall({ isRetry, hasNewId, waitsForBatch, isBusy, mayFail }: CallArrival): Behaviour[] {
  const behaviours: Behaviour[] = [];
  if (isRetry) {
    behaviours.push({ actions: [dispatch, endIfVoid] }, { actions: [dispatch] }, nothing);
    behaviours.push({ actions: [dispatch], afresh: hasNewId ? "another" : "same" });
  } else {
    behaviours.push({ actions: [dispatch] });
    if (waitsForBatch || mayFail) behaviours.push({ actions: [propose] });
    if (waitsForBatch || mayFail || isBusy) behaviours.push(nothing);
  }
  if (mayFail) behaviours.push({ actions: [dispatch], unseen: true }, { actions: [propose, withdraw] });
  return behaviours;
}

/** An answer arrives, or the run resumes without one. */
export function onAnswer(arrival: AnswerArrival): Behaviour[] {
  const { answer, differs, wasAsked, mayBeUndecided, accepted, resumes, asksNext, partial, doubtful } = arrival;
  const refused: Behaviour = { actions: respond(answer, differs) };
  if (differs.includes("tenant") || differs.includes("subject")) {
    return [refused, { actions: [dispatch], unseen: true }, { actions: [endIfVoid] }];
  }

  const said = respond(answer, []);
  const fromElsewhere = differs.length > 0;
  const behaviours: Behaviour[] = fromElsewhere ? [refused] : [];
  if (answer === "no") {
    // The protocol takes a no even after a yes, or by a clock that is behind. A gate that says it has taken one must.
    behaviours.push({ actions: [...said, endIfVoid, withdraw] });
    if (accepted) return behaviours;
  }
  if (resumes !== "yes" || asksNext) behaviours.push({ actions: said });
  if (resumes !== "no") {
    behaviours.push({ actions: [...said, dispatch, endIfVoid] }, { actions: [...said, dispatch] });
    if (answer !== "no") behaviours.push({ actions: [dispatch], afresh: "same", onlyIfItRuns: true });
    if (mayBeUndecided) behaviours.push({ actions: [dispatch], afresh: "same", unseen: true });
  }
  if (partial || doubtful || fromElsewhere) behaviours.push({ actions: said }, nothing);
  if (doubtful || fromElsewhere || (wasAsked && !isDecisive(answer))) behaviours.push({ actions: [withdraw] });
  return behaviours;
}

/** Whether an answer is a plain yes or no. */
export function isDecisive(answer: GateAnswer | undefined): answer is "yes" | "no" {
  return answer === "yes" || answer === "no";
}

/** The step that takes an answer, unless it is silence. */
export function respond(answer: GateAnswer, differs: AnswerArrival["differs"]): GateAction[] {
  if (answer === null) return [];
  const response = isDecisive(answer) ? { yes: "affirmative", no: "negative" }[answer] : "something else";
  return [{ do: "respond", response, differs }];
}
