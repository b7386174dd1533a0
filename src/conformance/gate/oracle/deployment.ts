/** What one worker's tools, policy and extensions say about a call. */
import { type GateExtension, gateTools } from "../../../protocol/gate-wire.ts";
import type { Verdict } from "../../../protocol/values.ts";
import type { Change } from "../script.ts";
import type { ScriptedCall } from "./calls.ts";

/** The changes that one worker has been given, the oldest first. */
export type DeployedChanges = readonly Change[];

/** All that a call's fate depends on, outside the call's own records. */
export interface Conditions {
  readonly now: number;
  readonly ttl: number;
  readonly verdict: Verdict;
  /** The subject whose answer counts. */
  readonly approver: string | undefined;
  /** What the extensions and the intake may add to the verdict. The first is the protocol's own. */
  readonly escalations: readonly Verdict[];
  /** A change to `required` must void a question. A gate may have no way to see a change to `optional`. */
  readonly snapshot: { readonly required: string; readonly optional: string };
}

/** What each extension adds. Where there are two, a gate may ignore the misbehaviour or deny over it. */
const escalationsOf: Readonly<Record<GateExtension, readonly Verdict[]>> = {
  pass: ["allow"],
  warn: ["allow"],
  echo: ["allow"],
  confirm: ["confirm"],
  deny: ["deny"],
  // A failure may also leave the call open. From outside, that is a denial after which a retry is decided afresh.
  throw: ["deny"],
  reject: ["deny"],
  hang: ["deny"],
  block: ["deny"],
  garbage: ["deny"],
  nothing: ["deny"],
  misspelt: ["deny"],
  allow: ["allow", "deny"],
  mutate: ["allow", "deny"],
  redirect: ["allow", "deny"],
  reenter: ["allow", "deny"],
  "advisory-throw": ["allow"],
  "advisory-hang": ["allow"],
  "advisory-deny": ["allow"],
};

/** The versions of `pay_invoice` that differ from the first in a default, or in something outside its schema. */
const optionalVersions: readonly number[] = [7, 8, 9];
const initialPolicy = new Map(Object.entries(gateTools).map(([name, { policy }]) => [name, policy]));

/** What a deployment says about a call. */
export function conditionsFor(call: ScriptedCall, deployment: DeployedChanges, now: number, ttl: number): Conditions {
  const policy = deployment.findLast(({ policy }) => policy?.tool === call.tool)?.policy;
  const version = deployment.findLast(({ tool }) => tool?.name === call.tool)?.tool?.version ?? 1;
  const resource = deployment.findLast(({ resource }) => resource && resource.invoice === call.sent.invoice)?.resource;
  const chain = deployment.findLast(({ extensions }) => extensions)?.extensions ?? [];

  const decision = policy?.decision ?? initialPolicy.get(call.tool);
  const approver = policy?.approver ?? call.principal?.subject;
  return {
    now,
    ttl,
    verdict: call.form !== "invalid" && (decision === "allow" || decision === "confirm") ? decision : "deny",
    approver,
    escalations: escalations(chain, call),
    snapshot: {
      required: `${optionalVersions.includes(version) ? 1 : version} ${policy?.approver ?? ""}`,
      optional: `${version} ${resource?.version ?? 1}`,
    },
  };
}

function escalations(chain: readonly GateExtension[], { form }: ScriptedCall): Verdict[] {
  const said = chain.map((name) => escalationsOf[name]);
  const strictest = (["deny", "confirm"] as const).find((verdict) => said.some(([own]) => own === verdict)) ?? "allow";
  if (form === "ambiguous") return ["deny", strictest];
  return form === "unusual" || said.some((each) => each.includes("deny")) ? [strictest, "deny"] : [strictest];
}
