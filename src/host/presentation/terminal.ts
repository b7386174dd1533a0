import { createInterface } from "node:readline";
import type { Prompt } from "./prompt.ts";
import { renderText } from "./render.ts";

/** Where to ask. Both streams must be a terminal's. */
export interface Terminal {
  readonly input?: NodeJS.ReadStream;
  readonly output?: NodeJS.WriteStream;
  /** Takes the question back, as when it expires. That is no answer of the person's, so the promise rejects. */
  readonly signal?: AbortSignal;
}

/** What a person did with a prompt. */
export type TerminalAnswer = "affirmative" | "negative" | "dismissed";

/** How long the keyboard must be still before an answer is read. */
const quietMs = 500;

const lastQuestion = new WeakMap<NodeJS.ReadStream, Promise<unknown>>();

/**
 * Shows a prompt and waits for the person's answer. Whatever was typed before the question appeared is discarded.
 * Only the word `approve` approves; a blank line, Ctrl-C, Ctrl-D or a closed terminal dismisses. Questions on one
 * terminal take turns, so an entry answers one of them. Close any other reader of `input` first.
 *
 * @throws Error if a stream is not a terminal: piped input was written before anyone saw the prompt.
 */
export async function askInTerminal(
  prompt: Prompt,
  { input = process.stdin, output = process.stdout, signal }: Terminal = {},
): Promise<TerminalAnswer> {
  if (!input.isTTY || !output.isTTY) throw new Error("expected a terminal to ask in, got a pipe or a file");
  const ask = async (): Promise<TerminalAnswer> => {
    signal?.throwIfAborted();
    show(prompt, output);
    const wasRaw = input.isRaw;
    // In raw mode the terminal also hands over a line that is only half typed.
    input.setRawMode(true);
    try {
      const answer = (await discardTyping(input, signal)) ?? (await readAnswer(input, output, signal));
      signal?.throwIfAborted();
      return answer;
    } finally {
      if (input.readable) input.setRawMode(wasRaw).pause();
    }
  };
  const answer = (lastQuestion.get(input) ?? Promise.resolve()).then(ask, ask);
  lastQuestion.set(input, answer);
  return answer;
}

function show(prompt: Prompt, output: NodeJS.WriteStream): void {
  const text = renderText(prompt, { columns: output.columns, now: Math.floor(Date.now() / 1000) });
  const lines = text.split("\n").length - 1;
  const overflows = output.rows > 0 && lines + 3 > output.rows;
  // The reset undoes any colour or concealment that earlier output left on.
  output.write(
    `\x1b[0m\n${text}\n${overflows ? `This request is ${lines} lines long: scroll up to read all of it.\n` : ""}`,
  );
}

/** Resolves once the keyboard is still, or with a dismissal if the person leaves meanwhile. */
function discardTyping(input: NodeJS.ReadStream, signal?: AbortSignal): Promise<"dismissed" | undefined> {
  if (!input.readable) return Promise.resolve("dismissed");
  return new Promise((resolve) => {
    let keystrokes = 0;
    let timer: NodeJS.Timeout;
    const wait = () => {
      const before = keystrokes;
      // After a stall, timers run before the input that came meanwhile is read; an immediate runs after it.
      timer = setTimeout(() => setImmediate(() => keystrokes === before && finish(undefined)), quietMs);
    };
    const discard = (typed: Buffer | string) => {
      keystrokes++;
      clearTimeout(timer);
      if (typed.includes("\x03") || typed.includes("\x04")) leave();
      else wait();
    };
    const leave = () => finish("dismissed");
    const finish = (result: "dismissed" | undefined) => {
      clearTimeout(timer);
      input.off("data", discard).off("end", leave).off("error", leave);
      signal?.removeEventListener("abort", leave);
      resolve(result);
    };
    wait();
    input.on("data", discard).on("end", leave).on("error", leave).resume();
    signal?.addEventListener("abort", leave);
  });
}

const answers = new Map<string, TerminalAnswer>([
  ["approve", "affirmative"],
  ["decline", "negative"],
  ["no", "negative"],
  ["n", "negative"],
  ["", "dismissed"],
]);

function readAnswer(
  input: NodeJS.ReadStream,
  output: NodeJS.WriteStream,
  signal?: AbortSignal,
): Promise<TerminalAnswer> {
  const reader = createInterface({ input, output, signal, terminal: true, historySize: 0 });
  return new Promise((resolve) => {
    let answer: TerminalAnswer | undefined;
    // `question` hears only a line that Enter ended; the `line` event also gets what is left when input closes.
    const ask = () =>
      reader.question('Type "approve" or "decline", or press Enter to dismiss: ', (line) => {
        answer = answers.get(line.trim().toLowerCase());
        if (answer === undefined) ask();
        else reader.close();
      });
    reader.on("error", () => reader.close());
    reader.on("close", () => {
      if (answer === undefined) output.write("\n");
      resolve(answer ?? "dismissed");
    });
    ask();
  });
}
