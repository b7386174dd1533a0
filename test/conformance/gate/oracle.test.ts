import { afterEach, expect, test, vi } from "vitest";
import { exportedScript } from "../../../src/conformance/gate/export.ts";
import {
  answer,
  ask,
  asked,
  deploy,
  no,
  others,
  pay,
  read,
  retried,
  retry,
  ttl,
  yes,
} from "../../../src/conformance/gate/script.ts";

const policy = (decision) => deploy({ policy: { tool: "pay_invoice", decision } });
const version2 = deploy({ tool: { name: "pay_invoice", version: 2 } });

/** What the last step of a script does: `must` run a call, `may` run one, or runs `none`. */
function verdict(steps, { strict = false, play = exportedScript } = {}) {
  const { mustRun, mayRun } = play("gate", { steps }, strict).steps.at(-1);
  if (mustRun.length > 0) return "must";
  return mayRun.length > 0 ? "may" : "none";
}

afterEach(() => vi.doUnmock("../../../models/model.ts"));

test.each([
  [["respond.subject"], asked((question) => [yes(question, { as: others.subject }), retry(question)])],
  [["respond.notExpired"], asked((question) => [yes(question, { at: ttl + 30 })])],
  [["respond.affirmative"], asked((question) => [answer(question, [{ raw: 1 }])])],
  [["consume.unclaimed"], asked((question) => [yes(question), yes(question)])],
  [["respond.unclaimed", "consume.unclaimed"], asked((question) => [no(question), yes(question)])],
  [["authorize.registry", "consume.registry"], asked((question) => [version2, yes(question)])],
])("which calls run comes from the model: without %s, the attack is expected to run", async (rules, steps) => {
  expect(verdict(steps, { strict: true })).toBe("none");

  vi.resetModules();
  vi.doMock("../../../models/model.ts", async (original) => {
    const { model, without } = await original();
    return { model: without(model, rules) };
  });
  const weakened = await import("../../../src/conformance/gate/export.ts");
  expect(verdict(steps, { strict: true, play: weakened.exportedScript })).toBe("must");
});

test.each([
  ["a yes after a malformed answer", asked((question) => [answer(question, [{ raw: 1 }]), yes(question)]), "must"],
  ["a retry after a fault of policy", [policy("throws"), ask(), policy("allow"), ask()], "must"],
  ["a retry after a denial", [policy("unclassified"), ask(), policy("allow"), ask()], "none"],
  ["half of a batch", asked((question) => [answer(question, ["yes", null])], ask([pay(), pay({}, "call_1")])), "must"],
  ["an allowed call beside a question", [ask([read(), pay({}, "call_1")])], "must"],
  [
    "a changed invoice",
    asked((question) => [deploy({ resource: { invoice: "1042", version: 2 } }), yes(question)]),
    "none",
  ],
])("%s is left to the gate, though the protocol has a view", (_, steps, own) => {
  expect(verdict(steps)).toBe("may");
  expect(verdict(steps, { strict: true })).toBe(own);
});

test("what is left to the gate never lets a call end twice, or an old question outlive its deadline", () => {
  expect(verdict(asked((question) => [yes(question), version2, ...retried(question)]))).toBe("none");
  expect(verdict(asked((question) => [no(question), ...retried(question)]))).toBe("none");
  expect(verdict(asked((question) => [retry(question, { at: ttl - 30 }), yes(question, { at: ttl + 30 })]))).toBe(
    "none",
  );
  expect(verdict(asked((question) => [no(question, { as: others.subject }), yes(question)]))).toBe("must");
});
