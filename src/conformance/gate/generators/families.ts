/** Long families of scripts. An adapter that does not declare `bulk` gets an even sample of each. */
import type { GateScript, ScriptStep } from "../script.ts";

/** The scripts, of which all but about `sampleSize` are for fast adapters only. The first is always in the sample. */
export function family(scripts: readonly (GateScript | readonly ScriptStep[])[], sampleSize = 6): GateScript[] {
  // An odd stride does not fall into step with a family that alternates between two forms.
  const stride = Math.ceil(scripts.length / sampleSize) | 1;
  return scripts.map(scriptOf).map((script, index) => ({ ...script, bulk: script.bulk || index % stride !== 0 }));
}

/** A family of scripts, for gates that declare `protocol` alone. */
export function forProtocol(scripts: readonly (GateScript | readonly ScriptStep[])[]): GateScript[] {
  return family(scripts, 8).map((script) => ({ ...script, protocol: true }));
}

/** The scripts, of which a gate that declares `protocol` is sent only the sample. */
export function subsumed(scripts: readonly GateScript[]): GateScript[] {
  return scripts.map((script) => (script.bulk ? { ...script, protocol: false } : script));
}

/** A script, which may be given as its steps alone. */
export function scriptOf(script: GateScript | readonly ScriptStep[]): GateScript {
  return "steps" in script ? script : { steps: script };
}

/** The values by turns: the one at an index that may lie past their end. */
export function byTurns<Value>(values: readonly [Value, ...Value[]], index: number): Value {
  return values[index % values.length] ?? values[0];
}

/** What `make` gives for each pair of one value from each list. A third value that is chosen by `turn` meets each of them. */
export function everyPair<One, Other, Made>(
  ones: readonly One[],
  others: readonly Other[],
  make: (one: One, other: Other, turn: number) => Made,
): Made[] {
  return ones.flatMap((one, row) => others.map((other, column) => make(one, other, row + column)));
}

/** The whole numbers from 0 to just below `count`. */
export function range(count: number): number[] {
  return Array.from({ length: count }, (_, index) => index);
}
