// The binding vectors: the model's symbolic values, encoded as spec/encoding.md says, with no help from the kernel.

import { createHash, createHmac } from "node:crypto";
import canonicalize from "canonicalize";
import { payment } from "../../models/fixtures.ts";
import { model } from "../../models/model.ts";
import { controlled, isComposite, places } from "../../models/values.ts";
import { onward, opening, retainedBy } from "../../src/conformance/lifecycle/scene.ts";
import { direct, settings, stageFor, usual } from "../../src/conformance/lifecycle/stage.ts";
import { hostRequest, translate } from "../../src/conformance/lifecycle/translate.ts";
import { plainOnWire } from "../../src/conformance/lifecycle/wire-values.ts";
import { lifecycleTools } from "../../src/protocol/lifecycle-tools.ts";

const sha256 = (text) => createHash("sha256").update(text).digest("hex");
const digest = (value) => sha256(canonicalize(value));

function encodeField(value, field, sort, host) {
  const own = value[field];
  if (own === null) return null;
  if (sort in controlled) return bind(own, host).binding;
  if (field === "arguments") {
    const sent = JSON.parse(own);
    return digest(value.kind === "Call" ? sent : lifecycleTools[value.tool].schema.parse(sent));
  }
  if (sort === "Call") return sha256(messageOf(own, host));
  if (sort === "Principal" || sort === "Policy") return fieldsOf(own, host);
  return plainOnWire(field, sort, own);
}

function fieldsOf(value, host) {
  const fields = Object.entries(model.shapes[value.kind].fields);
  return Object.fromEntries(fields.map(([field, [sort]]) => [field, encodeField(value, field, sort, host)]));
}

function messageOf(value, host) {
  return `countersign/v1/${value.kind}\n${canonicalize(fieldsOf(value, host))}`;
}

function bind(value, host) {
  const text = messageOf(value, host);
  return { text, binding: `${host.secretId}.${createHmac("sha256", host.secret).update(text).digest("hex")}` };
}

function vector(name, why, setting, hostChanges = {}) {
  const scene = onward(opening(setting), 0).at(-1);
  const retained = retainedBy(scene, 0);
  const host = { ...hostRequest(retained.call.host), ...hostChanges };
  const run = translate(setting.world, scene.run).map(({ request, expect }) => ({
    request: request.op === "host" ? host : request,
    expect,
  }));
  const inspections = Object.keys(places)
    .filter((place) => isComposite(retained[place]))
    .map((place) => ({
      request: { op: "inspect", value: `a.${place}` },
      expect: { ok: true, effects: [], ...bind(retained[place], host) },
    }));
  return { name, why, steps: [...run, ...inspections] };
}

const calling = (changes) => ({ ...usual, world: stageFor({ ...payment, ...changes }) });
const proposing = (propose) => ({ ...usual, terms: { ...usual.terms, propose } });

export function bindingVectors() {
  return [
    vector("confirmed", "Every value of the confirmed path has these bytes.", usual),
    vector("direct", "The direct path has no Eligibility, and binds its arguments with their defaults.", direct),
    vector(
      "supervised",
      "The approver that policy names is bound.",
      settings.find(({ name }) => name === "supervised"),
    ),
    vector("warnings", "The extensions' warnings are bound.", proposing({ warnings: "unusual amount" })),
    vector("escalated", "The verdict is bound apart from policy's.", proposing({ escalation: "deny" })),
    vector(
      "no-delegation",
      "A missing delegation is null.",
      calling({ principal: { ...payment.principal, delegation: null } }),
    ),
    vector(
      "unicode",
      "Names, arguments and the secret are hashed as UTF-8, and the secret's id leads the binding.",
      calling({
        key: 'turn "1"\n',
        principal: { ...payment.principal, subject: "zoë" },
        arguments: '{"invoice":"請求書 😀","cents":1e2}',
      }),
      { secretId: "2027-01", secret: "ключ, который годится только для тестов" },
    ),
  ];
}
