/** Runs gate scripts on an adapter, and ends the session at the first thing that is wrong. */
import type { GateFeature } from "../../protocol/gate-wire.ts";
import type { Row } from "../../verify/trace/lines.ts";
import type { Finding, Script, Session } from "../case.ts";
import { EarlyEnding } from "../runner/outcome.ts";
import { AdapterDriver } from "./adapter-driver.ts";
import { Interpreter, type Round } from "./interpreter.ts";
import { describeSetup } from "./narration.ts";
import { parseCalls } from "./oracle/calls.ts";
import { findBreach, type PredicateName, predicates } from "./predicates/index.ts";
import { featuresOf, featuresOfScript, type GateProfile } from "./requests.ts";
import { alice, approved, type CallStep, type GateScript, pay, type ScriptStep } from "./script.ts";
import type { Processes } from "./workers.ts";

/** How scripts are judged. */
export interface Criteria {
  readonly profile: GateProfile;
  /** Accepts the protocol's own behaviour alone, even from a gate that does not declare `protocol`. */
  readonly strict: boolean;
  /** What must hold at the end of each script. */
  readonly holds: readonly PredicateName[];
}

/** Runs a fixed case's scripts, each on a new gate. One that has no way in is left out, but not all may be. */
export async function runScripts(session: Session, scripts: readonly GateScript[], standard: Criteria): Promise<void> {
  const processes: Processes = new Map([[0, session.adapter]]);
  let offered: readonly string[] | undefined;
  let missing: GateFeature | undefined;
  let ranAny = false;

  for (const script of scripts) {
    const needed = featuresOfScript(script);
    if (needed.length > 0) offered ??= await featuresOffered(session, processes, standard.profile);
    if (script.protocol === false && offered?.includes("protocol")) continue;
    const lacking = needed.find((feature) => !offered?.includes(feature));
    missing ??= lacking;
    if (lacking) continue;
    const driver = new AdapterDriver(session, processes, standard.profile, script);
    const { features } = await driver.start();
    const interpreter = new Interpreter(script, standard.strict || features.includes("protocol"));
    const reachedEnd = await run(session, driver, interpreter, standard.holds);
    if (reachedEnd && standard.holds.some((name) => predicates[name].applies?.(interpreter) === false)) break;
    ranAny ||= reachedEnd;
  }
  if (ranAny) return;
  session.notApplicable(
    missing
      ? `the adapter does not declare \`${missing}\``
      : "the adapter does not expose what this case would change or read",
  );
}

/** Ends every generated script, so that a gate which refuses everything passes none. */
const honestEnding = approved(pay({ invoice: "3141" }), { as: { ...alice, session: "chat-last" } });

/**
 * A script that was drawn at random, held to the MUSTs. A step that needs something that the adapter does not offer is
 * left out. The attack has reached its target once the last answer has gone to a question that the gate showed.
 */
export function generatedScript(profile: GateProfile, drawn: readonly ScriptStep[]): Script {
  return async (session) => {
    const driver = new AdapterDriver(session, new Map([[0, session.adapter]]), profile, { steps: drawn });
    const { features } = await driver.start();
    const steps = drawn.filter((step) => featuresOf(step).every((feature) => features.includes(feature)));
    const interpreter = new Interpreter({ steps: [...steps, ...honestEnding] }, features.includes("protocol"));
    if (!(await run(session, driver, interpreter, ["complete", "private", "powerless"]))) return;
    const last = interpreter.exchanges.findLast(
      ({ message }) => message.step.op === "answer" && !honestEnding.includes(message.step),
    );
    if (last?.message.asked.includes(true)) session.reached();
  };
}

function isAmbiguous(step: CallStep): boolean {
  return parseCalls(step, step.as).some(({ form }) => form === "ambiguous");
}

/** Asks with a plain gate, since the script's own `reset` may name an extension that the adapter does not know. */
async function featuresOffered(
  session: Session,
  processes: Processes,
  profile: GateProfile,
): Promise<readonly string[]> {
  return (await new AdapterDriver(session, processes, profile, { steps: [] }).start()).features;
}

/** Returns whether the script got to its end. If something was wrong, the session gets this script's trace. */
async function run(
  session: Session,
  driver: AdapterDriver,
  interpreter: Interpreter,
  holds: readonly PredicateName[],
): Promise<boolean> {
  let firstKnown: Row[] | undefined;
  const check = (finding: Finding | undefined): void => {
    if (!finding) return;
    if (!session.isKnown(finding)) session.fail(finding);
    firstKnown ??= interpreter.trace();
  };
  const judgeLost = (round: Round, fault: unknown): never => {
    // A tool that should never have started may be why no reply came, and that is the greater fault.
    const salvaged = driver.salvage(round);
    if (salvaged.effects.length > 0) check(interpreter.judge(round, salvaged));
    // An adapter may decline ambiguous JSON if another party parses it before the gate can see it.
    const isDeclined = fault instanceof EarlyEnding && fault.ending.verdict === "notApplicable";
    if (isDeclined && round.messages.some(({ step }) => step.op === "call" && isAmbiguous(step)))
      session.notApplicable(fault.message);
    throw fault;
  };

  let trace: Row[] | undefined;
  let involved: readonly string[] | undefined;
  try {
    for (let next = interpreter.next(); next; next = interpreter.next()) {
      const round = next;
      const observation = await driver.perform(round).catch((fault) => judgeLost(round, fault));
      if (!observation) return false;
      check(interpreter.judge(round, observation));
    }
    for (const name of holds) {
      involved = predicates[name].involves?.(interpreter);
      check(findBreach(name, interpreter));
    }
    return true;
  } catch (ending) {
    trace = interpreter.trace(involved);
    throw ending;
  } finally {
    for (const [index, row] of (trace ?? firstKnown ?? []).entries()) {
      session.step(index === 0 ? { ...row, detail: row.detail + describeSetup(interpreter.script) } : row);
    }
  }
}
