/** A step with the wrong evidence: another call's, another worker's, a forgery, or a value of another kind. */
import { forgeries, seal } from "../../../../models/attacker.ts";
import type { Run, TimedStep } from "../../../../models/run.ts";
import { type Composite, equal, isComposite, nobody, places, unsealed, type Value } from "../../../../models/values.ts";
import { edited, fieldOf } from "../../../verify/trace/edit.ts";
import { oracle } from "../../oracle.ts";
import { neighbours, stranger, target, twin } from "../variants.ts";
import { otherFields } from "./fields.ts";
import { type PlannedStep, tried, type Variation, withField } from "./variation.ts";

/** A field of a step that takes a controlled value. */
export interface EvidenceField {
  readonly field: string;
  readonly place: string;
  /** False where the step takes only the value's digest, which cannot be forged. */
  readonly sealed: boolean;
}

const placeOfKind = new Map<string, string>(Object.entries(places).map(([place, kind]) => [kind, place]));

/** The fields of a step that take a controlled value. */
export function evidenceFields(step: string): EvidenceField[] {
  return Object.entries(oracle.steps[step]?.fields ?? {}).flatMap(([field, { sort }]) => {
    const place = placeOfKind.get(unsealed(sort));
    return place ? { field, place, sealed: unsealed(sort) !== sort } : [];
  });
}

/** What a worker holds for such a field, as it is submitted. */
export function evidenceOf(run: Run, worker: number, { place, sealed }: EvidenceField): Value {
  return sealed ? run.sealed(worker, place) : (run.held(worker, place) ?? null);
}

/** The forgeries that can be made of the worker's own evidence, or else the genuine evidence of other lifecycles. */
export function wrongEvidence({ run, move }: PlannedStep, field: EvidenceField, forge: boolean): Value[] {
  const own = run.held(move.worker, field.place);
  const donors = [...run.world.workers.keys()].flatMap((worker) => {
    const value = run.held(worker, field.place);
    return value && !equal(value, own) ? [{ worker, value }] : [];
  });
  if (field.sealed && own && (forge || donors.length === 0))
    return forgeries(
      run.model,
      own,
      donors.map(({ value }) => value),
    );
  return donors.map(({ worker }) => evidenceOf(run, worker, field));
}

/** Every variation of an attempt in which one piece of evidence is wrong. */
export function otherEvidence(attempt: PlannedStep): Variation[] {
  return evidenceFields(attempt.move.step).flatMap((field) => {
    const own = attempt.run.held(target, field.place);
    if (!own) return [];
    const donors = [stranger, ...neighbours.values()].flatMap((worker) => donorOf(attempt.run, worker, field) ?? []);
    const genuine = [...fromNeighbours(attempt, field, donors), ...fromTwin(attempt, field, own)];
    if (!field.sealed) return genuine;
    return [
      ...genuine,
      ...forged(attempt, field, own, donors),
      ...forgedWithin(attempt, field, own, donors),
      ...ofWrongKind(attempt, field),
    ];
  });
}

/** Another call's value for a field, and the run in which its worker has gone on far enough to make it. */
interface Donor {
  readonly worker: number;
  readonly run: Run;
  readonly value: Composite;
}

function donorOf(before: Run, worker: number, { place }: EvidenceField): Donor | undefined {
  const run = before.advanceUntil(worker, (each) => each.held(worker, place) !== undefined);
  const value = run?.held(worker, place);
  return run && value && { worker, run, value };
}

function fromNeighbours({ move }: PlannedStep, field: EvidenceField, donors: readonly Donor[]): Variation[] {
  return [...neighbours].flatMap(([difference, worker]) => {
    const donor = donors.find((each) => each.worker === worker);
    if (!donor) return [];
    return {
      run: donor.run,
      move: withField(move, field.field, evidenceOf(donor.run, worker, field)),
      label: `other-${difference}`,
      words: `with the ${donor.value.kind} of a call that differs in its ${difference}`,
      attack: "substitution",
    };
  });
}

/** A second worker of the same call makes the value a little differently, which shows that its binding covers that. */
function fromTwin({ run: before, move }: PlannedStep, field: EvidenceField, own: Composite): Variation[] {
  const making = twinAboutToMake(before, field.place);
  if (!making) return [];
  const later = { run: making.run, move: { ...making.move, now: making.move.now + 1 }, label: "time-" };
  return [later, ...otherFields(making)].flatMap((variation) => {
    const run = tried(variation);
    const value = run.held(twin, field.place);
    if (!value || equal(value, own)) return [];
    const [difference] = variation.label.split("-");
    return {
      run,
      move: withField(move, field.field, evidenceOf(run, twin, field)),
      label: `same-call-other-${difference}`,
      words: `with the ${value.kind} that a second worker made for the same call, with another ${difference}`,
    };
  });
}

/** The run again, with the twin forked just before the step that filled a place, and about to take that step too. */
function twinAboutToMake(before: Run, place: string): PlannedStep | undefined {
  const index = before.played.findIndex(({ next }) => next.workers[target]?.context[place] !== null);
  const [making, ...rest] = before.moves.slice(index);
  if (index < 1 || making?.move !== "step") return undefined;
  const run = before
    .first(index)
    .fork(target, twin)
    .playAll([making, ...rest]);
  const move: TimedStep = { ...making, worker: twin };
  return run.refused ? undefined : { run, move };
}

/** The value with each of its fields changed in turn, and its binding kept. */
function forged(
  { run, move }: PlannedStep,
  { field }: EvidenceField,
  own: Composite,
  donors: readonly Donor[],
): Variation[] {
  // A time needs no donor, and so makes the shorter case.
  return [undefined, ...donors].flatMap((donor) =>
    forgeries(oracle, own, donor ? [donor.value] : []).map((forgery) => {
      const changed = Object.keys(own).find((name) => !equal(own[name], fieldOf(forgery.value, name)));
      return {
        run: donor?.run ?? run,
        move: withField(move, field, forgery),
        label: `edited-${changed}`,
        words: `with a copy of its ${own.kind} in which ${changed} was edited`,
        attack: "forgery",
      };
    }),
  );
}

/** The value with the call's arguments changed deep within each value that it holds. Every binding is kept. */
function forgedWithin(
  { move }: PlannedStep,
  { field }: EvidenceField,
  own: Composite,
  donors: readonly Donor[],
): Variation[] {
  const donor = donors.find(({ worker }) => worker === neighbours.get("arguments"));
  if (!donor) return [];
  return Object.entries(own).flatMap(([name, inner]) => {
    const rest = pathToArguments(inner);
    if (!rest) return [];
    const path = `${name}.${rest}`;
    const forgery = seal(nobody, own, edited(own, { field: path, to: fieldOf(donor.value, path) }));
    return {
      run: donor.run,
      move: withField(move, field, forgery),
      label: `edited-within-${name}`,
      words: `with a copy of its ${own.kind} in which the arguments within ${name} were edited`,
      attack: "forgery",
    };
  });
}

function pathToArguments(value: Value): string | undefined {
  if (!isComposite(value)) return undefined;
  if (value.kind === places.decision) return "arguments";
  const next = Object.entries(value).find(([, inner]) => isComposite(inner) && placeOfKind.has(inner.kind));
  return next && `${next[0]}.${pathToArguments(next[1])}`;
}

/** The lifecycle's own latest value of another kind. It is neither a genuine one of this kind nor the one retained. */
function ofWrongKind({ run, move }: PlannedStep, { field, place }: EvidenceField): Variation[] {
  const other = Object.keys(places)
    .filter((name) => name !== place)
    .map((name) => run.held(target, name))
    .findLast(isComposite);
  if (!other) return [];
  const words = `with its own ${other.kind} in the place of its ${field}`;
  return [
    { run, move: withField(move, field, seal(nobody, other)), label: "wrong-kind", words, attack: "substitution" },
  ];
}
