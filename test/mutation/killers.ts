/** The three kinds of test that can kill a mutant. Each is loaded from the working directory: Stryker's instrumented copy. */
import { readdirSync } from "node:fs";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { Script } from "../../src/conformance/case.ts";
import { collect } from "./vitest.ts";

/** Tests by name. Each rejects if it fails. */
export type Tests = Map<string, () => Promise<void>>;

/** In the order in which they are tried. A test's name starts with its killer's. */
export const killers = { suite: conformanceCases, tests: ownTests, schedules };

export type Killer = keyof typeof killers;

export const killerOf = (test: string): Killer => test.slice(0, test.indexOf(":")) as Killer;

export async function loadTests(): Promise<Tests> {
  const all: Tests = new Map();
  for (const [killer, load] of Object.entries(killers)) {
    for (const [name, run] of await load()) all.set(`${killer}:${name}`, run);
  }
  return all;
}

const load = (path: string) => import(pathToFileURL(resolve(path)).href);

/** The conformance suite's fixed cases, against reference adapters in this process. */
async function conformanceCases(): Promise<Tests> {
  const { referenceAdapter } = await load("src/adapter/index.ts");
  const { listCases } = await load("src/conformance/catalog.ts");
  const { runScript } = await load("src/conformance/runner/run-script.ts");
  const { AdapterPool } = await load("src/conformance/transport/adapter-pool.ts");
  const { inProcess } = await load("src/conformance/transport/transport.ts");

  // A `durable` case gets several adapters on one SQLite file. One that it kills is never heard from again.
  const pool = new AdapterPool({ start: () => inProcess(referenceAdapter()) }, 3000);
  async function run(script: Script): Promise<void> {
    const outcome = await runScript(script, pool);
    if (outcome.verdict === "fail" || outcome.verdict === "error") throw new Error(JSON.stringify(outcome));
  }

  const names = new Map<Script, string>();
  for (const planned of await listCases()) {
    if (!("run" in planned)) continue;
    if (planned.control && !names.has(planned.control)) names.set(planned.control, `${planned.id} (control)`);
    names.set(planned.run, planned.id);
  }
  return new Map([...names].map(([script, name]) => [name, () => run(script)]));
}

/** The gate's tests in `npm test`, but for those that start other processes, which would see no mutant. */
async function ownTests(): Promise<Tests> {
  const tests: Tests = new Map();
  for (const folder of ["test/host/gate", "test/host/teams", "test/host/lifecycle", "test/receipts"]) {
    for (const file of readdirSync(folder).filter((name) => /^(?!example)[a-z-]+\.test\.ts$/.test(name))) {
      const declared = await collect(() => load(`${folder}/${file}`));
      for (const [place, { name, run }] of declared.entries()) tests.set(`${folder}/${file} ${place} ${name}`, run);
    }
  }
  return tests;
}

/** Small scenarios of test/schedules: each main request with one fault, and pairs of them. */
async function schedules(): Promise<Tests> {
  const { explore } = await load("test/schedules/explore.ts");
  const { smallScenarios } = await load("test/schedules/scenarios.ts");
  const { starts } = await load("test/schedules/starts.ts");
  const { describe } = await load("test/schedules/requests.ts");
  async function run(scenario): Promise<void> {
    const { violation } = await explore(scenario);
    if (violation) throw new Error(violation.rule);
  }
  const nameOf = ({ start, requests }) => `${start.name}/${requests.map(describe).join(" | ")}`;
  return new Map(starts.flatMap(smallScenarios).map((scenario) => [nameOf(scenario), () => run(scenario)]));
}
