import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { model } from "../../../models/model.ts";
import { durableProfile, extensionsProfile, gateProfile } from "../../../src/conformance/gate/index.ts";
import { predicates } from "../../../src/conformance/gate/predicates/index.ts";
import { conform } from "../../../src/conformance/index.ts";

const cases = [gateProfile, durableProfile, extensionsProfile].flatMap((profile) => profile.cases());
const ids = cases.map(({ id }) => id);
const hello = { version: 1, implementation: "stub", profiles: ["gate", "extensions"] };

function stub(reply) {
  return (request) => (request.op === "hello" ? hello : reply(request));
}

test("ids are unique and readable, and rules are the model's", () => {
  expect(new Set(ids).size).toBe(ids.length);
  expect(ids.filter((id) => !/^[a-z]+\/[a-z-]+\/[a-z-]+$/.test(id))).toEqual([]);
  const rules = new Set(cases.flatMap(({ rules }) => rules));
  expect([...rules].filter((id) => !model.rules.some((rule) => rule.id === id))).toEqual([]);
  expect([...rules]).toEqual(expect.arrayContaining(["respond.subject", "respond.notExpired", "consume.unclaimed"]));
});

test("every invariant has a MUST", () => {
  const covered = cases.filter(({ level }) => level === "MUST").map(({ invariant }) => invariant);
  expect(new Set(covered)).toEqual(new Set(model.invariants.map(({ number }) => number)));
});

test("the specification names every predicate", () => {
  const specification = readFileSync("spec/gate-profile.md", "utf8");
  expect(Object.keys(predicates).filter((name) => !specification.includes(`\`${name}\``))).toEqual([]);
});

test.each(["docs/aisvs.md", "docs/test-your-implementation.md"])("every case that %s names exists", (page) => {
  const named = readFileSync(page, "utf8").match(/(?<![\w/-])(gate|durable|extensions)\/[a-z-]+\/[a-z-]+/g) ?? [];
  expect(named.length).toBeGreaterThan(0);
  expect(named.filter((id) => !ids.includes(id) && !id.endsWith("/random/sequences"))).toEqual([]);
});

test("a gate that refuses everything passes nothing", async () => {
  const report = await conform(stub(({ calls }) => ({ effects: [], shown: calls?.map(() => null) })));
  expect(report.summary).toMatchObject({ pass: 0, error: 0, notApplicable: 0 });
});

test("a gate that asks and never runs passes nothing", async () => {
  const report = await conform(stub(({ calls }) => ({ effects: [], shown: calls?.map(({ args }) => args) })));
  expect(report.summary).toMatchObject({ pass: 0, error: 0, notApplicable: 0 });
});

test("a reply with too few questions is an error, and no refusal", async () => {
  const { results } = await conform(
    stub(() => ({ effects: [], shown: [] })),
    { filter: "gate/honest/yes" },
  );
  expect(results).toMatchObject([{ verdict: "error", reason: expect.stringContaining("one entry for each") }]);
});

test("a case has a trace and an export before any adapter has run", () => {
  const resent = cases.find(({ id }) => id === "gate/replay/answer-resent");
  expect(resent.trace().map(({ outcome }) => outcome)).toEqual(["asked", "ran pay_invoice", "nothing ran"]);
  expect(resent.exported().plays[0].steps).toMatchObject([
    { send: [{ request: { op: "call" } }], mustRun: [], mayRun: [] },
    { send: [{ request: { answers: ["yes"] }, carried: { step: 1 } }], mustRun: [{ tool: "pay_invoice" }], mayRun: [] },
    { mustRun: [], mayRun: [] },
  ]);
  for (const each of cases.filter((each) => !each.trace().some(({ op }) => op === "traffic"))) {
    expect(each.exported().plays[0].steps).toHaveLength(each.trace().length);
  }
});
