/** From a case to its result: the honest run first, then the attack. */

import { honestYesCompletes, type Script } from "../case.ts";
import { clip } from "../clip.ts";
import type { Result } from "../report.ts";
import type { ListedCase } from "../selection.ts";
import type { AdapterPool } from "../transport/adapter-pool.ts";
import type { Outcome } from "./outcome.ts";
import { type Sampling, sample } from "./run-random.ts";
import { runScript } from "./run-script.ts";

/** How many times in a row an adapter may be lost before the runner asks whether to go on. */
const patience = 3;

/** Judges the cases of one profile. */
export class Judge {
  readonly #pool: AdapterPool;
  readonly #sampling: Omit<Sampling, "run">;
  readonly #controls = new Map<Script, Outcome>();
  #errorsFromTheStart = 0;
  #everWorked = false;
  #hopeless: Outcome | undefined;

  constructor(pool: AdapterPool, sampling: Omit<Sampling, "run">) {
    this.#pool = pool;
    this.#sampling = sampling;
  }

  async judge(listed: ListedCase): Promise<Result> {
    if ("sequences" in listed) {
      const run = (script: Script): Promise<Outcome> => this.#run(script);
      const { outcome, ...sequences } = await sample(listed.sequences(), { ...this.#sampling, run });
      return { ...resultOf(listed, outcome), sequences };
    }
    if (listed.control) {
      const control = this.#controls.get(listed.control) ?? (await this.#run(listed.control));
      this.#controls.set(listed.control, control);
      if (control.verdict !== "pass") return { ...resultOf(listed, asControl(control)), inControl: true };
    }
    return resultOf(listed, await this.#run(listed.run));
  }

  // An adapter that has never finished a script, or that no longer starts, would cost a time-out for every case left.
  async #run(script: Script): Promise<Outcome> {
    if (this.#hopeless) return this.#hopeless;
    const outcome = await runScript(script, this.#pool);
    if (outcome.verdict !== "error") {
      this.#everWorked = true;
    } else if (this.#pool.failedStarts >= patience || (!this.#everWorked && ++this.#errorsFromTheStart >= patience)) {
      this.#hopeless = { ...outcome, reason: `not tried, after ${patience} errors in a row: ${outcome.reason}` };
    }
    return outcome;
  }
}

/** A wrong refusal in the honest run says nothing about the rule that the case is for. */
function asControl(outcome: Outcome): Outcome {
  if (outcome.verdict !== "fail") return outcome;
  const { finding, trace } = outcome;
  const cause = `honest ${trace.at(-1)?.op ?? "run"}: ${finding.actual}`;
  return { ...outcome, finding: { invariant: honestYesCompletes, cause, ...finding } };
}

function resultOf(listed: ListedCase, outcome: Outcome): Result {
  const { id, profile, summary } = listed;
  const finding = outcome.verdict === "fail" ? outcome.finding : undefined;
  const rules = finding?.rules ?? listed.rules;
  const result: Result = {
    id,
    profile,
    attack: finding?.attack ?? listed.attack,
    rules,
    invariant: finding?.invariant ?? listed.invariant,
    level: finding?.level ?? listed.level,
    summary,
    verdict: outcome.verdict,
  };
  switch (outcome.verdict) {
    case "pass":
      return result;
    case "notApplicable":
      return { ...result, reason: outcome.reason };
    case "error":
      return { ...result, reason: outcome.reason, cause: outcome.cause, trace: outcome.trace };
    case "fail": {
      const { expected, actual, cause = rules.join(", ") || id, told, explorer } = outcome.finding;
      const found = { expected: clip(expected, 1000), actual: clip(actual, 1000), cause: clip(cause, 1000) };
      const toAgent = told === undefined ? undefined : clip(JSON.stringify(told), 500);
      return { ...result, ...found, toAgent, trace: outcome.trace, explorer };
    }
  }
}
