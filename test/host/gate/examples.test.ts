import { expect, test } from "vitest";
import { outputOf } from "../../docs/run-example.ts";

test("the gate's example asks, shows and pays", async () => {
  expect(await outputOf("gate.ts")).toMatch(
    /confirmation_required.*Pay an invoice.*succeeded.*paid 125000 cents for invoice 1042/s,
  );
});

test("the kernel's example refuses a copy and a rival, and runs", async () => {
  expect(await outputOf("kernel.ts")).toMatch(/not_genuine.*already_ended.*\{"invoice":"1042"\}/s);
});
