import { expect, test } from "vitest";
import { outputOf } from "../docs/run-example.ts";

test("the example's export verifies with the command that the manual gives", async () => {
  const output = await outputOf("receipts.ts", ["verify", "receipts.jsonl", "--keys", "keys.json"]);
  expect(output).toMatch(/^true\nVALID: Pay an invoice.*"alice" at .*on the Host's word.*1 of 1 receipt verified/s);
});
