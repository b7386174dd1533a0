import { readFile, writeFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { type Command, InvalidArgumentError, Option } from "commander";
import { parseBaseline, writeBaseline } from "../conformance/baseline.ts";
import { listCases } from "../conformance/catalog.ts";
import { conform, defaults, type Progress } from "../conformance/conform.ts";
import { type Format, formats, renderReport } from "../conformance/formats/render.ts";
import { type Report, wentWrong } from "../conformance/report.ts";
import { applyFilters, knownProfiles } from "../conformance/selection.ts";
import { childProcess } from "../conformance/transport/child-process.ts";
import type { Traffic } from "../conformance/transport/connection.ts";
import { escapeTerminal } from "../protocol/escape.ts";
import { profileNames } from "../protocol/wire.ts";
import { exitStatus } from "./exit-status.ts";
import { programName } from "./program.ts";
import { tuneForShortRun } from "./short-run.ts";

interface Flags {
  readonly profile?: string[];
  readonly filter?: string[];
  readonly seed: number;
  readonly runs?: number;
  readonly timeout: number;
  readonly jobs?: number;
  readonly baseline?: string;
  readonly writeBaseline?: string;
  readonly format: Format;
  readonly trace?: boolean;
  readonly list?: boolean;
}

const referenceAdapter = [process.execPath, fileURLToPath(new URL("main.js", import.meta.url)), "adapter"];
/** Its processes share nothing. Three keep two cores busy, and with more the runner's own work sets the pace. */
const referenceJobs = 3;
const runsByProfile = Object.entries(defaults.runs)
  .map((entry) => entry.join(" "))
  .join(", ");
const examples = `
Examples:
  countersign conform                                  judge the reference implementation
  countersign conform -- python3 adapter.py            judge yours
  countersign conform --filter replay --trace -- ./adapter
  countersign conform --baseline known.txt --format junit -- ./adapter > report.xml`;

/** `countersign conform`. */
export function define(command: Command): void {
  command
    .description("Attack an implementation through its adapter, and report what held.")
    .usage("[options] [-- command...]")
    .argument("[command...]", "what starts the adapter; by default, the reference implementation")
    .option(
      "--profile <name>",
      `${profileNames.join(", ")}; repeat it, or join names with commas (default: all that the adapter declares)`,
      names,
    )
    .option(
      "--filter <text>",
      "only the case with this id or, if there is none, those whose id holds this text or that test this rule or refusal code; repeatable",
      collect,
    )
    .option("--runs <count>", `sequences per random case, 0 for none (default: ${runsByProfile})`, wholeNumber)
    .option("--seed <number>", "what they are drawn from", wholeNumber, defaults.seed)
    .option(
      "--timeout <ms>",
      "how long a reply may take, the adapter's start-up included",
      wholeNumber,
      defaults.timeout,
    )
    .option(
      "--jobs <count>",
      "cases at a time, each on its own adapter process; those must share no port or database, and races still run alone (default: 1; 3 for ours)",
      wholeNumber,
    )
    .addOption(
      new Option("--baseline <file>", "known failures and declined cases, one case id to a line").conflicts(
        "writeBaseline",
      ),
    )
    .option(
      "--write-baseline <file>",
      "record this run's failures and declined cases as known, keeping the file's comments",
    )
    .addOption(new Option("--format <name>", "the report's format").choices(formats).default("text"))
    .option("--trace", "show the wire, and the adapter's log, on standard error, each line after its process's number")
    .addOption(
      new Option("--list", "list the cases, and run nothing").conflicts(["format", "baseline", "writeBaseline"]),
    )
    .addHelpText("after", examples)
    .action(async (adapter: string[], flags: Flags) => {
      tuneForShortRun();
      try {
        await (flags.list ? list(flags) : run(adapter, flags));
      } catch (cause) {
        // The message may quote the adapter.
        throw new Error(escapeTerminal(cause instanceof Error ? cause.message : String(cause)), { cause });
      }
    });
}

async function list({ profile = [...profileNames], filter = [] }: Flags): Promise<void> {
  const cases = applyFilters(await listCases(knownProfiles(profile, "asked for the")), filter);
  process.stdout.write(cases.map(({ id, summary }) => `${id}\t${summary}\n`).join(""));
}

async function run(command: string[], flags: Flags): Promise<void> {
  // A variable that is not set must not turn a run on the user's adapter into one on ours.
  if (command.length === 0 && process.argv.includes("--")) throw new Error("expected a command after --, got none");
  const previous = await readBaseline(flags);
  const interruption = new AbortController();
  const interrupt = (): void => interruption.abort(new Error("interrupted"));
  process.once("SIGINT", interrupt).once("SIGTERM", interrupt);

  const showProgress = process.stderr.isTTY && !flags.trace;
  const report = await conform(childProcess(command.length > 0 ? command : referenceAdapter), {
    profiles: flags.profile,
    filter: flags.filter,
    runs: flags.runs,
    seed: flags.seed,
    timeout: flags.timeout,
    jobs: flags.jobs ?? (command.length > 0 ? defaults.jobs : referenceJobs),
    baseline: previous.ids,
    signal: interruption.signal,
    onProgress: showProgress ? drawProgress : undefined,
    onTraffic: flags.trace ? printTraffic : undefined,
  }).finally(() => showProgress && process.stderr.write(eraseLine));

  const color = process.stdout.isTTY && process.stdout.hasColors();
  process.stdout.write(
    renderReport(report, flags.format, { command, program: programName(), timeout: flags.timeout, color }),
  );
  if (report.notRun > 0) process.exitCode = exitStatus.couldNotRun;
  else if (flags.writeBaseline) await saveBaseline(flags.writeBaseline, report, previous.text);
  else if (!report.ok) process.exitCode = exitStatus.failed;
}

async function readBaseline({ baseline, writeBaseline }: Flags): Promise<{ text: string; ids: string[] }> {
  const file = baseline ?? writeBaseline;
  if (file === undefined) return { text: "", ids: [] };
  try {
    const text = new TextDecoder().decode(await readFile(file));
    return { text, ids: parseBaseline(text) };
  } catch (cause) {
    // Both the file system and the parser throw an Error.
    const { code, message } = cause as NodeJS.ErrnoException;
    if (code === "ENOENT" && writeBaseline) return { text: "", ids: [] };
    throw new Error(`cannot read the baseline ${file}: ${message}`, { cause });
  }
}

async function saveBaseline(file: string, report: Report, previous: string): Promise<void> {
  if (!report.worked) throw new Error(`not one honest run completed, so ${file} was not written`);
  const text = writeBaseline(report, previous);
  await writeFile(file, text);
  console.error(
    `Wrote ${escapeTerminal(file)}. Known cases: ${parseBaseline(text).length}. With --baseline, this run now passes.`,
  );
}

const eraseLine = "\r\x1b[K";

function drawProgress({ id, total, results }: Progress): void {
  const wrong = results.filter(wentWrong).length;
  const line = `${results.length}/${total}${wrong > 0 ? `, ${wrong} wrong` : ""}  ${id}`;
  process.stderr.write(eraseLine + line.slice(0, (process.stderr.columns || 80) - 1));
}

function printTraffic({ kind, process: adapter, text }: Traffic): void {
  const mark = { request: "→", reply: "←", log: "#" }[kind];
  for (const line of text.trimEnd().split(/\r?\n/))
    process.stderr.write(`${adapter} ${mark} ${escapeTerminal(line)}\n`);
}

function wholeNumber(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError("Expected a whole number.");
  return Number(text);
}

function collect(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}

function names(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(",")];
}
