/** Our verifier and the Python example, which share no code, give one verdict on receipts that a Host has really signed. */
import { execFileSync } from "node:child_process";
import { sign } from "node:crypto";
import fc from "fast-check";
import { expect, test } from "vitest";
import { authenticator, keyPairFor } from "../../src/docgen/spec/authenticator.ts";
import { receiptVerifier } from "../../src/receipts/index.ts";
import { challengesOf } from "../../src/receipts/statement.ts";
import { python } from "../examples/python-verifier.ts";
import { bob, call, carol } from "../host/gate/application.ts";
import { origin, signingTeam } from "./team.ts";

const { publicKey, privateKey } = keyPairFor("EdDSA");
const device = authenticator({ ...bob, origin });
const trusted = {
  keys: { keys: [{ ...publicKey.export({ format: "jwk" }), kid: "key", host: "billing" }] },
  approvers: { keys: [device.passkey] },
};

const inPython = `
import json, sys
from verify_receipt import Fault, verify
given = json.loads(sys.stdin.buffer.read())
for receipt in given["receipts"]:
    try:
        verify(receipt, given["keys"]["keys"], given["approvers"]["keys"])
        print("valid")
    except Fault as fault:
        print(fault)`;

/** The verdicts that occur among named receipts, on each of which the two must agree. */
function agreedVerdicts(named, keys = trusted) {
  const input = JSON.stringify({ ...keys, receipts: named.map(([, receipt]) => receipt) });
  const theirs = execFileSync(python, ["-B", "-c", inPython], { cwd: "docs/examples/python", input, encoding: "utf8" });
  const verify = receiptVerifier(keys);
  const verdicts = theirs
    .trim()
    .split("\n")
    .map((python, index) => ({ name: named[index][0], python, ours: verify(named[index][1]).fault ?? "valid" }));
  expect(verdicts).toHaveLength(named.length);
  expect(verdicts.filter(({ python, ours }) => python !== ours).map((each) => Object.values(each).join(" | "))).toEqual(
    [],
  );
  return [...new Set(verdicts.map(({ ours }) => ours))].sort();
}

/** Canonical text, which unlike the real thing also writes what has none, such as half a surrogate pair. */
const sorted = (value) =>
  JSON.stringify(value, (_, part) =>
    part && typeof part === "object" && !Array.isArray(part)
      ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1)))
      : part,
  );
const encode = (bytes) => Buffer.from(bytes).toString("base64url");
const header = { alg: "EdDSA", kid: "key", typ: "countersign-receipt" };
const sealed = (input) => `${input}.${encode(sign(null, Buffer.from(input), privateKey))}`;
const receiptOf = (payload, head = header) => sealed(`${encode(sorted(head))}.${encode(sorted(payload))}`);

const question = { approvers: ["bob", "carol"], quorum: 1, askedAt: 0, expiresAt: 2, yesTtl: 2 };
const shown = {
  title: "Pay",
  tool: "pay",
  principal: { tenant: bob.tenant, subject: "alice", session: "chat", delegation: "assistant" },
  scope: {
    capabilities: [{ schema: "freedom-capability/v1", kind: "WRITE", resource_type: "a", ifc_label: "b", risk: "c" }],
    resources: ["invoice"],
  },
  fields: [
    { kind: "value", label: "to", text: '"x"', help: "Who", lines: ["x"], isDiff: true },
    { kind: "object", label: "card", fields: [{ kind: "withheld", label: "pin" }] },
  ],
  warnings: [{ extension: "limit", text: "High" }],
  editedBy: "bob",
  question: { ...question, grant: { label: "any", ttl: 1, uses: 1 }, signed: { salt: encode("0123456789abcdef") } },
};
const signedYes = (tampering?) => ({
  by: "bob",
  at: 1,
  signature: device.sign(challengesOf("billing", "call", shown)("bob"), tampering),
});
const confirmed = {
  version: 1,
  host: "billing",
  id: "call",
  proposedAt: 0,
  verdict: "confirm",
  shown,
  yeses: [signedYes()],
  end: { status: "consumed", at: 1, by: "bob" },
  outcome: { status: "failed", at: 1, resolvedBy: "bob" },
};
const unasked = { ...shown, question: undefined };
const granted = { ...confirmed, verdict: "allow", shown: unasked, yeses: [], grant: { label: "any", by: ["bob"] } };

const oddValues = [
  ...[undefined, null, true, false, [], [""], [[]], {}, { kind: "withheld", label: "" }],
  ...[0, -1, 1, 2, 0.5, 1e-7, 1e12, 1e12 + 1, -1e12 - 1, 2 ** 53 - 1, 2 ** 53, 1e21],
  ...["", "x", "AA", "AB", "AA==", "value", "list", "withheld", "\0\x7f\u2028é😀", "\ud800"],
  ...[1400, 1404, 4096, 4100].map((length) => "A".repeat(length)),
];
const furtherKeys = ["text", "fields", "lines", "further", "", "__proto__", "\uffff", "😀"];

/** Each value that differs from this one in one place. */
function* changesOf(value, path = "") {
  for (const odd of oddValues) yield [`${path} = ${JSON.stringify(odd)?.slice(0, 40)}`, odd];
  if (typeof value !== "object" || value === null) return;
  const put = (key, part) => (Array.isArray(value) ? value.with(key, part) : { ...value, [key]: part });
  for (const [key, part] of Object.entries(value)) {
    for (const [name, changed] of changesOf(part, `${path}/${key}`)) yield [name, put(key, changed)];
  }
  if (Array.isArray(value)) return;
  for (const key of furtherKeys.filter((key) => !Object.hasOwn(value, key))) {
    for (const part of ["x", true, null, 0.5, []]) yield [`${path}/${key} + ${JSON.stringify(part)}`, put(key, part)];
  }
}

test("a header or a payload that is changed in any one place", () => {
  const changed = (value) => [...changesOf(value)].filter(([, each]) => each !== undefined);
  const payloads = [...changed(confirmed), ...changed(granted).filter(([name]) => !name.startsWith("/shown/"))];
  expect(
    agreedVerdicts([
      ...payloads.map(([name, payload]) => [name, receiptOf(payload)]),
      ...changed(header).map(([name, head]) => [`header${name}`, receiptOf(confirmed, head)]),
    ]),
  ).toEqual("bad_passkey_signature inconsistent malformed unknown_key unknown_passkey valid wrong_host".split(" "));
});

test("fields that are nested to the limit, and past it", () => {
  const nested = (depth) => [
    depth === 1 ? { kind: "withheld", label: "" } : { kind: "list", label: "", fields: nested(depth - 1) },
  ];
  const at = (depth) => [depth, receiptOf({ ...granted, shown: { ...unasked, fields: nested(depth) } })];
  expect(agreedVerdicts([1, 128].map(at))).toEqual(["valid"]);
  expect(agreedVerdicts([129, 600].map(at))).toEqual(["malformed"]);
});

test("any mix of verdict, question, yeses and end", () => {
  const second = fc.integer({ min: -1, max: 3 });
  const mixes = fc.record({
    verdict: fc.constantFrom("confirm", "confirm", "confirm", "allow", "deny"),
    shown: fc.constantFrom(unasked, ...[1, 2, 3].map((quorum) => ({ ...shown, question: { ...question, quorum } }))),
    yeses: fc.array(fc.record({ by: fc.constantFrom("bob", "carol", "dan"), at: fc.nat(2) }), { maxLength: 2 }),
    end: fc.record({ status: fc.constantFrom("consumed", "denied", "expired"), at: second }),
    outcome: fc.constantFrom(undefined, undefined, confirmed.outcome),
  });
  const named = fc
    .sample(mixes, { seed: 1, numRuns: 1000 })
    .map((mix) => [sorted({ ...mix, shown: mix.shown.question }), receiptOf({ ...confirmed, ...mix })]);
  expect(agreedVerdicts(named)).toEqual(["inconsistent", "valid"]);
});

test("client data that a passkey has signed, however odd", () => {
  const withMember = (bytes) => (text) =>
    Buffer.concat([Buffer.from('{"more":'), Buffer.from(bytes), Buffer.from(`,${text.slice(1)}`)]);
  const members = ["NaN", "1e400", "9007199254740993", "0.5", '"\\ud800"', '{"a":1,"\\u0061":1}', [0x22, 0xff, 0x22]];
  const tamperings = [
    ...["type", "challenge", "origin", "crossOrigin", "topOrigin"].flatMap((key) =>
      oddValues.map((odd) => ({ clientData: { [key]: odd } })),
    ),
    ...[...members, ...[99, 100].map((depth) => "[".repeat(depth) + "]".repeat(depth))].map((member) => ({
      clientText: withMember(member),
    })),
    ...["\ufeff", " \n", "\0"].map((before) => ({ clientText: (text) => before + text })),
    ...Array.from({ length: 256 }, (_, flags) => ({ flags })),
  ];
  const named = tamperings
    .map(signedYes)
    .map((yes) => [atob(yes.signature.clientDataJSON.replace(/-/g, "+").replace(/_/g, "/")), yes])
    .map(([name, yes]) => [name.slice(0, 200), receiptOf({ ...confirmed, yeses: [yes] })]);
  expect(agreedVerdicts(named)).toEqual(["bad_passkey_signature", "malformed", "valid"]);
});

test("a receipt's text, with any one byte changed before it is signed or after", () => {
  const spliced = (whole) =>
    fc
      .tuple(fc.nat(whole.length), fc.nat(1), fc.constantFrom("", ...' .=+A0-,"\\\n\xff'))
      .map(([at, drop, put]) => whole.slice(0, at) + put + whole.slice(at + drop));
  const receipts = fc.oneof(
    spliced(receiptOf(granted)),
    spliced(sorted(granted)).map((text) => sealed(`${encode(sorted(header))}.${encode(Buffer.from(text, "latin1"))}`)),
  );
  const named = fc.sample(receipts, { seed: 1, numRuns: 500 }).map((receipt) => [receipt, receipt]);
  expect(agreedVerdicts(named)).toEqual(expect.arrayContaining(["bad_signature", "malformed", "valid"]));
});

test("a gate's own receipt is valid though the second yes was taken by a worker whose clock is behind", async () => {
  const team = signingTeam();
  const { id } = await team.ask();
  team.clock.now += 60;
  await team.sign(bob, id);
  team.clock.now -= 30;
  await team.sign(carol, id);
  await team.status(call());
  const receipt = await team.host.receipt(id);
  const [first, second] = team.verify(receipt).receipt.yeses;
  expect(second.at).toBeLessThan(first.at);
  expect(agreedVerdicts([["skewed", receipt]], { keys: team.host.keys(), approvers: { keys: team.keys } })).toEqual([
    "valid",
  ]);
});
