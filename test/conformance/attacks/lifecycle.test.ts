import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { applyOnActor } from "../../../models/actor.ts";
import { model, without } from "../../../models/model.ts";
import { referenceAdapter } from "../../../src/adapter/index.ts";
import {
  attackedRuns,
  noAuthorizationWithoutBoundEvidence,
  reachedItsTarget,
} from "../../../src/conformance/attacks/attack.ts";
import { namedAttacks } from "../../../src/conformance/attacks/index.ts";
import { conform, renderReport } from "../../../src/conformance/index.ts";
import { stranger } from "../../../src/conformance/lifecycle/variants.ts";

const runs = 100;

/** For each attack, a rule of its kind, and the most moves that a shrunk attack without it may have. */
const weakened = {
  substitution: { rule: "respond.tenant", moves: 14 },
  replay: { rule: "consume.unclaimed", moves: 22 },
  expiry: { rule: "respond.notExpired", moves: 14 },
  "non-affirmative": { rule: "respond.affirmative", moves: 14 },
};

/** The reference implementation, made to overlook what that rule checks. */
const overlooking = {
  substitution: (request) => (request.op === "respond" && request.worker === "a" ? { tenant: "acme" } : {}),
  expiry: (request) => (request.op === "respond" ? { now: Math.min(request.now, 1_700_000_599) } : {}),
  "non-affirmative": (request) =>
    request.op === "respond" && request.response !== "negative" && request.response !== "dismissed"
      ? { response: "affirmative" }
      : {},
};

function faultyAdapter(name) {
  const reference = referenceAdapter();
  return async (request) => {
    const reply = await reference({ ...request, ...overlooking[name]?.(request) });
    return name === "replay" && reply.refusal === "already_ended" ? { ok: true, effects: [] } : reply;
  };
}

describe.each(namedAttacks)("$name", (attack) => {
  const holds = (run) => noAuthorizationWithoutBoundEvidence(attack, run);
  const { rule, moves } = weakened[attack.name];
  const options = { profiles: ["lifecycle"], filter: `lifecycle/${attack.name}/random`, seed: 1, runs };

  test("on the XState actor, every attack reaches a rule, and none gets an Authorization without bound evidence", () => {
    const attacked = attackedRuns(attack, { model, apply: applyOnActor });
    fc.assert(
      fc.property(attacked, (run) => holds(run) && reachedItsTarget(run)),
      { seed: 1, numRuns: runs },
    );
  });

  test(`without ${rule} the property fails, and the attack shrinks to a run with no bystander`, () => {
    const attacked = attackedRuns(attack, { model: without(model, [rule]), apply: applyOnActor });
    const [run] = fc.check(fc.property(attacked, holds), { seed: 1, numRuns: runs }).counterexample;
    expect(model.rules.find(({ id }) => id === rule).attack).toBe(attack.name);
    expect(run.moves.filter(({ worker }) => worker === stranger)).toEqual([]);
    expect(run.moves.length).toBeLessThanOrEqual(moves);
  });

  test("the reference implementation stops every attack, and the report counts them", async () => {
    const report = await conform(referenceAdapter(), options);
    expect(report.results).toMatchObject([{ verdict: "pass", sequences: { runs, reached: runs } }]);
    expect(renderReport(report)).toMatch(new RegExp(`${attack.name}/random +${runs} generated, ${runs} reached`));
  });

  test(`an implementation that overlooks ${rule} fails, with a short trace that ends at that rule`, async () => {
    const [result] = (await conform(faultyAdapter(attack.name), options)).results;
    expect(result).toMatchObject({ verdict: "fail", actual: "accepted", rules: [rule] });
    expect(result.trace.filter(({ op }) => op in model.steps).length).toBeLessThanOrEqual(moves);
  });
});
