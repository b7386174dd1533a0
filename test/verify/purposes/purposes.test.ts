// These fail when purposes.generated.json has drifted from the model. `npm run generate:purposes` writes it again.
import { expect, test } from "vitest";
import { earlyRefusals } from "../../../models/early-refusals.ts";
import { model, without } from "../../../models/model.ts";
import { apply, initialState } from "../../../models/world.ts";
import { focusedWorlds, worldNamed } from "../../../models/worlds.ts";
import { attacks, purposes, runOf } from "../../../src/verify/purposes/purposes.ts";
import { stalls } from "../../../src/verify/search/progress.ts";
import { search } from "../../../src/verify/search/search.ts";
import { serializedMove } from "../../../src/verify/trace/serialize.ts";

const idsWhere = (is) => Object.keys(purposes).filter((id) => is(purposes[id]));
const early = idsWhere((purpose) => purpose.class === "early");

test("every stored attack breaks its clause, and would be refused by just the rules that it lacks", () => {
  for (const attack of attacks) {
    const name = `${attack.invariant} without ${attack.without}`;
    const weakened = without(model, attack.without);
    const { world, played } = runOf(model, { ...attack, script: serializedMove.array().parse(attack.script) });
    const refusers = new Set();
    let outcome = { next: initialState(world), violations: [] };
    for (const { move } of played) {
      for (const { id } of apply(model, world, outcome.next, move).broken) refusers.add(id);
      outcome = apply(weakened, world, outcome.next, move);
      expect(outcome.broken, name).toEqual([]);
    }
    const stalled = world.workers.flatMap((_, worker) => stalls(weakened, world, outcome.next, worker));
    const { invariant, clause } = attack;
    expect([...outcome.violations, ...stalled], name).toContainEqual(expect.objectContaining({ invariant, clause }));
    expect(refusers, name).toEqual(new Set(attack.without));
  }
});

test("each early refusal, and no other rule, has its reason recorded", () => {
  expect(Object.keys(earlyRefusals).sort()).toEqual(early.toSorted());
});

test("every invariant holds with all the early refusals gone at once", () => {
  const bare = without(model, early);
  for (const world of focusedWorlds) {
    expect(search(bare, world), world.name).toMatchObject({ complete: true, violations: [] });
  }
});

test("the removal of a shadowed rule adds no move, and that of any other early refusal does", () => {
  // The search is deterministic, so one that gives up at the same point differs only if a move was added.
  const moves = (removed, name, maxStates) =>
    search(without(model, removed), worldNamed(name), { maxStates }).transitions;
  const shadowed = idsWhere((purpose) => purpose.shadowed);
  for (const name of ["tool", "deploys"]) expect(moves(shadowed, name)).toBe(moves([], name));

  const intact = ["direct", "deploys", "lifetimes"].map((name) => [name, moves([], name, 6000)]);
  for (const id of early.filter((each) => !shadowed.includes(each))) {
    expect(
      intact.some(([name, count]) => moves([id], name, 6000) !== count),
      id,
    ).toBe(true);
  }
});

test("every invariant that the model states can be broken by taking a rule away", () => {
  const stated = model.invariants.filter(({ clauses }) => clauses.length > 0).map(({ id }) => id);
  expect(new Set(attacks.map(({ invariant }) => invariant))).toEqual(new Set(stated));
});
