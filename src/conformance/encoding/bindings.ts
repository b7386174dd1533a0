/** The model's symbolic values, encoded as spec/encoding.md says. This is the oracle, so it has no help from the kernel. */
import { createHash, createHmac } from "node:crypto";
import canonicalize from "canonicalize";
import fc from "fast-check";
import { deploying } from "../../../models/fixtures.ts";
import { model } from "../../../models/model.ts";
import type { Run } from "../../../models/run.ts";
import { type Composite, controlled, isComposite, namesIn, places } from "../../../models/values.ts";
import { at } from "../../../models/world.ts";
import { lifecycleTools } from "../../protocol/lifecycle-tools.ts";
import { type Scope, verdict } from "../../protocol/values.ts";
import type { Case } from "../case.ts";
import { anyText, hardTexts } from "../hard-texts.ts";
import { singleApproverCalls } from "../lifecycle/cases/conditions.ts";
import { further, widened, widening } from "../lifecycle/cases/scopes.ts";
import type { Conditions, StepProfile } from "../lifecycle/conditions.ts";
import { accepted, type Exchange, scriptedEach } from "../lifecycle/exchange.ts";
import { exchangesOf, hostRequest } from "../lifecycle/requests.ts";
import { honestUnder } from "../lifecycle/under-conditions.ts";
import {
  anyVariantOf,
  escalated,
  handedOver,
  inTurn,
  renamed,
  retimed,
  withAuthorization,
  withTerms,
} from "../lifecycle/unusual-variants.ts";
import { direct, startOf, target, usual, type Variant, variants } from "../lifecycle/variants.ts";
import { json, plainOnWire } from "../lifecycle/wire-values.ts";

/** What a Host binds with, and the scope that it gives a call if that is not the fixed tool's own. */
export interface BindingHost {
  readonly secretId: string;
  readonly secret: string;
  readonly scope?: Scope;
}

const sha256 = (text: string): string => createHash("sha256").update(text).digest("hex");

/** The fields that a single approver's unsigned yes has no use for. */
const leftOutIfNull = ["endorsement", "key", "keys"];

function encodeField(value: Composite, field: string, sort: string, host: BindingHost): unknown {
  const own = value[field] ?? null;
  if (field === "arguments") {
    const sent = JSON.parse(String(own));
    const { schema } = lifecycleTools[value.tool === "pay_invoice" ? value.tool : "read_invoice"];
    return sha256(String(canonicalize(value.kind === "Call" ? sent : schema.parse(sent))));
  }
  if (own === null) return null;
  if (sort === "Scope" && host.scope) return host.scope;
  if (sort === "names") return namesIn(own);
  if (isComposite(own) && sort in controlled) return bind(own, host).binding;
  if (isComposite(own) && sort === "Call") return sha256(messageOf(own, host));
  if (isComposite(own) && (sort === "Principal" || sort === "Policy")) return fieldsOf(own, host);
  return plainOnWire(field, sort, own);
}

function fieldsOf(value: Composite, host: BindingHost): object {
  if (value.kind === "Policy") {
    const { verdict, quorum } = value;
    const approvers = namesIn(value.approvers);
    const who = approvers.length === 1 && quorum === 1 ? { approver: approvers[0] } : { approvers, quorum };
    return { verdict, ...who, ...(value.signed === "yes" && { signed: true }) };
  }
  const fields = Object.entries(model.shapes[value.kind]?.fields ?? {}).filter(
    ([field]) => value[field] !== null || !leftOutIfNull.includes(field),
  );
  return Object.fromEntries(fields.map(([field, [sort]]) => [field, encodeField(value, field, sort, host)]));
}

function messageOf(value: Composite, host: BindingHost): string {
  return `countersign/v1/${value.kind}\n${canonicalize(fieldsOf(value, host))}`;
}

type Bound = { readonly text: string; readonly binding: string };

/** What each Host has bound. A later value holds an earlier one many times over. */
const alreadyBound = new WeakMap<BindingHost, Map<Composite, Bound>>();

function bind(value: Composite, host: BindingHost): Bound {
  const known = alreadyBound.get(host) ?? new Map<Composite, Bound>();
  alreadyBound.set(host, known);
  const earlier = known.get(value);
  if (earlier) return earlier;
  const text = messageOf(value, host);
  const bound = { text, binding: `${host.secretId}.${createHmac("sha256", host.secret).update(text).digest("hex")}` };
  known.set(value, bound);
  return bound;
}

/** The text that a call's Consumption ID hashes, and that ID. */
export function identityOf(call: Composite): { text: string; consumptionId: string } {
  const text = messageOf(call, hostRequest(String(call.host)));
  return { text, consumptionId: sha256(text) };
}

/** The exchanges of a run on one Host, and then a look at each value that a worker made in it. */
export function inspected(run: Run, changes: Partial<BindingHost> = {}, worker: number = target): Exchange[] {
  const { name } = at(run.world.workers, worker);
  const host = { ...hostRequest(run.world.workers[target]?.call.host ?? ""), ...changes };
  const { secretId, secret } = host;
  const steps = exchangesOf(run).map((each) =>
    each.request.op === "host" ? { ...each, request: { ...each.request, secretId, secret } } : each,
  );
  const adopted = run.played.findLast(
    ({ move }) => move.move === "step" && move.worker === worker && move.step === "adopt",
  );
  const inspections = Object.keys(places).flatMap((place) => {
    const value = run.held(worker, place);
    // What a worker adopts has no name of its own, but the values that follow cover its binding.
    if (!value || adopted?.next.workers[worker]?.context[place]) return [];
    return {
      request: { op: "inspect", value: `${name}.${place}` },
      expect: { ...accepted, ...bind(value, host) },
      detail: () =>
        `${name}.${place}, under the secret ${JSON.stringify(secretId)} of ${Buffer.byteLength(secret)} bytes`,
      finding: () => ({ cause: `The binding of the ${value.kind} is wrong.` }),
    };
  });
  return [...steps, ...inspections];
}

/** Some calls, each with a look at the values of the worker that ran it. Those cover every value before them. */
export function boundUnder(calls: readonly Conditions[], profile: StepProfile): Exchange[][] {
  return calls.map((call, seed) => {
    const run = honestUnder(call, profile, seed);
    return inspected(
      run,
      {},
      run.world.workers.findIndex((_, worker) => run.held(worker, "permit")),
    );
  });
}

/** Secrets around the block size of HMAC-SHA-256, and ones that look like something to decode or to trim. */
const secrets = [
  ...[32, 33, 63, 64, 65, 200].map((length) => "0123456789abcdef".repeat(13).slice(0, length)),
  "c2VjcmV0IGZvciB0ZXN0cyBhbmQgbm90aGluZyBlbHNlIQ==",
  ` ${"Pad".repeat(11)}\n`,
  `${"e\u0301".repeat(11)}\0😀`,
];

const secretIds = ["0", "K.1", "2027-01-04_b", "v2:a:b", "50% \u00e9/+"];

const whole = (variant: Variant): Run => startOf(variant).advance(target);

function everyText(): Exchange[][] {
  return hardTexts.map((text, index) => {
    const variant = renamed(index % 3 === 2 ? direct : usual, inTurn(hardTexts, index));
    const hosted = { ...variant, call: { ...variant.call, host: text } };
    return inspected(index % 3 === 1 ? handedOver(hosted, "confirm").advance(target) : whole(hosted));
  });
}

function everyNumber(): Exchange[][] {
  const generations = [0, -1, 10 ** 7, 2 ** 31, 10 ** 15, Number.MAX_SAFE_INTEGER];
  return generations.flatMap((generation, index) =>
    [usual, direct].map((variant) =>
      inspected(whole(withAuthorization(retimed(variant, index ** 16, 1 + index ** 9), { generation }))),
    ),
  );
}

function everyVerdict(): Exchange[][] {
  const warnings = json(
    Array.from({ length: 120 }, (_, index) => ({ extension: `${index % 7}`, text: "word ".repeat(index ** 2 % 1201) })),
  );
  return verdict.options.flatMap((ofPolicy) =>
    [...verdict.options, "unheard of"].map((escalation, index) => {
      const first = deploying("pay_invoice", { verdict: ofPolicy });
      const propose = {
        escalation,
        warnings: index === verdict.options.indexOf(ofPolicy) ? warnings : "unusual amount",
      };
      return inspected(startOf(withTerms({ ...usual, first }, { propose })).take(target, "propose"));
    }),
  );
}

/** The generated cases for bindings. */
export function bindingCases(): Case[] {
  const binding = (name: string, summary: string, make: () => Exchange[][], feature?: string): Case => ({
    id: `encoding/binding/${name}`,
    attack: "honest",
    rules: [],
    level: "MUST",
    summary,
    ...scriptedEach("encoding", make, feature),
  });
  const widenedRun = (): Exchange[] =>
    inspected(whole(direct), { scope: widened }).map((each) =>
      each.request.op === "validate" ? { ...each, request: { ...each.request, scope: further } } : each,
    );
  return [
    binding(
      "every-text",
      "Any text, in any name, is bound as it is, also by a worker that adopts the call.",
      everyText,
    ),
    binding("every-number", "A time or an integer of any size is bound in its canonical form.", everyNumber),
    binding("every-secret", "A secret of any length is used whole, as UTF-8.", () =>
      secrets.map((secret, index) =>
        inspected(handedOver(direct, "authorizeDirect").advance(target), {
          secret,
          secretId: secretIds[index % secretIds.length] ?? "",
        }),
      ),
    ),
    binding(
      "any-conditions",
      "Each value is bound as it was submitted, whatever the call's path, times and workers.",
      () => boundUnder(singleApproverCalls, "lifecycle"),
    ),
    binding(
      "every-verdict",
      "Policy's verdict and the stricter one are both bound, with the warnings, for a denial too.",
      everyVerdict,
    ),
    binding("raised-verdict", "A verdict that an extension raised is bound beside policy's own.", () => [
      inspected(whole(escalated)),
    ]),
    binding(
      "many-members",
      "A scope is bound without repeats, sorted by its members' canonical forms.",
      () => [[widening, ...widenedRun()]],
      "widen",
    ),
  ];
}

/** An honest run with any names, times and secret, and a look at each of its values. */
export const anyBindings: fc.Arbitrary<Exchange[]> = fc
  .tuple(anyVariantOf(variants), anyText)
  .map(([variant, text]) => inspected(whole(variant), { secret: `${"s".repeat(32)}${text}` }));
