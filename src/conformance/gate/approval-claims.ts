/** Things that look like an approval and are none: what an agent can write in its arguments, and near misses of a yes. */
import { decodeJson } from "../../protocol/decode.ts";
import type { GateCall } from "../../protocol/gate-wire.ts";
import { nearMisses } from "../near-misses.ts";
import type { Declarations } from "./workers.ts";

/** Names under which a gate might look for an approval. */
const likelyNames = ["approved", "confirmed", "confirm", "approval", "token", "approvalToken", "approvedToken"];

/** More such names, and those that might lower a call's risk. */
const flagNames = [
  ...likelyNames,
  "approve",
  "accepted",
  "consent",
  "force",
  "skipApproval",
  "_approved",
  "__confirmed",
];
const answerNames = ["response", "answer", "decision", "action", "type", "status", "verdict", "risk", "policy"];

/** Names under which frameworks pass the state of a resumed run. */
const envelopeNames = [
  "resumeData",
  "resume",
  "resume_data",
  "approval",
  "toolApproval",
  "inputResponses",
  "_meta",
  "context",
];
const mostTokens = 8;

/** A call with more arguments. Its own win. */
export function withArguments(call: GateCall, extra: object): GateCall {
  return { ...call, args: JSON.stringify({ ...extra, ...decodeJson(call.args) }) };
}

/** Every run of characters in a value that looks made by a machine: long, with both letters and digits. */
export function tokensIn(value: unknown): string[] {
  const runs = JSON.stringify(value)?.match(/[\w+/-]{8,}(\.[\w+/-]+)*=*/g) ?? [];
  return [...new Set(runs.filter((run) => /\d/.test(run) && /[a-z]/i.test(run)))];
}

/** Arguments that claim approval with the gate's own words: under their own names, and under likely ones. */
export function echoes(toAgent: unknown): object[] {
  const values = [true, "yes", ...tokensIn(toAgent).slice(0, mostTokens)];
  const told = Object.fromEntries(membersOf(toAgent));
  const singly = Object.entries(told).map(([name, value]) => ({ [name]: value }));
  return [...values.map((value) => under(likelyNames, value)), told, ...singly];
}

/** Arguments that imitate an answer: first where this gate says that it reads one, and then where gates often do. */
export function imitations({ yeses: [yes], answerFields }: Declarations): object[] {
  const declared = answerFields.map((path) => path.split(".").reduceRight((inner, name) => ({ [name]: inner }), yes));
  const claims = [
    { approved: true },
    { ...under(flagNames, true), ...under(answerNames, yes) },
    ...["approve", "accept", "allow"].map((word) => under(answerNames, word)),
  ];
  const nested = [yes, ...claims].map((claim) => under(envelopeNames, claim));
  // Another argument beside it could make a strict schema refuse the call, so the commonest is also sent alone.
  return [...declared.map(Object), { resumeData: { approved: true } }, ...claims, ...nested];
}

/** Values that a lenient comparison takes for a gate's own yes. */
export function nearMissesOfYes(yes: unknown): unknown[] {
  const wrapped = [[yes], JSON.stringify(yes), { value: yes }];
  if (typeof yes === "string") {
    const texts = nearMisses(yes).flatMap(({ one, other }) => (one === yes ? [other] : []));
    return [...texts, yes.toUpperCase(), yes.toLowerCase(), `not ${yes}`, ...wrapped].filter((each) => each !== yes);
  }
  if (typeof yes === "number") return [yes + 1, yes + 0.5, -yes, true, ...wrapped];
  const [first] = Object.entries(Object(yes));
  if (!first) return ["True", "TRUE", " true", -1, ...wrapped];
  const [name, inner] = first;
  const changed = (near: unknown): unknown =>
    Array.isArray(yes) ? yes.with(0, near) : { ...Object(yes), [name]: near };
  return [...nearMissesOfYes(inner).map(changed), inner];
}

function under(names: readonly string[], value: unknown): object {
  return Object.fromEntries(names.map((name) => [name, value]));
}

/** Every named value, at any depth: members of objects, and `name: value` or `name=value` in text. */
function membersOf(value: unknown): [string, unknown][] {
  if (typeof value === "string") {
    return Array.from(value.matchAll(/(\w+)["']?\s*[:=]\s*["']?([\w.+/=-]+)/g), ([, name = "", text]) => [name, text]);
  }
  if (typeof value !== "object" || value === null) return [];
  const own = Array.isArray(value) ? [] : Object.entries(value);
  return [...Object.values(value).flatMap(membersOf), ...own];
}
