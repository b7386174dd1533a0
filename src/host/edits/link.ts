/** The link from a call that was edited to the call that took its place, and what each side makes of it. */
import { Call } from "../../kernel/index.ts";
import { quote } from "../../protocol/escape.ts";
import type { StoredCall } from "../../stores/store.ts";
import type { Host } from "../gate/host.ts";
import { editKeyPrefix } from "../gate/identify.ts";
import type { NewCall } from "../gate/request.ts";
import { type CheckResult, told } from "../gate/results.ts";
import type { Rating } from "../gate/risk.ts";
import { readArguments } from "../intake.ts";
import type { EditOrigin } from "../lifecycle/notes.ts";
import { accepted, type Chain } from "../lifecycle/records.ts";
import { paramsOf } from "../presentation/layout.ts";

/** The `edit` slot of the call that was edited. It is claimed together with that call's end. */
export interface StoredEdit {
  /** The new arguments as JSON text, with their secret fields. */
  readonly args: string;
  readonly origin: EditOrigin;
  /** What the editor changed, for the history. It holds no secret field. */
  readonly changes: string;
}

/** The call that an edit is. Its key follows from the old call, so the same edit is always the same call. */
export function callOfEdit(host: Host, old: Chain, { args, origin }: Omit<StoredEdit, "changes">): NewCall {
  const sent = accepted(readArguments(args));
  const key = editKeyPrefix + host.summary(old).id;
  return { call: new Call({ ...old.proposal.call, key, arguments: sent.canonical.digest }), sent, edit: origin };
}

/** The edit that is stored with a call, until that is pruned. Anyone who follows the link can propose it. */
export function editedCall(host: Host, old: StoredCall): NewCall | undefined {
  const edit = storedEdit(host, old);
  const chain = host.ledger.chainOf(old);
  return edit && chain && callOfEdit(host, chain, edit);
}

/** What an editor changed in a call, until that is pruned. */
export function changesOf(host: Host, old: StoredCall): string | undefined {
  return storedEdit(host, old)?.changes;
}

function storedEdit({ ledger }: Host, old: StoredCall): StoredEdit | undefined {
  const content = ledger.contentOf(old, "edit");
  return content === undefined ? undefined : JSON.parse(content);
}

/** Reads a call or, if it was edited, the last of its edits that has been proposed. */
export async function lastEdit(host: Host, id: string): Promise<StoredCall> {
  const stored = await host.ledger.read(id);
  const end = host.ledger.endOf(stored);
  if (end?.kind !== "withdrawn" || end.cause !== "edited") return stored;
  const edit = await lastEdit(host, end.editedTo);
  return host.idOf(edit) === undefined ? stored : edit;
}

/** An edit always needs confirmation: where policy would allow it, from the approvers of the call that it replaces. */
export function ratingOfEdit({ policy, lifetimes }: Rating, origin: EditOrigin): Rating {
  return policy.verdict === "allow" ? { policy: origin.policy, lifetimes: origin.lifetimes } : { policy, lifetimes };
}

/** An edit's result, for the agent that sent the call before it. It says what took that call's place. */
export function withEdit(
  host: Host,
  { by, edit }: { readonly by: string | null; readonly edit: StoredCall },
  result: CheckResult,
): CheckResult {
  // An edit of the edit has said so already.
  if (result.edited) return result;
  const proposal = host.ledger.chainOf(edit)?.proposal;
  const params = proposal?.notes && paramsOf(proposal.notes.layout, proposal.decision.arguments.value);
  const edited = { by: by ?? "", ...(params !== undefined && { params }) };
  const replaced = `${quote(edited.by)} edited this call, so it did not run as you sent it.`;
  const shown = params === undefined ? "" : ` The edited call has these arguments: ${JSON.stringify(params)}.`;
  // The agent can correct nothing in an edit that the gate no longer has, or no longer takes.
  const last =
    result.status === "refused" ? told(result.refusal === "too_many_challenges" ? "unavailable" : "withdrawn") : result;
  return { ...last, edited, message: `${replaced}${shown} ${last.message ?? "The edited call ran and succeeded."}` };
}
