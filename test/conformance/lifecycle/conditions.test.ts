import { expect, test } from "vitest";
import { model } from "../../../models/model.ts";
import { referenceAdapter } from "../../../src/adapter/index.ts";
import { conform } from "../../../src/conformance/index.ts";
import { singleApproverCalls } from "../../../src/conformance/lifecycle/cases/conditions.ts";
import { pairwise } from "../../../src/conformance/lifecycle/pairwise.ts";
import { probedUnder } from "../../../src/conformance/lifecycle/under-conditions.ts";
import { groupCalls, signedCalls } from "../../../src/conformance/quorum/conditions.ts";
import { purposes } from "../../../src/verify/purposes/purposes.ts";

test("each option meets each option of every other factor, in far fewer combinations than there are", () => {
  const factors = { a: [1, 2, 3, 4, 5], b: [1, 2, 3, 4], c: [1, 2, 3], d: [1, 2, 3], e: [1, 2], f: [1, 2] };
  const options = Object.entries(factors).flatMap(([name, values]) => values.map((value) => [name, value]));
  const combinations = pairwise(factors);
  const meet = (...pair) => combinations.some((each) => pair.every(([name, value]) => each[name] === value));
  expect(options.flatMap((one) => options.filter((other) => one[0] !== other[0] && !meet(one, other)))).toEqual([]);
  expect(combinations.length).toBeLessThan(26);
});

const calls = Object.entries({ lifecycle: singleApproverCalls, quorum: groupCalls, signed: signedCalls }).flatMap(
  ([profile, all]) => all.map((call, seed) => ({ profile, call, played: probedUnder(call, profile, seed).played })),
);

const brokenAlone = (some) =>
  new Set(some.flatMap(({ played }) => played.flatMap(({ broken }) => (broken.length === 1 ? broken[0].id : []))));

test("every probed call gets as far as running its tool, once", () => {
  expect(calls.map(({ played }) => played.filter(({ effect }) => effect).length)).toEqual(calls.map(() => 1));
});

test("each rule of an answer is broken alone under each option of each condition", () => {
  const ofAGroup = /distinct|sign|key|seat|unanswered/;
  const rules = model.rules.filter(
    ({ id }) => id.startsWith("respond.") && !ofAGroup.test(id) && !purposes[id].shadowed,
  );
  const asking = calls.filter(({ call }) => call.path !== "direct");
  const untried = ["path", "handover", "call", "isDelegated", "isWarnedOf", "hasHardNames"].flatMap((name) =>
    [...new Set(asking.map(({ call }) => call[name]))].flatMap((option) => {
      const tried = brokenAlone(asking.filter(({ call }) => call[name] === option));
      return rules.filter(({ id }) => !tried.has(id)).map(({ id }) => `${id} under ${name} ${option}`);
    }),
  );
  expect(untried).toEqual([]);
});

test("the trace of a probed call that fails leaves out the workers that had no part in it", async () => {
  const reference = referenceAdapter();
  const careless = (request) => reference(request.op === "consume" ? { ...request, escalation: "allow" } : request);
  const filter = "signed/substitution/any-conditions/confirmed";
  const [{ trace, rules }] = (await conform(careless, { profiles: ["signed"], filter })).results;
  expect(rules).toContain("consume.escalation");
  const steps = trace.filter(({ op, outcome }) => op in model.steps && outcome === "accepted").map(({ op }) => op);
  expect(steps.filter((op) => op === "freeze" || op === "bind")).toEqual(["freeze", "bind"]);
  expect(steps.at(-1)).toBe("consume");
});
