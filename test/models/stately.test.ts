import { expect, test } from "vitest";
import { createMachine, transition } from "xstate";
import { stateValueOf } from "../../models/machine.ts";
import { model } from "../../models/model.ts";
import { statelyModule } from "../../models/stately.ts";

const text = statelyModule(model.chart);
// Parsed as JSON, to show that it is a literal: an editor reads the text, and runs nothing.
const literal = createMachine(JSON.parse(text.slice(text.indexOf("createMachine(") + "createMachine(".length, -3)));
const guards = Object.keys(model.machine.implementations.guards);

/** Where XState itself takes a machine from each state, on each event, when just one guard holds. */
function graphOf(machine) {
  const quiet = { proceed: () => {}, refuse: () => {} };
  return guards.flatMap((holding) => {
    const only = Object.fromEntries(guards.map((name) => [name, () => name === holding]));
    const provided = machine.provide({ guards: only, actions: quiet });
    return Object.keys(model.chart).flatMap((leaf) => {
      const from = provided.resolveState({ value: stateValueOf(model.chart, leaf), context: {} });
      return Object.keys(model.steps).flatMap((type) => {
        const [next, actions] = transition(provided, from, { type });
        const isRefused = actions.some((action) => action.type === "refuse");
        return isRefused ? [] : [JSON.stringify([from.value, type, holding, next.value, [...next.tags]])];
      });
    });
  });
}

test("the literal for Stately's editor has the machine's graph", () => {
  const graph = graphOf(literal);
  expect(graph).toEqual(graphOf(model.machine));
  expect(graph.length).toBeGreaterThanOrEqual(model.transitions.length);
  expect(literal.config.initial).toBe(model.machine.config.initial);
});

test("it names every rule", () => {
  expect(text.match(/(?<=Rules: )[^"]+/g).flatMap((ids) => ids.split(", "))).toEqual(
    expect.arrayContaining(model.rules.map(({ id }) => id)),
  );
});
