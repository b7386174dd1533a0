/** The support agent of docs/examples/support/, with each of its eight tools, through each integration. */
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { calls, limits } from "../../../docs/examples/support/calls.ts";
import { applications } from "./applications.ts";
import { setup } from "./billing.ts";

/** A new gate and file server, in a folder of their own. */
async function supportGate() {
  const [before, folder] = [process.cwd(), mkdtempSync(join(tmpdir(), "countersign-support-"))];
  process.chdir(folder);
  writeFileSync("limits.ts", limits);
  vi.stubEnv("COUNTERSIGN_SECRET", setup().secret);
  vi.resetModules();
  const { gate, files } = await import("../../../docs/examples/support/gate.ts");
  onTestFinished(async () => {
    await files.close();
    process.chdir(before);
    rmSync(folder, { recursive: true });
  });
  return gate;
}

test.each(applications)("through %s, each tool is asked about, runs once, and is read whole", async (_name, chat) => {
  const gate = await supportGate();
  const steps = Object.entries(calls).map(([tool, args]) => [{ tool, args }]);
  expect(Object.keys(calls).toSorted()).toEqual(gate.agent.tools.map(({ name }) => name).toSorted());

  const first = await chat(gate, { steps, isNamed: true });
  expect(first.asked).toHaveLength(8);
  expect(first.asked.join()).toMatch(/2030-01-31.*│ Kind regards,.*│ \+ +daily: 5_000_000/s);
  expect(first.asked.join()).not.toMatch(new RegExp(`"${calls.refund.pin}"`));
  expect(first.read().slice(-2)).toEqual([
    expect.stringContaining("Successfully wrote to A-1042.md"),
    expect.stringMatching(/^<image\/png iVBOR\S+>$/),
  ]);

  const again = await chat(gate, { steps, isNamed: true });
  expect([again.asked, again.read()]).toEqual([[], first.read()]);

  const journal = readFileSync("journal.jsonl", "utf8").trim().split("\n");
  expect(journal.map((line) => JSON.parse(line))).toMatchObject([
    // `run` was given a Date: January 31, 2030 is a Thursday.
    { tool: "refund", args: { weekday: 4 } },
    ...(["sendEmail", "runSql", "runCommand", "updateTicket"] as const).map((tool) => ({ tool, args: calls[tool] })),
  ]);
  expect(readFileSync("limits.ts", "utf8")).toContain(calls.editFile.replace);
  expect(readFileSync(calls.write_file.path, "utf8")).toBe(calls.write_file.content);
});
