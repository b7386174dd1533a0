/**
 * A script, for `npm run generate:receipts`: writes spec/vectors/receipts.json as spec/receipts.md says, with no help
 * from the code that makes or checks receipts. Its keys are new each time, so run it only when the cases change.
 */
import { hash, type KeyObject, sign } from "node:crypto";
import { writeFileSync } from "node:fs";
import canonicalize from "canonicalize";
import { type Authenticator, authenticator, keyPairFor, type Tampering } from "./authenticator.ts";

const origin = "https://approve.example.com";
const holder = (subject: string, tenant = "acme") => ({ tenant, subject, origin });
const [hostKeys, strangerKeys, bobsKeys] = [keyPairFor("EdDSA"), keyPairFor("EdDSA"), keyPairFor("ES256")];
const passkeys = {
  bob: authenticator(holder("bob"), bobsKeys),
  carol: authenticator(holder("carol"), keyPairFor("EdDSA")),
  dan: authenticator(holder("dan"), keyPairFor("RS256")),
  carolWithBobsKey: authenticator(holder("carol"), bobsKeys),
  carolOfAnotherTenant: authenticator(holder("carol", "globex")),
};

const start = 1_700_000_000;
const question = { approvers: ["bob", "carol", "dan"], quorum: 2, askedAt: start, expiresAt: start + 600, yesTtl: 900 };
const call = {
  title: "Pay an invoice",
  tool: "payInvoice",
  principal: { tenant: "acme", subject: "alice", session: "chat-1", delegation: null },
  scope: { capabilities: [], resources: ["invoice/1042"] },
  fields: [
    { label: "Payee", labelledBy: "developer", kind: "value", text: '"Zoë \\"Z\\" Müller 🧾"' },
    { label: "cents", labelledBy: "developer", kind: "value", text: "125000" },
    { label: "pin", labelledBy: "developer", kind: "withheld" },
  ],
  warnings: [],
};
const shown = { ...call, question: { ...question, signed: { salt: "c2FsdC1vZi0xNi1ieXRlcw" } } };

const digest = (kind: string, value: unknown): string =>
  hash("sha256", `countersign/v1/${kind}\n${canonicalize(value)}`, "base64url");

function challengeOf(subject: string, changes: object = {}): string {
  const about = { host: "billing", id: "call-1", shown: digest("Shown", shown), expiresAt: question.expiresAt };
  return digest("Statement", { ...about, approver: { tenant: "acme", subject }, response: "affirmative", ...changes });
}

const yes = (by: string, key: Authenticator, statement: object = {}, tampering: Tampering = {}) => ({
  by,
  at: start + (by === "bob" ? 10 : 20),
  signature: key.sign(challengeOf(by, statement), tampering),
});
const bob = yes("bob", passkeys.bob);
const carol = yes("carol", passkeys.carol);
const plain = [bob, carol].map(({ by, at }) => ({ by, at }));

const signed = {
  version: 1,
  host: "billing",
  id: "call-1",
  proposedAt: start,
  verdict: "confirm",
  shown,
  yeses: [bob, carol],
  end: { status: "consumed", at: start + 30 },
  outcome: { status: "succeeded", at: start + 31 },
};
const unsigned = { ...signed, shown: { ...call, question }, yeses: plain };
const allowed = { ...signed, verdict: "allow", shown: call, yeses: [] };
const ended = (status: string, by?: string) => ({ end: { status, at: start + 30, by }, outcome: undefined });

const header = { alg: "EdDSA", kid: "key-1", typ: "countersign-receipt" };
const encode = (part: object | string): string =>
  Buffer.from(typeof part === "string" ? part : `${canonicalize(part)}`).toString("base64url");

function jws(payload: object | string, head: object | string = header, key: KeyObject = hostKeys.privateKey): string {
  const input = `${encode(head)}.${encode(payload)}`;
  return `${input}.${sign(null, Buffer.from(input), key).toString("base64url")}`;
}

const secondYes = (second: object): string => jws({ ...signed, yeses: [bob, second] });
const otherStatement = (changes: object): string => secondYes(yes("carol", passkeys.carol, changes));
const tampered = (tampering: Tampering): string => secondYes(yes("carol", passkeys.carol, {}, tampering));
const [head, body, signature] = jws(signed).split(".");

const receipts: Record<string, Record<string, string>> = {
  valid: {
    "signed with ES256 and EdDSA": jws(signed),
    "signed with ES256 and RS256": secondYes(yes("dan", passkeys.dan)),
    "client data with a further member": tampered({ clientData: { other_keys_can_be_added_here: "ignore" } }),
    "signed by one, declined by another": jws({ ...signed, yeses: [bob], ...ended("declined", "carol") }),
    "yeses on the Host's word": jws(unsigned),
    "consumed in the last second of the yes": jws({ ...unsigned, end: { status: "consumed", at: start + 919 } }),
    "yeses taken by clocks that differ": jws({ ...signed, yeses: [carol, bob] }),
    "still running": jws({ ...unsigned, outcome: undefined }),
    "resolved by a person": jws({ ...unsigned, outcome: { status: "failed", at: start + 5000, resolvedBy: "dan" } }),
    allowed: jws(allowed),
    "allowed under a grant": jws({ ...allowed, grant: { label: "payments to Zoë", by: ["bob"] } }),
    denied: jws({ ...allowed, verdict: "deny", ...ended("denied") }),
  },
  malformed: {
    "two parts": `${head}.${body}`,
    "four parts": `${jws(signed)}.`,
    "padding after the signature": `${jws(signed)}==`,
    "spare bits set in the signature": `${head}.${body}.${signature?.replace(/.$/, (last) => String.fromCharCode(last.charCodeAt(0) + 1))}`,
    "the algorithm none": `${encode({ ...header, alg: "none" })}.${body}.`,
    "another type": jws(signed, { ...header, typ: "JWT" }),
    "a key in the header": jws(
      signed,
      { ...header, jwk: strangerKeys.publicKey.export({ format: "jwk" }) },
      strangerKeys.privateKey,
    ),
    "a payload that is not JSON": jws("paid"),
    "a payload that is not canonical": jws(JSON.stringify(signed)),
    "a repeated member": jws(`${canonicalize(allowed)}`.replace('"verdict"', '"verdict":"deny","verdict"')),
    "a further member": jws({ ...signed, note: "approved by the board" }),
    "a missing member": jws({ ...signed, end: undefined }),
    "an empty name": jws({ ...allowed, id: "" }),
    "a withheld field with a text": jws({
      ...allowed,
      shown: { ...call, fields: [{ label: "pin", kind: "withheld", text: "4711" }] },
    }),
    "a short salt": jws({ ...signed, shown: { ...call, question: { ...question, signed: { salt: "c2FsdA" } } } }),
    "another version": jws({ ...signed, version: 2 }),
  },
  unknown_key: { "a key that the auditor lacks": jws(signed, { ...header, kid: "key-2" }) },
  bad_signature: {
    "an edited payload": `${head}.${encode({ ...signed, outcome: { status: "failed", at: start + 31 } })}.${signature}`,
    "another key's signature": jws(signed, header, strangerKeys.privateKey),
    "no signature": `${head}.${body}.`,
  },
  wrong_host: { "another Host's name": jws({ ...allowed, host: "payroll" }) },
  inconsistent: {
    "an outcome without consumption": jws({ ...unsigned, end: ended("expired").end }),
    "consumed though denied": jws({ ...allowed, verdict: "deny" }),
    "a grant beside a question": jws({ ...unsigned, grant: { label: "any", by: ["bob"] } }),
    "a yes with no question": jws({ ...allowed, yeses: plain }),
    "consumed with nobody asked": jws({ ...allowed, verdict: "confirm" }),
    "a question about an allowed call": jws({ ...unsigned, verdict: "allow" }),
    "a quorum that cannot be met": jws({
      ...unsigned,
      shown: { ...call, question: { ...question, quorum: 4 } },
      ...ended("expired"),
    }),
    "one person twice": jws({ ...signed, yeses: [bob, bob] }),
    "more yeses than the quorum": jws({ ...unsigned, yeses: [...plain, { by: "dan", at: start + 21 }] }),
    "fewer yeses than the quorum": jws({ ...signed, yeses: [bob] }),
    "a yes from an outsider": jws({ ...unsigned, yeses: [plain[0], { by: "alice", at: start + 20 }] }),
    "a yes before the question": jws({ ...signed, yeses: [{ ...bob, at: start - 1 }, carol] }),
    "a yes at the deadline": jws({ ...signed, yeses: [{ ...bob, at: start + 600 }, carol] }),
    "a yes without its signature": secondYes({ by: "carol", at: start + 20 }),
    "signatures that were not asked for": jws({ ...unsigned, yeses: signed.yeses }),
    "consumed before the last yes": jws({ ...signed, end: { status: "consumed", at: start + 19 } }),
    "consumed after the yes ran out": jws({ ...signed, end: { status: "consumed", at: start + 920 } }),
  },
  unknown_passkey: {
    "a key that nobody enrolled": secondYes(yes("carol", authenticator(holder("carol")))),
    "another approver's key": secondYes(yes("carol", passkeys.dan)),
    "a namesake's key": secondYes(yes("carol", passkeys.carolOfAnotherTenant)),
  },
  bad_passkey_signature: {
    "made by another key": secondYes({
      ...carol,
      signature: {
        ...carol.signature,
        signature: yes("carol", authenticator(holder("carol"), keyPairFor("EdDSA"))).signature.signature,
      },
    }),
    "fields that the Host changed afterwards": jws({ ...signed, shown: { ...shown, fields: call.fields.slice(1) } }),
    "for another call": otherStatement({ id: "call-2" }),
    "for another Host": otherStatement({ host: "payroll" }),
    "for another approver": otherStatement({ approver: { tenant: "acme", subject: "dan" } }),
    "for another response": otherStatement({ response: "negative" }),
    "for another deadline": otherStatement({ expiresAt: start + 601 }),
    "on another port": tampered({ clientData: { origin: `${origin}:8443` } }),
    "in another site's frame": tampered({ clientData: { crossOrigin: true } }),
    "under another top origin": tampered({ clientData: { topOrigin: "https://elsewhere.example" } }),
    "made while enrolling": tampered({ clientData: { type: "webauthn.create" } }),
    "with two challenges": tampered({ clientText: (text) => text.replace("{", '{"challenge":"other",') }),
    "for another relying party": tampered({ relyingParty: "example.com" }),
    "with no user verification": tampered({ flags: 0b001 }),
    "with no user present": tampered({ flags: 0b100 }),
  },
  same_passkey: { "one key under two names": secondYes(yes("carol", passkeys.carolWithBobsKey)) },
};

const vectors = {
  about:
    "Each receipt is verified with both sets of keys. `too_large` has no vector: repeat any character 67,108,865 times.",
  keys: { keys: [{ ...hostKeys.publicKey.export({ format: "jwk" }), kid: header.kid, host: "billing" }] },
  approvers: { keys: Object.values(passkeys).map(({ passkey }) => passkey) },
  firstReceipt: {
    shownDigest: digest("Shown", shown),
    challenges: { bob: challengeOf("bob"), carol: challengeOf("carol") },
  },
  cases: Object.entries(receipts).flatMap(([expected, named]) =>
    Object.entries(named).map(([name, receipt]) => ({ name, expected, receipt })),
  ),
};
writeFileSync("spec/vectors/receipts.json", `${JSON.stringify(vectors, null, 2)}\n`);
