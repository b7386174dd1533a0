/** Runs a profile's random scripts, and shrinks the first that goes wrong. */
import type { Arbitrary } from "fast-check";
import type { Script } from "../case.ts";
import type { Outcome } from "./outcome.ts";

/** Shrinking a hang costs a time-out for every try, so it stops after this long with the best found so far. */
const shrinkMilliseconds = 20_000;

/** What came of a profile's random sequences. */
export interface Sampled {
  /** The shrunk failure; else a pass, if any sequence was applicable. */
  readonly outcome: Outcome;
  /** How many sequences were drawn, up to and including one that failed. */
  readonly runs: number;
  /** How many of them were not applicable. */
  readonly notApplicable: number;
}

/** How to draw and run sequences. */
export interface Sampling {
  readonly seed: number;
  readonly runs: number;
  readonly run: (script: Script) => Promise<Outcome>;
  readonly signal: AbortSignal | undefined;
}

/** Draws `runs` scripts from `seed`. The first n are the same whatever `runs` is, so a failure repeats with fewer. */
export async function sample(scripts: Arbitrary<Script>, { seed, runs, run, signal }: Sampling): Promise<Sampled> {
  const fc = await import("fast-check");
  const tried: Outcome[] = [];
  let smallest: Outcome | undefined;
  let giveUpAt = Number.POSITIVE_INFINITY;

  const property = fc.asyncProperty(scripts, async (script) => {
    if (signal?.aborted || performance.now() > giveUpAt) throw new fc.PreconditionFailure(true);
    const outcome = await run(script);
    if (signal?.aborted) throw new fc.PreconditionFailure(true);
    if (smallest === undefined) {
      tried.push(outcome);
      if (outcome.verdict === "pass" || outcome.verdict === "notApplicable") return true;
      giveUpAt = performance.now() + shrinkMilliseconds;
    } else if (outcome.verdict !== smallest.verdict) {
      return true;
    }
    smallest = outcome;
    return false;
  });
  await fc.check(property, { seed, numRuns: runs });

  const skipped = tried.filter(({ verdict }) => verdict === "notApplicable");
  const passed: Outcome = { verdict: "pass", trace: [] };
  const outcome = smallest ?? (skipped.length === tried.length ? skipped[0] : undefined) ?? passed;
  return { outcome, runs: tried.length, notApplicable: skipped.length };
}
