/** The usual transport: one JSON object per line, to and from a child process. */
import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import type { WireRequest } from "../../protocol/wire.ts";
import { clip } from "../clip.ts";
import { jsonLines } from "./json-lines.ts";
import { killGroup, spawnGroup } from "./process-group.ts";
import type { Launcher, Transport } from "./transport.ts";

/** How long an adapter has to exit once its input has ended. */
const graceMilliseconds = 500;
const keptLogCharacters = 4000;

/**
 * An adapter that is a command, run with no shell.
 *
 * @example
 * const report = await conform(childProcess(["python3", "adapter.py"]));
 */
export function childProcess([file, ...args]: readonly string[]): Launcher {
  if (!file) throw new Error("expected a command that starts the adapter, got none");
  return { start: (log) => new AdapterProcess(spawnGroup(file, args), log) };
}

// ASCII reads the same in every locale, and holds nothing else that a library might take for the end of a line.
function lineOf(request: WireRequest): string {
  const escaped = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return `${JSON.stringify(request).replace(/[^ -~]/g, escaped)}\n`;
}

/** The end of a log, without the frames of a stack that Node and Java print after the error itself. */
function lastWordsOf(log: string): string {
  const lines = log.split("\n").filter((line) => line.trim() !== "" && !/^\s+at /.test(line));
  return lines
    .slice(-8)
    .map((line) => clip(line.trim(), 300))
    .join(" | ");
}

class AdapterProcess implements Transport {
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #gone: Promise<void>;
  readonly #waiting: { resolve(reply: unknown): void; reject(fault: Error): void }[] = [];
  readonly #read = jsonLines();
  #fault: Error | undefined;
  #lastLog = "";

  constructor(child: ChildProcessWithoutNullStreams, log: ((text: string) => void) | undefined) {
    this.#child = child;
    child.stdout.on("data", (chunk: Buffer) => this.#receive(chunk));
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      this.#lastLog = (this.#lastLog + text).slice(-keptLogCharacters);
      log?.(text);
    });
    // A write to a dead process fails too, but its exit status is the better explanation.
    child.stdin.on("error", () => {});
    this.#gone = this.#ending().then((ending) => {
      this.#lose(new Error(ending));
      for (const pipe of [child.stdin, child.stdout, child.stderr]) pipe.destroy();
    });
  }

  send(request: WireRequest): Promise<unknown> {
    this.#child.stdin.write(lineOf(request));
    return this.#nextReply();
  }

  sendAll(requests: readonly WireRequest[]): Promise<unknown>[] {
    this.#child.stdin.write(requests.map(lineOf).join(""));
    return requests.map(() => this.#nextReply());
  }

  kill(): Promise<void> {
    killGroup(this.#child);
    return this.#gone;
  }

  async close(): Promise<void> {
    this.#child.stdin.end();
    await Promise.race([this.#gone, sleep(graceMilliseconds, undefined, { ref: false })]);
    await this.kill();
  }

  #nextReply(): Promise<unknown> {
    if (this.#fault) return Promise.reject(this.#fault);
    return new Promise((resolve, reject) => this.#waiting.push({ resolve, reject }));
  }

  #receive(chunk: Buffer): void {
    if (this.#fault) return;
    try {
      const replies = this.#read(chunk);
      if (replies.length > this.#waiting.length) throw new Error("wrote more lines than it was sent requests");
      for (const reply of replies) this.#waiting.shift()?.resolve(reply);
    } catch (fault) {
      // Only this file and the line reader throw here, and both throw an Error.
      this.#lose(fault as Error);
    }
  }

  #lose(fault: Error): void {
    this.#fault ??= fault;
    for (const { reject } of this.#waiting.splice(0)) reject(this.#fault);
    killGroup(this.#child);
  }

  /** Waits for the process to end, and says how it did. */
  #ending(): Promise<string> {
    const child = this.#child;
    const drained = new Promise((resolve) => child.once("close", resolve));
    return new Promise((resolve) => {
      child.once("error", ({ code, message }: NodeJS.ErrnoException) => {
        const hint = /\s/.test(child.spawnfile) ? "; no shell is used, so leave out the quotes" : "";
        const reason = { ENOENT: `no such command${hint}`, EACCES: "not an executable file" }[code ?? ""] ?? message;
        resolve(`could not be started (${child.spawnfile}: ${reason})`);
      });
      child.once("exit", async (status, signal) => {
        // Its last words may still be in the pipes, which a process that left the group could hold open for ever.
        await Promise.race([drained, sleep(graceMilliseconds, undefined, { ref: false })]);
        const lastWords = lastWordsOf(this.#lastLog);
        const ending = signal ? `was ended by ${signal}` : `exited with status ${status}`;
        resolve(lastWords ? `${ending}; its standard error ended with: ${lastWords}` : ending);
      });
    });
  }
}
