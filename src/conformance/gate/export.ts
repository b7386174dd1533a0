/** A script as plain JSON, in the form that spec/gate-profile.md gives. */
import { type OutgoingMessage, type Round, runOnModel } from "./interpreter.ts";
import { stepNumber } from "./narration.ts";
import { type CallExpectation, mayRun, mustRun } from "./oracle/oracle.ts";
import { featuresOfScript, type GateProfile, requestOf, resetRequest, secrets } from "./requests.ts";
import { type GateScript, type ScriptStep, startTime } from "./script.ts";

/** The requests of a script, each with the calls that must and may run. */
export function exportedScript(profile: GateProfile, script: GateScript, strict: boolean): object {
  const { rounds } = runOnModel(script, strict);
  const steps = rounds.map(({ step }) => step);
  const requests = ({ step, now, messages }: Round): object[] => {
    const { worker = 0 } = step;
    if (step.op === "deploy") return [{ worker, request: { op: "deploy", now, ...step.change } }];
    if (step.op === "reset")
      return [{ worker, request: resetRequest(profile, script, now, step.secret ?? secrets.foreign) }];
    if (step.op === "records") return [{ worker, request: { op: "records", now, write: [] }, edit: step.edit }];
    return messages.map((message) => exportedMessage(message, steps));
  };
  return {
    features: featuresOfScript(script),
    reset: resetRequest(profile, script, script.startTime ?? startTime, secrets.own),
    steps: rounds.map(({ expectations, ...round }) => ({
      send: requests(round),
      kill:
        round.step.op === "kill" ? { worker: round.step.worker ?? 0, after: round.step.during?.after ?? 0 } : undefined,
      sample: round.step.sample,
      mustRun: callsOf(expectations.filter(mustRun)),
      mayRun: callsOf(expectations.filter((each) => mayRun(each) && !mustRun(each))),
    })),
  };
}

function exportedMessage(message: OutgoingMessage, steps: readonly ScriptStep[]): object {
  const { step } = message;
  const sent = { worker: step.worker ?? 0, request: requestOf({ ...message, carried: undefined }) };
  if (step.op === "call")
    return { ...sent, echo: step.echoing && stepNumber(step.echoing, steps), imitation: step.imitation };
  const { to, continuing, edit, nearYes } = step;
  return { ...sent, carried: { step: stepNumber(to, steps), worker: to.worker ?? 0, continuing, edit }, nearYes };
}

function callsOf(expectations: readonly CallExpectation[]): object[] {
  return expectations.map(({ call: { id, tool, args, principal } }) => ({ id, tool, args, principal }));
}
