// The proof is about its own encoding of the model. These tests tie that encoding to the model's own meaning.

import fc from "fast-check";
import { expect, test } from "vitest";
import { options, worldMoves } from "../../../models/attacker.ts";
import { honestMove } from "../../../models/honest.ts";
import { evaluate, holds } from "../../../models/language/evaluate.ts";
import { model, without } from "../../../models/model.ts";
import { equal, isComposite, namesIn, namesOf, places } from "../../../models/values.ts";
import { apply, environmentFor, initialState, instancesOf, transitionsFor } from "../../../models/world.ts";
import { worldNamed } from "../../../models/worlds.ts";
import { encodeAs, encodeCondition, equals } from "../../../src/verify/proof/encode.ts";
import { not, or } from "../../../src/verify/proof/smt.ts";
import { withSolver } from "../../../src/verify/proof/solver.ts";
import { anyView, isCall, take } from "../../../src/verify/proof/system.ts";
import { absent, Vocabulary } from "../../../src/verify/proof/vocabulary.ts";

function literal(vocabulary, sort, value) {
  if (value === null) return absent(sort);
  if (sort === "Names") {
    const text = namesIn(value).reduce(
      (set, name) => `(including ${set} ${vocabulary.constant(name).text})`,
      "Names.null",
    );
    return { sort, text };
  }
  if (!isComposite(value)) return vocabulary.constant(value);
  const fields = vocabulary.fieldsOf(sort).map(([field, inner]) => literal(vocabulary, inner, value[field]).text);
  return { sort, text: `(${sort}.of ${fields.join(" ")})` };
}

function historyOf(vocabulary, facts) {
  return (fact) =>
    or(
      facts.filter(({ kind }) => kind === fact.sort).map((each) => equals(fact, literal(vocabulary, each.kind, each))),
    );
}

const agrees = (formula, truth) => (truth ? formula : not(formula));

/** The claims that do not follow from their premises, which must themselves be satisfiable. */
async function disagreements(vocabulary, questions) {
  const text = questions.flatMap(({ premises, claims }) => [...premises, ...claims.values()]).join(" ");
  return withSolver(async (solver) => {
    const derive = solver.over(vocabulary.declarationsFor(text));
    expect(await derive(questions.at(-1).premises, ["false"])).toEqual({ doubted: ["false"] });
    const wrong = [];
    for (const { premises, claims } of questions) {
      const { doubted = [] } = await derive(premises, [...claims.values()]);
      wrong.push(...[...claims].filter(([, formula]) => doubted.includes(formula)).map(([name]) => name));
    }
    return wrong;
  });
}

/** Seeded walks. At each point one worker tries every step that it has, honestly and with one field changed. */
function walks(subject, world, count, start = initialState(world)) {
  const dice = fc.sample(fc.noBias(fc.nat()), { seed: 1, numRuns: 5000 });
  let thrown = 0;
  const pick = (items) => items[dice[thrown++ % dice.length] % items.length];
  const tries = (state, worker) =>
    Object.keys(subject.chart[state.workers[worker].state].on).flatMap((step) => {
      const honest = honestMove(subject, world, state, worker, step);
      if (!honest) return [];
      const [field, values] = pick(Object.entries(options(subject, world, state, worker, step))) ?? [];
      const edited = field ? [{ ...honest, submitted: { ...honest.submitted, [field]: pick(values) } }] : [];
      return [honest, ...edited].map((move) => ({ state, move, outcome: apply(subject, world, state, move) }));
    });
  const goesOn = ({ move, outcome }) =>
    outcome.broken.length === 0 &&
    (move.submitted.response === "affirmative" ||
      !subject.chart[outcome.next.workers[move.worker].state].tags.includes("ended"));

  const tried = [];
  for (let walk = 0; walk < count; walk++) {
    let state = start;
    for (let length = 0; length < 40; length++) {
      const here = tries(state, pick([...world.workers.keys()]));
      tried.push(...here);
      const onward = pick([true, true, true, true, false]) && pick(here.filter(goesOn));
      state = (onward ? onward.outcome : apply(subject, world, state, pick(worldMoves(subject, world, state)))).next;
    }
  }
  return tried;
}

/** Pins the unknowns of a step to a concrete one, and claims that all else is then as `apply` had it. */
function question(vocabulary, world, { state, move, outcome }) {
  const environment = environmentFor(world, state, move);
  const transitions = transitionsFor(vocabulary.model, state.workers[move.worker].state, move.step);
  const transition = transitions.find(({ when }) => holds(when, environment));
  const view = { ...anyView(vocabulary, "actor"), history: historyOf(vocabulary, state.history) };
  const { assumed, guard, assignments, after, scope, demands } = take(vocabulary, view, transition, "step");
  const is = (expression, value) => equals(expression, literal(vocabulary, expression.sort, value));
  const pinned = (table, values) => [...table].map(([name, expression]) => [name, is(expression, values[name])]);

  const premises = [
    is(scope.now, state.now),
    ...["retained", "stored", "live", "submitted"].flatMap((root) =>
      pinned(scope[root], environment[root]).map(([, formula]) => formula),
    ),
    ...assignments.map(({ formula }) => formula),
  ];
  const broken = outcome.broken.map(({ id }) => id);
  const claims = [
    ...[isCall(vocabulary, view), ...assumed].map(({ says, formula }) => [says, formula]),
    ...guard.map(({ says, rule, formula }) => [says, agrees(formula, !broken.includes(rule))]),
  ];
  if (broken.length === 0) {
    const { workers, store, history } = outcome.next;
    const violated = ({ invariant, clause }) =>
      outcome.violations.some((each) => each.invariant === invariant.id && each.clause === clause.name);
    // A clause about a set is encoded for one unknown person: it is kept for everyone, or broken for a known member.
    const judged = { ...environment, made: workers[move.worker].context, history: state.history };
    const demandClaims = (demand) => {
      const { clause, formula } = demand;
      if (!clause.forEach || !violated(demand)) return [agrees(formula, !violated(demand))];
      return instancesOf(clause, judged).map(
        (instance) => `(=> ${is(scope.each, instance.each)} ${agrees(formula, holds(clause.holds, instance))})`,
      );
    };
    const ran = { kind: "Ran", call: workers[move.worker].context.call };
    claims.push(
      ["state", equals(after.state, vocabulary.state(workers[move.worker].state))],
      ["effect", scope.effect ? is(scope.effect, outcome.effect) : String(outcome.effect === null)],
      ...pinned(after.places, workers[move.worker].context),
      ...pinned(after.stored, store[move.worker]),
      ...demands.flatMap((demand) => demandClaims(demand).map((formula) => [demand.clause.statement, formula])),
      ...[...history, ran].map((fact) => [
        fact.kind,
        agrees(
          after.history(literal(vocabulary, fact.kind, fact)),
          history.some((each) => equal(each, fact)),
        ),
      ]),
    );
    expect(demands.filter(violated)).toHaveLength(outcome.violations.length);
  }
  return {
    premises,
    claims: new Map(claims.map(([name, formula], index) => [`${move.step} ${index} ${name}`, formula])),
  };
}

/** One step of each kind: by where it led, what it broke, and whether it lost a claim. */
function oneOfEachKind(tried) {
  const kindOf = ({ state, move, outcome }) => {
    const [before, after] = [state.store[move.worker], outcome.next.store[move.worker]];
    const lost = [after.end === before.end, after.seat === before.seat, before.seat === null];
    return JSON.stringify([
      move.step,
      outcome.next.workers[move.worker].state,
      outcome.broken[0]?.id,
      outcome.violations[0],
      lost,
    ]);
  };
  return [...new Map(tried.map((each) => [kindOf(each), each])).values()];
}

const ruleless = without(
  model,
  model.rules.map(({ id }) => id),
);

test.each([
  ["the model", model],
  ["a model with no rules, where invariants break and claims are lost", ruleless],
])("on concrete traces of %s, the encoded step does what the world does", async (_, subject) => {
  const small = worldNamed("small");
  const world = {
    ...small,
    clock: "unsteady",
    forks: true,
    forgeries: true,
    deployments: worldNamed("deploys").deployments,
  };
  const teams = ["quorum", "unanimous", "signed"].map((name) => ({
    ...worldNamed(name),
    forks: false,
    times: [0, 1],
    clock: "unsteady",
  }));
  const afterOneYes = (team) =>
    ["propose", "require", "freeze", "challenge", "present", "respond"].reduce(
      (state, step) => apply(subject, team, state, honestMove(subject, team, state, 0, step)).next,
      initialState(team),
    );
  const steps = [[world, 40], ...teams.map((team) => [team, 10, afterOneYes(team)])].flatMap(([each, count, start]) =>
    oneOfEachKind(walks(subject, each, count, start)).map((step) => ({ ...step, world: each })),
  );
  expect(steps.filter(({ state, move }) => move.step === "respond" && state.store[move.worker].seat)).not.toEqual([]);
  const accepted = steps.filter(({ outcome }) => outcome.broken.length === 0);
  expect(new Set(accepted.map(({ move }) => move.step))).toEqual(new Set(Object.keys(model.steps)));
  const telling = steps.filter(({ outcome }) => outcome[subject === model ? "broken" : "violations"].length > 0);
  expect(telling.length).toBeGreaterThan(20);

  const vocabulary = new Vocabulary(subject);
  const questions = steps.map((step) => question(vocabulary, step.world, step));
  expect(await disagreements(vocabulary, questions)).toEqual([]);
});

test("every operator treats null, and a path through it, as evaluation does", async () => {
  const path = (root, ...fields) => ({ op: "path", root, path: fields });
  const constant = (value) => ({ op: "constant", value });
  const tables = {
    retained: {
      prospective: null,
      facts: { kind: "PresentationFacts", prospective: null, expiresAt: 2 },
      endorsement: {
        kind: "Endorsement",
        presentation: null,
        previous: null,
        signers: namesOf(["a|b", ""]),
        confirmedAt: 1,
      },
      eligibility: { kind: "Eligibility", artifact: null, qualifiedAt: null },
    },
  };
  const plain = [
    ...[-1, 2, null].map(constant),
    path("retained", "facts", "expiresAt"),
    path("retained", "facts", "prospective", "windowEnd"),
    path("retained", "prospective", "windowEnd"),
    path("retained", "eligibility", "qualifiedAt"),
    path("retained", "nowhere", "expiresAt"),
    path("made", "facts", "expiresAt"),
  ];
  const pairs = (terms, ops) =>
    ops.flatMap((op) => terms.flatMap((left) => terms.map((right) => ({ op, left, right }))));
  const sums = pairs(plain, ["plus", "min"]);
  const facts = (expiresAt) => ({
    op: "record",
    kind: "PresentationFacts",
    fields: { prospective: constant(null), expiresAt },
  });
  const records = [
    constant(null),
    path("retained", "facts"),
    path("retained", "eligibility", "artifact", "presentation", "facts"),
    ...plain.map(facts),
  ];
  const names = [
    ...[null, "null", "Name.null", "a|b", "a%7Cb", "é\\", ""].map(constant),
    path("retained", "prospective", "replayId"),
  ];
  const given = [
    constant(null),
    path("retained", "endorsement", "signers"),
    path("retained", "endorsement", "previous", "signers"),
  ];
  const grown = (sets) => sets.flatMap((left) => names.slice(0, 4).map((right) => ({ op: "including", left, right })));
  const sets = [...given, ...grown(given), ...grown(grown(given.slice(0, 1)))];
  const conditions = [
    ...pairs(sets, ["same"]),
    ...sets.flatMap((right) => names.map((left) => ({ op: "among", left, right }))),
    ...sets.map((of) => ({
      op: "same",
      left: { op: "count", of },
      right: constant(evaluate({ op: "count", of }, tables)),
    })),
    ...pairs(plain, ["same", "before", "notAfter"]),
    ...pairs(records, ["same"]),
    ...pairs(names, ["same"]),
    ...sums.map((left) => ({ op: "same", left, right: constant(evaluate(left, tables)) })),
    ...records.slice(3).map((fact) => ({ op: "happened", fact })),
    { op: "all", of: [] },
    { op: "any", of: [] },
  ];

  const vocabulary = new Vocabulary(model);
  const history = [tables.retained.facts];
  const retained = Object.entries(tables.retained).map(([place, value]) => [
    place,
    literal(vocabulary, places[place], value),
  ]);
  const scope = { vocabulary, retained: new Map(retained), history: historyOf(vocabulary, history) };
  const claims = conditions.map((condition) => [
    JSON.stringify(condition),
    agrees(encodeCondition(condition, scope), holds(condition, { ...tables, history })),
  ]);
  expect(await disagreements(vocabulary, [{ premises: [], claims: new Map(claims) }])).toEqual([]);
});

test("a term that does not fit the model's shapes is an error, never a guess", () => {
  const vocabulary = new Vocabulary(model);
  const scope = { vocabulary, retained: new Map([["call", absent("Call")]]), history: () => "false" };
  const call = (...path) => ({ op: "path", root: "retained", path: ["call", ...path] });
  expect(() => encodeAs("Number", call("host"), scope)).toThrow("a Name where a Number belongs");
  expect(() => encodeAs("Name", call("colour"), scope)).toThrow("the field colour of a Call");
  expect(() => encodeAs("Scope", { op: "record", kind: "Scope", fields: {} }, scope)).toThrow("not those of its shape");
});
