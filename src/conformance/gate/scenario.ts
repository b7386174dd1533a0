/** Turns a scenario, which is data, into a case that the runner can judge. */
import { type Case, honestYesCompletes, type Level, type Script } from "../case.ts";
import { exportedScript } from "./export.ts";
import { refusingRules } from "./findings.ts";
import { scriptOf } from "./generators/families.ts";
import { runOnModel } from "./interpreter.ts";
import type { PredicateName } from "./predicates/index.ts";
import type { GateProfile } from "./requests.ts";
import { runScripts } from "./run-script.ts";
import type { GateScript, ScriptStep } from "./script.ts";

/** What a case tries. What must come of it is for the model and the predicates to say. */
export interface Scenario {
  /** `attack/name`. */
  readonly id: string;
  readonly summary: string;
  readonly invariant: number;
  /** A MUST, which is the default, accepts any allowed behaviour. A SHOULD with no predicate accepts the protocol's own. */
  readonly level?: Level;
  /** Each runs on a new gate, and a trace shows only the one that went wrong. */
  readonly scripts: readonly (GateScript | readonly ScriptStep[])[];
  readonly holds?: PredicateName;
  /** The id of the honest scenario that this one departs from, if it is not the first of its profile. */
  readonly control?: string;
}

/** A case names the rules that its first scripts meet. The rest of a long family meets the same ones. */
const scriptsForRules = 4;

/** The cases of a profile. The first scenario is the honest run that needs no other. */
export function casesOf(profile: GateProfile, scenarios: readonly Scenario[]): Case[] {
  const runs = new Map<string, Script>();
  return scenarios.map((scenario) => {
    const { id, summary, invariant, level = "MUST", holds } = scenario;
    const scripts = scenario.scripts.map(scriptOf);
    const strict = level === "SHOULD" && !holds;
    const run: Script = (session) => runScripts(session, scripts, { profile, strict, holds: holds ? [holds] : [] });
    const control = runs.get(scenario.control ?? scenarios[0]?.id ?? "");
    if (!control && runs.size > 0) throw new Error(`the control of ${id} must come before it`);
    runs.set(id, run);

    // A case that a predicate decides, or that must succeed, is about no rule that refuses.
    const isAboutRules = !holds && invariant !== honestYesCompletes;
    const onModel = scripts
      .slice(0, isAboutRules ? scriptsForRules : 0)
      .map((script) => runOnModel({ ...script, steps: script.steps.filter(({ traffic }) => !traffic) }, true));
    const rules = onModel.flatMap(({ rounds }) => rounds.flatMap(({ expectations }) => refusingRules(expectations)));
    return {
      id: `${profile}/${id}`,
      summary,
      attack: id.slice(0, id.indexOf("/")),
      rules: [...new Set(rules)],
      invariant,
      level,
      control,
      run,
      trace: () => (scripts[0] ? runOnModel(scripts[0], true).trace() : []),
      exported: () => ({ predicate: holds, plays: scripts.map((script) => exportedScript(profile, script, strict)) }),
    };
  });
}
