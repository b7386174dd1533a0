/**
 * What one worker can do with some inputs. The model's own functions work that out, once: the same inputs recur in
 * every state that differs only in what the other workers are doing.
 */
import { acceptor, conditionsOf, offers } from "../../../models/attacker.ts";
import { isOccasion } from "../../../models/history.ts";
import { type Environment, evaluate, evaluateEach, type Values } from "../../../models/language/evaluate.ts";
import { type Condition, pathsIn, type Term } from "../../../models/language/terms.ts";
import type { Transition } from "../../../models/machine.ts";
import type { Model } from "../../../models/model.ts";
import { aftermath, claimed, type World } from "../../../models/world.ts";
import { type Hazard, hazardFinder } from "./hazards.ts";
import type { Interner } from "./interner.ts";
import type { Snapshot, SnapshotTable } from "./snapshots.ts";
import { Memo } from "./tuples.ts";

/** All that a worker's steps depend on. `stored`, `live` and `now` are the numbers of those values. */
export interface StepInputs {
  readonly snapshot: Snapshot;
  /** The set of other workers' evidence that it may accept. */
  readonly borrowed: number;
  readonly stored: number;
  readonly live: number;
  readonly now: number;
}

/** The accepted moves that have one and the same result, all in numbers. */
export interface Edge {
  readonly snapshot: number;
  readonly stored: number;
  readonly facts: readonly number[];
  readonly hazards: Hazard[];
  moves: number;
}

type Finder<Found> = (inputs: StepInputs) => Found;

/** Prepares to list the edges that some inputs allow. */
export function edgeFinder(model: Model, world: World, values: Interner, snapshots: SnapshotTable): Finder<Edge[]> {
  const environmentOf = ({ snapshot, stored, live, now }: StepInputs): Environment => ({
    retained: snapshot.context,
    stored: values.copy(stored),
    live: values.copy(live),
    now: values.copy(now),
    submitted: {},
  });

  const byTransition = (transition: Transition): Finder<Edge[]> => {
    const { event, to, retain, claim, effect } = transition;
    const honest = Object.values(model.steps[event]?.fields ?? {}).flatMap((field) =>
      [field.honest ?? [], field.onlyIf ?? []].flat(),
    );
    const observed = model.observations.filter((each) => isOccasion(each, transition)).map(({ fact }) => fact);
    const clauses = model.invariants.flatMap(({ clauses }) => clauses.filter((each) => isOccasion(each, transition)));
    const made = [...Object.values(retain), ...Object.values(claim), ...(effect ? [effect] : []), ...observed];
    const read = [
      ...honest,
      ...conditionsOf(transition),
      ...made,
      ...clauses.flatMap(({ holds, forEach }) => [holds, ...(forEach ? [forEach] : [])]),
    ];

    const accepted = acceptor(model, transition);
    const hazardsOf = hazardFinder(model, transition, values);
    const offered = remembered(honest, (inputs) => {
      const evidence = snapshots.evidenceFor(inputs.snapshot, inputs.borrowed);
      return offers(model, world, event, environmentOf(inputs), evidence);
    });
    // An edge says what the store holds next, so it depends on the store even where no term does.
    return remembered([...read, { op: "path", root: "stored", path: [] }], (inputs) => {
      const { context, host } = inputs.snapshot;
      const environment = environmentOf(inputs);
      const edges: Edge[] = [];
      for (const submitted of accepted(offered(inputs), environment)) {
        const after = aftermath(transition, context, { ...environment, submitted });
        merge(edges, {
          snapshot: snapshots.number(to, after.made, host),
          stored: values.number(claimed(values.copy<Values>(inputs.stored), evaluateEach(claim, after))),
          facts: observed.map((fact) => values.number(evaluate(fact, after))),
          hazards: hazardsOf(after),
          moves: 1,
        });
      }
      return edges;
    });
  };

  const byState = new Map<string, Finder<Edge[]>[]>();
  return (inputs) => {
    const { state } = inputs.snapshot;
    const finders = byState.get(state) ?? model.transitions.filter(({ from }) => from === state).map(byTransition);
    byState.set(state, finders);
    return finders.flatMap((find) => find(inputs));
  };
}

/** Finds something once for all the inputs that some expressions cannot tell apart. */
function remembered<Found>(expressions: readonly (Term | Condition)[], find: Finder<Found>): Finder<Found> {
  const roots = new Set(expressions.flatMap(pathsIn).map(({ root }) => root));
  const memo = new Memo<Found>(5);
  return (inputs) => {
    const { key } = memo;
    key[0] = inputs.snapshot.number;
    key[1] = inputs.borrowed;
    key[2] = roots.has("stored") ? inputs.stored : 0;
    key[3] = roots.has("live") ? inputs.live : 0;
    key[4] = roots.has("now") ? inputs.now : 0;
    return memo.recall() ?? memo.keep(find(inputs));
  };
}

function merge(edges: Edge[], edge: Edge): void {
  const twin = edges.find(
    ({ snapshot, stored, facts }) =>
      snapshot === edge.snapshot && stored === edge.stored && facts.every((fact, i) => fact === edge.facts[i]),
  );
  if (!twin) edges.push(edge);
  else {
    const isNew = (hazard: Hazard): boolean => !twin.hazards.some((known) => known.key === hazard.key);
    twin.hazards.push(...edge.hazards.filter(isNew));
    twin.moves++;
  }
}
