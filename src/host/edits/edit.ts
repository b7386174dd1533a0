/**
 * An approver's edit. It is judged first, so that a bad one changes nothing. Then it is stored in one commit with the
 * old call's end, and only after that is it proposed: so the two calls can never both run.
 */
import { z } from "zod";
import { decodeJson } from "../../protocol/decode.ts";
import { type Refusal, refusals } from "../../protocol/refusals.ts";
import { checkPrompt, onRecord, promptReference, takeBack, tooLate } from "../gate/answers.ts";
import { isBackground } from "../gate/calls.ts";
import { decide, parseCall } from "../gate/decide.ts";
import { advance } from "../gate/dispatch.ts";
import type { Fault, ParsedCall } from "../gate/evaluate.ts";
import { upToDate } from "../gate/expiry.ts";
import type { Found, Host } from "../gate/host.ts";
import { awaitedChain, openPrompt } from "../gate/prompts.ts";
import { notesOf, notesOfQuestion } from "../gate/propose.ts";
import { type Refused, refusedAs } from "../gate/refused.ts";
import type { CallRequest, NewCall } from "../gate/request.ts";
import { readArguments } from "../intake.ts";
import type { Person } from "../lifecycle/indexes.ts";
import type { EditOrigin } from "../lifecycle/notes.ts";
import { paramsOf } from "../presentation/layout.ts";
import type { Prompt } from "../presentation/prompt.ts";
import {
  changedItemProblem,
  describeChanges,
  editableArguments,
  isWithheld,
  secretPaths,
  withSecrets,
} from "./arguments.ts";
import { callOfEdit, type StoredEdit } from "./link.ts";
import { sentText } from "./sent.ts";

/** Other arguments for the call of a prompt. */
export interface Edit<Context = unknown> {
  /** The prompt's id and digest. */
  readonly id: string;
  readonly digest: string;
  /** One of its approvers, from the application's own login. */
  readonly by: Person;
  /** All the arguments, as the agent would send them. Leave secret fields out: they carry over. */
  readonly args: unknown;
  /** For the risk function and the tool's look-ups, as in `dispatch`. */
  readonly context?: Context;
}

/** The new call's prompt, or why the edit was refused. */
export type EditResult = (Prompt & { readonly ok?: never }) | Refused;

export const editShape = promptReference.extend({ args: z.unknown(), context: z.unknown().optional() });

export function editCall(host: Host, edit: Edit): Promise<EditResult> {
  return onRecord<Prompt & { readonly ok?: never }>(host, edit.id, edit.by, (found) => replace(host, found, edit));
}

async function replace(host: Host, found: Found, edit: Edit): Promise<EditResult> {
  const { stored, chain } = found;
  const { proposal } = chain;
  const misdirected = checkPrompt(chain, edit);
  if (misdirected) return misdirected;
  const notes = host.notesOf(proposal);
  if (!notes || !host.toolOf(proposal))
    return refusedAs(host.tools.has(proposal.call.tool) ? "stale_registry" : "unknown_tool");

  const given = readArguments(edit.args);
  if (!given.ok) return withDetail(given);
  const old = proposal.decision.arguments.value;
  const shown = paramsOf(notes.layout, old);
  const secrets = secretPaths(old, shown);
  const sent = sentText(notes, proposal.decision.arguments);
  const merged = withSecrets(given.value.value, sent ? decodeJson(sent) : old, secrets);
  if ("problem" in merged) return refusedAs("invalid_arguments", merged.problem);
  const changed = changedItemProblem(editableArguments(proposal, notes) ?? shown, given.value.value, secrets);
  if (changed) return refusedAs("invalid_arguments", changed);
  const args = JSON.stringify(merged.args);
  const whole = readArguments(args);
  if (!whole.ok) return withDetail(whole);

  const origin = {
    by: edit.by.subject,
    policy: { ...proposal.decision.policy, verdict: "confirm" as const },
    lifetimes: notes.lifetimes,
    background: isBackground(host, stored, chain),
  };
  const newCall = callOfEdit(host, chain, { args, origin });
  const editedTo = newCall.call.consumptionId;
  const request = { host, mayRun: false, context: edit.context, signal: undefined };

  const end = host.ledger.endOf(await upToDate(host, stored));
  // A repeat of this very edit goes on from where the first attempt stopped.
  const isRepeat = end?.kind === "withdrawn" && end.cause === "edited" && end.editedTo === editedTo;
  if (end) return isRepeat ? ask(request, newCall, edit.by) : tooLate(end);

  const subject = await parseCall(host, newCall);
  if ("refusal" in subject) return withDetail(subject);
  // This comes before any look-up or extension is shown the edit.
  const toShow = paramsOf(subject.registered.layoutOf(subject.parsed), subject.parsed.value);
  if (!merged.filled.every((path) => isWithheld(toShow, path))) {
    return refusedAs("invalid_arguments", "The edited call has no secret field where this call has one.");
  }
  const refusal = await tryOut(request, subject, origin);
  if (refusal) return refusal;

  const record: StoredEdit = { args, origin, changes: describeChanges(shown, toShow) };
  const ended = await takeBack(host, found, edit.by, {
    cause: "edited",
    editedTo,
    beside: { edit: JSON.stringify(record) },
  });
  return ended.ok ? ask(request, newCall, edit.by) : ended;
}

/** Does all that proposing an edit would, up to storing it, and says why it could not be asked about. */
async function tryOut(request: CallRequest, subject: ParsedCall, origin: EditOrigin): Promise<Refused | undefined> {
  const unavailable = ({ fault }: Fault): Refused =>
    refusedAs("unavailable", `The edit cannot be checked just now: ${fault}`);
  const decided = await decide(request, subject, origin, true);
  if ("fault" in decided) return unavailable(decided);
  if (decided.verdict === "deny") {
    const reason = decided.evaluated.reason ?? decided.objections.reason;
    return refusedAs("denied", `The edited call is not permitted${reason ? `: ${reason}` : "."}`);
  }
  const notes = await notesOfQuestion(request, decided, notesOf(decided, origin));
  if ("fault" in notes) return unavailable(notes);
  return "refusal" in notes ? withDetail(notes) : undefined;
}

/** Proposes a stored edit, unless that has been done, and gives its prompt. */
async function ask(request: CallRequest, newCall: NewCall, editor: Person): Promise<EditResult> {
  const { host } = request;
  const id = newCall.call.consumptionId;
  const result = await advance(request, id, newCall);
  const chain = awaitedChain(host, await host.ledger.read(id));
  const prompt = chain && openPrompt(host, chain, editor.subject);
  if (prompt) return prompt;
  if (result.status === "unavailable" || result.status === "refused") {
    return refusedAs(
      "unavailable",
      "The edit has replaced the call, but cannot be asked about just now. Send it again.",
    );
  }
  return refusedAs("too_late", "The edit has replaced the call, and its own question is no longer open.");
}

function withDetail({ refusal, detail }: Refusal): Refused {
  return refusedAs(refusal, detail ? `${refusals[refusal]} (${detail})` : undefined);
}
