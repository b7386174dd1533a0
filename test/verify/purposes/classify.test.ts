import { expect, test } from "vitest";
import { createModel, model, withRules } from "../../../models/model.ts";
import { worldNamed } from "../../../models/worlds.ts";
import { classify } from "../../../src/verify/purposes/classify.ts";

test("a rule is necessary only if no other backs it up, and shadowed only if no move breaks it alone", () => {
  const { idle, needsConfirmation, withdrawn, stale, allowed, denied } = model.chart;
  const { withdraw, invalidate } = needsConfirmation.on;
  const chart = {
    idle: { ...idle, on: { propose: idle.on.propose } },
    needsConfirmation: { ...needsConfirmation, on: { withdraw, invalidate } },
    allowed: { ...allowed, on: {} },
    denied,
    withdrawn,
    stale,
  };
  const invariants = model.invariants.map(({ progress: _, ...safety }) => safety);
  const doubled = withRules(createModel({ ...model, chart, invariants }), (rules) =>
    rules.flatMap((rule) => (/tenant/.test(rule.id) ? [rule, { ...rule, id: `${rule.id}Again` }] : [rule])),
  );

  const { attacks, shadowed } = classify(doubled, [{ ...worldNamed("small"), times: [0] }]);
  expect(attacks.flatMap(({ without }) => without).sort()).toEqual([
    "invalidate.changed",
    "withdraw.subject",
    "withdraw.unclaimed",
  ]);
  // Here the quorum is always 1, only a withdrawal can end a call, and a second proposal differs in nothing from the first.
  expect(shadowed).toEqual(["propose.quorum", "withdraw.tenant", "withdraw.tenantAgain", "invalidate.unclaimed"]);
});
