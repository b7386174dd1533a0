import { expect, test } from "vitest";
import { referenceAdapter } from "../../../src/adapter/index.ts";
import { listCases } from "../../../src/conformance/catalog.ts";
import { groupBy } from "../../../src/conformance/group-by.ts";
import { conform } from "../../../src/conformance/index.ts";

test("a failure's trace shows the generation that the case changed, and leaves out the usual identities", async () => {
  const reference = referenceAdapter();
  const strict = (request: { generation?: number }) =>
    request.generation === 2 ? { ok: false, refusal: "invalid_lifetime", effects: [] } : reference(request);
  const filter = "lifecycle/honest/freeze/generation-plus-one";
  const { results } = await conform(strict, { profiles: ["lifecycle"], filter });
  expect(results[0]?.trace?.at(-1)).toEqual({
    op: "freeze",
    detail: "on a at 30 s, with generation 2, windowStart 0, windowEnd 900, expiresAt 1000, maxLifetime 300",
    outcome: "refused with invalid_lifetime",
  });
});

test("cases that send different requests have different traces", async () => {
  const cases = await listCases(["lifecycle"]);
  const alike = groupBy(cases, ({ trace }) => JSON.stringify(trace?.()));
  const confused = [...alike.values()].filter(
    (group) => new Set(group.map(({ exported }) => JSON.stringify(exported?.()))).size > 1,
  );
  expect(confused.map((group) => group.map(({ id }) => id))).toEqual([]);
});
