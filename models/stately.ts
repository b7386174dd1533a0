/** A chart as one `createMachine` literal, for Stately's editor and other tools that read source text. */
import type { Chart } from "./language/states.ts";
import type { TransitionConfig } from "./language/steps.ts";
import { nested, statesConfig } from "./machine.ts";

const heading = `// The Countersign lifecycle, to paste into Stately's editor. It has the states, events and guard names of the
// machine in countersign-protocol/model. The guards and actions are only named here; that machine evaluates them.
import { createMachine } from "xstate";`;

function drawn({ target, guard, actions }: TransitionConfig): object {
  const { rules } = guard.params;
  const { retain, claim, effect } = actions.params;
  const named = (verb: string, table: object): string[] =>
    Object.keys(table).map((name) => verb + name.charAt(0).toUpperCase() + name.slice(1));
  return {
    target: `#${target}`,
    guard: guard.type,
    actions: [...named("claim", claim), ...(effect ? ["runTool"] : []), ...named("retain", retain)],
    ...(rules.length > 0 && { description: `Rules: ${rules.map(({ id }) => id).join(", ")}` }),
  };
}

/** The text of a JavaScript module that exports the literal as `machine`. */
export function statelyModule(chart: Chart): string {
  const states = statesConfig(nested(chart), (transitions) => transitions.map(drawn));
  const config = { id: "lifecycle", ...states, on: { "*": { actions: ["refuse"] } } };
  return `${heading}\n\nexport const machine = createMachine(${JSON.stringify(config, null, 2)});\n`;
}
