/** Runs a case: its honest run first and then its attack, or else its random sequences. */
import type { Finding, RandomCase, Script } from "../case.ts";
import { causeOf, type Result } from "../report.ts";
import type { ListedCase } from "../selection.ts";
import type { AdapterPool } from "../transport/adapter-pool.ts";
import type { Outcome } from "./outcome.ts";
import { resultOf, resultOfControl } from "./result.ts";
import { type Sampling, sample } from "./run-random.ts";
import { runScript } from "./run-script.ts";

/** How many times in a row an adapter may be lost before the runner stops trying it. */
const patience = 3;

/** Runs the cases of one profile. */
export class CaseRunner {
  readonly #pool: AdapterPool;
  readonly #sampling: Pick<Sampling, "seed" | "runs" | "signal">;
  readonly #controls = new Map<Script, Promise<Outcome>>();
  readonly #cases: readonly ListedCase[];
  #errorsFromTheStart = 0;
  #everWorked = false;
  #hopeless: Outcome | undefined;

  /** @param cases are all those of the run, among which a control may be a case in its own right. */
  constructor(pool: AdapterPool, cases: readonly ListedCase[], sampling: Pick<Sampling, "seed" | "runs" | "signal">) {
    this.#pool = pool;
    this.#cases = cases;
    this.#sampling = sampling;
  }

  /** @param earlier gives the results of the cases before this one, whose causes random sequences go on past. */
  async run(listed: ListedCase, earlier: () => readonly Result[]): Promise<Result> {
    if ("sequences" in listed) return this.#runRandom(listed, earlier());
    if (listed.control) {
      const running = this.#controls.get(listed.control) ?? this.#runScript(listed.control);
      this.#controls.set(listed.control, running);
      const control = await running;
      if (control.verdict !== "pass") {
        const honest = this.#cases.find((other) => "run" in other && other.run === listed.control);
        return resultOfControl(listed, control, honest?.summary);
      }
    }
    return resultOf(listed, await this.#runScript(listed.run));
  }

  async #runRandom(listed: ListedCase & RandomCase, earlier: readonly Result[]): Promise<Result> {
    // An error is never passed over, since each repeat of a hang would cost a time-out.
    const failures = earlier.filter(({ verdict, sequences }) => verdict === "fail" && !sequences);
    const caseByCause = new Map(failures.map((failure) => [causeOf(failure), failure.id]));
    const sameAs = (outcome: Outcome): string | undefined => caseByCause.get(causeOf(resultOf(listed, outcome)));
    const { outcome, sequences } = await sample(listed.sequences(), {
      ...this.#sampling,
      run: (script) => this.#runScript(script, (finding) => sameAs({ verdict: "fail", finding, trace: [] })),
      isRepeat: (each) => sameAs(each) !== undefined,
    });

    if (listed.attack === "random") {
      return { ...resultOf(listed, outcome), sequences: { ...sequences, reached: undefined }, sameAs: sameAs(outcome) };
    }
    const reached = sequences.reached ?? 0;
    const missed: Outcome = { verdict: "notApplicable", reason: "no attack reached its target", trace: [] };
    const result = resultOf(listed, outcome.verdict === "pass" && reached === 0 ? missed : outcome);
    return { ...result, attack: listed.attack, sequences: { ...sequences, reached }, sameAs: sameAs(outcome) };
  }

  // An adapter that has never finished a script, or that no longer starts, would cost a time-out for every case left.
  async #runScript(script: Script, caseWith?: (finding: Finding) => string | undefined): Promise<Outcome> {
    if (this.#hopeless) return this.#hopeless;
    const outcome = await runScript(script, this.#pool, caseWith);
    if (outcome.verdict !== "error") {
      this.#everWorked = true;
    } else if (this.#pool.failedStarts >= patience || (!this.#everWorked && ++this.#errorsFromTheStart >= patience)) {
      this.#hopeless = { ...outcome, reason: `not tried, after ${patience} errors in a row: ${outcome.reason}` };
    }
    return outcome;
  }
}
