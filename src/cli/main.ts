#!/usr/bin/env node
import { createRequire } from "node:module";
import { Command, CommanderError } from "commander";
import { exitStatus } from "./exit-status.ts";

interface Subcommand {
  readonly summary: string;
  readonly load: () => Promise<{ define(command: Command): void }>;
}

// Only the command that was asked for is loaded, so `--help` costs no solver and no model.
const subcommands: Readonly<Record<string, Subcommand>> = {
  init: { summary: "write an adapter to start from", load: () => import("./init.ts") },
  conform: { summary: "judge an implementation through its adapter", load: () => import("./conform.ts") },
  check: { summary: "search every interleaving of a bounded world", load: () => import("./check.ts") },
  prove: { summary: "prove the invariants for any number of calls", load: () => import("./prove.ts") },
  explain: { summary: "explain a rule, invariant, refusal or case", load: () => import("./explain.ts") },
  adapter: { summary: "serve the reference implementation as an adapter", load: () => import("./adapter.ts") },
  proxy: { summary: "ask for a yes before an MCP server's tools run", load: () => import("./proxy.ts") },
  inbox: { summary: "answer the proxies' questions in a browser", load: () => import("./inbox.ts") },
  verify: { summary: "check receipts with public keys alone", load: () => import("./verify.ts") },
  canonical: { summary: "print the canonical bytes of a JSON text", load: () => import("./canonical.ts") },
  export: { summary: "write the cases, schemas and vectors as files", load: () => import("./export.ts") },
  docs: { summary: "build the documentation site", load: () => import("./docs.ts") },
  demo: { summary: "approve invoice 1042, then attack the approval", load: () => import("./demo.ts") },
};

const manifest: { version: string } = createRequire(import.meta.url)("countersign-protocol/package.json");
const program = new Command("countersign")
  .description("A person's yes to an AI tool call: check the protocol, or judge an implementation of it.")
  .version(manifest.version)
  .addHelpText("after", "\nExit status: 0 all held, 1 something failed or was refused, 2 could not run.")
  .enablePositionalOptions()
  .exitOverride();

// A reader such as `head` may leave early. The exit status must still say what was found.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
});

try {
  const asked = process.argv.slice(2).find((word) => word !== "help");
  for (const [name, { summary, load }] of Object.entries(subcommands)) {
    const command = program.command(name).summary(summary);
    if (name === asked) (await load()).define(command);
  }
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    // Commander has already printed its message, or the help that was asked for.
    process.exitCode = error.exitCode === 0 ? exitStatus.held : exitStatus.couldNotRun;
  } else {
    console.error(`error: ${error instanceof Error ? error.message : String(error)}`);
    process.exitCode = exitStatus.couldNotRun;
  }
}
