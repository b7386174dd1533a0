/** What the frameworks' adapters share, beyond the kit. */
import type { Adapter, Application, Tool } from "../../../src/adapter/kit/index.ts";

/** One documented way of using a framework. Its names are in entrants.ts. */
export type Recipe<Gate = unknown, Carried = unknown, Value = boolean> = Omit<
  Adapter<Gate, Carried, Value>,
  "implementation" | "recipe"
>;

/** For a framework that has no word for "deny": an application does not register a tool that it forbids. */
export function offeredTools({ tools, policy }: Application): Tool[] {
  return tools.filter((tool) => {
    try {
      return policy(tool.name) !== "deny";
    } catch {
      // A policy that throws does so again inside the framework's own hook, where it is judged.
      return true;
    }
  });
}
