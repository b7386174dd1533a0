/** What the parts of one `dispatch` share. */
import { noObjection, type Objections } from "../../extensions/chain.ts";
import type { Lifecycle } from "../lifecycle/lifecycle.ts";
import { paramsOf, type Registered } from "../tools/registry.ts";
import type { Host } from "./host.ts";
import type { Reading, Visit } from "./readings.ts";
import type { CheckResult } from "./results.ts";

/** One `dispatch`, or one `check`. */
export interface Errand extends Visit {
  readonly host: Host;
  readonly mayRun: boolean;
}

/** How far a call got, or `lost` if another worker won a claim first and the record must be read again. */
export type Progress = Promise<CheckResult | "lost">;

/** What the extensions say of a call. They are shown no secret field, and no context. */
export function consult(
  hook: "check" | "beforeRun",
  { host, call }: Errand,
  { chain }: Lifecycle,
  registered: Registered,
  { arguments: parsed, scope, policy }: Reading,
): Objections | Promise<Objections> {
  if (!host.extensions) return noObjection;
  const { consumptionId, principal, tool } = call;
  return host.extensions.consult(hook, {
    id: host.ids.of(consumptionId, (chain ?? host.ledger.origin).secret),
    consumptionId,
    principal,
    tool,
    args: paramsOf(registered, parsed),
    scope,
    policy,
    now: host.now(),
    blame: (what, cause) => host.blame(registered, what, cause, chain),
  });
}
