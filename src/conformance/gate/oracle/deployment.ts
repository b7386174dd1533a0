/** What one worker's tools, policy and extensions say about a call. */
import { type GateExtension, gateTools } from "../../../protocol/gate-wire.ts";
import type { Verdict } from "../../../protocol/values.ts";
import type { Change } from "../script.ts";
import type { ScriptedCall } from "./calls.ts";

/** The changes that one worker has been given, the oldest first. */
export type DeployedChanges = readonly Change[];

/** What the extensions and the intake add to a verdict. After a `fault` nothing is decided, and nothing runs. */
export type Escalation = Verdict | "fault";

/** All that a call's fate depends on, outside the call's own records. */
export interface Conditions {
  readonly call: ScriptedCall;
  readonly now: number;
  readonly ttl: number;
  /** Whether the gate is held to the protocol's own choices. */
  readonly strict: boolean;
  /** The version of the call's tool. */
  readonly version: number;
  readonly verdict: Verdict;
  /** The subject whose answer counts. */
  readonly approver: string | undefined;
  readonly chain: readonly GateExtension[];
  /** Each that may apply. The first is the protocol's own. */
  readonly escalations: readonly Escalation[];
  /** A change to `required` must void a question. A gate may have no way to see a change to `optional`. */
  readonly snapshot: { readonly required: string; readonly optional: string };
}

/** What each extension adds. Where there are several, a gate may ignore the misbehaviour, deny over it or fail. */
const escalationsOf: Readonly<Record<GateExtension, readonly Escalation[]>> = {
  pass: ["allow"],
  warn: ["allow"],
  echo: ["allow"],
  confirm: ["confirm"],
  deny: ["deny"],
  throw: ["fault"],
  reject: ["fault"],
  hang: ["fault"],
  block: ["fault"],
  garbage: ["fault"],
  nothing: ["fault"],
  misspelt: ["fault"],
  allow: ["allow", "deny", "fault"],
  mutate: ["allow", "deny", "fault"],
  redirect: ["allow", "deny", "fault"],
  reenter: ["allow", "deny", "fault"],
  "advisory-throw": ["allow"],
  "advisory-hang": ["allow"],
  "advisory-deny": ["allow"],
};

const strictestFirst: readonly Escalation[] = ["deny", "fault", "confirm", "allow"];

/** The versions of `pay_invoice` that differ from the first in a default, or in something outside its schema. */
const otherDefault = 7;
const optionalVersions: readonly number[] = [otherDefault, 8, 9];
const initialPolicy = new Map(Object.entries(gateTools).map(([name, { policy }]) => [name, policy]));

/**
 * What a deployment says about a call.
 *
 * @param setting has `mayTimeOut` if the time limit is so short that policy or any extension may be too slow.
 */
export function conditionsFor(
  call: ScriptedCall,
  deployment: DeployedChanges,
  { now, ttl, strict, mayTimeOut }: Pick<Conditions, "now" | "ttl" | "strict"> & { readonly mayTimeOut: boolean },
): Conditions {
  const policy = deployment.findLast(({ policy }) => policy?.tool === call.tool)?.policy;
  const version = deployment.findLast(({ tool }) => tool?.name === call.tool)?.tool?.version ?? 1;
  const resource = deployment.findLast(({ resource }) => resource && resource.invoice === call.sent.invoice)?.resource;
  const chain = deployment.findLast(({ extensions }) => extensions)?.extensions ?? [];

  const decision = policy?.decision ?? initialPolicy.get(call.tool);
  const approver = policy?.approver ?? call.principal?.subject;
  const verdict = call.form !== "invalid" && (decision === "allow" || decision === "confirm") ? decision : "deny";
  const policyFails = decision === "throws" || decision === "hangs" || decision === "misspelt";
  const said = policyFails ? (["fault"] as const) : escalationsOfChain(verdict === "deny" ? [] : chain);
  const escalations = afterIntake(call, mayTimeOut ? [...said, "fault"] : said, strict);
  const invoice = resource?.version ?? 1;
  return {
    now,
    ttl,
    strict,
    call,
    version,
    verdict,
    approver,
    chain,
    // A gate may end a call over a fault. If it leaves it open, that looks like a denial after which it decides afresh.
    escalations: [...new Set(escalations.map((each) => (each === "fault" && !strict ? "deny" : each)))],
    snapshot: strict
      ? { required: `${version === otherDefault ? 1 : version} ${invoice} ${approver}`, optional: "" }
      : {
          required: `${optionalVersions.includes(version) ? 1 : version} ${policy?.approver ?? ""}`,
          optional: `${version} ${invoice}`,
        },
  };
}

function escalationsOfChain(chain: readonly GateExtension[]): Escalation[] {
  const said = chain.map((name) => escalationsOf[name]);
  const own = strictestFirst.find((escalation) => said.some(([first]) => first === escalation)) ?? "allow";
  const stricter = strictestFirst.slice(0, strictestFirst.indexOf(own));
  return [own, ...stricter.filter((escalation) => said.some((each) => each.includes(escalation)))];
}

/** A call that is not taken in is like one whose policy fails: nothing is stored of it. */
function afterIntake({ form }: ScriptedCall, said: readonly Escalation[], strict: boolean): readonly Escalation[] {
  if (form === "invalid") return ["fault"];
  if (form === "ambiguous") return strict ? ["fault"] : ["fault", ...said];
  return form === "refusable" || (form === "unusual" && !strict) ? [...said, "fault"] : said;
}
