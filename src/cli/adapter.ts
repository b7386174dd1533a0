import type { Command } from "commander";
import { referenceAdapter } from "../adapter/index.ts";
import { serve } from "../adapter/serve.ts";
import { tuneForShortRun } from "./short-run.ts";

/** Defines `countersign adapter`. */
export function define(command: Command): void {
  command
    .description("Serve the reference implementation: one JSON request a line in, one reply a line out.")
    .option("--store <url>", "where the gate keeps its calls: memory:, sqlite:PATH or postgres://…", "memory:")
    .addHelpText("after", "\nUnless the store is PostgreSQL, a durable case uses SQLite in that case's own directory.")
    .action(({ store }: { store: string }) => {
      tuneForShortRun();
      return serve(referenceAdapter(store));
    });
}
