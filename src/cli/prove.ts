import { mkdir } from "node:fs/promises";
import { type Command, Option } from "commander";
import { model, without } from "../../models/model.ts";
import { escapeTerminal } from "../protocol/escape.ts";
import { prove } from "../verify/proof/prove.ts";
import { emit, renderJson, renderText } from "../verify/proof/report.ts";
import { withSolver } from "../verify/proof/solver.ts";
import { exitStatus } from "./exit-status.ts";
import { removableRules } from "./removable-rules.ts";

interface Flags {
  readonly without?: string[];
  readonly emit?: string;
  readonly format: "text" | "json";
}

const help = `
It needs the optional package z3-solver. spec/assumptions.md says what is assumed.

With --emit, each file in the folder is \`unsat\` when its obligation holds. Those
that show that the proof is not vacuous go in sat/ below it, and are \`sat\`.

Examples:
  countersign prove
  countersign prove --without consume.unclaimed
  countersign prove --emit proof && for file in proof/*.smt2; do cvc5 "$file"; done`;

/** `countersign prove`. */
export function define(command: Command): void {
  command
    .description("Prove by induction that the model is safe for any number of calls, workers and Hosts, at any times.")
    .option("--without <rule...>", "remove these rules first; `countersign explain` lists them")
    .option("--emit <dir>", "also write each obligation there as an SMT-LIB file, for another solver")
    .addOption(new Option("--format <name>", "the report's format").choices(["text", "json"]).default("text"))
    .addHelpText("after", help)
    .action(run);
}

async function run({ without: given, emit: folder, format }: Flags): Promise<void> {
  const ids = removableRules(given);
  const changed = without(model, ids);
  // Before the proof, so that nobody waits for it to learn of a bad path.
  if (folder !== undefined) await writingTo(folder, mkdir(folder, { recursive: true }));

  const start = performance.now();
  const proof = await withSolver((solver) => prove(changed, solver));
  const seconds = Math.round(performance.now() - start) / 1000;
  if (folder !== undefined) await writingTo(folder, emit(proof, folder));

  const proofRun = { without: ids, seconds };
  process.stdout.write(format === "json" ? renderJson(proof, proofRun) : renderText(changed, proof, proofRun));
  if (folder !== undefined) console.error(`Wrote ${proof.findings.length} SMT-LIB files to ${escapeTerminal(folder)}.`);
  process.exitCode = proof.holds ? exitStatus.held : exitStatus.failed;
}

async function writingTo(folder: string, writing: Promise<unknown>): Promise<void> {
  await writing.catch((cause: Error) => {
    throw new Error(escapeTerminal(`cannot write to ${folder}: ${cause.message}`), { cause });
  });
}
