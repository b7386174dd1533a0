/** The messages of the `lifecycle` and `encoding` profiles. spec/lifecycle-profile.md is their normative text. */
import { z } from "zod";
import { toolSetting } from "./lifecycle-tools.ts";
import { epochSeconds, principal, scope, warning } from "./values.ts";

const named = z.string().describe("The name of a controlled value: WORKER.PLACE, or what `forge` called it.");
const unchecked = z.unknown().describe("Any JSON value, to be passed on unchanged.");

function op<Op extends string, Fields extends z.ZodRawShape>(
  name: Op,
  fields: Fields,
): z.ZodObject<{ op: z.ZodLiteral<Op> } & Fields> {
  return z.object({ op: z.literal(name), ...fields });
}

const at = { worker: z.string(), now: epochSeconds };
const person = { tenant: z.string(), subject: z.string() };
const terms = {
  authorizationId: z.string(),
  replayId: z.string(),
  generation: z.int(),
  expiresAt: epochSeconds,
  maxLifetime: z.int(),
};

/** The requests that set up the world. Only `host` is ever refused, for a short secret. */
export const worldRequest = z.discriminatedUnion("op", [
  op("host", { host: z.string(), secretId: z.string(), secret: z.string() }),
  op("open", {
    worker: z.string(),
    host: z.string(),
    principal,
    key: z.string(),
    tool: z.string(),
    args: z.string().describe("JSON text, which may be malformed or ambiguous."),
  }),
  op("fork", { worker: z.string(), from: z.string() }),
  op("deploy", { tool: z.enum(["pay_invoice", "read_invoice"]), ...toolSetting.shape }),
  op("widen", { tool: z.enum(["pay_invoice", "read_invoice"]), ...scope.shape }),
  op("forge", {
    of: named,
    as: z.string(),
    field: z
      .string()
      .describe("A field's name. For a field of a value within, the names on the way to it, joined by dots."),
    donor: named.optional().describe("Take the field from this value."),
    to: epochSeconds.optional().describe("With no donor: set the field to this time."),
  }),
]);

/** The requests that are events of the model. */
export const stepRequest = z.discriminatedUnion("op", [
  op("propose", { ...at, escalation: unchecked, warnings: z.array(warning) }),
  op("require", { ...at, decision: named }),
  op("freeze", { ...at, requirement: named, ...terms, windowStart: epochSeconds, windowEnd: epochSeconds }),
  op("challenge", { ...at, prospective: named, challengeId: z.string(), expiresAt: epochSeconds }),
  op("present", { ...at, challenge: named, facts: named, ...person, completeness: unchecked, interaction: unchecked }),
  op("respond", {
    ...at,
    challenge: named,
    presentation: named,
    authority: z.object({
      host: z.string().nullable().describe("The Host whose Authority it is; null for a look-alike."),
      role: z.enum(["confirmation", "authentication"]),
    }),
    ...person,
    session: z.string(),
    delegation: z.string().nullable(),
    response: unchecked,
    signature: z
      .object({
        key: z.string(),
        keyHolder: z.string(),
        facts: named.nullable(),
        subject: z.string(),
        response: unchecked,
      })
      .optional()
      .describe("Only in `signed`: what the Host's check found in a signature that verifies."),
    expiresAt: epochSeconds,
  }),
  op("confirm", { ...at, presentation: named, yes: named, expiresAt: epochSeconds }),
  op("qualify", { ...at, artifact: named }),
  op("authorize", { ...at, decision: named, eligibility: named, ...terms }),
  op("authorizeDirect", { ...at, decision: named, ...terms }),
  op("bind", { ...at, authorization: named }),
  op("validate", { ...at, authorization: named, consumptionBinding: named, scope }),
  op("consume", { ...at, reference: named, escalation: unchecked }),
  op("execute", at),
  op("settle", { ...at, outcome: z.string() }),
  op("withdraw", { ...at, party: z.string(), ...person }),
  op("lapse", at),
  op("expire", at),
  op("invalidate", { ...at, escalation: unchecked }),
  op("adopt", at),
]);

/** The requests that the `encoding` profile adds. */
export const encodingRequest = z.discriminatedUnion("op", [
  op("canonical", { text: z.string().describe("JSON text, which may be malformed or ambiguous.") }),
  op("quote", { text: z.string() }),
  op("inspect", { value: named }),
]);

/** A request that sets up the world. */
export type WorldRequest = z.infer<typeof worldRequest>;
/** A request that is an event of the model. */
export type StepRequest = z.infer<typeof stepRequest>;
/** A request that the `encoding` profile adds. */
export type EncodingRequest = z.infer<typeof encodingRequest>;

/** One execution of a tool. */
const lifecycleEffect = z.object({ tool: z.string(), version: z.string(), args: z.unknown() });

/** The reply to `reset`. */
export const lifecycleResetReply = z.object({
  features: z.array(z.string()).optional().describe("The optional ops that the adapter serves: `widen` and `inspect`."),
});

/** The reply to any other request of these profiles. */
export const lifecycleReply = z.object({
  ok: z.boolean(),
  refusal: z.string().optional().describe("The code, if `ok` is false."),
  effects: z.array(lifecycleEffect).describe("The tool executions that the request caused."),
  text: z.string().optional().describe("canonical, quote: the result. inspect: the message that the binding covers."),
  binding: z.string().optional().describe("inspect: the value's binding."),
});

/** The reply to any request of these profiles. */
export type LifecycleReply = z.infer<typeof lifecycleReply>;
