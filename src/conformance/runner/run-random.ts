/** Runs a random case: draws its scripts, and shrinks the first that goes wrong for a new cause. */
import type { Arbitrary } from "fast-check";
import type { Script } from "../case.ts";
import { type Result, wentWrong } from "../report.ts";
import type { Outcome } from "./outcome.ts";

/** Shrinking a hang costs a time-out for every try, so it stops after this long with the best found so far. */
const shrinkMilliseconds = 20_000;

/** An odd number near 2^31 divided by the golden ratio, so that runs from nearby seeds share no sequence. */
const seedStride = 1_327_217_885;

/** How to draw and run sequences. */
export interface Sampling {
  readonly seed: number;
  readonly runs: number;
  readonly run: (script: Script) => Promise<Outcome>;
  /** Whether an earlier case has failed for the same cause. The search goes on past such a failure. */
  readonly isRepeat: (outcome: Outcome) => boolean;
  readonly signal: AbortSignal | undefined;
}

/** What came of a random case. */
export interface Sampled {
  /** The shrunk failure with a new cause; else a repeated failure; else a pass, if any sequence was applicable. */
  readonly outcome: Outcome;
  readonly sequences: NonNullable<Result["sequences"]>;
}

/** Each sequence has a seed of its own, and the first has the run's, so any one can be run again alone. */
export function seedOfSequence(seed: number, index: number): number {
  return (seed + Math.imul(index, seedStride)) & 0x7fff_ffff;
}

/** Draws and runs scripts until `runs` have been, or one fails for a new cause. */
export async function sample(scripts: Arbitrary<Script>, sampling: Sampling): Promise<Sampled> {
  const drawn: Drawn[] = [];
  while (drawn.length < sampling.runs) {
    const seed = seedOfSequence(sampling.seed, drawn.length);
    const outcome = await runOne(scripts, seed, sampling);
    if (!outcome) break;
    drawn.push({ seed, outcome, past: outcome.past?.length ? outcome.past : undefined });
    if (isNew(outcome, sampling)) break;
  }

  const wrong = drawn.filter(({ outcome }) => wentWrong(outcome));
  const skipped = drawn.filter(({ outcome }) => outcome.verdict === "notApplicable");
  const shown = wrong.at(-1) ?? (skipped.length === drawn.length ? skipped[0] : undefined);
  return {
    outcome: shown?.outcome ?? { verdict: "pass", trace: [] },
    sequences: {
      runs: drawn.length,
      notApplicable: skipped.length,
      reached: drawn.filter(({ outcome }) => outcome.reached).length || undefined,
      failed: wrong.length || undefined,
      seed: wrong.at(-1)?.seed,
      past: wrong.at(-1)?.past,
    },
  };
}

interface Drawn {
  readonly seed: number;
  readonly outcome: Outcome;
  readonly past: readonly string[] | undefined;
}

/** The outcome of one seed's script, shrunk if it is a new failure. An interrupted script has none. */
async function runOne(scripts: Arbitrary<Script>, seed: number, sampling: Sampling): Promise<Outcome | undefined> {
  const fc = await import("fast-check");
  const { run, signal } = sampling;
  let smallest: Outcome | undefined;
  let giveUpAt = Number.POSITIVE_INFINITY;

  const property = fc.asyncProperty(scripts, async (script) => {
    if (signal?.aborted || performance.now() > giveUpAt) throw new fc.PreconditionFailure(true);
    const outcome = await run(script);
    if (signal?.aborted) throw new fc.PreconditionFailure(true);
    const fails = isNew(outcome, sampling) && outcome.verdict === (smallest ?? outcome).verdict;
    if (!smallest) giveUpAt = performance.now() + shrinkMilliseconds;
    // A repeat starts from the unshrunk script, so it is what that went past that counts.
    if (!smallest || fails) smallest = { ...outcome, past: (smallest ?? outcome).past };
    return !fails;
  });
  // fast-check leans most on small values in its first run, which here is every run.
  await fc.check(property, { seed, numRuns: 1, unbiased: true });
  return smallest;
}

function isNew(outcome: Outcome, { isRepeat }: Sampling): boolean {
  return wentWrong(outcome) && !isRepeat(outcome);
}
