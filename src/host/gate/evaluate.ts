/** What a worker finds out about a call from the application's code: its policy, its tool's look-ups and its extensions. */
import { z } from "zod";
import { attempt } from "../../extensions/attempt.ts";
import { type Consultation, noObjection, type Objections } from "../../extensions/chain.ts";
import { required } from "../../extensions/required.ts";
import {
  type Arguments,
  approversOf,
  type Call,
  canonicalPolicy,
  type Evaluation,
  type Policy,
} from "../../kernel/index.ts";
import type { EpochSeconds } from "../../protocol/values.ts";
import type { Chain } from "../lifecycle/records.ts";
import { paramsOf } from "../presentation/layout.ts";
import type { Registered } from "../tools/registry.ts";
import type { CallDetails } from "../tools/tool.ts";
import type { CallRequest } from "./request.ts";
import { type Rating, ratingOf } from "./risk.ts";

/** A call whose arguments its tool has parsed. */
export interface ParsedCall {
  readonly call: Call;
  readonly registered: Registered;
  readonly parsed: Arguments;
}

/** The application's code threw, hung or returned nonsense. That decides nothing: the call can be sent again. */
export interface Fault {
  readonly fault: string;
}

/** A call's live snapshots and scope. */
export interface Evaluated extends Evaluation, Rating {
  /** Why the verdict is `deny`, where policy did not simply say so. */
  readonly reason?: string | undefined;
}

const resourceNames = z.array(z.string().refine((name) => name.isWellFormed(), "expected Unicode text"));
const resourceVersion = z.union([z.string(), z.number()]);

/** Reads the policy and the registry. The registry snapshot is the tool's definition, and then what the call acts on. */
export async function evaluate(request: CallRequest, subject: ParsedCall): Promise<Evaluated | Fault> {
  const { host } = request;
  const { call, registered, parsed } = subject;
  const { tool, capabilities, definition } = registered;
  const details = callDetails(request, call);

  const risk = host.riskOf(call.tool);
  const rated = await lookUp(request, subject, {
    source: "the risk function",
    ask: () =>
      typeof risk === "function" ? risk({ tool: call.tool, args: registered.toRead(parsed), ...details }) : risk,
    read: (said) => ({
      reason: said === undefined ? "no risk is set for it." : undefined,
      ...ratingOf("risk", said === undefined ? "deny" : said, call.principal.subject, host.ttl),
    }),
  });
  if ("fault" in rated) return rated;
  // Nothing more is looked up for a call that is denied: its arguments may name anything.
  if (rated.value.policy.verdict === "deny") {
    return { ...rated.value, arguments: parsed, scope: { capabilities, resources: [] }, registry: definition };
  }

  const resources =
    tool.resources &&
    (await lookUp(request, subject, {
      source: "the tool's resources function",
      ask: () => tool.resources?.(registered.toShow(parsed)),
      read: (said) => [...new Set(required("resources", resourceNames, said))].sort(),
    }));
  if (resources && "fault" in resources) return resources;

  const version =
    tool.resourceVersion &&
    (await lookUp(request, subject, {
      source: "the tool's resourceVersion function",
      ask: () => tool.resourceVersion?.(registered.toRead(parsed), details),
      read: (said) => required("resourceVersion", resourceVersion, said),
    }));
  if (version && "fault" in version) return version;

  const scope = { capabilities, resources: resources?.value ?? [] };
  const registry = definition + JSON.stringify([scope.resources, version?.value ?? null]);
  return { arguments: parsed, scope, registry, ...rated.value };
}

/** What a tool's functions are told, besides the arguments. */
export function callDetails({ context, signal }: CallRequest, { principal }: Call): CallDetails {
  return { principal, context, signal };
}

/** One question to the application's code. `read` checks and copies the answer, and throws if it is nonsense. */
export interface LookUp<Value> {
  readonly source: string;
  ask(): unknown;
  read(said: unknown): Value;
}

/** Calls the application's code within the time limit, and reports a fault of any kind to the application. */
export async function lookUp<Value>(
  { host, signal }: CallRequest,
  { registered }: ParsedCall,
  { source, ask, read }: LookUp<Value>,
): Promise<{ readonly value: Value } | Fault> {
  const fault = (what: string, cause: unknown): Fault => {
    // Code that stopped because the caller gave up has said nothing about the call.
    signal?.throwIfAborted();
    host.reportFault(registered, `${source} ${what}`, cause);
    return { fault: `${source} ${what}.` };
  };
  const asked = await attempt(ask, host.policyTimeout);
  if (!asked.ok) return fault(asked.fault, asked.cause);
  try {
    return { value: read(asked.value) };
  } catch (cause) {
    return fault("returned something unexpected", cause);
  }
}

/** When the extensions are asked about a call. */
export interface ExtensionOccasion extends Pick<Consultation, "isTrial"> {
  readonly hook: "check" | "beforeRun";
  /** When the call can no longer run. */
  readonly openUntil: EpochSeconds;
  /** The call's records, unless it is new. */
  readonly chain?: Chain | undefined;
}

/** What the extensions say of a call. They are shown no secret field, and no context. */
export function consultExtensions(
  { host }: CallRequest,
  { call, registered, parsed }: ParsedCall,
  { scope, policy }: Evaluation,
  { hook, openUntil, chain, isTrial }: ExtensionOccasion,
): Objections | Promise<Objections | Fault> {
  if (!host.extensions) return noObjection;
  const { consumptionId, principal, tool } = call;
  return host.extensions.consult(hook, {
    id: host.ids.of(consumptionId, (chain?.seal ?? host.ledger.origin).secret),
    consumptionId,
    principal,
    tool,
    args: paramsOf(registered.layoutOf(parsed), parsed.value),
    scope,
    policy: asExtensionsSeeIt(policy, principal.subject),
    now: host.now(),
    openUntil,
    isTrial,
    reportFault: (what, cause) => host.reportFault(registered, what, cause, chain),
  });
}

/** An extension that knows only `approver` must still notice when callers can approve their own call. */
function asExtensionsSeeIt(given: Policy, caller: string): Consultation["policy"] {
  const policy = canonicalPolicy(given);
  const approvers = approversOf(policy);
  return { ...policy, approver: approvers.includes(caller) ? caller : (approvers[0] ?? caller) };
}
