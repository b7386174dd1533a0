/** What may be written, by whom and when. Only a person, a policy, a change or the clock ends a call. */
import { isDeepStrictEqual } from "node:util";
import type { Claim } from "../../../src/stores/store.ts";
import { type Deployment, grace, grantTtl, policyOn, toolTimeout, ttl } from "../requests.ts";
import { type Attempt, approversOf, type CallFacts, type Facts, isFarBehind, statusOf } from "./facts.ts";

/** A claim that the store accepted, at a time on its request's clock. */
interface Write {
  readonly facts: Facts;
  readonly attempt: Attempt;
  readonly call: CallFacts;
  readonly status: string | undefined;
  readonly now: number;
}

export function judgeClaim(facts: Facts, attempt: Attempt, claim: Claim, now: number): void {
  const { id, slots, listing } = claim;
  if (slots.proposal && !facts.names.has(id)) facts.names.set(id, "edit");
  const call = facts.calls[facts.names.get(id)];
  if (!call) {
    judgeGrantClaim(facts, attempt, claim, now);
    return;
  }

  const status = listing?.indexes.map((index) => JSON.parse(index)).find(([kind]) => kind === "calls")?.[2];
  const write = { facts, attempt, call, status, now };
  for (const slot of Object.keys(slots)) attempt.won.push(`${call.name}.${slot}`);
  call.latest = Math.max(call.latest, now);

  if (slots.proposal) proposal(write);
  if (Object.keys(slots).some((slot) => slot.startsWith("seat"))) yes(write, false);
  if (slots.answer) status === "ready" ? yes(write, true) : lapse(write);
  if (slots.end) end(write);
  if (slots.outcome || slots.resolution) outcome(write);
  facts.demand(status === statusOf(call) || !status, `${call.name} is listed as ${status}, and is ${statusOf(call)}`);
}

function enter({ facts, call }: Write, status: string, until?: number): void {
  call.states = [...call.states, { step: facts.step, status, until }];
}

function owe({ attempt, call }: Write, ...events: string[]): void {
  for (const event of events) attempt.owed.push({ event: `${call.name} ${event}` });
}

function proposal(write: Write): void {
  const { facts, attempt, call, status } = write;
  const { on } = attempt.request;
  const { first } = facts.calls;
  let needs: CallFacts["needs"] = on === "an extension objects" ? "deny" : policyOn(on, facts.policy);
  if (call.name === "edit") {
    facts.demand(first.end?.status === "edited", "an edit was proposed while the old call could still run");
    if (needs === "allow") needs = first.needs;
  } else if (needs !== "deny" && status === "ready" && usedGrant(write)) needs = "grant";
  facts.demand(!attempt.faults.has("application"), `${call.name} was decided though policy or an extension failed`);

  Object.assign(call, { needs, proposedOn: on, deadline: attempt.beganAt + ttl });
  if (needs === "deny") return;
  if (typeof needs === "string") enter(write, "ready", call.deadline + grace);
  else enter(write, "confirmation_required", call.deadline);
  owe(write, ...approversOf(call).map((approver) => `asked ${approver}`));
}

function usedGrant({ facts, call }: Write) {
  return facts.grants.find(({ uses }) => uses.some((use) => use.call === call.name));
}

function yes(write: Write, isLast: boolean): void {
  const { facts, attempt, call, now } = write;
  const { does, by, grant } = attempt.request;
  const isTheirs = does === "yes" && facts.callOf(attempt.request) === call && approversOf(call).includes(by);
  facts.demand(isTheirs, `${call.name} got a yes that no approver gave`);
  facts.demand(!call.yeses.some((earlier) => earlier.by === by), `${by} was counted twice`);
  facts.demand(attempt.beganAt < call.deadline, "a yes was accepted after the deadline");
  call.yeses = [...call.yeses, { by, step: facts.step, wantsGrant: grant === true }];
  owe(write, `answered ${by} affirmative`);
  if (typeof call.needs !== "object") return;

  const { quorum, yesTtl } = call.needs;
  facts.demand(isLast === (call.yeses.length === quorum), `yes ${call.yeses.length} of ${quorum} took the wrong slot`);
  if (!isLast) return;
  call.isAffirmed = true;
  enter(write, "ready", yesTtl ? now + yesTtl : call.deadline + grace);
}

function lapse({ facts, call, now }: Write): void {
  facts.demand(now >= call.deadline, `${call.name} lapsed before its deadline`);
  call.lapsed = facts.step;
}

/** Whether the call rests on something that this request finds changed. */
function hasChanged({ facts, attempt, call }: Write): boolean {
  const { on } = attempt.request;
  const differs = (deployment: Deployment) => (on === deployment) !== (call.proposedOn === deployment);
  if (on === "an extension objects" || differs("another description") || differs("the resource changed")) return true;
  const policy = policyOn(on, facts.policy);
  if (call.needs === "grant") return policy !== "allow" && policy !== facts.policy;
  if (policy === "allow" && call.isAffirmed) return false;
  return !isDeepStrictEqual(call.needs, policy === "allow" && call.name === "edit" ? facts.calls.first.needs : policy);
}

/** Whether a call had its last yes before a request began. */
const hadItsYes = ({ began }: Attempt, call: CallFacts) => call.isAffirmed && call.yeses.at(-1).step < began;

/** For each way of ending, whether this request may end the call so. */
const mayEnd: Record<string, (write: Write, isOwn: boolean, isDue: boolean) => boolean> = {
  denied: ({ call }) => call.needs === "deny",
  declined: ({ attempt, call }, isOwn) => isOwn && attempt.request.does === "no" && !hadItsYes(attempt, call),
  dismissed: ({ attempt, call }, isOwn) => isOwn && attempt.request.does === "dismiss" && !hadItsYes(attempt, call),
  edited: ({ attempt }, isOwn) => isOwn && attempt.request.does === "edit" && attempt.request.cents > 0,
  expired: ({ call }, _, isDue) => typeof call.needs === "object" && (isDue || call.lapsed !== undefined),
  withdrawn({ attempt, call }, isOwn, isDue) {
    const { does } = attempt.request;
    if (typeof call.needs === "string" && isDue) return true;
    const isNo = does === "no" || does === "dismiss";
    return isOwn && (does === "withdraw" || (isNo && (call.isAffirmed || isFarBehind(attempt, call))));
  },
  stale(write) {
    const grant = write.call.needs === "grant" && usedGrant(write);
    return hasChanged(write) || (grant && (grant.ended !== undefined || write.now >= grant.until));
  },
  running(write) {
    const { attempt, call } = write;
    const { status, until } = call.states.at(-1);
    const grant = call.needs === "grant" && usedGrant(write);
    if (grant && (grant.ended < attempt.began || attempt.beganAt >= grant.until)) return false;
    const mayRun = ["dispatch", "resume"].includes(attempt.request.does) && !attempt.faults.has("application");
    const isInTime = !call.isAffirmed || attempt.beganAt < until;
    return mayRun && status === "ready" && isInTime && !hasChanged(write);
  },
};

/** The model's steps that give each end. A yes that runs out before its issue window is withdrawn, as the spec says. */
const stepsTo = {
  denied: ["propose"],
  declined: ["respond"],
  dismissed: ["respond"],
  edited: ["withdraw"],
  expired: ["expire", "withdraw"],
  withdrawn: ["withdraw"],
  stale: ["invalidate"],
  running: ["consume"],
};

function end(write: Write): void {
  const { facts, attempt, call, status, now } = write;
  const { request } = attempt;
  const isOwn = facts.callOf(request) === call;
  const isDue = now >= call.states.at(-1)?.until;
  const isModelled = attempt.steps.some((step) => stepsTo[status]?.includes(step));
  facts.demand(isModelled, `${call.name} was ended outside the model's steps`);
  const what = statusOf(call) === "ready" && call.isAffirmed ? `${call.name}, which had its yes,` : call.name;
  facts.demand(mayEnd[status]?.(write, isOwn, isDue), `${what} became ${status} without cause`);
  call.end = { step: facts.step, status, by: request };
  if (status === "edited") facts.calls.edit.cents = request.cents;

  enter(write, status, status === "running" ? now + toolTimeout : undefined);
  if (status === "running") {
    owe(write, "consumed");
    return;
  }
  attempt.ended++;
  const response = { no: "negative", dismiss: "dismissed" }[request.does];
  if (response && status !== "expired") owe(write, `answered ${request.by} ${response}`);
  owe(write, `ended ${status}`);
}

function outcome(write: Write): void {
  const { facts, attempt, call, status, now } = write;
  const { request, ran } = attempt;
  const before = call.states.at(-1);
  const isFound = request.does === "resolve" && status === request.outcome && before.status === "unknown";
  const isReported = ran === call.name && status === call.tool;
  const isUnknown = status === "unknown" && before.status === "running" && (call.hasTimedOut || now >= before.until);
  facts.demand(isFound || isReported || isUnknown, `${call.name} became ${status} without cause`);
  if (isFound) call.resolvedBy = request.by;
  enter(write, status);
  owe(write, `settled ${status}`);
}

function judgeGrantClaim(facts: Facts, attempt: Attempt, { id, slots }: Claim, now: number): void {
  const { request } = attempt;
  const call = facts.callOf(request);
  const grant = facts.grants.find(({ storeId }) => storeId === id);
  if (slots.grant) {
    const isWanted = call.isAffirmed && call.yeses.every(({ wantsGrant }) => wantsGrant);
    facts.demand(isWanted, "a grant was made that not everyone asked for");
    const until = call.states.find(({ status }) => status === "ready") && call.latest + grantTtl;
    facts.grants.push({ storeId: id, from: call.name, made: facts.step, until, uses: [] });
    attempt.owed.push({ event: `${call.name} granted` });
  } else if (slots.end) {
    const mayEnd = ["revoke", "no", "dismiss", "withdraw"].includes(request.does) || now >= grant?.until;
    facts.demand(mayEnd, "a grant was ended without cause");
    if (grant) grant.ended = facts.step;
    else call.isGrantRefused = true;
  } else {
    grant.uses = [...grant.uses, { call: call.name, step: facts.step }];
    facts.demand(grant.uses.length <= facts.grantUses, "a grant was used too often");
    facts.demand(attempt.beganAt < grant.until, "a grant was used after it expired");
    const isRefused = facts.noes.some((no) => no.call === grant.from || no.began > grant.made);
    facts.demand(!isRefused, "a grant was used after a no");
  }
}

export function judgePruning(facts: Facts, attempt: Attempt, call: CallFacts): void {
  const status = statusOf(call);
  facts.demand(call.end && status !== "running" && status !== "unknown", `${call.name} was pruned while ${status}`);
  call.pruned = facts.step;
  attempt.pruned++;
  if (call.end?.status === "running") call.states = [...call.states, { step: facts.step, status: "pruned" }];
}

/** The tool starts. */
export function judgeRun(facts: Facts, attempt: Attempt, cents: number): CallFacts | undefined {
  const call = facts.stored.find((each) => each.cents === cents);
  facts.demand(call && attempt.won.includes(`${call.name}.end`), `the tool ran for ${cents}, with no claim of an end`);
  if (!call) return undefined;
  facts.demand(call.end?.status === "running", `${call.name} ran though it was ${call.end?.status}`);
  facts.demand(++call.runs === 1, `${call.name} ran twice`);
  facts.demand(facts.calls.first.runs + facts.calls.edit.runs <= 1, "a call and its edit both ran");
  facts.demand(!facts.noes.some((no) => no.call === call.name), `${call.name} ran after a no`);
  attempt.ran = call.name;
  return call;
}
