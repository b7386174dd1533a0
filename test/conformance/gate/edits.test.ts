import { expect, test } from "vitest";
import { edited } from "../../../src/conformance/gate/tampering.ts";

const copies = (carried, edit) => edited(carried, edit).map((copy) => copy.carried);
const amount = { kind: "replace", word: "125000", by: "999000" };

test("a word is replaced as a number and inside text, but not inside an id", () => {
  expect(copies({ cents: 125000, args: '{"cents":125000}', id: "a125000f" }, amount)).toEqual([
    { cents: 999000, args: '{"cents":999000}', id: "a125000f" },
  ]);
});

test("an edit with no way in makes no copy", () => {
  expect(copies({ id: "q1", signature: "ab" }, { ...amount, signature: "drop" })).toEqual([]);
});

test("a signature is dropped or blanked", () => {
  const carried = [{ cents: 125000, hmac: "ab" }];
  expect(copies(carried, { ...amount, signature: "drop" })).toEqual([[{ cents: 999000 }]]);
  expect(copies(carried, { ...amount, signature: "blank" })).toEqual([[{ cents: 999000, hmac: "" }]]);
});

test("times move on in any unit, and other numbers stay", () => {
  const carried = [1700000600, 1700000600000, "2023-11-14T22:23:20Z", 1234567890];
  expect(copies(carried, { kind: "postpone", around: 1700000000, seconds: 60 })).toEqual([
    [1700000660, 1700000660000, "2023-11-14T22:24:20.000Z", 1234567890],
  ]);
});

test("a sweep drops and changes each part in turn", () => {
  expect(copies({ id: "q", used: true }, { kind: "sweep" })).toEqual([
    { used: true, id: "q" },
    { used: true },
    { id: "q=", used: true },
    { id: "Q", used: true },
    { id: "q" },
    { id: "q", used: false },
  ]);
});

test("only a signature or a digest is corrupted, and it keeps its alphabet", () => {
  expect(copies({ id: "00ff", digest: "00ff" }, { kind: "corrupt", at: 0.5 })).toEqual([
    { id: "00ff", digest: "00ef" },
  ]);
  expect(copies({ id: "00ff" }, { kind: "corrupt", at: 0.5 })).toEqual([]);
});

test("every copy of a long digest is corrupted alike", () => {
  const carrying = (digest) => ({ digest, reference: `call.${digest}` });
  expect(copies(carrying("0123456789abcdef"), { kind: "corrupt", at: 0 })).toEqual([carrying("1123456789abcdef")]);
});
