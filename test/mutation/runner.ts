/**
 * A Stryker test runner that loads its tests once and switches mutants in place. Stryker's Vitest runner would load
 * them, and generate the suite's cases, again for every mutant.
 */
import { readFileSync, writeFileSync } from "node:fs";
import { clearTimeout, setTimeout } from "node:timers";
import { INSTRUMENTER_CONSTANTS, type InstrumenterContext, type Mutant } from "@stryker-mutator/api/core";
import { declareClassPlugin, PluginKind } from "@stryker-mutator/api/plugin";
import {
  type DryRunResult,
  DryRunStatus,
  type MutantRunOptions,
  type MutantRunResult,
  MutantRunStatus,
  type TestResult,
  type TestRunner,
  type TestRunnerCapabilities,
  TestStatus,
} from "@stryker-mutator/api/test-runner";
import { type Killer, killerOf, killers, loadTests, type Tests } from "./killers.ts";
import { type Coverage, likelyKillersFirst } from "./order.ts";
import { refusesAStep } from "./steps.ts";

/** Written in Stryker's copy of the project by the dry run, for the other workers. */
const coverageFile = "coverage.json";

/** How many of each killer's tests a mutant meets at most. One in a step's refusal meets every case of the suite. */
const mostTests: Record<Killer, number> = { suite: 30, tests: 25, schedules: 6 };

/** A test that reaches mutants more often than this costs as much as dozens of others, so it is tried only on refusals. */
const mostHits: Record<Killer, number> = { suite: 10_000, tests: 50_000, schedules: 50_000 };

/** A test fails if it waits this long, or reaches its mutant this often. */
const patience = { milliseconds: 4000, hits: 200_000 };

/** What the instrumented code reads and writes. */
const instrumented: InstrumenterContext = {};
Reflect.set(globalThis, INSTRUMENTER_CONSTANTS.NAMESPACE, instrumented);

class InPlaceRunner implements TestRunner {
  #tests: Tests | undefined;
  #coverage: Coverage | undefined;
  readonly #hits = new Map<string, number>();

  capabilities(): TestRunnerCapabilities {
    return { reloadEnvironment: false };
  }

  async dryRun(): Promise<DryRunResult> {
    this.#tests = await loadTests();
    const tests: TestResult[] = [];
    for (const [name, run] of this.#tests) {
      instrumented.currentTestId = name;
      const failureMessage = await run().catch((error) => `${error}`);
      const test = { id: name, name, timeSpentMs: 0 };
      const { perTest } = instrumented.mutantCoverage;
      // A few of the gate's tests need a real Vitest worker.
      const cannotRun = failureMessage && killerOf(name) === "tests";
      if (cannotRun) console.error(`Left out: ${name}: ${failureMessage.slice(0, 100)}`);
      if (cannotRun) delete perTest[name];
      else if (failureMessage) tests.push({ ...test, status: TestStatus.Failed, failureMessage });
      else tests.push({ ...test, status: TestStatus.Success });
    }
    instrumented.currentTestId = undefined;
    this.#coverage = instrumented.mutantCoverage.perTest;
    writeFileSync(coverageFile, JSON.stringify(this.#coverage));
    return { status: DryRunStatus.Complete, tests, mutantCoverage: instrumented.mutantCoverage };
  }

  async mutantRun({ activeMutant, testFilter = [] }: MutantRunOptions): Promise<MutantRunResult> {
    this.#tests ??= await loadTests();
    this.#coverage ??= JSON.parse(readFileSync(coverageFile, "utf8"));

    let nrOfTests = 0;
    for (const killer of Object.keys(killers)) {
      const own = testFilter.filter((name) => killerOf(name) === killer);
      const short = own.filter((name) => this.#isShort(name));
      const ordered = likelyKillersFirst(Number(activeMutant.id), short, this.#coverage);
      const meetsAll = killer === "suite" && isInRefusal(activeMutant);
      for (const name of meetsAll ? new Set([...ordered, ...own]) : ordered.slice(0, mostTests[killer])) {
        nrOfTests++;
        const failureMessage = await this.#failure(name, activeMutant.id);
        // A busy machine, or what an earlier mutant left behind, can fail a test. So it must pass without the mutant.
        if (failureMessage && !(await this.#failure(name, undefined))) {
          return { status: MutantRunStatus.Killed, killedBy: [name], failureMessage, nrOfTests };
        }
      }
    }
    return { status: MutantRunStatus.Survived, nrOfTests };
  }

  #isShort(name: string): boolean {
    const count = () => Object.values(this.#coverage[name] ?? {}).reduce((sum, hits) => sum + hits, 0);
    if (!this.#hits.has(name)) this.#hits.set(name, count());
    // A `durable` case spends its time on waiting and on the disk.
    return this.#hits.get(name) <= mostHits[killerOf(name)] && !name.startsWith("suite:durable/");
  }

  #failure(name: string, activeMutant: string | undefined): Promise<string | undefined> {
    Object.assign(instrumented, { activeMutant, hitCount: 0, hitLimit: patience.hits });
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, patience.milliseconds, "it never ended");
      const describe = (error: unknown) => `${error}`.slice(0, 200);
      const run = this.#tests.get(name);
      run()
        .then(() => undefined, describe)
        .then(resolve)
        .finally(() => clearTimeout(timer));
    });
  }
}

function isInRefusal({ fileName, location }: Mutant): boolean {
  return refusesAStep(fileName, readFileSync(fileName, "utf8").split("\n")[location.start.line]);
}

/** What Stryker looks for in a plug-in. */
export const strykerPlugins = [declareClassPlugin(PluginKind.TestRunner, "in-place", InPlaceRunner)];
