/** One run of some requests. One thing happens at a time, and `Choices` says which, and whether it goes wrong. */
import type { GateEvent } from "../../src/host/index.ts";
import { memoryStore } from "../../src/stores/memory.ts";
import { type Store, StoreError } from "../../src/stores/store.ts";
import type { Choices } from "./choices.ts";
import type { Listings } from "./listings.ts";
import { judgeEvent, judgeSilence } from "./oracle/events.ts";
import { type Attempt, Facts } from "./oracle/facts.ts";
import { judgeRejection, judgeResult } from "./oracle/results.ts";
import { judgeClaim, judgePruning, judgeRun } from "./oracle/writes.ts";
import { everything, type Footprint, Order } from "./orders.ts";
import { type Deployment, describe, methods, type Request } from "./requests.ts";
import type { Workers } from "./workers.ts";

/** How requests run beside one another. */
export interface Race {
  readonly choices: Choices;
  /** How many things may go wrong. */
  readonly faults: number;
  /** On one worker, requests share a cache. So there it also matters when each starts, and when each reply arrives. */
  readonly isOneWorker: boolean;
  /** Whether to run only one of the schedules that differ in the order of steps that commute. */
  readonly isReduced: boolean;
  readonly listings: Listings | undefined;
}

/** All that a schedule starts from. */
export interface Snapshot {
  readonly facts: Facts;
  readonly now: number;
  readonly writes: readonly Operation[];
}

type Operation = readonly [name: keyof Store, given: unknown[]];

interface Running extends Attempt {
  readonly worker: number;
  readonly abort: AbortController | undefined;
  readonly timers: Set<() => void>;
  hasTakenAStep?: boolean;
  /** The events of a write whose reply was lost. They are still owed, unless the next operation fails too. */
  unconfirmed?: Attempt["owed"];
  result?: unknown;
  isOver?: boolean;
}

/** Something that can happen next. */
interface Step {
  readonly attempt: Running;
  readonly take: () => unknown;
}

const never = () => new Promise<never>(() => {});

/** Resolves once every promise that can settle has. */
const quiet = () => new Promise((resolve) => process.nextTick(resolve));

export class Schedule {
  readonly facts: Facts;
  /** The time on a clock that is right. */
  now: number;
  /** Which request wrote what, when and in which order. Sealed records differ each time, so their sizes stand for them. */
  written = "";
  /** Whether the race was given up, as being like one that has been run. */
  isRepeat = false;
  readonly #workers: Workers;
  readonly #store = memoryStore();
  readonly #writes: Operation[];
  readonly #log: (readonly [Running, string, unknown?])[] = [];
  /** How much of the log leads up to the first violation. */
  #shown: number | undefined;
  #race: Race | undefined;
  #faultsLeft = 0;
  #attempts: Running[] = [];
  #steps: Step[] = [];
  /** Whatever a gate does, it does for the request that was last let go on. */
  #current: Running;
  /** What the present step has touched, if that is more than its own worker. */
  #footprint: Footprint | undefined;

  constructor(workers: Workers, { facts, now, writes }: Snapshot) {
    this.facts = new Facts(facts);
    this.now = now;
    this.#workers = workers;
    this.#writes = [...writes];
    for (const [name, given] of writes) this.#store[name](...given);
    workers.schedule = this;
  }

  snapshot(): Snapshot {
    return { facts: this.facts, now: this.now, writes: this.#writes };
  }

  /** Runs one request, with nothing beside it and no fault, and gives its result. */
  async alone(request: Request, worker: number): Promise<unknown> {
    return (await this.#run([this.#attempt(request, worker)], undefined))[0].result;
  }

  /** Runs requests at once, and gives those that a caller would send again. */
  async race(requests: readonly Request[], race: Race): Promise<Request[]> {
    const attempts = requests.map((request, place) => this.#attempt(request, race.isOneWorker ? 0 : place, race));
    await this.#run(attempts, race);
    return attempts.filter(({ faults }) => faults.size > 0).map(({ request }) => request);
  }

  /** What happened, a line for each step. */
  trace(): string[] {
    return this.#log.slice(0, this.#shown).map(([{ request }, what, value]) => {
      const shown = value instanceof Error ? `${value}` : (JSON.stringify(value, brief) ?? "");
      return `${describe(request).padEnd(36)} ${what} ${shown}`.trimEnd();
    });
  }

  #attempt(request: Request, worker: number, race?: Race): Running {
    const abort = race?.faults && ["dispatch", "resume"].includes(request.does) ? new AbortController() : undefined;
    const blank = { began: 0, beganAt: 0, faults: new Set<never>(), steps: [], won: [], owed: [], ended: 0, pruned: 0 };
    return { request, worker, abort, timers: new Set(), ...blank };
  }

  async #run(attempts: Running[], race: Race | undefined): Promise<Running[]> {
    this.#race = race;
    this.#faultsLeft = race?.faults ?? 0;
    this.#attempts = attempts;
    const doesStartMatter = race?.isOneWorker || attempts.some(({ request }) => request.does === "wait");
    for (const attempt of attempts) {
      this.#current = attempt;
      if (doesStartMatter) this.#later(() => this.#start(attempt));
      else this.#start(attempt);
      await quiet();
    }
    const order = race && new Order<Step>(race.choices, race.isReduced);
    while (this.#steps.length > 0) {
      const step = order ? order.next(this.#steps) : this.#steps[0];
      this.isRepeat = !step;
      if (!step) return attempts;
      this.#steps = this.#steps.filter((other) => other !== step);
      this.#current = step.attempt;
      this.facts.step++;
      // A worker of its own can tell nothing before its first operation, so it may as well have begun there.
      if (race && !doesStartMatter && !step.attempt.hasTakenAStep) step.attempt.began = this.facts.step;
      step.attempt.hasTakenAStep = true;
      this.#footprint = undefined;
      const { changes } = this.#workers.caches;
      step.take();
      await quiet();
      const writes = race?.isOneWorker && this.#workers.caches.changes > changes;
      order?.took(this.#footprint ?? { touches: "its cache", writes });
      if (this.#log.length > 1000)
        throw new Error(`a request goes on for ever:\n${this.trace().slice(0, 40).join("\n")}`);
    }
    for (const attempt of attempts) {
      this.facts.demand(attempt.isOver || attempt.faults.has("death"), `${attempt.request.does} never returned`);
      judgeSilence(this.facts, attempt);
    }
    return attempts;
  }

  #start(attempt: Running): void {
    const { request } = attempt;
    Object.assign(attempt, { began: ++this.facts.step, beganAt: this.time() });
    if (request.does === "wait") {
      this.now += request.ahead;
      this.written += "wait;";
      this.#footprint = { touches: everything, writes: true };
      attempt.isOver = true;
      this.#note("time passes");
      return;
    }
    const { id, digest } = this.facts.callOf(request);
    const handles = { id, digest, grant: this.facts.grants[0]?.id, signal: attempt.abort?.signal };
    methods[request.does](this.#workers.gate(attempt.worker, request.on), request, handles).then(
      (result) => {
        Object.assign(attempt, { result, isOver: true });
        this.#note("returns", result);
        judgeResult(this.facts, attempt, result, this.time());
      },
      (error) => {
        attempt.isOver = true;
        this.#note("rejects with", error);
        judgeRejection(this.facts, attempt, error);
      },
    );
  }

  #later(take: () => unknown): void {
    this.#steps.push({ attempt: this.#current, take });
  }

  #note(what: string, value?: unknown): void {
    if (this.facts.violations.length > 0) this.#shown ??= this.#log.length;
    this.#log.push([this.#current, what, value]);
  }

  /** Chooses one of these faults or none, for as long as any more may go wrong. */
  #fault<Fault extends string>(...faults: Fault[]): Fault | undefined {
    const fault = this.#faultsLeft > 0 ? this.#race.choices.choose([undefined, ...faults]) : undefined;
    if (fault) this.#faultsLeft--;
    return fault;
  }

  #die(): void {
    const { worker } = this.#current;
    this.#note("its worker dies");
    for (const attempt of this.#attempts) if (attempt.worker === worker && !attempt.isOver) attempt.faults.add("death");
    this.#current.faults.add("death");
    if (this.#race?.isOneWorker) this.#footprint = { touches: everything, writes: true };
    this.#steps = this.#steps.filter(({ attempt }) => attempt.worker !== worker);
  }

  #fireTimers(): void {
    for (const fire of [...this.#current.timers]) fire();
  }

  // The rest is called by gates.

  time(): number {
    return this.now + (this.#current.request.ahead ?? 0);
  }

  hear(event: GateEvent): void {
    this.#note("sends the event", event.type);
    judgeEvent(this.facts, this.#current, event);
  }

  async during(step: string, take: () => Promise<unknown>): Promise<unknown> {
    const { steps } = this.#current;
    steps.push(step);
    try {
      return await take();
    } finally {
      steps.splice(steps.indexOf(step), 1);
    }
  }

  setTimer(fire: () => void) {
    const { timers } = this.#current;
    timers.add(fire);
    return { cancel: () => timers.delete(fire), unref() {} };
  }

  consult(name: string, honest: (on?: Deployment) => unknown): unknown {
    // To the other requests one failure looks like another, so only a request that is alone meets both kinds.
    const fault = this.#attempts.length === 1 ? this.#fault("throws", "hangs") : this.#fault("throws");
    if (!fault) return honest(this.#current.request.on);
    this.#current.faults.add("application");
    this.#note(`${name} ${fault}`);
    if (fault === "throws") throw new Error("ECONNRESET");
    this.#later(() => this.#fireTimers());
    return never();
  }

  runTool(cents: number): Promise<string> {
    const attempt = this.#current;
    this.#note("starts the tool");
    const call = judgeRun(this.facts, attempt, cents) ?? {};
    return new Promise((resolve, reject) => {
      const finish = (how?: Request["tool"]) => {
        if (how === "loses its worker") return this.#die();
        this.#note(`the tool ${how ?? "returns"}`);
        this.written += `tool ${how};`;
        if (how === "outlasts its time") {
          call.hasTimedOut = true;
          this.#fireTimers();
          return this.#later(finish);
        }
        call.tool = how !== "throws" ? "succeeded" : attempt.faults.has("abort") ? "unknown" : "failed";
        return how === "throws" ? reject(new Error("no funds")) : resolve(`paid ${cents}`);
      };
      this.#later(() => finish(attempt.request.tool ?? this.#fault("throws", "outlasts its time", "loses its worker")));
    });
  }

  operate(name: keyof Store, given: unknown[]): Promise<unknown> {
    const isPlainRead = !this.#race && (name === "read" || name === "list");
    if (isPlainRead || this.#race?.listings?.isAlwaysEmpty(name, given)) return this.#store[name](...given);
    return new Promise((resolve, reject) => this.#later(() => this.#perform([name, given], resolve, reject)));
  }

  async #perform(operation: Operation, resolve, reject): Promise<void> {
    const attempt = this.#current;
    const [name, given] = operation;
    const what = `${name} ${this.facts.names.get(given[0].id ?? given[0]) ?? (name === "claim" || name === "read" ? "another" : given[0])}`;
    const reply = (arrive: () => void) => (this.#race?.isOneWorker ? this.#later(arrive) : arrive());
    const { unconfirmed = [] } = attempt;
    attempt.unconfirmed = undefined;
    const fail = () => {
      for (const event of unconfirmed) event.isOptional = true;
      attempt.faults.add("store");
      this.#note(`the store fails: ${what}`);
      reply(() => reject(new StoreError("down", "the store is down")));
    };

    const touches = { claim: given[0].id, read: given[0] }[name] ?? everything;
    this.#footprint = { touches, writes: false };
    const before = this.#fault("fails", "dies", ...(attempt.abort?.signal.aborted === false ? ["aborts"] : []));
    if (before === "fails") return fail();
    if (before === "dies") return this.#die();
    if (before === "aborts") {
      attempt.faults.add("abort");
      this.#note("its caller aborts");
      attempt.abort.abort();
    }

    // Pruning can leave nothing by which to tell that the write was made.
    if (this.facts.calls[this.facts.names.get(touches)]?.pruned)
      for (const event of unconfirmed) event.isOptional = true;
    const owed = attempt.owed.length;
    const result = await this.#store[name](...given);
    this.#note(
      result.won === false ? `loses ${what}` : what,
      name === "claim" ? Object.keys(given[0].slots) : undefined,
    );
    const hasWritten = result.won === true || (name === "prune" && result > 0);
    this.#footprint = { touches, writes: hasWritten };
    if (hasWritten) await this.#record(operation);

    const isFatal = hasWritten && given[0].slots?.[attempt.request.diesAfter];
    const after = isFatal ? "dies" : hasWritten ? this.#fault("fails", "dies") : undefined;
    if (after === "dies") return this.#die();
    if (after === "fails") {
      attempt.unconfirmed = attempt.owed.slice(owed);
      return fail();
    }
    reply(() => resolve(result));
  }

  async #record(operation: Operation): Promise<void> {
    const [name, [claim]] = operation;
    const attempt = this.#current;
    this.#writes.push(operation);
    const sizes = Object.entries(claim.slots ?? {}).map(([slot, text]) => `${slot} ${text.length}`);
    this.written += `${describe(attempt.request)} ${attempt.beganAt} ${claim.id ?? claim} ${sizes} ${claim.unlessFilled};`;
    if (name === "claim") {
      this.#race?.listings?.add(claim.listing);
      return judgeClaim(this.facts, attempt, claim, this.time());
    }
    for (const [id, call] of this.facts.names) {
      const isNew = !this.facts.calls[call].pruned && (await this.#store.read(id)).pruned;
      if (isNew) judgePruning(this.facts, attempt, this.facts.calls[call]);
    }
  }
}

/** Leaves out of a trace what is long and says little. */
function brief(name: string, value: unknown): unknown {
  return ["id", "digest", "message", "text", "principal", "scope", "at", "tool"].includes(name) ? undefined : value;
}
