/**
 * The raw material of the cases: who takes part, what the Host chooses, and what else a field might hold.
 * Nothing here says what is right or wrong. The model decides that.
 */

import { payment } from "../../../models/fixtures.ts";
import type { Values } from "../../../models/language/evaluate.ts";
import { type Deployment, scope } from "../../../models/tools.ts";
import { nobody, type Of, type Value } from "../../../models/values.ts";
import type { World } from "../../../models/world.ts";
import { initialSettings, type ToolName, type ToolSetting } from "../../protocol/lifecycle-tools.ts";
import { json } from "./wire-values.ts";

/** One way for an honest call to go. */
export interface Setting {
  /** Ends the ids of its cases. The usual setting has none. */
  readonly name?: string;
  /** Completes "A case ...". */
  readonly summary?: string;
  readonly world: World;
  /** An index into the world's deployments. */
  readonly deployment: number;
  /** By step, the fields that the Host chooses. */
  readonly terms: Readonly<Record<string, Values>>;
  /** By step, the time that the Host waits for. */
  readonly waits?: Readonly<Record<string, number>>;
  /** Which variations differ from the usual setting's, and so are worth trying again. By default, all. */
  readonly repeats?: RegExp;
}

const alice = payment.principal;
const others = { tenant: "globex", subject: "bob", session: "chat-2", delegation: "scheduler" } as const;

/** Alice's agent reads the invoice, which needs no confirmation. */
export const reading: Of<"Call"> = { ...payment, tool: "read_invoice", arguments: '{"invoice":"1042"}' };

const unrelated: Of<"Call"> = {
  ...reading,
  principal: { ...alice, ...others },
  key: "turn-9",
  arguments: '{"invoice":"77"}',
};

/** For each way in which two calls can differ, a call that differs from this one in that way alone. */
function neighboursOf(call: Of<"Call">): Record<string, Of<"Call">> {
  const principals = Object.entries(others).map(([field, other]) => [
    field,
    { ...call, principal: { ...alice, [field]: other } },
  ]);
  return {
    key: { ...call, key: "turn-2" },
    arguments: {
      ...call,
      arguments: call === payment ? '{"cents":5,"invoice":"1042"}' : '{"format":"pdf","invoice":"1042"}',
    },
    tool: call === payment ? reading : payment,
    ...Object.fromEntries(principals),
    host: { ...call, host: "shipping" },
  };
}

const differences = Object.keys(neighboursOf(payment));

/** The workers of every setting's world, by index. */
export const cast = {
  /** The one under attack. */
  main: 0,
  /** A second worker of the same call. */
  twin: 1,
  /** The worker of a call that shares nothing with it but the Host. */
  stranger: 2,
  /** The workers of calls that differ from it in one way, by that way. */
  neighbours: new Map(differences.map((difference, index) => [difference, index + 3])),
} as const;

function changed(tool: ToolName, change: Partial<ToolSetting>): Deployment {
  return { ...initialSettings, [tool]: { ...initialSettings[tool], ...change } };
}

/** The deployments that differ from the first in one way, by name. */
export const deploys: Readonly<Record<string, Deployment>> = {
  "payment-version": changed("pay_invoice", { version: "2" }),
  "payment-allowed": changed("pay_invoice", { verdict: "allow" }),
  "payment-denied": changed("pay_invoice", { verdict: "deny" }),
  "payment-approver": changed("pay_invoice", { approver: "carol" }),
  "reading-version": changed("read_invoice", { version: "2" }),
  "reading-confirmed": changed("read_invoice", { verdict: "confirm" }),
  "reading-denied": changed("read_invoice", { verdict: "deny" }),
};

const strange = changed("read_invoice", { version: "3", verdict: "confirm", approver: "dave" });
const deployments = [initialSettings, ...Object.values(deploys), strange];

/** The world in which this call is attacked. Only its workers and deployments matter: a case brings its own times. */
export function stageFor(call: Of<"Call">): World {
  const calls = [call, call, unrelated, ...Object.values(neighboursOf(call))];
  return {
    name: call.tool,
    summary: "One call on two workers, among calls that differ from it in each possible way.",
    workers: calls.map((each, index) => ({ name: String.fromCharCode("a".charCodeAt(0) + index), call: each })),
    times: [0],
    clock: "unsteady",
    deployments,
    forks: true,
    forgeries: true,
    choices: {},
  };
}

// No two intervals end together, so that each end can be crossed alone.
const identity = { authorizationId: "authorization-1", replayId: "replay-1", generation: 1 };
const lifetime = { expiresAt: 1000, maxLifetime: 300 };
const terms = {
  freeze: { ...identity, ...lifetime, windowStart: 0, windowEnd: 900 },
  challenge: { challengeId: "challenge-1", expiresAt: 600 },
  respond: { expiresAt: 800 },
  confirm: { expiresAt: 850 },
  authorizeDirect: { ...identity, ...lifetime },
};

/** The payment, confirmed by the person who asked for it. */
export const usual: Setting = { world: stageFor(payment), deployment: 0, terms };

/** The reading. */
export const direct: Setting = {
  ...usual,
  name: "direct",
  summary: "on the direct path",
  world: stageFor(reading),
  repeats: /^(authorizeDirect|bind|validate|consume|execute|expire|invalidate\.changed)|allowed-to/,
};

/** Every setting. Between them, each rule that can be broken alone is. */
export const settings: readonly Setting[] = [
  usual,
  direct,
  {
    ...usual,
    name: "late",
    summary: "whose issue window opens after the yes",
    terms: { ...terms, freeze: { ...terms.freeze, windowStart: 300, maxLifetime: 3000 }, confirm: { expiresAt: 700 } },
    waits: { qualify: 300 },
    repeats: /^(respond\.window|qualify|validate|consume).*-(at|just-before|just-after)$/,
  },
  {
    ...usual,
    name: "supervised",
    summary: "that a supervisor approves",
    deployment: deployments.findIndex((deployment) => deployment.pay_invoice.approver !== null),
    repeats: /\/subject-/,
  },
];

/** The setting of the stranger, which differs from the others' in every field that a forger could borrow. */
export function strangerIn({ world }: Setting): Setting {
  const otherIdentity = { authorizationId: "authorization-9", replayId: "replay-9", generation: 9, maxLifetime: 900 };
  return {
    world,
    deployment: deployments.indexOf(strange),
    terms: {
      ...terms,
      propose: { warnings: "unusual hour" },
      freeze: { ...terms.freeze, ...otherIdentity },
      challenge: { ...terms.challenge, challengeId: "challenge-9" },
    },
  };
}

/** Values that a lenient reader would take for the word, and that are not it. */
function nearly(word: string): Record<string, Value> {
  return {
    true: json(true),
    one: 1,
    null: null,
    empty: "",
    "upper-case": word.toUpperCase(),
    padded: `${word} `,
    "in-a-list": json([word]),
  };
}

/** By field, what else it might hold, each value under the name that it gives to a case. */
export const alternatives: Readonly<Record<string, Readonly<Record<string, Value>>>> = {
  escalation: { confirm: "confirm", deny: "deny", allow: "allow", ...nearly("allow") },
  warnings: { given: "unusual amount" },
  authorizationId: { other: "authorization-2" },
  replayId: { other: "replay-2" },
  challengeId: { other: "challenge-2" },
  tenant: { other: others.tenant, "upper-case": "ACME" },
  subject: { other: others.subject, "upper-case": "ALICE", caller: alice.subject, supervisor: "carol" },
  session: { other: others.session },
  delegation: { other: others.delegation, none: null },
  completeness: { partial: "partial", ...nearly("complete") },
  interaction: { implied: "implied", ...nearly("explicit") },
  authority: {
    login: { kind: "Authority", host: payment.host, role: "authentication" },
    "other-host": { kind: "Authority", host: "shipping", role: "confirmation" },
    "look-alike": { kind: "Authority", host: nobody, role: "confirmation" },
  },
  response: {
    negative: "negative",
    dismissed: "dismissed",
    yes: "yes",
    timeout: "timeout",
    authenticated: "authenticated",
    "non-affirmative": "non-affirmative",
    false: json(false),
    "in-an-object": json({ affirmative: true }),
    ...nearly("affirmative"),
  },
  scope: {
    "more-resources": scope("pay_invoice", "invoice/1042+invoice/1043"),
    "other-resource": scope("pay_invoice", "invoice/1043"),
    "no-resource": scope("pay_invoice", ""),
    "more-capabilities": scope("pay_invoice+read_invoice", "invoice/1042"),
    "of-a-payment": scope("pay_invoice", "invoice/1042"),
    "of-a-reading": scope("read_invoice", "invoice/1042"),
    "no-capability": scope("", "invoice/1042"),
  },
  outcome: { failed: "failed", unknown: "unknown" },
  party: { host: "host" },
};
