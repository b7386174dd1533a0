/** A verifier that shares no code with ours reads receipts as the specification says. */
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { verifyInPython } from "./python-verifier.ts";

const vectors = JSON.parse(readFileSync("spec/vectors/receipts.json", "utf8"));
const folder = mkdtempSync(join(tmpdir(), "countersign-verifier-"));
afterAll(() => rmSync(folder, { recursive: true }));

function save(name, text) {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

const keys = save("keys.json", JSON.stringify(vectors.keys));
const approvers = save("approvers.json", JSON.stringify(vectors.approvers));
const signed = save("signed.jws", vectors.cases[0].receipt);

test.each(vectors.cases)("$name is $expected", ({ receipt, expected }) => {
  const run = verifyInPython(save("receipt.jws", receipt), keys, approvers);
  expect(run).toMatchObject({ stdout: `${expected}\n`, status: expected === "valid" ? 0 : 1 });
});

test("one character past the limit is too large", () => {
  expect(verifyInPython(save("large.jws", "a".repeat(2 ** 26 + 1)), keys).stdout).toBe("too_large\n");
});

test("it says whether it has checked the yeses' signatures", () => {
  expect(verifyInPython(signed, keys, approvers).stderr).toBe("Each yes's signature holds.\n");
  expect(verifyInPython(signed, keys).stderr).toBe("Any yes rests on the Host's word.\n");
});

test("a byte order mark and a line ending are no part of a file's content", () => {
  const saved = (file) => save(`saved-${file}`, `\ufeff${readFileSync(join(folder, file), "utf8")}\r\n`);
  expect(verifyInPython(saved("signed.jws"), saved("keys.json"), saved("approvers.json")).stdout).toBe("valid\n");
});

test("a key may be listed twice, but one name may not stand for two keys", () => {
  const [key] = vectors.keys.keys;
  const beside = (other) => verifyInPython(signed, save("two.json", JSON.stringify({ keys: [key, other] })));
  expect(beside(key).stdout).toBe("valid\n");
  expect(beside({ ...key, host: "payroll" }).stderr).toContain("two different keys have the kid");
});

test("a file of the wrong keys is no fault of the receipt", () => {
  const run = verifyInPython(signed, approvers);
  expect(run).toMatchObject({ stdout: "", stderr: expect.stringContaining("expected a key set"), status: 2 });
});
