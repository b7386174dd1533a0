import { PassThrough } from "node:stream";
import { setTimeout } from "node:timers/promises";
import { describe, expect, test, vi } from "vitest";
import { askInTerminal } from "../../../src/host/presentation/terminal.ts";
import { invoicePrompt } from "./invoice.ts";

function terminal() {
  const input = Object.assign(new PassThrough(), {
    isTTY: true,
    isRaw: false,
    setRawMode: (isRaw: boolean) => Object.assign(input, { isRaw }),
  });
  const output = Object.assign(new PassThrough(), { isTTY: true, columns: 80, rows: 10 });
  let screen = "";
  output.on("data", (chunk) => {
    screen += chunk;
  });
  return {
    input,
    screen: () => screen,
    ask: (signal?: AbortSignal) => askInTerminal(invoicePrompt(), { input, output, signal }),
    asked: (times = 1) => vi.waitUntil(() => screen.split('Type "approve"').length > times, { timeout: 30_000 }),
  };
}

describe.concurrent("the terminal presenter", () => {
  test.each([
    ["approve\r", "affirmative"],
    ["decline\r", "negative"],
    ["\r", "dismissed"],
    ["approve\x03", "dismissed"],
    ["\x04", "dismissed"],
    ["y\ryes\r1\rapprove it\r\r", "dismissed"],
  ])("%j is %s", async (keys, expected) => {
    const { input, ask, asked, screen } = terminal();
    const answer = ask();
    await asked();
    input.write(keys);
    expect([await answer, input.isRaw, input.isPaused()]).toEqual([expected, false, true]);
    expect(screen()).toMatch(/Invoice +"1042".*scroll up/s);
  });

  test("what was typed before, or while the prompt appeared, is discarded", async () => {
    const { input, ask, asked } = terminal();
    input.write("approve\r");
    const answer = ask();
    for (const keys of ["approve\r", "approve\r", "approve\r", "approve"]) await setTimeout(150, input.write(keys));
    await asked();
    input.write("\r");
    expect(await answer).toBe("dismissed");
  });

  test.each([true, false])("a terminal that closes on an unfinished entry dismisses (early: %s)", async (early) => {
    const { input, ask, asked } = terminal();
    const answer = ask();
    if (!early) await asked();
    input.end("approve");
    expect([await answer, await ask()]).toEqual(["dismissed", "dismissed"]);
  });

  test("one entry answers one question", async () => {
    const { input, ask, asked } = terminal();
    const answers = Promise.all([ask(), ask()]);
    await asked();
    input.write("approve\rapprove\r");
    await asked(2);
    input.write("no\r");
    expect(await answers).toEqual(["affirmative", "negative"]);
  });

  test("a question that is taken back has no answer", async () => {
    const { ask, asked } = terminal();
    const controller = new AbortController();
    const answer = ask(controller.signal);
    await asked();
    controller.abort(new Error("expired"));
    await expect(answer).rejects.toThrow("expired");
  });

  test("a pipe cannot answer", async () => {
    const input = new PassThrough().end("approve\n");
    await expect(askInTerminal(invoicePrompt(), { input })).rejects.toThrow("expected a terminal");
  });
});
