import { basename, relative } from "node:path";
import { shellWord } from "../protocol/escape.ts";

/**
 * How the user can start this command again, for the commands that it prints. Through npx it is named by its package,
 * since `countersign` alone would make npx fetch someone else's package wherever this one is not installed.
 */
export function programName(script = process.argv[1] ?? ""): string {
  if (/node_modules.\.bin/.test(script)) return "npx countersign-protocol";
  return script.endsWith(".js") ? `node ${shellWord(relative(".", script))}` : basename(script);
}
