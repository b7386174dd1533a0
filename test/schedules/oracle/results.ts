/** What a request may be told: something that was true at some moment between its start and its end. */
import { isDeepStrictEqual } from "node:util";
import { type Request, skew } from "../requests.ts";
import {
  type Attempt,
  approversOf,
  type CallFacts,
  type Facts,
  isFarBehind,
  type State,
  statesSince,
} from "./facts.ts";

/** A request that has returned, at a time on its own clock. `call` is the one that it names. */
interface Reply {
  readonly facts: Facts;
  readonly attempt: Attempt;
  readonly call: CallFacts;
  readonly now: number;
}

export function judgeResult(facts: Facts, attempt: Attempt, result: unknown, now: number): void {
  const { request } = attempt;
  const isTrue = judges[request.does]({ facts, attempt, call: facts.callOf(request), now }, result);
  if (!isTrue) facts.violations.push(`${request.does} was told what is not so`);
}

export function judgeRejection(facts: Facts, { request, faults, ran }: Attempt, error: Error): void {
  const isStore = error.name === "StoreError" && (faults.has("store") || request.on === "another secret");
  const isAbort = error.name === "AbortError" && faults.has("abort");
  facts.demand(isStore || isAbort, `${request.does} rejected without cause`);
  facts.demand(!ran, "the caller that ran the tool was not given its outcome");
}

/** Whether a state's time was up before a request began. A tool's is given a little longer. */
const isDue = ({ beganAt }: Attempt, { status, until = Infinity }: State) =>
  beganAt >= until + (status === "running" ? skew : 0);

/** Whether a call had this status, and its time for that was not already up. An allowed call waits for `prune`. */
function had({ attempt }: Reply, call: CallFacts, status: string): boolean {
  const mayWait = status === "ready" && !call.isAffirmed;
  return statesSince(attempt, call).some((state) => state?.status === status && (mayWait || !isDue(attempt, state)));
}

const hadOnRecord = ({ attempt }: Reply, call: CallFacts, status: string | undefined) =>
  statesSince(attempt, call).some((state) => state?.status === status);

const lacksSecret = ({ attempt }: Reply) => attempt.request.on === "another secret";

function dispatched(reply: Reply, result): boolean {
  const { facts, attempt } = reply;
  const { first, edit } = facts.calls;
  const { status, edited } = result;
  const call = edited ? edit : reply.call;
  if (status === "refused") return lacksSecret(reply) || (attempt.request.does === "resume" && !call.states.length);
  if (edited) {
    const mayLackParams = edit.pruned || hadOnRecord(reply, edit, undefined);
    const isExact = edited.params ? edited.params.cents === edit.cents : mayLackParams;
    if (first.end?.status !== "edited" || edited.by !== first.end.by.by || !isExact) return false;
    // An edit that was stored and never proposed goes when the old call is pruned.
    if (first.pruned && status === "withdrawn" && hadOnRecord(reply, edit, undefined)) return true;
  }
  if (status === "unavailable")
    return !attempt.ran && (attempt.faults.has("application") || isFarBehind(attempt, call));
  if (attempt.ran) return attempt.ran === call.name && ranItself(call, result);
  if (status === "ready" && attempt.request.does !== "check") return false;
  if (status === "confirmation_required" && result.params.cents !== call.cents) return false;
  if (status === "succeeded" && result.value !== (call.resolvedBy ? null : `paid ${call.cents}`)) return false;
  const isStopped = call.end?.status === status && ["declined", "dismissed", "withdrawn"].includes(status);
  const reasons = call.pruned < attempt.began || !isStopped ? [] : [call.end.by.reason];
  if (!(call.pruned || !isStopped ? [...reasons, undefined] : reasons).includes(result.reason)) return false;
  return had(reply, call, status);
}

function ranItself(call: CallFacts, { status, value }): boolean {
  if (call.hasTimedOut && status === "unknown") return true;
  return status === call.tool && value === (status === "succeeded" ? `paid ${call.cents}` : undefined);
}

/** A refusal changes nothing, but that it may record what the clock has done. */
function refusedRightly(reply: Reply, { refusal }): boolean {
  const { attempt, call, now } = reply;
  const isExpiry = call.lapsed !== undefined || call.end?.status === "expired" || now >= call.states.at(-1)?.until;
  if (attempt.won.length > 0 && !isExpiry) return false;
  if (lacksSecret(reply)) return true;
  if (refusal === "too_late") return call.end !== undefined || call.lapsed !== undefined;
  if (refusal === "not_yet_valid") return attempt.request.does === "yes" && isFarBehind(attempt, call);
  // Whoever is told that their no came too late must not find that a worker that is behind took a yes after all.
  const isClosed = call.lapsed !== undefined || call.end?.status === "expired";
  return refusal === "challenge_expired" && (isClosed || (attempt.request.does === "yes" && now >= call.deadline));
}

function affirmed(reply: Reply, result): boolean {
  const { facts, attempt, call } = reply;
  const { by, grant } = attempt.request;
  const own = call.yeses.find((yes) => yes.by === by);
  if (result.refusal === "no_grant_offered") return grant && !facts.grantUses;
  if (result.refusal === "already_answered") return own ? grant && !own.wantsGrant : call.isAffirmed;
  if (!result.ok) return !(own && call.end?.status === "running" && !call.pruned) && refusedRightly(reply, result);
  if (call.end?.step < attempt.began && call.end.status !== "running") return false;
  if (result.status === "endorsed") return own !== undefined && hadOnRecord(reply, call, "confirmation_required");
  if (result.status !== "affirmed" || !call.isAffirmed) return false;

  const made = facts.grants.find(({ from }) => from === call.name);
  if (made) made.id ??= result.grant;
  if (result.grant) return made?.id === result.grant;
  const isOwed = own && grant && call.yeses.every(({ wantsGrant }) => wantsGrant);
  return !isOwed || made !== undefined || call.isGrantRefused;
}

function tookBack(reply: Reply, result): boolean {
  const { facts, attempt, call } = reply;
  // Even a no that is too late for its call is in time for the grants, so long as the call's label is on record.
  const isLeft = ({ from, made, ended, until }) =>
    ended === undefined && reply.now < until && (made < attempt.began || from === call.name);
  const isRepeat = call.end?.status === "declined" && call.end.by.by === attempt.request.by && !attempt.won.length;
  if (attempt.request.does === "no" && !call.pruned && !isRepeat) {
    facts.demand(!facts.grants.some(isLeft), "a no left a grant in force");
  }
  if (!result.ok) return refusedRightly(reply, result);
  if (attempt.request.does === "no") facts.noes = [...facts.noes, { call: call.name, began: attempt.began }];
  return ["declined", "dismissed", "withdrawn"].includes(result.status) && result.status === call.end?.status;
}

function edited(reply: Reply, result): boolean {
  const { facts, attempt, call } = reply;
  const { cents, on } = attempt.request;
  if (result.ok !== false) return facts.calls.edit.cents === cents && isPromptOf(reply, facts.calls.edit, result);
  const isUnchanged = attempt.won.length === 0;
  if (result.refusal === "invalid_arguments") return cents <= 0 && isUnchanged;
  if (result.refusal === "denied") return (on === "policy denies" || on === "an extension objects") && isUnchanged;
  if (result.refusal === "unavailable") return attempt.faults.has("application");
  const { edit } = facts.calls;
  // The edit's own question can be over before its prompt is read.
  if (edit.cents === cents && result.refusal === "too_late") return call.pruned || !stayedOpen(reply, edit);
  return refusedRightly(reply, result);
}

/** The yeses that a call had at each moment of a request, by name. */
function yesesSince({ began }: Attempt, { yeses }: CallFacts): string[][] {
  const names = yeses.map(({ by }) => by);
  const earlier = yeses.filter(({ step }) => step < began).length;
  return Array.from({ length: names.length - earlier + 1 }, (_, more) => names.slice(0, earlier + more));
}

function isPromptOf(reply: Reply, call: CallFacts, { id, digest, fields, agreed = [] }): boolean {
  call.id ??= id;
  call.digest ??= digest;
  const isSame = id === call.id && digest === call.digest && fields[0].text === String(call.cents);
  const isAgreed = yesesSince(reply.attempt, call).some((names) => `${names.toSorted()}` === `${agreed.toSorted()}`);
  return isSame && isAgreed && hadOnRecord(reply, call, "confirmation_required");
}

/** Whether a question has been open throughout a request. */
function stayedOpen({ attempt, now }: Reply, call: CallFacts): boolean {
  const isWaiting = statesSince(attempt, call).every((state) => state?.status === "confirmation_required");
  return isWaiting && now < call.deadline && call.lapsed === undefined;
}

function pending(reply: Reply, prompts): boolean {
  const { facts, attempt } = reply;
  const { by } = attempt.request;
  const shown = prompts.map((prompt) => facts.stored.find(({ cents }) => prompt.fields[0].text === String(cents)));
  const isTheirs = (call: CallFacts, before: number) =>
    approversOf(call).includes(by) && !call.yeses.some((yes) => yes.by === by && yes.step < before);
  const isOpen = (call: CallFacts) => attempt.beganAt < call.deadline && !(call.lapsed < attempt.began);
  return (
    new Set(shown).size === shown.length &&
    shown.every((call, at) => isTheirs(call, attempt.began) && isOpen(call) && isPromptOf(reply, call, prompts[at])) &&
    facts.stored.every(
      (call) => shown.includes(call) || !isTheirs(call, Infinity) || !stayedOpen(reply, call) || lacksSecret(reply),
    )
  );
}

/** The steps of a call's history as of a step, each with who took it. */
function storyAt(call: CallFacts, step: number): string[] {
  const isPruned = call.pruned <= step;
  const isAsked = typeof call.needs === "object";
  const story = isPruned ? [] : isAsked ? ["proposed", "asked"] : ["proposed"];
  for (const yes of call.yeses.filter((yes) => yes.step <= step)) {
    story.push(`${call.isAffirmed && yes === call.yeses.at(-1) ? "affirmed" : "endorsed"} ${yes.by}`);
  }
  if (call.lapsed <= step && !isPruned) story.push("lapsed");
  if (!(call.end?.step <= step)) return story;

  const { status, by: ender } = call.end;
  const isPersonal = ["declined", "dismissed", "withdrawn", "edited"].includes(status) && ender.by;
  story.push(status === "running" ? "consumed" : isPersonal ? `${status} ${ender.by}` : status);
  const outcomes = isPruned ? [] : call.states.filter((state) => state.step > call.end.step && state.step <= step);
  const finder = (status: string) => (status !== "unknown" && call.resolvedBy ? ` ${call.resolvedBy}` : "");
  return [...story, ...outcomes.map(({ status }) => status + finder(status))];
}

function history(reply: Reply, result): boolean {
  const { facts, attempt, call } = reply;
  if (!result) return hadOnRecord(reply, call, undefined) || lacksSecret(reply);
  const told = result.entries.map(({ step, by }) => (by && step !== "proposed" ? `${step} ${by}` : step));
  if (result.editedTo) facts.calls.edit.id ??= result.editedTo;
  if (result.editedTo !== (result.status === "edited" ? facts.calls.edit.id : undefined)) return false;
  for (let step = attempt.began - 1; step <= facts.step; step++) {
    const isSame = call.states.findLast((state) => state.step <= step)?.status === result.status;
    const params = call.pruned <= step ? undefined : call.cents;
    if (isSame && params === result.params?.cents && isDeepStrictEqual(told, storyAt(call, step))) {
      return had(reply, call, result.status);
    }
  }
  return false;
}

function listing(reply: Reply, { calls }): boolean {
  const { facts, attempt } = reply;
  const nameOf = ({ key }) => (key in facts.calls ? key : "edit");
  const isRight = (call: CallFacts) => {
    const statuses = calls.filter((listed) => nameOf(listed) === call.name).map(({ status }) => status);
    if (call.pruned < attempt.began) return statuses.length === 0;
    // A call that moves on meanwhile can be met under each of its statuses, or under none.
    const isSteady = statesSince(attempt, call).length === 1 && !call.pruned && !lacksSecret(reply);
    return (!isSteady || statuses.length === 1) && statuses.every((status) => had(reply, call, status));
  };
  return Object.values(facts.calls).every((call) => (call.states.length ? isRight(call) : true));
}

function grants({ facts, attempt, now }: Reply, listed): boolean {
  const left = ({ uses }, before: number) => facts.grantUses - uses.filter(({ step }) => step < before).length;
  const sure = facts.grants.filter(
    (grant) => grant.made < attempt.began && !grant.ended && now < grant.until && left(grant, Infinity) > 0,
  );
  const mayBe = (shown) => (grant) =>
    (grant.id ?? shown.id) === shown.id &&
    !(grant.ended < attempt.began) &&
    shown.usesLeft <= left(grant, attempt.began) &&
    shown.usesLeft >= left(grant, Infinity);
  return listed.length >= sure.length && listed.every((shown) => facts.grants.some(mayBe(shown)));
}

function resolved(reply: Reply, result): boolean {
  const { attempt, call } = reply;
  const { outcome } = attempt.request;
  if (result.ok) return result.status === outcome && hadOnRecord(reply, call, outcome);
  const wasOtherwise = statesSince(attempt, call).some((state) => state?.status !== "unknown");
  return wasOtherwise && !attempt.won.includes(`${call.name}.resolution`);
}

function pruned(reply: Reply, result): boolean {
  const { facts, attempt } = reply;
  const isUntouched = (call: CallFacts) => statesSince(attempt, call).length === 1 && !(call.lapsed > attempt.began);
  const isOverdue = (call: CallFacts) => isUntouched(call) && isDue(attempt, call.states.at(-1));
  const isDone = lacksSecret(reply) || !facts.stored.some(isOverdue);
  return isDone && result.ended === attempt.ended && result.pruned === attempt.pruned;
}

const judges: Partial<Record<Request["does"], (reply: Reply, result) => unknown>> = {
  dispatch: dispatched,
  check: dispatched,
  resume: dispatched,
  yes: affirmed,
  no: tookBack,
  dismiss: tookBack,
  withdraw: tookBack,
  edit: edited,
  pending,
  history,
  calls: listing,
  grants,
  resolve: resolved,
  prune: pruned,
  revoke: ({ facts }, { ok }) => (ok ? facts.grants[0].ended !== undefined : facts.grants[0].ended < facts.step),
  find(reply, found) {
    const { facts, call } = reply;
    if (!found) return hadOnRecord(reply, call, undefined);
    const isEdit = call.end?.status === "edited" && found.id !== call.id;
    const target = isEdit ? facts.calls.edit : call;
    target.id ??= found.id;
    return found.id === target.id && hadOnRecord(reply, target, found.status);
  },
  prompt(reply, prompt) {
    const { facts, call } = reply;
    const target = call.end?.status === "edited" ? facts.calls.edit : call;
    if (!prompt) return !stayedOpen(reply, target);
    return isPromptOf(reply, prompt.editedBy ? target : call, prompt);
  },
};
