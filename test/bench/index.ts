// Runs the benchmarks, each in a process of its own. See docs/performance.md.
// Usage: npm run bench -- [--long] [NAME...]
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { availableParallelism, cpus, loadavg } from "node:os";
import { parseArgs } from "node:util";

const benchmarks = {
  search: "The exhaustive search: states a second, beside xstate/graph",
  frameworks: "What approval adds to a call, beside the frameworks' own",
  gate: "The gate on the memory store: CPU time",
  features: "Quorums, edits, grants and receipts: CPU time, beside a plain confirmed call",
  stores: "The gate on each database: confirmed calls a second",
  growth: "Listing, resuming and pruning with many stored calls, beside the same with few",
  receipts: "Verifying a receipt: CPU time, beside the signature checks that it holds",
  proxy: "What the proxy adds to an MCP call, beside a proxy that only forwards",
  runner: "The runner with an instant adapter: requests a second, beside a bare JSON-lines loop",
  commands: "Start-up and commands, by the clock",
  extensions: "A call with one extension: CPU time, beside the same call with none",
  limits: "Just under and far over each limit, within 1 GiB and 30 seconds of CPU",
  endurance: "Many calls with pruning on",
};

const { values, positionals } = parseArgs({ options: { long: { type: "boolean" } }, allowPositionals: true });
const unknown = positionals.find((name) => !Object.hasOwn(benchmarks, name));
if (unknown) throw new Error(`expected one of ${Object.keys(benchmarks).join(", ")}, got ${unknown}`);

function run(name: string): void {
  const isInterop = name === "frameworks";
  if (isInterop && (Number.parseInt(process.versions.node, 10) < 24 || !existsSync("test/interop/node_modules"))) {
    console.log("  Not run: it needs Node 24, and `npm --prefix test/interop ci`.");
    return;
  }
  const args = isInterop
    ? ["test/interop/overhead.bench.ts", ...(values.long ? ["51"] : [])]
    : ["--import", "tsx", "--expose-gc", `test/bench/${name}.bench.ts`, ...(values.long ? ["--long"] : [])];
  if (spawnSync(process.execPath, args, { stdio: "inherit" }).status !== 0) process.exitCode = 1;
}

console.log(`Node ${process.versions.node}, ${availableParallelism()} cores of ${cpus()[0].model}`);
console.log("Each row: the median ratio, (lowest to highest), the target, and both figures.");
for (const name of positionals.length > 0 ? positionals : Object.keys(benchmarks)) {
  console.log(`\n${benchmarks[name]} (load ${loadavg()[0].toFixed(1)})`);
  run(name);
}
