import { type Command, InvalidArgumentError } from "commander";
import { escapeTerminal } from "../protocol/escape.ts";
import { serveInbox } from "../proxy/inbox.ts";
import { defaultStateFolder, StateFolder } from "../proxy/state.ts";
import { log, text } from "./proxy.ts";

/** `countersign inbox` */
export function define(command: Command): void {
  command
    .description("Serve the page on which you answer the questions of every proxy, on this machine alone.")
    .option("--state <DIR>", "the proxies' state folder", text, defaultStateFolder())
    .option("--port <N>", "the port on 127.0.0.1 (default: any free one)", port)
    .action(async (options: { readonly state: string; readonly port?: number }) => {
      const state = new StateFolder(options.state);
      const link = await serveInbox(state, options.port ?? 0, log);
      console.log(`Your inbox is at\n\n  ${link}\n`);
      console.log(
        "Whoever has this link can answer as you, so keep it from the agent. It works until you press Ctrl-C.",
      );
      if (state.servers().length === 0)
        console.log(
          `No proxy has used ${escapeTerminal(state.folder)} yet. If yours has another folder, give --state.`,
        );
    });
}

function port(value: string): number {
  if (/^\d+$/.test(value) && Number(value) < 2 ** 16) return Number(value);
  throw new InvalidArgumentError("Expected a number from 0 to 65535.");
}
