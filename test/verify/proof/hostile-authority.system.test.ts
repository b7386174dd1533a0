// spec/assumptions.md says that a signed yes rests on no word of the Presenter or the Confirmation Authority.
import { expect, test } from "vitest";
import { model, without } from "../../../models/model.ts";
import { prove } from "../../../src/verify/proof/prove.ts";
import { withSolver } from "../../../src/verify/proof/solver.ts";

/** The rules that check only what those two report: who vouches, what was shown and how, and what was said for whom. */
const onTheirWord = [
  ...["facts", "tenant", "complete", "explicit"].map((rule) => `present.${rule}`),
  ...["authority", "role", "tenant", "session", "delegation", "affirmative"].map((rule) => `respond.${rule}`),
];

test("if they may report anything, of invariant 1 only the clauses about their reports are lost", async () => {
  const invariants = model.invariants.filter(({ number }) => number === 1);
  const { findings } = await withSolver((solver) => prove(without({ ...model, invariants }, onTheirWord), solver));
  const clausesThat = (held) =>
    findings.filter(({ holds, proves }) => proves && holds === held).map(({ proves }) => proves.clause.name);
  expect(findings.filter(({ holds, proves }) => !holds && !proves)).toEqual([]);
  expect(clausesThat(false)).toEqual(["shown", "said"]);
  expect(clausesThat(true)).toEqual(
    expect.arrayContaining(["approvers", "quorum", "signed", "keys", "differentKeys", "call"]),
  );
});
