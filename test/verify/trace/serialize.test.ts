import fc from "fast-check";
import { expect, test } from "vitest";
import { options, successors } from "../../../models/attacker.ts";
import { model } from "../../../models/model.ts";
import { Run } from "../../../models/run.ts";
import { apply, initialState } from "../../../models/world.ts";
import { worldNamed } from "../../../models/worlds.ts";
import { traceLines } from "../../../src/verify/trace/lines.ts";
import { narrate } from "../../../src/verify/trace/narrate.ts";
import { deserialize, serialize, serializedMove } from "../../../src/verify/trace/serialize.ts";
import { nameOf } from "../search/plain-search.ts";

const world = worldNamed("default");
const start = Run.start(model, world);
const pick = (items, choice) => items[choice % items.length];

/** Accepted moves that end no call, each step after a try with anything on offer. */
function walk(choices) {
  let state = initialState(world);
  return choices.flatMap((choice) => {
    const onward = successors(model, world, state).filter(({ move }) => !["withdraw", "lapse"].includes(move.step));
    const { move } = pick(
      onward.filter(({ move }) => move.move !== "tick"),
      choice,
    ) ?? { move: { move: "tick", now: 3 } };
    const offered = move.move === "step" ? Object.entries(options(model, world, state, move.worker, move.step)) : [];
    const submitted = Object.fromEntries(offered.map(([field, values]) => [field, pick(values, choice >> 4)]));
    const moves = move.move === "step" ? [{ ...move, submitted }, move] : [move];
    for (const each of moves) state = apply(model, world, state, each).next;
    return moves;
  });
}

test("a run comes back from its JSON as it was, with evidence and forgeries by name", () => {
  let written = "";
  const property = fc.property(fc.array(fc.nat(), { minLength: 30, maxLength: 30 }), (choices) => {
    const run = walk(choices).reduce((sofar, move) => sofar.play(move), start);
    const json = JSON.stringify(serialize(run));
    expect(nameOf(deserialize(start, serializedMove.array().parse(JSON.parse(json))).moves)).toBe(nameOf(run.moves));
    written += json;
  });
  fc.assert(property, { seed: 1, numRuns: 8 });
  for (const part of ['"held"', '"donor"', '"to"', '"fork"']) expect(written).toContain(part);
  expect(written).not.toContain("Sealed");
});

test.each([
  [{ step: "propose", on: "z" }, 'worker "z"'],
  [{ step: "approve", on: "a" }, 'step "approve"'],
  [{ deploy: 7 }, "deploy 7"],
  [{ step: "require", on: "a", with: { decision: { held: "b.decision" } } }, 'evidence "b.decision"'],
])("a move that names what is not there is an error: %j", (line, what) => {
  expect(() => deserialize(start, [line])).toThrow(what);
});

test("a trace says what departs from the honest step and what refuses it, and hostile text stays text", () => {
  const script = [
    { step: "propose", on: "a" },
    { step: "propose", on: "c" },
    { fork: "a", to: "b" },
    { step: "require", on: "b", with: { decision: { held: "c.decision" } } },
    { tick: 3 },
    { step: "withdraw", on: "a", with: { subject: "bob\u001b[2J" } },
  ];
  const run = deserialize(start, script);
  const rows = run.played.map((played) => narrate(run, played));
  expect(traceLines(rows)).toEqual([
    " 1  propose   on a                               needsConfirmation",
    " 2  propose   on c                               needsConfirmation",
    " 3  fork      b takes a copy of a                needsConfirmation",
    " 4  require   on b, with c's decision            refused: decision_mismatch (require.decision)",
    " 5  clock     moves to 3",
    ' 6  withdraw  on a, with subject "bob\\u001b[2J"  refused: not_a_party (withdraw.subject)',
  ]);
});
