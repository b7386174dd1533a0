import { setFlagsFromString } from "node:v8";

/**
 * For a command that spends a few seconds spread over thousands of functions. V8's optimising compiler would take a
 * quarter of all its CPU time, mostly on inlining that the command ends too soon to gain from.
 */
export function tuneForShortRun(): void {
  setFlagsFromString("--no-turbo-inlining");
}
