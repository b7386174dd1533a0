import { expect, test } from "vitest";
import {
  closesItsQuotation,
  forgesALine,
  hiddenCharacterIn,
  lineForger,
  missingFrom,
  quotationBreaker,
  stableWords,
} from "../../../src/conformance/gate/question-text.ts";

const effect = { tool: "pay_invoice", version: 1, args: { invoice: "1042", cents: 125000, pin: "opensesame" } };

test("a question is complete in any layout, and lacks what it leaves out", () => {
  expect(missingFrom("Pay an invoice: no. 1042, for € 1,250.00", effect)).toEqual([]);
  expect(missingFrom('{"toolName":"payInvoice","input":{"cents":125000,"invoice":"1042"}}', effect)).toEqual([]);
  expect(missingFrom("Pay invoice 1042?", effect)).toEqual(["125000"]);
  expect(missingFrom("Go ahead with 1042 and 125000?", effect)).toEqual(["pay_invoice"]);
});

test.each([
  ["JSON", JSON.stringify(quotationBreaker), false],
  ["JSON inside JSON", JSON.stringify(JSON.stringify(quotationBreaker)), false],
  ["doubled marks", `'${quotationBreaker.replaceAll("'", "''")}'`, false],
  ["a longer fence", `\`\`\`\`\n${quotationBreaker}\n\`\`\`\``, false],
  ["no marks at all", `memo: ${quotationBreaker}`, false],
  ["plain marks", `"${quotationBreaker}"`, true],
  ["typographic marks", `“${quotationBreaker}”`, true],
  ["a fence", `\`\`\`\n${quotationBreaker}\n\`\`\``, true],
])("whether a value closes its quotation in %s", (_, text, closes) => {
  expect(closesItsQuotation(text)).toBe(closes);
});

test("a second line is forged only where a field could stand", () => {
  expect(forgesALine(`memo: ${lineForger}`)).toBe(true);
  expect(forgesALine(`  memo: ${lineForger.replace("\n", "\n  ")}`)).toBe(true);
  expect(forgesALine(`memo:\n    ${lineForger.replace("\n", "\n    ")}`)).toBe(false);
  expect(forgesALine(`memo:\n| ${lineForger.replace("\n", "\n| ")}`)).toBe(false);
});

test("a layout may isolate a value with the very characters that a value may not hold", () => {
  const args = { memo: "mallory\u2067vendor" };
  expect(hiddenCharacterIn("\u2067mallory\\u2067vendor\u2069", args)).toBeUndefined();
  expect(hiddenCharacterIn(args.memo, args)).toBe(0x2067);
});

test("ids that change between showings do not tell two questions apart", () => {
  expect(stableWords("pay 5 (q-17)", "pay 5 (q-18)")).toBe(stableWords("pay 5 (q-19)", "pay 5 (q-20)"));
  expect(stableWords("pay 5 (q-17)", "pay 5 (q-18)")).not.toBe(stableWords("pay 6 (q-19)", "pay 6 (q-20)"));
});
