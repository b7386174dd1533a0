import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { model } from "../../models/model.ts";
import { listCases } from "../../src/conformance/catalog.ts";
import { page } from "../../src/verify/explain/layout.ts";
import { topics } from "../../src/verify/explain/topics.ts";

function explain(...args: string[]) {
  return spawnSync(process.execPath, ["dist/src/cli/main.js", "explain", ...args], { encoding: "utf8" });
}

const all = topics(model);
const textOf = (id) => page(all.find(({ ids }) => ids.includes(id)).text());

test("the list has every rule, with the fields that scripts rely on", () => {
  const { rules } = JSON.parse(explain("--format", "json").stdout);
  const declared = model.rules.map(({ id, statement, refusal, attack }) => ({ id, statement, refusal, attack }));
  expect(rules).toMatchObject([...declared, { id: "order" }]);
  expect(rules.filter(({ shadowed }) => shadowed !== false).map(({ id }) => id)).toEqual([
    "require.verdict",
    "authorizeDirect.verdict",
  ]);
});

test("a necessary rule comes with its attacks", () => {
  const { status, stdout } = explain("consume.unclaimed");
  expect(stdout).toContain("breaks invariant 3: At most once");
  expect(stdout).toMatch(/consume +on b +consumed +<- consume\.unclaimed would refuse/);
  expect(status).toBe(0);
});

test.each([
  ["authorize.policy", /class: +early refusal\n +kept for: +It keeps the Host from issuing/],
  ["require.verdict", /early refusal, shadowed/],
  ["5", /No is final.*consume\.unclaimed.*Broken promise/s],
  ["agent-holds-nothing", /judged on a gate/],
  ["yes_expired", /confirm\.notExpired.*qualify\.notExpired/s],
  ["respond", /Step 6.*from: +presented/s],
])("the page of %s says what it is for", (id, expected) => {
  expect(textOf(id)).toMatch(expected);
});

test("no id names two things, and no page has a hole", () => {
  const ids = all.flatMap((topic) => topic.ids);
  expect(new Set(ids).size).toBe(ids.length);
  for (const topic of all) expect(page(topic.text())).not.toMatch(/undefined|\[object|NaN|Infinity/);
});

test("a case comes with its trace and its rules", async () => {
  const { id } = (await listCases(["lifecycle"])).find(({ rules }) => rules.includes("respond.subject"));
  const { status, stdout } = explain(id);
  expect(stdout).toMatch(/\d {2}propose.*subject_mismatch.*The answer MUST come from the approver/s);
  expect(status).toBe(0);
});

test("an unknown id gets near ones, and is never printed raw", () => {
  const { status, stderr } = explain("consume.unclamed\u001b[2J");
  expect(stderr).toContain("Did you mean:\n  consume.unclaimed\n");
  expect(stderr).not.toContain("\u001b");
  expect(status).toBe(2);
});
