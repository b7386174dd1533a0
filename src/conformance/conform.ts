/** The runner's entry point: chooses the cases, runs them against an adapter, and makes the report. */
import { type Hello, type ProfileName, profileNames } from "../protocol/wire.ts";
import { markKnown, staleEntries } from "./baseline.ts";
import type { Profile } from "./case.ts";
import { loadProfile } from "./profiles.ts";
import { needsExcuse, type Report, type Result, tally } from "./report.ts";
import { runAll, type Schedule } from "./runner/run-all.ts";
import { CaseRunner } from "./runner/run-case.ts";
import { casesOf, knownProfiles, type ListedCase, selectCases } from "./selection.ts";
import { AdapterPool } from "./transport/adapter-pool.ts";
import type { Traffic } from "./transport/connection.ts";
import type { AdapterFunction, Launcher } from "./transport/transport.ts";

/** The values of the options that are left out. */
export const defaults = {
  // A sequence of the last two profiles starts processes, or waits for extensions to time out.
  runs: { lifecycle: 100, encoding: 50, quorum: 100, signed: 0, gate: 100, durable: 5, extensions: 20 },
  seed: 1,
  timeout: 10_000,
  jobs: 1,
} as const;

/** How far a run has got. */
export interface Progress {
  /** The case that is about to be run. */
  readonly id: string;
  readonly total: number;
  /** Those so far, in the order in which their cases ended. */
  readonly results: readonly Result[];
}

/** What to run, and how. */
export interface ConformOptions {
  /** By default, every profile that the adapter declares. */
  readonly profiles?: readonly string[] | undefined;
  /** A case's id, a part of some ids, a rule's id or a refusal code; or several of these, of which any may match. */
  readonly filter?: string | readonly string[] | undefined;
  /** How many sequences each random case draws; 0 for none. By default 100, or fewer where they are slow. */
  readonly runs?: number | undefined;
  /** What the random sequences are drawn from: 1 by default, so that a run repeats. */
  readonly seed?: number | undefined;
  /** How long a reply may take, in milliseconds: 10,000 by default. */
  readonly timeout?: number | undefined;
  /**
   * How many cases to run at a time, each on a process of its own: 1 by default, since the processes of an adapter
   * may share a port or a database. An adapter that is a function always runs one at a time.
   */
  readonly jobs?: number | undefined;
  /** The ids of the cases that are known to fail, or to be declined. */
  readonly baseline?: readonly string[] | undefined;
  /** Ends the run early. The report holds what was judged until then. */
  readonly signal?: AbortSignal | undefined;
  /** Called before each case. */
  readonly onProgress?: ((progress: Progress) => void) | undefined;
  /** Receives every line of the wire, unescaped. */
  readonly onTraffic?: ((traffic: Traffic) => void) | undefined;
}

/**
 * Judges an implementation through its adapter.
 *
 * @throws if the run cannot begin: the adapter does not answer `hello`, or a profile or filter matches nothing.
 * @example
 * const report = await conform((request) => myAdapter.handle(request), { profiles: ["gate"] });
 * expect(report.ok, renderReport(report, "text")).toBe(true);
 */
export function conform(adapter: AdapterFunction | Launcher, options: ConformOptions = {}): Promise<Report> {
  return conformTo(loadProfile, adapter, options);
}

/** {@link conform}, with the profiles that `load` gives. */
export async function conformTo(
  load: (name: ProfileName) => Promise<Profile>,
  adapter: AdapterFunction | Launcher,
  options: ConformOptions,
): Promise<Report> {
  const started = performance.now();
  const { runs, seed = defaults.seed, timeout = defaults.timeout, jobs = defaults.jobs, signal } = options;
  expectInteger("runs", runs ?? 0, 0);
  expectInteger("seed", seed, 0);
  expectInteger("timeout", timeout, 1);
  expectInteger("jobs", jobs, 1);
  const asked = knownProfiles(options.profiles ?? [], "asked for the");
  const filters = [options.filter ?? []].flat();
  const baseline = new Set(options.baseline);
  const listCases = async (names: readonly ProfileName[]): Promise<ListedCase[]> =>
    (await Promise.all(names.map(load))).flatMap(casesOf);

  signal?.throwIfAborted();
  const pool = new AdapterPool(adapter, timeout, options.onTraffic);
  const stop = (): void => void pool.close();
  signal?.addEventListener("abort", stop);
  try {
    const hello = await pool.greet();
    const selected = await selectCases(listCases, chooseProfiles(asked, hello), filters);
    const chosen = selected.filter((listed) => runs !== 0 || !("sequences" in listed));
    const newRunner = (name: ProfileName): CaseRunner =>
      new CaseRunner(pool, chosen, { runs: runs ?? defaults.runs[name], seed, signal });
    const run = timedRun(chosen.length, newRunner, options);
    const results = markKnown(await runAll(chosen, { jobs: pool.canStartMore ? jobs : 1, run, signal }), baseline);

    const ofBaseline = await listCases(
      profileNames.filter((name) => [...baseline].some((id) => id.startsWith(`${name}/`))),
    );
    const profileOf = new Map(ofBaseline.map(({ id, profile }) => [id, profile]));
    const staleBaseline = staleEntries(baseline, results, (id) => {
      const profile = profileOf.get(id);
      if (!profile) return "is not a case";
      return hello.profiles.includes(profile) ? undefined : "is of a profile that the adapter does not declare";
    });

    const summary = tally(results);
    const notRun = chosen.length - results.length;
    const asExpected = staleBaseline.length === 0 && results.every((result) => result.known || !needsExcuse(result));
    const controlled = new Set(chosen.flatMap((listed) => ("control" in listed && listed.control ? listed.id : [])));
    const worked =
      summary.pass > 0 ||
      results.some(({ id, verdict, inControl }) => verdict === "fail" && controlled.has(id) && !inControl);
    // An adapter with which nothing works is broken, however much of that its baseline lists.
    const ok = notRun === 0 && worked && asExpected;
    const seconds = secondsSince(started);
    return { ok, worked, adapter: hello, seed, seconds, summary, notRun, staleBaseline, results };
  } catch (error) {
    signal?.throwIfAborted();
    throw error;
  } finally {
    signal?.removeEventListener("abort", stop);
    await pool.close();
  }
}

/** Runs one case of a list on its profile's runner, and times it. */
function timedRun(
  total: number,
  newRunner: (name: ProfileName) => CaseRunner,
  options: ConformOptions,
): Schedule["run"] {
  const runners: Partial<Record<ProfileName, CaseRunner>> = {};
  const results: Result[] = [];
  return async (listed, earlier) => {
    options.onProgress?.({ id: listed.id, total, results });
    const runner = runners[listed.profile] ?? newRunner(listed.profile);
    runners[listed.profile] = runner;
    const started = performance.now();
    const result = { ...(await runner.run(listed, earlier)), seconds: secondsSince(started) };
    // A case that was cut short has no verdict.
    if (options.signal?.aborted) return undefined;
    results.push(result);
    return result;
  };
}

function secondsSince(started: number): number {
  return Math.round(performance.now() - started) / 1000;
}

function chooseProfiles(asked: readonly ProfileName[], hello: Hello): readonly ProfileName[] {
  const declared = knownProfiles(hello.profiles, "the adapter declares the");
  if (declared.length === 0) throw new Error("the adapter declares no profile");
  const missing = asked.find((name) => !declared.includes(name));
  if (missing) throw new Error(`the adapter does not declare the ${missing} profile, only ${declared.join(", ")}`);
  return asked.length > 0 ? asked : declared;
}

// Both timers and seeds are 32 bits wide.
function expectInteger(name: string, value: number, least: number): void {
  if (Number.isInteger(value) && value >= least && value < 2 ** 31) return;
  throw new RangeError(`expected ${name} to be a whole number from ${least} to ${2 ** 31 - 1}, got ${value}`);
}
