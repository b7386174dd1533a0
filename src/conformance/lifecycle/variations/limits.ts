/** A step with the clock, or a submitted number, on the limit that a rule sets and to either side of it. */
import { type Environment, evaluate } from "../../../../models/language/evaluate.ts";
import { type Condition, pathsIn } from "../../../../models/language/terms.ts";
import type { TimedStep } from "../../../../models/run.ts";
import { type PlannedStep, transitionsOf, type Variation, withField } from "./variation.ts";

type Comparison = Extract<Condition, { left: unknown }>;

const sides = { at: 0, "just-before": -1, "just-after": 1 } as const;

/** The variations around every comparison in the step's rules. */
export function aroundLimits(attempt: PlannedStep): Variation[] {
  const rules = new Set(transitionsOf(attempt).flatMap((transition) => transition.rules));
  return [...rules].flatMap(({ id, holds }) => comparisonsIn(holds).flatMap((each) => around(attempt, each, id)));
}

function comparisonsIn(condition: Condition): Comparison[] {
  if (condition.op === "before" || condition.op === "notAfter") return [condition];
  if (condition.op === "all" || condition.op === "any") return condition.of.flatMap(comparisonsIn);
  return condition.op === "not" ? comparisonsIn(condition.of) : [];
}

function around({ run, move }: PlannedStep, comparison: Comparison, limitOf: string): Variation[] {
  const retained = run.retainedBy(move.worker);
  const environmentOf = ({ now, submitted }: TimedStep): Environment => ({ now, submitted, retained });
  const paths = pathsIn(comparison);
  const numbers = [...paths.map((path) => evaluate(path, environmentOf(move))), 0].filter(
    (value) => typeof value === "number",
  );
  const inputs = new Set(
    paths.flatMap(({ root, path }) => (root === "now" ? ["now"] : root === "submitted" ? path : [])),
  );

  return [...inputs].flatMap((input) => {
    const setTo = (value: number): TimedStep =>
      input === "now" ? { ...move, now: value } : withField(move, input, value);
    // The limit is where the two sides meet.
    const limit = numbers.find((value) => {
      const environment = environmentOf(setTo(value));
      return evaluate(comparison.left, environment) === evaluate(comparison.right, environment);
    });
    if (limit === undefined) return [];
    return Object.entries(sides).map(([side, offset]) => ({
      run,
      move: setTo(limit + offset),
      label: `${input}-${side}`,
      words: `with ${input === "now" ? "the clock" : `its ${input}`} ${side.replace("-", " ")} the limit`,
      limitOf,
    }));
  });
}
