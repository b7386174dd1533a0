/**
 * A run as small JSON, to store or to share. Evidence nests all that came before it, so it is named by where it is
 * held, and every field that is honest is left out.
 */

import { z } from "zod";
import { type Held, pool, seal } from "../../../models/attacker.ts";
import { honestSubmission, honestValue } from "../../../models/honest.ts";
import type { Run } from "../../../models/run.ts";
import { type Composite, equal, isComposite, nobody, unsealed, type Value } from "../../../models/values.ts";
import {
  at,
  environmentFor,
  initialState,
  type Move,
  type StepMove,
  type World,
  type WorldState,
} from "../../../models/world.ts";
import { editBetween, edited, fieldOf } from "./edit.ts";

const value: z.ZodType<Value> = z.lazy(() =>
  z.union([z.string(), z.number(), z.null(), z.object({ kind: z.string() }).catchall(value)]),
);

const named = z.strictObject({
  held: z.string().describe("WORKER.PLACE"),
  edit: z.string().describe("In a forgery, the field that is changed").optional(),
  donor: z.string().describe("The WORKER.PLACE that lends the new value of that field").optional(),
  to: value.describe("That new value, where nothing lends it").optional(),
});

/** Evidence, by the worker and place that hold it, or a forgery of it. */
export type Named = z.infer<typeof named>;

const index = z.int().nonnegative();

/** Checks that JSON from outside has the form of a move. */
export const serializedMove = z.union([
  z.strictObject({ step: z.string(), on: z.string(), with: z.record(z.string(), z.union([named, value])).optional() }),
  z.strictObject({ tick: z.int() }),
  z.strictObject({ deploy: index }),
  z.strictObject({ fork: z.string(), to: z.string() }),
]);

/** A move, with workers and evidence by name. */
export type SerializedMove = z.infer<typeof serializedMove>;

/** Whether something submitted is given by name. */
export function isNamed(given: Named | Value): given is Named {
  return typeof given === "object" && given !== null && !("kind" in given);
}

/** Writes a run down. A step that brought its own time or deployment is written after a move that sets it. */
export function serialize(run: Run): SerializedMove[] {
  const nameOf = (worker: number): string => at(run.world.workers, worker).name;
  const lines: SerializedMove[] = [];
  let previous = initialState(run.world);
  for (const { move, before, next } of run.played) {
    if (move.move === "deploy" || next.deployment !== previous.deployment) lines.push({ deploy: next.deployment });
    if (move.move === "tick" || next.now !== previous.now) lines.push({ tick: next.now });
    if (move.move === "fork") lines.push({ fork: nameOf(move.from), to: nameOf(move.to) });
    if (move.move === "step") {
      const given = departures(run, before, move);
      lines.push({ step: move.step, on: nameOf(move.worker), ...(Object.keys(given).length > 0 && { with: given }) });
    }
    previous = next;
  }
  return lines;
}

/** The fields of a step that are not the honest ones, which includes all that the Host is free to choose. */
export function departures({ model, world }: Run, state: WorldState, move: StepMove): Record<string, Named | Value> {
  const environment = environmentFor(world, state, move);
  // A worker's own evidence goes by its own name, though a fork may hold the same.
  const held = pool(world, state).sort((a, b) => Number(b.worker === move.worker) - Number(a.worker === move.worker));
  const given = Object.entries(model.steps[move.step]?.fields ?? {}).flatMap(([name, field]) => {
    const submitted = move.submitted[name] ?? null;
    if (equal(submitted, honestValue(field, environment))) return [];
    return [[name, (isComposite(submitted) && nameFor(world, held, submitted)) || submitted]];
  });
  return Object.fromEntries(given);
}

function label(world: World, { worker, place }: Held): string {
  return `${at(world.workers, worker).name}.${place}`;
}

function nameFor(world: World, held: readonly Held[], submitted: Composite): Named | undefined {
  const genuine = held.find(({ host, value }) => equal(value, submitted) || equal(seal(host, value), submitted));
  if (genuine) return { held: label(world, genuine) };

  const original = held.find(({ value }) => equal(value, submitted.binding));
  const forged = submitted.value;
  if (!original || !isComposite(forged) || submitted.sealedBy !== nobody) return undefined;
  const donors = held.filter(({ value }) => value.kind === forged.kind);
  const edit = editBetween(
    original.value,
    forged,
    donors.map(({ value }) => value),
  );
  if (!edit) return undefined;
  const { field, to } = edit;
  const donor = isComposite(to) && donors.find(({ value }) => equal(fieldOf(value, field), to));
  return { held: label(world, original), edit: field, ...(donor ? { donor: label(world, donor) } : { to }) };
}

/**
 * Plays written moves, from the end of a run.
 *
 * @throws If one names a worker, step, deployment or piece of evidence that is not there at that point.
 */
export function deserialize(start: Run, lines: readonly SerializedMove[]): Run {
  return lines.reduce((run, line) => run.play(moveOf(run, line)), start);
}

function missing(what: string, name: string | number): never {
  throw new Error(`the trace names the ${what} ${JSON.stringify(name)}, which is not there`);
}

function moveOf({ model, world, state }: Run, line: SerializedMove): Move {
  const workerNamed = (name: string): number => {
    const worker = world.workers.findIndex((each) => each.name === name);
    return worker === -1 ? missing("worker", name) : worker;
  };
  if ("tick" in line) return { move: "tick", now: line.tick };
  if ("fork" in line) return { move: "fork", from: workerNamed(line.fork), to: workerNamed(line.to) };
  if ("deploy" in line) {
    return {
      move: "deploy",
      deployment: world.deployments[line.deploy] ? line.deploy : missing("deploy", line.deploy),
    };
  }

  const blank: StepMove = { move: "step", worker: workerNamed(line.on), step: line.step, submitted: {} };
  const environment = environmentFor(world, state, blank);
  const fields = model.steps[line.step]?.fields ?? missing("step", line.step);
  const given = Object.entries(fields).flatMap(([name, { sort }]) => {
    const written = line.with?.[name];
    return written === undefined
      ? []
      : [[name, isNamed(written) ? evidenceNamed(world, state, written, sort) : written]];
  });
  return { ...blank, submitted: honestSubmission(model, line.step, environment, Object.fromEntries(given)) };
}

function evidenceNamed(world: World, state: WorldState, { held, edit, donor, to }: Named, sort: string): Value {
  const find = (name: string): Held =>
    pool(world, state).find((each) => label(world, each) === name) ?? missing("evidence", name);
  const { host, value } = find(held);
  if (edit === undefined) return unsealed(sort) === sort ? value : seal(host, value);
  const changed = donor === undefined ? (to ?? null) : fieldOf(find(donor).value, edit);
  return seal(nobody, value, edited(value, { field: edit, to: changed }));
}
