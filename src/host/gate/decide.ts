/** The decision about a new call: what its schema, policy, any standing grant and the extensions say, in that order. */
import type { Objections } from "../../extensions/chain.ts";
import { stricter } from "../../kernel/index.ts";
import { type Refusal, refuse } from "../../protocol/refusals.ts";
import type { Verdict } from "../../protocol/values.ts";
import { ratingOfEdit } from "../edits/link.ts";
import { findGrant, type StoredGrant } from "../grants/grants.ts";
import { grantOffer } from "../grants/offer.ts";
import { type EditOrigin, type GrantOffer, longestLife } from "../lifecycle/notes.ts";
import { consultExtensions, type Evaluated, evaluate, type Fault, type ParsedCall } from "./evaluate.ts";
import type { Host } from "./host.ts";
import type { CallRequest, NewCall } from "./request.ts";

/** All that is known of a new call before anything is stored. */
export interface Decided extends ParsedCall {
  readonly verdict: Verdict;
  /** What policy says by itself. */
  readonly evaluated: Evaluated;
  readonly objections: Objections;
  /** The standing grant that the approvers could make. */
  readonly offer: GrantOffer | undefined;
  /** The standing grant that allows the call, if one does. */
  readonly grant: StoredGrant | undefined;
}

/** What the schema says. */
export async function parseCall(host: Host, { call, sent }: NewCall): Promise<ParsedCall | Refusal> {
  const registered = host.tools.get(call.tool);
  if (!registered) return refuse("unknown_tool");
  const parsed = await registered.parse(sent);
  if ("cause" in parsed) host.reportFault(registered, "the schema threw, or did not give JSON", parsed.cause);
  return parsed.ok ? { call, registered, parsed: parsed.value } : parsed;
}

/** @param isTrial Whether the call may never be proposed, so that extensions must remember nothing of it. */
export async function decide(
  request: CallRequest,
  subject: ParsedCall,
  edit: EditOrigin | undefined,
  isTrial = false,
): Promise<Decided | Fault> {
  const { host } = request;
  const rated = await evaluate(request, subject);
  if ("fault" in rated) return rated;
  const evaluated = edit ? { ...rated, ...ratingOfEdit(rated, edit) } : rated;

  const mayGrant = rated.policy.verdict === "confirm" && !rated.policy.signed;
  const offered = mayGrant ? await grantOffer(request, subject) : undefined;
  if (offered && "fault" in offered) return offered;
  const offer = offered?.value;
  const covering = offer && !edit ? await findGrant(host, subject, offer.label, rated.policy) : undefined;

  // The last chance to stop: an extension may now queue the call, and only the call's end gives that place up.
  request.signal?.throwIfAborted();
  // Under a grant nobody will look at the call, and the extensions must know that.
  const seen = covering ? underGrant(evaluated) : evaluated;
  const openUntil = host.now() + longestLife(evaluated.lifetimes);
  const objections = await consultExtensions(request, subject, seen, { hook: "check", openUntil, isTrial });
  if ("fault" in objections) return objections;

  const verdict = stricter(seen.policy.verdict, objections.escalation);
  return { verdict, evaluated, objections, offer, grant: verdict === "allow" ? covering : undefined, ...subject };
}

/** What policy says once a standing grant has changed it. */
export function underGrant(evaluated: Evaluated): Evaluated {
  return { ...evaluated, policy: { ...evaluated.policy, verdict: "allow" } };
}
