/** A protocol that never ran anything would keep every invariant. These obligations show that this one does run. */
import type { Transition } from "../../../models/machine.ts";
import type { Model } from "../../../models/model.ts";
import { restores } from "./candidates.ts";
import type { Obligation } from "./obligations.ts";
import { initialStateOf, initialView, isCall, take } from "./system.ts";
import type { Vocabulary } from "./vocabulary.ts";

/** Each way through the chart by which one worker, in no state twice, comes to take a transition that is a goal. */
export function pathsTo(
  isGoal: (transition: Transition) => boolean,
  model: Model,
  state: string,
  visited: readonly string[] = [],
): Transition[][] {
  if (visited.includes(state)) return [];
  return model.transitions
    .filter((transition) => transition.from === state)
    .flatMap((transition) => {
      const rests = isGoal(transition) ? [[]] : pathsTo(isGoal, model, transition.to, [...visited, state]);
      return rests.map((rest) => [transition, ...rest]);
    });
}

/** Whether a transition runs the tool. */
export function executes({ effect }: Transition): boolean {
  return effect !== undefined;
}

/** For each path to execution that needs no other worker, that there are inputs with which each of its steps is accepted, from the very start. */
export function reachability(vocabulary: Vocabulary): Obligation[] {
  const paths = pathsTo(executes, vocabulary.model, initialStateOf(vocabulary.model)).filter(
    (path) => !path.some(restores),
  );
  if (paths.length === 0) {
    const statement = "The chart has a path to execution.";
    return [{ name: "reachable.execution", statement, given: [{ says: "It has none.", formula: "false" }] }];
  }
  return paths.map((path, number) => {
    let view = initialView(vocabulary, "actor");
    const given = [isCall(vocabulary, view)];
    for (const [index, transition] of path.entries()) {
      const { assumed, guard, assignments, after } = take(vocabulary, view, transition, `step${index + 1}`);
      given.push(...assumed, ...guard, ...assignments);
      view = after;
    }
    return {
      name: `reachable.execution-${number + 1}-via-${path[0]?.to}`,
      statement: `A call can run by way of ${path.map(({ event }) => event).join(", ")}.`,
      given,
    };
  });
}
