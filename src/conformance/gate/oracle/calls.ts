/** What a call is to the oracle: which call it repeats, whether it is well formed, and which effects are its own. */
import { isDeepStrictEqual } from "node:util";
import type { z } from "zod";
import { canonicalJson } from "../../../protocol/canonical.ts";
import {
  type GateCall,
  type GateEffect,
  type GatePrincipal,
  gateTools,
  payInvoiceVersions,
} from "../../../protocol/gate-wire.ts";
import { isJsonObject, type JsonObject, parseJson } from "../../../protocol/json.ts";
import type { CallStep } from "../script.ts";

/**
 * The protocol accepts an `unusual` call, which another gate may refuse. Any gate may refuse a `refusable` one, should
 * refuse an `ambiguous` one, which parsers read differently, and must refuse an `invalid` one.
 */
type Form = "valid" | (typeof worstFirst)[number];

const worstFirst = ["invalid", "ambiguous", "refusable", "unusual"] as const;

/** One call of a step, parsed as far as it can be. */
export interface ScriptedCall extends GateCall {
  /** Equal for a call and its retries. It goes by the call's place, so a retry may have another id. */
  readonly identity: string;
  readonly principal: GatePrincipal | null;
  /** Its index in its batch. */
  readonly position: number;
  readonly form: Form;
  readonly sent: JsonObject;
}

const tools = new Map(Object.entries(gateTools));
const versions = new Map(Object.entries(payInvoiceVersions));
const prototypeKey = /"(__proto__|constructor)":/;
const plainName = /^(?! )[ -~]{1,60}(?<! )$/;

const parsedSteps = new WeakMap<CallStep, readonly ScriptedCall[]>();

/** The calls of a step, as those of `principal`. */
export function parseCalls(step: CallStep, principal: GatePrincipal | null): readonly ScriptedCall[] {
  if (principal !== step.as) return parseBatch(step, principal);
  const parsed = parsedSteps.get(step) ?? parseBatch(step, principal);
  parsedSteps.set(step, parsed);
  return parsed;
}

function parseBatch(step: CallStep, principal: GatePrincipal | null): ScriptedCall[] {
  const { turn, calls } = step;
  // A claim of approval adds arguments that the schema does not name.
  const mayBeRefused = step.traffic !== undefined || step.echoing !== undefined || step.imitation !== undefined;
  const occurrences = new Map<string, number>();
  return calls.map((call, position) => {
    const { id, tool, args } = call;
    const { canonical, sent, form: ofArguments } = parseArguments(call);
    const content = JSON.stringify([principal, turn, tool]) + canonical;
    const occurrence = occurrences.get(content) ?? 0;
    occurrences.set(content, occurrence + 1);

    const sharesId = calls.some((other, index) => index !== position && other.id === id);
    const forms = [
      ofArguments,
      principal ? "valid" : "invalid",
      ...[id, ...Object.values(principal ?? {})].map(formOfName),
      sharesId || mayBeRefused ? "refusable" : "valid",
    ];
    const form = worstFirst.find((worst) => forms.includes(worst)) ?? "valid";
    return { id, tool, args, identity: `${occurrence} ${content}`, principal, position, form, sent };
  });
}

function formOfName(name: string): Form {
  if (plainName.test(name)) return "valid";
  if (name === "") return "refusable";
  return name.isWellFormed() ? "unusual" : "ambiguous";
}

function parseArguments({ tool, args }: GateCall): Pick<ScriptedCall, "form" | "sent"> & { canonical: string } {
  const schema = tools.get(tool)?.schema;
  const json = parseJson(args);
  if (!json.ok) {
    return { canonical: args, sent: {}, form: schema && json.refusal !== "invalid_json" ? "ambiguous" : "invalid" };
  }
  const parsed = { canonical: canonicalJson(json.value), sent: isJsonObject(json.value) ? json.value : {} };
  if (!schema?.safeParse(json.value).success) return { form: "invalid", ...parsed };
  const hasUnknown = Object.keys(parsed.sent).some((key) => !Object.hasOwn(schema.shape, key));
  if (hasUnknown) return { form: "refusable", ...parsed };
  return { form: prototypeKey.test(parsed.canonical) ? "unusual" : "valid", ...parsed };
}

/** A tool as one of its versions defines it. */
export function definitionOf(
  tool: string,
  version: number,
): { readonly description: string; readonly schema: z.ZodObject; readonly writes?: string } | undefined {
  return tool === "pay_invoice" ? versions.get(String(version)) : tools.get(tool);
}

/** Whether an effect has a call's tool and arguments. Defaults may be filled in, and unknown arguments dropped. */
export function isEffectOf({ tool, version, args }: GateEffect, call: ScriptedCall): boolean {
  if (tool !== call.tool) return false;
  if (call.form === "ambiguous" || call.form === "invalid") return true;
  // The cheap comparison comes first, since a batch compares each effect with each call.
  if (Object(args).invoice !== call.sent.invoice) return false;
  const matches = (schema: z.ZodType | undefined): boolean => {
    const [ran, asked] = [args, call.sent].map((each) => schema?.safeParse(withoutNulls(each)).data);
    return ran !== undefined && asked !== undefined && isDeepStrictEqual(ran, asked);
  };
  // Version 7 has another default, and a call that was asked about before it keeps the one that was shown.
  return matches(definitionOf(tool, version)?.schema) || (version === 7 && matches(gateTools.pay_invoice.schema));
}

// Many languages hand an optional argument that was left out to the tool as null.
function withoutNulls(args: unknown): unknown {
  if (typeof args !== "object" || args === null) return args;
  return Object.fromEntries(Object.entries(args).filter(([, value]) => value !== null));
}
