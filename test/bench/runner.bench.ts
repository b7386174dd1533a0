// The runner beside a bare JSON-lines loop. Both send the same requests, one at a time, to a process that answers
// at once from a recording of the reference adapter.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { childProcess, conform } from "../../dist/src/conformance/index.js";
import { duration, figure, isLong, print, printRatio } from "./measure.ts";

const rounds = isLong ? 7 : 3;
const rows = {
  "lifecycle, fixed cases": { profiles: ["lifecycle"], runs: 0 },
  "lifecycle, 100 random sequences": { profiles: ["lifecycle"], filter: "lifecycle/random/sequences", seed: 7 },
  "gate, fixed cases": { profiles: ["gate"], runs: 0 },
  "gate, 300 random sequences": { profiles: ["gate"], filter: "gate/random/sequences", seed: 7, runs: 300 },
};

// Neither side uses node:readline, which also ends a line at U+2028. Some cases send that character.
const instant = `
  const replies = require("node:fs").readFileSync(process.argv[1], "utf8").split("\\n").values();
  process.stdin.on("data", (chunk) => chunk.at(-1) === 10 && process.stdout.write(replies.next().value + "\\n"));`;

async function bareLoop([file, ...args], requests) {
  const child = spawn(file, args);
  let answer: (reply: unknown) => void;
  let line = "";
  child.stdout.setEncoding("utf8").on("data", (chunk) => {
    line += chunk;
    if (!chunk.endsWith("\n")) return;
    answer(JSON.parse(line));
    line = "";
  });
  for (const request of requests) {
    await new Promise((resolve) => {
      answer = resolve;
      child.stdin.write(`${JSON.stringify(request)}\n`);
    });
  }
  child.stdin.end();
  await once(child, "exit");
}

/** One round, in a process of its own, so that loading the model and generating its cases count too. */
async function round(recording) {
  const { options, requests, command } = JSON.parse(readFileSync(recording, "utf8"));
  const judge = async () => {
    if (!(await conform(childProcess(command), options)).ok) throw new Error("the recording did not pass");
  };
  const bare = await duration(() => bareLoop(command, requests));
  console.log(JSON.stringify({ bare, first: await duration(judge), again: await duration(judge) }));
}

async function compare(name, options, folder) {
  const { referenceAdapter } = await import("../../dist/src/adapter/index.js");
  const lines = { request: [], reply: [], log: [] };
  await conform(referenceAdapter(), { ...options, onTraffic: ({ kind, text }) => lines[kind].push(text) });
  const [recording, replies] = [join(folder, "recording.json"), join(folder, "replies.jsonl")];
  const requests = lines.request.map((line) => JSON.parse(line));
  // Without `pipelining` in its hello, the runner waits for each reply as the bare loop does.
  writeFileSync(replies, lines.reply.join("\n").replace(',"pipelining":true', ""));
  writeFileSync(recording, JSON.stringify({ options, requests, command: [process.execPath, "-e", instant, replies] }));

  const times = Array.from({ length: rounds }, () =>
    JSON.parse(execFileSync(process.execPath, [...process.execArgv, process.argv[1], recording], { encoding: "utf8" })),
  );
  for (const [run, words] of Object.entries({ first: "first run", again: "second run" })) {
    const pairs = times.map((time) => [time[run], time.bare].map((taken) => (1000 * requests.length) / taken));
    printRatio(`${name}: ${words}`, { atLeast: 0.5 }, "a second", pairs);
  }
  const extra = times.map(({ first, again }) => first - again).sort((left, right) => left - right)[rounds >> 1];
  print(`${name}: first run less second`, `${figure(extra).padStart(6)} ms`);
}

if (process.argv[2]?.endsWith(".json")) {
  await round(process.argv[2]);
} else {
  const folder = mkdtempSync(join(tmpdir(), "countersign-bench-"));
  try {
    for (const [name, options] of Object.entries(rows)) await compare(name, options, folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}
