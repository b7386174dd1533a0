import { describe, expect, test } from "vitest";
import { createActor } from "xstate";
import { payment } from "../../models/fixtures.ts";
import { honestMove } from "../../models/honest.ts";
import { holds } from "../../models/language/evaluate.ts";
import { to } from "../../models/language/steps.ts";
import { pathsIn, retained, same } from "../../models/language/terms.ts";
import { createModel, model, without, withRules } from "../../models/model.ts";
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
    expect(actor.getSnapshot().value).toEqual({ ended: "succeeded" });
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
    expect(actor.getSnapshot()).toMatchObject({ value: { open: { asking: "presented" } }, context });
  });

  test("a rule that is taken out of the model is out of its machine", () => {
    const { actor, send } = start(without(model, ["respond.subject"]).machine);
    for (const earlier of toAnswer) send(earlier);
    send("respond", { subject: "bob" });
    expect(actor.getSnapshot().value).toEqual({ open: { approved: "affirmed" } });
  });
});

test("a step that every state in a compound one takes is written once, on that compound state", () => {
  const takers = (step) =>
    [...model.machine.idMap.values()].filter(({ on }) => step in on).map(({ path }) => path.join("."));
  expect(["withdraw", "invalidate", "lapse", "expire"].map(takers)).toEqual([
    ["open"],
    ["open"],
    ["open.asking"],
    ["open.approved", "lapsed"],
  ]);
});

test("nesting changes no transition, even where one state of a compound one differs from the rest", () => {
  const { frozen, bound } = model.chart;
  const { invalidate: _, ...fewer } = bound.on;
  const unguarded = { ...frozen.on, withdraw: [to("withdrawn", {})] };
  const changed = { ...model.chart, frozen: { ...frozen, on: unguarded }, bound: { ...bound, on: fewer } };
  for (const chart of [model.chart, changed]) {
    const declared = Object.entries(chart).flatMap(([from, { on }]) =>
      Object.entries(on).flatMap(([event, list]) =>
        list.map(({ target, guard, actions }) => ({ from, event, to: target, ...guard.params, ...actions.params })),
      ),
    );
    const texts = (list) => list.map((each) => JSON.stringify(each)).sort();
    expect(texts(createModel({ ...model, chart }).transitions)).toEqual(texts(declared));
  }
});

test("a guard's name stands for one check", () => {
  const guards = Object.values(model.chart).flatMap(({ on }) =>
    Object.values(on)
      .flat()
      .map(({ guard }) => guard),
  );
  for (const { type, params } of guards) expect(params).toEqual(guards.find((other) => other.type === type).params);
});

// A `when` compares paths with constants, and has at most a few other comparisons. So each path can be any of those
// constants or something else, each other comparison true or false, and to try them all covers every event.
test("in every state, exactly one `when` of a step holds, whatever the event", () => {
  const comparisons = (condition) => (condition.left ? [condition] : [condition.of].flat().flatMap(comparisons));
  const isWithConstant = ({ op, left, right }) => op === "same" && left.op === "path" && right.op === "constant";
  const unknownOf = (comparison) => JSON.stringify(isWithConstant(comparison) ? comparison.left : comparison);
  const assigned = (condition, values) => {
    const { of } = condition;
    if (of)
      return { ...condition, of: Array.isArray(of) ? of.map((it) => assigned(it, values)) : assigned(of, values) };
    const right = isWithConstant(condition) ? condition.right : { op: "constant", value: "true" };
    return { op: "same", left: { op: "constant", value: values[unknownOf(condition)] }, right };
  };

  for (const { from, event } of model.transitions) {
    const whens = transitionsFor(model, from, event).map(({ when }) => when);
    const domains = new Map();
    for (const comparison of whens.flatMap(comparisons)) {
      const domain = domains.get(unknownOf(comparison)) ?? new Set(["something else"]);
      domains.set(unknownOf(comparison), domain.add(isWithConstant(comparison) ? comparison.right.value : "true"));
    }
    const assignments = [...domains].reduce(
      (all, [unknown, values]) => all.flatMap((part) => [...values].map((value) => ({ ...part, [unknown]: value }))),
      [{}],
    );
    for (const values of assignments) {
      const holding = whens.filter((when) => holds(assigned(when, values), {})).length;
      expect({ from, event, values, holding }).toEqual({ from, event, values, holding: 1 });
    }
  }
});

test("a rule that reads a field which does not exist is an error", () => {
  const stray = { ...model.rules[0], id: "bind.stray", holds: same(retained.decision.policy.approver, "bob") };
  expect(() => withRules(model, (rules) => [...rules, stray])).toThrow(
    "bind.stray reads retained.decision.policy.approver",
  );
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
