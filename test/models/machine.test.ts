import { describe, expect, test } from "vitest";
import { createActor } from "xstate";
import { payment } from "../../models/fixtures.ts";
import { honestMove } from "../../models/honest.ts";
import { holds } from "../../models/language/evaluate.ts";
import { pathsIn } from "../../models/language/terms.ts";
import { model, without } from "../../models/model.ts";
import { apply, eventOf, initialState, transitionsFor } from "../../models/world.ts";
import { worldNamed } from "../../models/worlds.ts";

const world = worldNamed("small");
const toAnswer = ["propose", "require", "freeze", "challenge", "present"];
const toOutcome = ["respond", "confirm", "qualify", "authorize", "bind", "validate", "consume", "execute", "settle"];

function start(machine = model.machine) {
  const actor = createActor(machine, { input: payment });
  const emitted = [];
  actor.on("*", (event) => emitted.push(event));
  actor.start();
  let state = initialState(world);
  const send = (step, changes = {}) => {
    const honest = honestMove(model, world, state, 0, step);
    const move = { move: "step", worker: 0, step, submitted: { ...honest?.submitted, ...changes } };
    actor.send(eventOf(world, state, move));
    state = apply(model, world, state, move).next;
  };
  return { actor, emitted, send };
}

describe("under plain createActor", () => {
  test("an honest call claims each slot, runs once and succeeds", () => {
    const { actor, emitted, send } = start();
    for (const step of [...toAnswer, ...toOutcome]) send(step);
    expect(actor.getSnapshot().value).toBe("succeeded");
    const told = emitted.map((event) => Object.keys(event.claims ?? {}).join() || event.type);
    expect(told).toEqual(["proposal", "challenge", "answer", "end", "ran", "outcome"]);
    expect(emitted[4].run).toMatchObject({ tool: "pay_invoice", arguments: payment.arguments });
  });

  test.each([
    ["an answer from someone else", "respond", { subject: "bob" }, "subject_mismatch"],
    ["a step out of order", "execute", {}, "wrong_state"],
    ["an unknown event", "approve", {}, "wrong_state"],
  ])("%s is refused aloud, and changes nothing", (_, step, changes, refusal) => {
    const { actor, emitted, send } = start();
    for (const earlier of toAnswer) send(earlier);
    const { context } = actor.getSnapshot();
    send(step, changes);
    expect(emitted.at(-1)).toMatchObject({ type: "refused", broken: [{ refusal }] });
    expect(actor.getSnapshot()).toMatchObject({ value: "presented", context });
  });

  test("a rule that is taken out of the model is out of its machine", () => {
    const { actor, send } = start(without(model, ["respond.subject"]).machine);
    for (const earlier of toAnswer) send(earlier);
    send("respond", { subject: "bob" });
    expect(actor.getSnapshot().value).toBe("affirmed");
  });
});

// A `when` compares paths with constants. So each path can be any of those constants or something else, and to try
// every such assignment covers every event that there can be.
test("in every state, exactly one `when` of a step holds, whatever the event", () => {
  const comparisons = (condition) =>
    condition.op === "same" ? [condition] : [condition.of].flat().flatMap(comparisons);
  const nameOf = ({ root, path }) => [root, ...path].join(".");
  const assigned = (condition, values) => {
    if (condition.op === "same")
      return { ...condition, left: { op: "constant", value: values[nameOf(condition.left)] } };
    const { of } = condition;
    return { ...condition, of: Array.isArray(of) ? of.map((it) => assigned(it, values)) : assigned(of, values) };
  };

  for (const { from, event } of model.transitions) {
    const whens = transitionsFor(model, from, event).map(({ when }) => when);
    const domains = new Map();
    for (const { left, right } of whens.flatMap(comparisons)) {
      expect([left.op, right.op]).toEqual(["path", "constant"]);
      domains.set(nameOf(left), (domains.get(nameOf(left)) ?? new Set(["something else"])).add(right.value));
    }
    const assignments = [...domains].reduce(
      (all, [path, values]) => all.flatMap((part) => [...values].map((value) => ({ ...part, [path]: value }))),
      [{}],
    );
    for (const values of assignments) {
      const holding = whens.filter((when) => holds(assigned(when, values), {})).length;
      expect({ from, event, values, holding }).toEqual({ from, event, values, holding: 1 });
    }
  }
});

test("an id names one rule, which begins with its step's name", () => {
  for (const { event, rules } of model.transitions) {
    for (const rule of rules) {
      expect(rule).toEqual(model.rules.find(({ id }) => id === rule.id));
      expect(rule.id.split(".")[0]).toBe(event);
    }
  }
});

test("no rule reads history, or what its own step makes", () => {
  const roots = model.rules.flatMap((rule) => pathsIn(rule.holds)).map(({ root }) => root);
  expect(new Set(roots)).toEqual(new Set(["submitted", "retained", "stored", "live", "now"]));
  expect(JSON.stringify(model.rules)).not.toContain('"op":"happened"');
});

test("every clause and observation is about steps and states that exist", () => {
  for (const { on, into = [] } of [...model.observations, ...model.invariants.flatMap(({ clauses }) => clauses)]) {
    const meant = model.transitions.filter(({ event }) => on.includes(event));
    expect(new Set(meant.map(({ event }) => event))).toEqual(new Set(on));
    expect(meant.map(({ to }) => to)).toEqual(expect.arrayContaining(into));
  }
});
