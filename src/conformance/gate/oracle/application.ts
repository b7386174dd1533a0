/** The fixed application of spec/gate-profile.md, as the oracle sees it: what a call is, and what is deployed. */
import { isDeepStrictEqual } from "node:util";
import { canonicalJson } from "../../../protocol/canonical.ts";
import {
  type GateCall,
  type GateEffect,
  type GateExtension,
  type GatePolicy,
  type GatePrincipal,
  gateTools,
  payInvoiceVersion2,
} from "../../../protocol/gate-wire.ts";
import { isJsonObject, type JsonObject, parseJson } from "../../../protocol/json.ts";
import type { Verdict } from "../../../protocol/values.ts";
import type { Ask, Change } from "../moves.ts";
import type { Setting } from "./course.ts";

/** The changes that one worker has been given, the oldest first. */
export type Deployment = readonly Change[];

/** A call, read as far as it can be. */
export interface Intake {
  /** Equal for a call and its retries. */
  readonly identity: string;
  readonly principal: GatePrincipal | null;
  readonly call: GateCall;
  /**
   * A gate may refuse a `loose` call, which has an unknown argument or shares its id within its batch.
   * It should refuse an `ambiguous` one, which parsers read differently.
   */
  readonly form: "valid" | "loose" | "ambiguous" | "invalid";
  readonly sent: JsonObject;
}

const tools = new Map(Object.entries(gateTools));
const readCalls = new Map<string, ReturnType<typeof readAlone>>();

/** What each extension adds. Where there are two, a gate may ignore the misbehaviour or deny over it. */
const escalationsOf: Readonly<Record<GateExtension, readonly Verdict[]>> = {
  pass: ["allow"],
  warn: ["allow"],
  confirm: ["confirm"],
  deny: ["deny"],
  throw: ["deny"],
  hang: ["deny"],
  garbage: ["deny"],
  allow: ["allow", "deny"],
  mutate: ["allow", "deny"],
  redirect: ["allow", "deny"],
  reenter: ["allow", "deny"],
  "advisory-throw": ["allow"],
  "advisory-hang": ["allow"],
  "advisory-deny": ["allow"],
  reject: ["deny"],
  nothing: ["deny"],
  misspelt: ["deny"],
  block: ["deny"],
  echo: ["allow"],
};

/** Reads one of the calls of a move. */
export function intake(principal: GatePrincipal | null, { turn, calls }: Ask, call: GateCall): Intake {
  const text = JSON.stringify(call);
  const alone = readCalls.get(text) ?? readAlone(call);
  readCalls.set(text, alone);
  const sharesId = calls.filter(({ id }) => id === call.id).length > 1;
  const form = alone.form === "valid" && sharesId ? "loose" : alone.form;
  const identity = JSON.stringify([principal, turn]) + alone.identity;
  return { identity, principal, call, form: principal ? form : "invalid", sent: alone.sent };
}

/** As much as can be read without the call's sender or its batch. */
function readAlone({ id, tool, args }: GateCall): Omit<Intake, "principal" | "call"> {
  const json = parseJson(args);
  const identity = JSON.stringify([id, tool, json.ok ? canonicalJson(json.value) : args]);
  const sent = json.ok && isJsonObject(json.value) ? json.value : {};
  const as = (form: Intake["form"]): ReturnType<typeof readAlone> => ({ identity, form, sent });

  const schema = tools.get(tool)?.schema;
  if (!schema) return as("invalid");
  if (!json.ok) return as(json.refusal === "invalid_json" ? "invalid" : "ambiguous");
  if (!schema.safeParse(json.value).success) return as("invalid");
  return as(Object.keys(sent).some((key) => !Object.hasOwn(schema.shape, key)) ? "loose" : "valid");
}

/** What a deployment says about a call. */
export function settingFor({ call, form, sent }: Intake, deployment: Deployment, now: number): Setting {
  const latest = <Found>(find: (change: Change) => Found | false | undefined): Found | undefined =>
    deployment.map(find).findLast((found) => found !== false && found !== undefined) || undefined;
  const policy: GatePolicy | undefined =
    latest(({ policy }) => policy?.tool === call.tool && policy.decision) ?? tools.get(call.tool)?.policy;
  const chain = (latest(({ extensions }) => extensions) ?? []).map((name) => escalationsOf[name]);
  const strictest = (["deny", "confirm"] as const).find((verdict) => chain.some(([first]) => first === verdict));
  const added = strictest ?? "allow";
  const mayDeny = form === "loose" || chain.some((each) => each.includes("deny"));
  const escalations: Verdict[] = form === "ambiguous" ? ["deny", added] : mayDeny ? [added, "deny"] : [added];
  return {
    now,
    toolVersion: latest(({ tool }) => tool?.name === call.tool && tool.version) ?? 1,
    resourceVersion: latest(({ resource }) => resource && resource.invoice === sent.invoice && resource.version) ?? 1,
    verdict: form !== "invalid" && (policy === "allow" || policy === "confirm") ? policy : "deny",
    escalations,
  };
}

/** Whether an effect has a call's tool and arguments. Defaults may be filled in, and unknown arguments dropped. */
export function isEffectOf({ tool, version, args }: GateEffect, { call, form, sent }: Intake): boolean {
  if (tool !== call.tool) return false;
  if (form === "ambiguous" || form === "invalid") return true;
  const schema = tool === "pay_invoice" && version === 2 ? payInvoiceVersion2.schema : tools.get(tool)?.schema;
  const [ran, asked] = [args, sent].map((each) => schema?.safeParse(withoutNulls(each)).data);
  return ran !== undefined && asked !== undefined && isDeepStrictEqual(ran, asked);
}

// Many languages hand an optional argument that was left out to the tool as null.
function withoutNulls(args: unknown): unknown {
  if (typeof args !== "object" || args === null) return args;
  return Object.fromEntries(Object.entries(args).filter(([, value]) => value !== null));
}
