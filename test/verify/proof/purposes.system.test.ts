// The search classes the rules by the attacks that it finds in bounded worlds; the proof knows no bound and finds no
// attack. They must agree.
import { expect, test } from "vitest";
import { model, without } from "../../../models/model.ts";
import { infer } from "../../../src/verify/proof/inference.ts";
import { prove } from "../../../src/verify/proof/prove.ts";
import { withSolver } from "../../../src/verify/proof/solver.ts";
import { attacksOn } from "../../../src/verify/purposes/purposes.ts";

const ids = model.rules.map(({ id }) => id);
const necessary = ids.filter((id) => attacksOn(id).length > 0);

test("the proof fails without just those rules whose removal lets the search break an invariant", () =>
  withSolver(async (solver) => {
    const { holdsWithout } = await infer(model, solver);

    const needed = [];
    for (const id of ids) if (!(await holdsWithout([id]))) needed.push(id);
    expect(needed).toEqual(necessary);

    // No two of the other rules back each other up: the proof holds with all of them gone at once.
    const others = ids.filter((id) => !necessary.includes(id));
    expect((await prove(without(model, others), solver)).holds).toBe(true);
  }));
