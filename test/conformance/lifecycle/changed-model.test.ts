import { afterEach, expect, test, vi } from "vitest";
import { before, now, retained } from "../../../models/language/terms.ts";
import { referenceAdapter } from "../../../src/adapter/index.ts";

afterEach(() => vi.doUnmock("../../../models/model.ts"));

/** What the suite makes of the reference implementation, when its cases come from a changed model. */
async function failuresUnder(change, filter) {
  vi.resetModules();
  vi.doMock("../../../models/model.ts", async (original) => {
    const real = await original();
    return { ...real, model: change(real) };
  });
  const changed = await import("../../../src/conformance/index.ts");
  const { results } = await changed.conform(referenceAdapter(), { profiles: ["lifecycle"], filter, runs: 0 });
  return results.filter(({ verdict }) => verdict === "fail");
}

test("a check in the model alone fails the code", async () => {
  const added = {
    id: "bind.notExpired",
    holds: before(now, retained.authorization.expiresAt),
    refusal: "authorization_expired",
    attack: "expiry",
  };
  const failures = await failuresUnder(
    ({ model, withRules }) => withRules(model, (rules, step) => (step === "bind" ? [...rules, added] : rules)),
    "/bind",
  );
  expect(failures).toContainEqual(
    expect.objectContaining({ id: "lifecycle/expiry/bind.notExpired/now-at", actual: "accepted" }),
  );
});

test("a check in the code alone fails the code", async () => {
  const failures = await failuresUnder(
    ({ model, without }) => without(model, ["respond.delegation"]),
    "honest/respond/",
  );
  expect(failures).toContainEqual(
    expect.objectContaining({ expected: "accepted", actual: "refused with delegation_mismatch" }),
  );
});
