import { expect, test } from "vitest";
import vectors from "../../spec/vectors/receipts.json" with { type: "json" };
import { receiptVerifier } from "../../src/receipts/index.ts";

const { keys, approvers, cases } = vectors;
const verify = receiptVerifier({ keys, approvers });

test.each(cases)("$name: $expected", ({ receipt, expected }) => {
  const verification = verify(receipt);
  expect(verification.ok ? "valid" : verification.fault).toBe(expected);
});

test("without the approvers' keys, a signed yes is said to be unchecked", () => {
  const withHostKeys = receiptVerifier({ keys });
  const forged = cases.find(({ expected }) => expected === "bad_passkey_signature");
  expect([verify(cases[0].receipt).passkeys, withHostKeys(forged.receipt).passkeys]).toEqual([
    "verified",
    "not checked",
  ]);
});

test("a key may be listed twice, but one name may not stand for two keys", () => {
  const [[key], [bobs, carols]] = [keys.keys, approvers.keys];
  const beside = (other, passkey) => () =>
    receiptVerifier({ keys: { keys: [key, other] }, approvers: { keys: [...approvers.keys, passkey] } });
  expect(beside({ ...key, use: "sig" }, bobs)()(cases[0].receipt).passkeys).toBe("verified");
  for (const make of [
    beside({ ...key, host: "payroll" }, bobs),
    beside({ ...key, x: carols.x }, bobs),
    beside(key, { ...bobs, origin: "https://elsewhere.example" }),
    beside(key, { ...carols, kid: bobs.kid, subject: bobs.subject }),
  ]) {
    expect(make).toThrow(/two different keys have the kid/);
  }
});

test.each([
  ["too long", "A".repeat(64 * 2 ** 20 + 1), "too_large"],
  ["all dots", ".".repeat(2 ** 20), "malformed"],
  ["not text", undefined, "malformed"],
  ["a deep header", `${Buffer.from("[".repeat(700)).toString("base64url")}..`, "malformed"],
])("a receipt that is %s is refused", (_, receipt, fault) => {
  expect(verify(receipt)).toMatchObject({ ok: false, fault });
});
