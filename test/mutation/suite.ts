/** The conformance suite's fixed cases, run one at a time against reference adapters in this process. */
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { Script } from "../../src/conformance/case.ts";
import type { Outcome } from "../../src/conformance/runner/outcome.ts";

/** Runs one script, by its name. */
export type Suite = ReadonlyMap<string, () => Promise<Outcome>>;

const replyMilliseconds = 3000;

/** Loads the suite and the adapter from the working directory, which is Stryker's instrumented copy. */
export async function loadSuite(): Promise<Suite> {
  const { referenceAdapter }: typeof import("../../src/adapter/index.ts") = await load("adapter/index");
  const { AdapterPool }: typeof import("../../src/conformance/transport/adapter-pool.ts") = await load(
    "conformance/transport/adapter-pool",
  );
  const { listCases }: typeof import("../../src/conformance/catalog.ts") = await load("conformance/catalog");
  const { runScript }: typeof import("../../src/conformance/runner/run-script.ts") = await load(
    "conformance/runner/run-script",
  );
  const { inProcess }: typeof import("../../src/conformance/transport/transport.ts") = await load(
    "conformance/transport/transport",
  );

  // A `durable` case gets several adapters on one SQLite file. One that it kills is never heard from again.
  const pool = new AdapterPool({ start: () => inProcess(referenceAdapter()) }, replyMilliseconds);

  const names = new Map<Script, string>();
  for (const planned of await listCases()) {
    if (!("run" in planned)) continue;
    if (planned.control && !names.has(planned.control)) names.set(planned.control, `${planned.id} (control)`);
    names.set(planned.run, planned.id);
  }
  return new Map([...names].map(([script, name]) => [name, () => runScript(script, pool)]));
}

function load<Module>(name: string): Promise<Module> {
  return import(pathToFileURL(resolve("src", `${name}.ts`)).href);
}
