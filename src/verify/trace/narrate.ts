/** A run in words: who does what, how it departs from the honest step, and what comes of it. */
import type { Played, Run } from "../../../models/run.ts";
import { type Composite, equal, isComposite, namesIn, type Of, unsealed, type Value } from "../../../models/values.ts";
import { at, callsIn, type Move, type StepMove, type World, type WorldState } from "../../../models/world.ts";
import { initialSettings, type ToolSetting } from "../../protocol/lifecycle-tools.ts";
import { fieldOf } from "./edit.ts";
import type { Row } from "./lines.ts";
import { departures, isNamed, type Named } from "./serialize.ts";

/**
 * One move of a run. A move that is refused says by which rules.
 *
 * @param timed makes a step say what time it is, for a trace in which the clock has no rows of its own.
 */
export function narrate(run: Run, { move, before, next, broken, effect }: Played, timed = false): Row {
  const nameOf = (worker: number): string => at(run.world.workers, worker).name;
  switch (move.move) {
    case "tick":
      return {
        op: "clock",
        detail: `${move.now < before.now ? "steps back to" : "moves to"} ${move.now}`,
        outcome: "",
      };
    case "deploy":
      return { op: "deploy", detail: deployInWords(run.world, before.deployment, move.deployment), outcome: "" };
    case "fork": {
      const detail = `${nameOf(move.to)} takes a copy of ${nameOf(move.from)}`;
      return { op: "fork", detail, outcome: at(before.workers, move.from).state };
    }
    case "step": {
      const time = timed ? ` at ${before.now} s` : "";
      const given = notable(run, before, move, timed || run.world.times.length > 1);
      const detail = `on ${nameOf(move.worker)}${time}${given.length > 0 ? `, with ${given.join(", ")}` : ""}`;
      const refusals = broken.map(({ refusal, id }) => `${refusal} (${id})`).join(", ");
      const accepted = isComposite(effect)
        ? `ran ${effect.tool} ${effect.arguments}`
        : at(next.workers, move.worker).state;
      return { op: move.step, detail, outcome: refusals ? `refused: ${refusals}` : accepted };
    }
  }
}

/** A move that might come next in a run. */
export function narrateNext(run: Run, move: Move): Row {
  const after = run.play(move);
  return narrate(after, at(after.played, run.played.length));
}

/** Who a world's workers are: one line for each call, or for each on which one of these moves takes a step. */
export function workersInWords(world: World, moves?: readonly Move[]): string[] {
  const takesPart = (worker: number): boolean =>
    moves?.some((move) => move.move === "step" && move.worker === worker) ?? true;
  const [{ pay_invoice: payments } = initialSettings] = world.deployments;
  const policy = payments.approvers ? [`At first, a payment needs a yes from ${approversInWords(payments)}.`] : [];
  return callsIn(world)
    .filter(({ workers }) => workers.some(takesPart))
    .map(({ call, workers }) => {
      const names = workers.map((worker) => at(world.workers, worker).name);
      const { tenant, session, delegation } = call.principal;
      const where = [call.host, session, call.key, delegation].join(", ");
      return `${names.join(", ")}: ${callInWords(call)} of ${tenant} (${where})`;
    })
    .concat(policy);
}

/** A call, or how it differs from an earlier one. */
export function callInWords(call: Of<"Call">, earlier?: Of<"Call">): string {
  if (!earlier) return `${call.tool} ${call.arguments} for ${valueInWords(call.principal.subject)}`;
  const flat = ({ principal, ...rest }: Of<"Call">): Record<string, Value> => ({ ...principal, ...rest });
  const differences = Object.entries(flat(call)).filter(([field, value]) => value !== flat(earlier)[field]);
  if (differences.length === 0) return "the same call";
  if (differences.length > 2) return "an unrelated call";
  const words = differences.map(([field, value]) => fieldInWords(field, value));
  return `the same, but with ${words.join(" and ")}`;
}

/** Whom a tool's policy names, such as `2 of (bob, carol, dan)`, unless that is the caller. */
export function approversInWords({ approver, approvers, quorum = 1, signed }: ToolSetting): string | null {
  const who = approvers ? `${quorum} of (${approvers.map(valueInWords).join(", ")})` : approver;
  return signed ? `${who ?? "the caller"}, signed` : who;
}

/** What changes from one deployment of a world to another. */
function deployInWords(world: World, from: number, to: number): string {
  const parts = (setting: ToolSetting): string[] => [
    `version ${setting.version}`,
    `verdict ${setting.verdict}`,
    `${setting.approvers ? "approvers" : "approver"} ${approversInWords(setting) ?? "the caller"}`,
  ];
  const before = new Map(Object.entries(at(world.deployments, from)).map(([tool, setting]) => [tool, parts(setting)]));
  const changes = Object.entries(at(world.deployments, to)).flatMap(([tool, setting]) =>
    parts(setting)
      .filter((part) => !before.get(tool)?.includes(part))
      .map((part) => `${part} for ${tool}`),
  );
  return changes.join(", ") || "the same again";
}

/** What departs from the honest step. Of the Host's free choices, the usual ones are left out. */
function notable(run: Run, before: WorldState, move: StepMove, timePasses: boolean): string[] {
  // Where there are several approvers, it matters which one is meant, even if it is the honest choice.
  const isGroup = namesIn(fieldOf(at(before.workers, move.worker).context.decision, "policy.approvers")).length > 1;
  const person = isGroup && move.submitted.subject !== undefined && { subject: move.submitted.subject };
  return Object.entries({ ...person, ...departures(run, before, move) }).flatMap(([name, given]) => {
    if (isNamed(given)) return [evidenceInWords(given)];
    if (isComposite(given) && given.kind === "Signature") return [signatureInWords(given, before, move)];
    const { honest, sort } = run.model.steps[move.step]?.fields[name] ?? {};
    const isUsual = !honest && equal(given, run.termsFor(move.worker, move.step)[name]);
    // A deadline explains a trace only where the clock can pass it.
    const isTelling = timePasses && (sort === "time" || name === "maxLifetime");
    return isUsual && !isTelling ? [] : [`${name} ${valueInWords(given)}`];
  });
}

/** Such as `a signature by bob's key-1 on "negative" as bob`. */
function signatureInWords(
  { key, keyHolder, facts, subject, response }: Composite,
  before: WorldState,
  move: StepMove,
): string {
  const about = equal(facts, at(before.workers, move.worker).context.facts) ? "" : ", about other facts";
  const [holder, used, named] = [keyHolder, key, subject].map((name) => valueInWords(name ?? null));
  return `a signature by ${holder}'s ${used} on ${JSON.stringify(response)} as ${named}${about}`;
}

/** Evidence that is given by name, such as `b's challenge`. */
export function evidenceInWords({ held, edit, donor, to }: Named): string {
  const owned = (name: string): string => name.replace(/\.(?=\w+$)/, "'s ");
  if (edit === undefined) return owned(held);
  const change = donor === undefined ? fieldInWords(edit, to ?? null) : `${edit} from ${owned(donor)}`;
  return `${owned(held)} forged (${change})`;
}

/** Arguments are JSON already, and need no quotes. */
function fieldInWords(field: string, value: Value): string {
  return `${field} ${field.endsWith("arguments") ? value : valueInWords(value)}`;
}

/** A plain value, in few words. Text is quoted unless it is one ordinary word, so that no two values look alike. */
export function valueInWords(value: Value): string {
  if (typeof value === "string") return /^(?!missing$)[a-z][\w/+@-]*$/i.test(value) ? value : JSON.stringify(value);
  if (!isComposite(value)) return String(value ?? "missing");
  const { kind, ...fields } = value;
  if (kind === "Json") return `the JSON ${value.text}`;
  if (unsealed(kind) !== kind) return `a ${unsealed(kind)} that no Host sealed`;
  const parts = Object.values(fields);
  return parts.some(isComposite) ? `another ${kind}` : `(${parts.map(valueInWords).join(", ")})`;
}
