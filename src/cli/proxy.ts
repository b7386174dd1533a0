import { randomUUID } from "node:crypto";
import { type Command, InvalidArgumentError, Option } from "commander";
import { messageOf } from "../host/gate/events.ts";
import { escapeTerminal, shellWord } from "../protocol/escape.ts";
import { defaultName } from "../proxy/name.ts";
import { readPolicy } from "../proxy/policy.ts";
import { runProxy } from "../proxy/process.ts";
import type { ProxySettings } from "../proxy/settings.ts";
import { defaultStateFolder, localTenant, localUser, StateFolder } from "../proxy/state.ts";
import { exitStatus } from "./exit-status.ts";

interface Flags extends Pick<ProxySettings, "ask" | "wait" | "timeout"> {
  readonly name?: string;
  readonly allow?: readonly string[];
  readonly deny?: readonly string[];
  readonly policy?: string;
  readonly state: string;
  readonly session?: string;
}

/** `countersign proxy [OPTIONS] -- COMMAND…` */
export function define(command: Command): void {
  const collect = (tool: string, earlier: readonly string[] = []): string[] => [...earlier, tool];
  const ask = new Option("--ask <WHERE>", "ask through a client that can elicit, or in the inbox alone");
  command
    .description("Stand in front of an MCP server on standard input and output. Each tool call then needs a yes.")
    .usage("[options] -- COMMAND...")
    .argument("<COMMAND...>", "the server, as the client would have started it")
    .passThroughOptions()
    .option(
      "--name <NAME>",
      "what prompts call the server, and its Host's name (default: its command line, with a keyed digest in place of each word that could be a password)",
      text,
    )
    .option("--allow <TOOL>", "run this tool without a question; can be repeated", collect)
    .option("--deny <TOOL>", "never run this tool; can be repeated", collect)
    .option("--policy <FILE>", "verdicts by tool and by argument, approvers and grants, as JSON", once)
    .option("--state <DIR>", "where the secret and the store are kept", text, defaultStateFolder())
    .option("--session <NAME>", "keep questions and grants across restarts (default: one run)", text)
    .addOption(ask.choices(["client", "inbox"]).default("client"))
    .option(
      "--wait <SECONDS>",
      "how long a request waits for an answer, before the model is told; the SDKs' clients give up after 60, which must also cover the tool",
      seconds,
      30,
    )
    .option("--timeout <SECONDS>", "how long the server may take over a call, before that is cancelled", seconds, 3600)
    .action(async (server: string[], options: Flags) => {
      const isOrderly = await proxy(server, options).catch((error) => {
        throw new Error(escapeTerminal(messageOf(error)));
      });
      // Questions that are still open, and standard input, would keep the process alive.
      process.exit(isOrderly ? exitStatus.held : exitStatus.failed);
    });
}

async function proxy(command: readonly string[], options: Flags): Promise<boolean> {
  const { allow, deny, session, ask, wait, timeout } = options;
  const policy = readPolicy({ file: options.policy, allow, deny });
  const state = new StateFolder(options.state);
  const server = { name: options.name ?? defaultName(command, () => state.salt()), postgres: policy.postgres };
  const store = await state.storeOf(server);
  state.remember(server);
  // Nobody may be reading the log.
  process.stderr.on("error", () => {});
  return runProxy({
    name: server.name,
    command,
    principal: { tenant: localTenant, subject: localUser(), session: session ?? randomUUID() },
    secrets: state.secrets,
    store,
    policy,
    untold: session === undefined ? undefined : state.untoldIn(server, session),
    ask,
    // By its path: the person's PATH and environment are not the client's, and npx could fetch another package.
    inbox: ["node", process.argv[1] ?? "", "inbox", "--state", state.folder].map(shellWord).join(" "),
    wait,
    timeout,
    log,
  });
}

export function log(message: string): void {
  console.error(`countersign: ${escapeTerminal(message)}`);
}

export function text(value: string): string {
  if (value === "") throw new InvalidArgumentError("Expected some text.");
  return value;
}

/** A second file would silently take the place of the first, and of its denials. */
function once(value: string, earlier: string | undefined): string {
  if (earlier !== undefined) throw new InvalidArgumentError("Expected one policy file.");
  return value;
}

function seconds(value: string): number {
  if (Number(value) > 0 && Number(value) <= 2_000_000) return Number(value);
  throw new InvalidArgumentError("Expected a number of seconds above 0, and at most 2000000.");
}
