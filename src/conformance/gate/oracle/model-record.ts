/** What a gate does to one stored call, as runs of the model's own steps. Nothing here judges: the model's rules do. */
import { hostTerms, payment } from "../../../../models/fixtures.ts";
import { honestSubmission, nextStep } from "../../../../models/honest.ts";
import type { Values } from "../../../../models/language/evaluate.ts";
import type { Broken } from "../../../../models/machine.ts";
import { nobody, type Of, type Value } from "../../../../models/values.ts";
import { apply, at, environmentFor, initialState, type World, type WorldState } from "../../../../models/world.ts";
import type { GatePrincipal } from "../../../protocol/gate-wire.ts";
import type { Verdict } from "../../../protocol/values.ts";
import { oracle } from "../../oracle.ts";

/** Something that a gate does with a call. */
export type GateAction =
  /** Decides about the call, and stops there. */
  | { readonly do: "propose" }
  /** Takes the call as far as it goes: to a question, or through the tool. */
  | { readonly do: "dispatch" }
  /** Submits an answer from someone who differs from the approver in the listed respects. */
  | { readonly do: "respond"; readonly response: string; readonly differs: readonly (keyof GatePrincipal)[] }
  /** Ends the call if it has gone stale or its time is up. */
  | { readonly do: "endIfVoid" }
  /** Ends the call if its time is up, or if its yes has waited for as long as a Host must keep one. */
  | { readonly do: "expire" }
  | { readonly do: "withdraw" };

/** What the model's steps read, apart from the store. */
export interface Inputs {
  readonly now: number;
  readonly ttl: number;
  /** The registry snapshot. */
  readonly version: string;
  readonly verdict: Verdict;
  readonly escalation: Verdict;
  /** Whether a yes ends after an hour, as the protocol advises. */
  readonly strict: boolean;
}

/** What the model's store holds for a call. Equal records are one object, so that an action is worked out only once. */
export interface ModelRecord {
  readonly id: number;
  readonly slots: Values;
  /** When its question closes, if it has one. */
  readonly deadline: number | undefined;
  readonly results: Map<string, ActionResult>;
}

/** What came of an action. */
export interface ActionResult {
  readonly record: ModelRecord;
  readonly asked: boolean;
  readonly ran: boolean;
  readonly refused: readonly Broken[];
}

/** For how many seconds after its question's deadline a yes may wait for its caller to return. */
export const longestWait = 3600;

/** For how many seconds after that deadline a gate that is held to the protocol must let it wait. */
const shortestWait = 60;

const records = new Map<string, ModelRecord>();
const names = new WeakMap<object, string>();
const namesByParts = new Map<string, string>();

/** The record of a call that nobody has proposed. */
export const unproposed: ModelRecord = intern(
  at(initialState(worldOf({ now: 0, version: "1", verdict: "deny" })).store, 0),
  undefined,
);

/** Performs an action on a record. */
export function perform(record: ModelRecord, action: GateAction, inputs: Inputs): ActionResult {
  const { now, ttl, version, verdict, escalation, strict } = inputs;
  const what = action.do === "respond" ? `${action.response} ${action.differs}` : action.do;
  const key = `${what} ${now} ${ttl} ${version} ${verdict} ${escalation} ${strict}`;
  const result = record.results.get(key) ?? new FreshWorker(record, inputs).perform(action);
  record.results.set(key, result);
  return result;
}

/** The yes that a record holds, if it has one. */
export function yesIn({ slots }: Pick<ModelRecord, "slots">): Of<"AuthorityEvidence"> | undefined {
  // The model puts nothing else in that slot.
  return (slots.answer as Of<"Answer"> | null)?.yes ?? undefined;
}

/** A short name, which equal values share. Evidence nests all that came before it, so each part is named only once. */
function nameOf(value: Value | Values): string {
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  const known = names.get(value);
  if (known) return known;
  const parts = Object.entries(value)
    .map(([field, part]) => `${field}:${nameOf(part)}`)
    .join();
  const name = namesByParts.get(parts) ?? `#${namesByParts.size}`;
  namesByParts.set(parts, name);
  names.set(value, name);
  return name;
}

function intern(slots: Values, deadline: number | undefined): ModelRecord {
  const key = nameOf(slots);
  const record = records.get(key) ?? { id: records.size, slots, deadline, results: new Map() };
  records.set(key, record);
  return record;
}

// Calls do not affect each other, so each has a world to itself, and which call stands in it does not matter.
function worldOf({ now, version, verdict }: Pick<Inputs, "now" | "version" | "verdict">): World {
  const setting = { version, verdict, approver: null };
  return {
    name: "gate",
    summary: "One call, on one worker.",
    workers: [{ name: "worker", call: payment }],
    times: [now],
    clock: "unsteady",
    deployments: [{ pay_invoice: setting, read_invoice: setting }],
    forks: false,
    forgeries: false,
    choices: {},
  };
}

/** A worker of the model that starts from the store, as a gate does for each request. */
class FreshWorker {
  readonly #world: World;
  readonly #inputs: Inputs;
  #state: WorldState;
  #deadline: number | undefined;
  #refused: readonly Broken[] = [];
  #asked = false;
  #ran = false;

  constructor({ slots, deadline }: ModelRecord, inputs: Inputs) {
    this.#inputs = inputs;
    this.#deadline = deadline;
    this.#world = worldOf(inputs);
    this.#state = { ...initialState(this.#world), store: [slots] };
  }

  perform(action: GateAction): ActionResult {
    const { escalation } = this.#inputs;
    const proposes = action.do === "propose" || action.do === "dispatch";
    if (!this.#try("adopt") && proposes) this.#try("propose", { escalation });

    if (action.do === "dispatch") this.#dispatch();
    if (action.do === "respond") this.#respond(action.response, action.differs);
    if (action.do === "withdraw") this.#try("withdraw");
    if (action.do === "endIfVoid" && !this.#try("invalidate", { escalation })) this.#expire(longestWait);
    if (action.do === "expire") this.#expire(shortestWait);
    const record = intern(at(this.#state.store, 0), this.#deadline);
    return { record, asked: this.#asked, ran: this.#ran, refused: this.#refused };
  }

  /** Takes the honest steps until one is refused, the call waits for a person, or the tool starts. */
  #dispatch(): void {
    const { now, ttl, escalation } = this.#inputs;
    const deadline = now + ttl;
    const end = deadline + longestWait;
    const terms = hostTerms({ deadline, windowEnd: end, expiresAt: end, maxLifetime: longestWait });
    if (!["needsConfirmation", "allowed", "affirmed"].includes(this.#worker.state)) return;

    while (!this.#asked && !this.#ran) {
      const step = nextStep(oracle, this.#worker.state);
      if (!step || !this.#step(step, { ...terms[step], windowStart: now, escalation })) return;
      this.#asked = step === "challenge";
      this.#ran = step === "execute";
    }
    if (this.#asked) this.#deadline = deadline;
  }

  /** @param wait is for how many seconds after the deadline a yes is kept. */
  #expire(wait: number): void {
    const yes = yesIn({ slots: at(this.#state.store, 0) });
    const deadline = this.#deadline ?? Number.POSITIVE_INFINITY;
    // A Host reports a yes that has ended as expired, without waiting for the issue window.
    if (yes && this.#inputs.now >= Math.min(yes.expiresAt, deadline + wait)) {
      this.#state = { ...this.#state, now: deadline + longestWait };
    }
    this.#try("lapse");
    this.#try("expire");
  }

  #respond(response: string, differs: readonly string[]): void {
    const { state, context } = this.#worker;
    if (state !== "challenged") return;
    // The approver saw the question when it was asked. In this state, the model has put a Challenge in that place.
    this.#state = { ...this.#state, now: (context.challenge as Of<"Challenge">).issuedAt };
    this.#step("present");
    const { now, strict } = this.#inputs;
    this.#state = { ...this.#state, now };
    const lifetime = strict && { expiresAt: Math.min(now, this.#deadline ?? now) + longestWait };
    this.#step("respond", { response, ...lifetime, ...Object.fromEntries(differs.map((field) => [field, nobody])) });
  }

  get #worker(): WorldState["workers"][number] {
    return at(this.#state.workers, 0);
  }

  /** Takes a step, and keeps the rules that refuse it. */
  #step(step: string, chosen?: Values): boolean {
    this.#refused = this.#send(step, chosen);
    return this.#refused.length === 0;
  }

  /** Takes a step if it applies. */
  #try(step: string, chosen?: Values): boolean {
    return this.#send(step, chosen).length === 0;
  }

  #send(step: string, chosen?: Values): readonly Broken[] {
    const move = { move: "step", worker: 0, step, submitted: {} } as const;
    const submitted = honestSubmission(oracle, step, environmentFor(this.#world, this.#state, move), chosen);
    const { next, broken } = apply(oracle, this.#world, this.#state, { ...move, submitted });
    this.#state = next;
    return broken;
  }
}
