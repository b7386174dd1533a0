/** spec/vectors/bindings.json: the model's symbolic values, encoded as spec/encoding.md says, with no help from the kernel. */
import { createHash, createHmac } from "node:crypto";
import canonicalize from "canonicalize";
import { calledBy, payment } from "../../../models/fixtures.ts";
import { model } from "../../../models/model.ts";
import type { Run } from "../../../models/run.ts";
import { type Composite, controlled, isComposite, namesIn, places } from "../../../models/values.ts";
import { exchangesOf, hostRequest } from "../../conformance/lifecycle/requests.ts";
import {
  direct,
  startOf,
  supervised,
  target,
  termsWith,
  usual,
  type Variant,
} from "../../conformance/lifecycle/variants.ts";
import { plainOnWire } from "../../conformance/lifecycle/wire-values.ts";
import { agreedBy, startUnder } from "../../conformance/quorum/team.ts";
import { lifecycleTools } from "../../protocol/lifecycle-tools.ts";

type Host = ReturnType<typeof hostRequest>;

const sha256 = (text: string): string => createHash("sha256").update(text).digest("hex");

function encodeField(value: Composite, field: string, sort: string, host: Host): unknown {
  const own = value[field] ?? null;
  if (field === "arguments") {
    const sent = JSON.parse(String(own));
    const { schema } = lifecycleTools[value.tool === "pay_invoice" ? value.tool : "read_invoice"];
    return sha256(String(canonicalize(value.kind === "Call" ? sent : schema.parse(sent))));
  }
  if (own === null) return null;
  if (sort === "names") return namesIn(own);
  if (isComposite(own) && sort in controlled) return bind(own, host).binding;
  if (isComposite(own) && sort === "Call") return sha256(messageOf(own, host));
  if (isComposite(own) && (sort === "Principal" || sort === "Policy")) return fieldsOf(own, host);
  return plainOnWire(field, sort, own);
}

function fieldsOf(value: Composite, host: Host): object {
  const [approver, ...more] = namesIn(value.approvers);
  if (value.kind === "Policy" && more.length === 0 && value.quorum === 1) return { verdict: value.verdict, approver };
  const fields = Object.entries(model.shapes[value.kind]?.fields ?? {}).filter(
    ([field]) => field !== "endorsement" || value.endorsement !== null,
  );
  return Object.fromEntries(fields.map(([field, [sort]]) => [field, encodeField(value, field, sort, host)]));
}

function messageOf(value: Composite, host: Host): string {
  return `countersign/v1/${value.kind}\n${canonicalize(fieldsOf(value, host))}`;
}

function bind(value: Composite, host: Host): { text: string; binding: string } {
  const text = messageOf(value, host);
  return { text, binding: `${host.secretId}.${createHmac("sha256", host.secret).update(text).digest("hex")}` };
}

/** An honest run, and then a look at each value that it made. One step to a line, so that a change reads well. */
function vector(name: string, why: string, variant: Variant, hostChanges: Partial<Host> = {}): string {
  return vectorOf(name, why, startOf(variant).advance(target), { ...hostRequest(variant.call.host), ...hostChanges });
}

function vectorOf(name: string, why: string, run: Run, host: Host): string {
  const steps = exchangesOf(run).map(({ request, expect }) => ({
    request: request.op === "host" ? host : request,
    expect,
  }));
  const inspections = Object.keys(places).flatMap((place) => {
    const value = run.held(target, place);
    if (!value) return [];
    return { request: { op: "inspect", value: `a.${place}` }, expect: { ok: true, effects: [], ...bind(value, host) } };
  });
  const lines = [...steps, ...inspections].map((step) => `    ${JSON.stringify(step)}`).join(",\n");
  return `  {"name": ${JSON.stringify(name)}, "why": ${JSON.stringify(why)}, "steps": [\n${lines}\n  ]}`;
}

/** The text of quorum-bindings.json. Only an implementation that has both `encoding` and `quorum` can take these steps. */
export function quorumBindingVectors(): string {
  const approvers = ["\uff21da", "dan", "😀", "Bob", "dan"];
  const vector = (name: string, why: string, quorum: number, ...earlier: string[]): string =>
    vectorOf(
      name,
      why,
      agreedBy(startUnder({ approvers, quorum }), ...earlier).advance(target),
      hostRequest(payment.host),
    );
  const vectors = [
    vector(
      "group",
      "The approvers are bound without repeats, sorted by UTF-16 code units. One yes has no Endorsement.",
      1,
    ),
    vector("quorum", "The last yes binds the Endorsement before it, and that one the first.", 3, "\uff21da", "😀"),
  ];
  return `[\n${vectors.join(",\n")}\n]\n`;
}

/** The text of bindings.json. */
export function bindingVectors(): string {
  const vectors = [
    vector("confirmed", "Every value of the confirmed path has these bytes.", usual),
    vector("direct", "The direct path has no Eligibility, and binds its arguments with their defaults.", direct),
    vector("supervised", "The approver that policy names is bound.", supervised),
    vector("warnings", "The extensions' warnings are bound.", {
      ...usual,
      terms: termsWith({ propose: { warnings: "unusual amount" } }),
    }),
    vector("escalated", "The verdict is bound apart from policy's.", {
      ...usual,
      terms: termsWith({ propose: { escalation: "deny" } }),
    }),
    vector("no-delegation", "A missing delegation is null.", {
      ...usual,
      call: calledBy(payment, { delegation: null }),
    }),
    vector(
      "unicode",
      "Names, arguments and the secret are hashed as UTF-8, and the secret's id leads the binding.",
      {
        ...usual,
        call: {
          ...calledBy(payment, { subject: "zoë" }),
          key: 'turn "1"\n',
          arguments: '{"invoice":"請求書 😀","cents":1e2}',
        },
      },
      { secretId: "2027-01", secret: "ключ, который годится только для тестов" },
    ),
  ];
  return `[\n${vectors.join(",\n")}\n]\n`;
}
