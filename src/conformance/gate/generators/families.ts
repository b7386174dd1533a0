/** Long families of scripts. An adapter that does not declare `bulk` gets an even sample of each. */
import type { GateScript, ScriptStep } from "../script.ts";

/** The scripts, of which all but about `sampleSize` are for fast adapters only. The first is always in the sample. */
export function family(scripts: readonly (GateScript | readonly ScriptStep[])[], sampleSize = 6): GateScript[] {
  // An odd stride does not fall into step with a family that alternates between two forms.
  const stride = Math.ceil(scripts.length / sampleSize) | 1;
  return scripts.map((script, index) => ({
    ...("steps" in script ? script : { steps: script }),
    bulk: index % stride !== 0,
  }));
}

/** What `make` gives for each pair of one value from each list. */
export function everyPair<One, Other, Made>(
  ones: readonly One[],
  others: readonly Other[],
  make: (one: One, other: Other) => Made,
): Made[] {
  return ones.flatMap((one) => others.map((other) => make(one, other)));
}

/** The whole numbers from 0 to just below `count`. */
export function range(count: number): number[] {
  return Array.from({ length: count }, (_, index) => index);
}
