import { expect, test } from "vitest";
import { runPython } from "../python.ts";

test("each difference of LangGraph for Python shows with it alone", () => {
  const { status, stderr } = runPython("confirmations/langgraph-python.test.py", [], { encoding: "utf8" });
  expect(status, String(stderr)).toBe(0);
  expect(stderr).toMatch(/Ran [1-9]\d* tests/);
});
