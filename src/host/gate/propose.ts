/** A call that the store has never heard of: it is decided, stored, and then denied, asked about or run. */
import { required } from "../../extensions/required.ts";
import { type Refusal, refusals, refuse } from "../../protocol/refusals.ts";
import { noteOfSent } from "../edits/sent.ts";
import { useGrant } from "../grants/grants.ts";
import type { Person } from "../lifecycle/indexes.ts";
import { Lifecycle } from "../lifecycle/lifecycle.ts";
import type { EditOrigin, Notes } from "../lifecycle/notes.ts";
import { details } from "../presentation/layout.ts";
import { proceed } from "./continue.ts";
import { type Decided, decide, parseCall, underGrant } from "./decide.ts";
import { callDetails, type Fault, lookUp } from "./evaluate.ts";
import type { Host } from "./host.ts";
import { announceQuestion, newQuestion, waiting } from "./question.ts";
import { type CallRequest, type NewCall, type ResultOrRetry, readAgain } from "./request.ts";
import { type CheckResult, refused, told } from "./results.ts";
import { fixWording } from "./shown.ts";

export async function propose(request: CallRequest, newCall: NewCall): Promise<ResultOrRetry> {
  const subject = await parseCall(request.host, newCall);
  if ("refusal" in subject) return refuseCall(request.host, newCall.call.principal, subject);
  const decided = await decide(request, subject, newCall.edit);
  if ("fault" in decided) return told("unavailable", decided.fault);

  const { registered, parsed, evaluated, objections, verdict } = decided;
  const notes = notesOf(decided, newCall.edit);
  if (verdict === "deny") return deny(request.host, decided, notes, evaluated.reason ?? objections.reason);
  if (verdict === "allow") return allow(request, decided, notes);
  const sent = noteOfSent(newCall.sent, parsed, registered.hasSecrets);
  return ask(request, decided, { sent, offer: decided.offer, ...notes });
}

/** The notes that every new call has. */
export function notesOf({ registered, parsed, evaluated }: Decided, edit: EditOrigin | undefined): Notes {
  return {
    definition: registered.definition,
    layout: registered.layoutOf(parsed),
    lifetimes: evaluated.lifetimes,
    edit,
  };
}

/** Refuses a call without storing anything of it. */
export function refuseCall(host: Host, { tenant, subject }: Person, refusal: Refusal): CheckResult {
  host.report({ type: "refused", refusal: refusal.refusal, by: { tenant, subject } });
  return refused(refusal);
}

async function deny(host: Host, decided: Decided, notes: Notes, reason: string | undefined): Promise<ResultOrRetry> {
  const lifecycle = new Lifecycle(host.ledger, decided.call);
  const denial = { escalation: "deny", warnings: [], reason, notes };
  if (!(await lifecycle.propose(decided.evaluated, denial, host.now())).ok) return readAgain;
  host.announce(lifecycle.chain, { type: "ended", status: "denied" });
  return told("denied", reason);
}

async function allow(request: CallRequest, decided: Decided, notes: Notes): Promise<ResultOrRetry> {
  const { host } = request;
  const { call, evaluated, objections } = decided;
  const grant = decided.grant && (await useGrant(host, decided.grant, call));
  // Since it was found, the grant has been revoked or used up.
  if (decided.grant && !grant) return readAgain;

  const lifecycle = new Lifecycle(host.ledger, call);
  const submitted = { notes: { grant, ...notes }, ...objections };
  if (!(await lifecycle.propose(grant ? underGrant(evaluated) : evaluated, submitted, host.now())).ok) return readAgain;
  announceWarnings(host, lifecycle, decided);
  return request.mayRun ? proceed(request, lifecycle) : told("ready");
}

/** The notes of a call that is to be asked about, with what its tool looks up for the prompt. */
export async function notesOfQuestion(
  request: CallRequest,
  decided: Decided,
  known: Notes,
): Promise<Notes | Refusal | Fault> {
  const { call, registered, parsed, evaluated, objections } = decided;
  const { tool } = registered;
  const found =
    tool.details &&
    (await lookUp(request, decided, {
      source: "the tool's details function",
      ask: () => tool.details?.(registered.toShow(parsed), callDetails(request, call)),
      read: (said) => required("details", details, said),
    }));
  if (found && "fault" in found) return found;

  const notes: Notes = { details: found?.value, ...known };
  if (!evaluated.policy.signed) return notes;
  const signed = fixWording({ ...evaluated, warnings: objections.warnings }, notes);
  return signed ? { ...notes, signed } : refuse("too_large", "a prompt that is to be signed may have 8 MiB");
}

async function ask(request: CallRequest, decided: Decided, known: Notes): Promise<ResultOrRetry> {
  const { host } = request;
  const { call, evaluated, objections } = decided;
  const notes = await notesOfQuestion(request, decided, known);
  if ("fault" in notes) return told("unavailable", notes.fault);
  if ("refusal" in notes) return refuseCall(host, call.principal, notes);

  const now = host.now();
  const lifecycle = new Lifecycle(host.ledger, call);
  const stored = await lifecycle.propose(evaluated, { notes, question: newQuestion(notes, now), ...objections }, now);
  if (!stored.ok) {
    if (stored.refusal !== "too_many_challenges") return readAgain;
    // A place in a queue is given up only by the call's end.
    if (objections.isQueued) return deny(host, decided, known, refusals.too_many_challenges);
    return refuseCall(host, call.principal, stored);
  }
  announceWarnings(host, lifecycle, decided);
  announceQuestion(host, lifecycle.chain);
  return waiting(request, decided, lifecycle.chain);
}

function announceWarnings(host: Host, lifecycle: Lifecycle, { objections: { warnings } }: Decided): void {
  if (warnings.length > 0) host.announce(lifecycle.chain, { type: "warned", warnings });
}
