/**
 * The snapshots that a worker can be in, and which of the others' evidence matters to each.
 *
 * Nearly all evidence is refused on sight, whatever the time and the store. So every piece that the search has met is
 * tried once against every snapshot, and only a piece that is not refused then counts as part of the inputs of a worker's steps.
 */
import { conditionsOf, type Evidence, heldIn, seal } from "../../../models/attacker.ts";
import { holds, type Values } from "../../../models/language/evaluate.ts";
import { type Condition, pathsIn } from "../../../models/language/terms.ts";
import type { Model } from "../../../models/model.ts";
import { type Composite, nobody, unsealed, type Value } from "../../../models/values.ts";
import { at, type Worker, type World } from "../../../models/world.ts";
import type { Interner } from "./interner.ts";
import { Sets } from "./sets.ts";

/** A field through which a state takes evidence in. */
interface EvidenceInput {
  /** All evidence of the field's kind that the search has met. It grows. */
  readonly met: readonly number[];
  /** False if nothing that is made from this evidence can be accepted there. */
  readonly mayAccept: (retained: Values, evidence: Evidence) => boolean;
}

/** One snapshot of a worker. */
export interface Snapshot extends Worker {
  readonly number: number;
  readonly host: string;
  readonly holds: readonly number[];
  /** The evidence met so far that it does not hold, and may accept. */
  readonly acceptable: Set<number>;
  readonly evidenceFields: readonly EvidenceInput[];
  /** For each of those fields, how much of its evidence has been tried. */
  readonly tried: number[];
  /** How much evidence there was when it last tried. */
  triedAt: number;
}

/** Numbers the snapshots of workers, and the evidence that they hold. */
export class SnapshotTable {
  readonly #values: Interner;
  readonly #all: Snapshot[] = [];
  readonly #known = new Map<number, Snapshot>();
  readonly #borrowed = new Sets();
  readonly #met = new Set<number>();
  readonly #metByKind = new Map<string, number[]>();
  readonly #evidenceFields: ReadonlyMap<string, EvidenceInput[]>;

  constructor(model: Model, world: World, values: Interner) {
    this.#values = values;
    const evidenceFieldsOf = (state: string): EvidenceInput[] =>
      model.transitions
        .filter(({ from }) => from === state)
        .flatMap((transition) =>
          Object.entries(model.steps[transition.event]?.fields ?? {})
            .filter(([, { sort }]) => unsealed(sort) in model.shapes)
            .map(([field, { sort }]) => ({
              met: this.#ofKind(unsealed(sort)),
              mayAccept: screen(world, conditionsOf(transition), field, sort),
            })),
        );
    this.#evidenceFields = new Map(Object.keys(model.chart).map((state) => [state, evidenceFieldsOf(state)]));
  }

  /** The snapshot that has a number. */
  at(number: number): Snapshot {
    return at(this.#all, number);
  }

  /** The number of a snapshot of one of this Host's workers. */
  number(state: string, made: Values, host: string): number {
    const context = this.#values.share(made);
    const key = this.#values.number({ state, context });
    const known = this.#known.get(key);
    if (known) return known.number;

    const holds = heldIn(context, host).map(({ value }) => this.#meet(host, value));
    const evidenceFields = this.#evidenceFields.get(state) ?? [];
    const [number, tried] = [this.#all.length, evidenceFields.map(() => 0)];
    const snapshot = {
      number,
      state,
      context,
      host,
      holds,
      acceptable: new Set<number>(),
      evidenceFields,
      tried,
      triedAt: 0,
    };
    this.#all.push(snapshot);
    this.#known.set(key, snapshot);
    return number;
  }

  /** The set of evidence that other workers hold, and that this one may accept. */
  borrowable(snapshot: Snapshot, calls: readonly { readonly snapshots: readonly Snapshot[] }[]): number {
    if (snapshot.triedAt < this.#met.size) this.#tryNewEvidence(snapshot);
    let set = Sets.empty;
    if (snapshot.acceptable.size === 0) return set;
    for (const { snapshots } of calls) {
      for (const { holds } of snapshots) {
        for (const held of holds) if (snapshot.acceptable.has(held)) set = this.#borrowed.with(set, held);
      }
    }
    return set;
  }

  /** A snapshot's own evidence, and a set that it may borrow. */
  evidenceFor({ holds }: Snapshot, borrowed: number): Evidence[] {
    return [...holds, ...this.#borrowed.members(borrowed)].map((evidence) => this.#evidence(evidence));
  }

  #evidence(number: number): Evidence {
    return this.#values.copy<{ host: string; value: Composite }>(number);
  }

  #tryNewEvidence(snapshot: Snapshot): void {
    const { context, holds, evidenceFields, acceptable, tried } = snapshot;
    for (const [index, { met, mayAccept }] of evidenceFields.entries()) {
      for (const evidence of met.slice(tried[index])) {
        if (mayAccept(context, this.#evidence(evidence)) && !holds.includes(evidence)) acceptable.add(evidence);
      }
      tried[index] = met.length;
    }
    snapshot.triedAt = this.#met.size;
  }

  #meet(host: string, value: Composite): number {
    const evidence = this.#values.number({ host, value });
    if (!this.#met.has(evidence)) this.#ofKind(value.kind).push(evidence);
    this.#met.add(evidence);
    return evidence;
  }

  #ofKind(kind: string): number[] {
    const met = this.#metByKind.get(kind) ?? [];
    this.#metByKind.set(kind, met);
    return met;
  }
}

/** Tries evidence against the conditions that read only one field and what is retained. */
function screen(
  world: World,
  conditions: readonly Condition[],
  field: string,
  sort: string,
): EvidenceInput["mayAccept"] {
  const passes = (...known: string[]): ((retained: Values, value: Value) => boolean) => {
    const decidable = conditions.filter((condition) =>
      pathsIn(condition).every(
        ({ root, path }) =>
          root === "retained" || (root === "submitted" && known.every((part, index) => path[index] === part)),
      ),
    );
    return (retained, value) => {
      const environment = { retained, submitted: { [field]: value } };
      return decidable.every((condition) => holds(condition, environment));
    };
  };
  const [whole, sealAlone] = [passes(field), passes(field, "sealedBy")];
  if (unsealed(sort) === sort) return (retained, { value }) => whole(retained, value);
  // Where a forgery may get through, any evidence can serve as its original, or lend it a field.
  return (retained, { host, value }) =>
    whole(retained, seal(host, value)) || (world.forgeries && sealAlone(retained, seal(nobody, value)));
}
