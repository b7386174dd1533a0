/** Real gates, whose store, tool, policy, extension, clock and timers all lead to the schedule that is being run. */
import { z } from "zod";
import { createGate, defineTool, type Gate } from "../../src/host/index.ts";
import { Lifecycle } from "../../src/host/lifecycle/lifecycle.ts";
import type { Store } from "../../src/stores/store.ts";
import { Caches } from "./caches.ts";
import { type Deployment, host, policyOn } from "./requests.ts";
import type { Scenario } from "./scenarios.ts";
import type { Schedule } from "./schedule.ts";

const schema = z.object({ cents: z.int().positive() });
const operations = ["claim", "read", "list", "prune", "replace", "claimEntry", "entries"] satisfies (keyof Store)[];

/** The steps that may claim a call's end, as they are before anything watches them. */
const { propose, respond, consume, withdraw, expire, invalidate } = Lifecycle.prototype;
const endingSteps = { propose, respond, consume, withdraw, expire, invalidate };

export class Workers {
  schedule: Schedule;
  readonly caches = new Caches();
  readonly #gates = new Map<string, Gate>();
  readonly #grantUses: number | undefined;
  readonly #hasExtension: boolean;
  readonly #timers = { setTimeout, clearTimeout };

  /** Takes over this process's timers, and watches its lifecycles, until `release`. */
  constructor({ start, requests, faults }: Scenario) {
    this.#grantUses = start.grantUses;
    // A gate with no extension takes a shorter way, so there is one only where it may fail or object.
    this.#hasExtension = faults > 0 || requests.some(({ on }) => on === "an extension objects");
    Object.assign(globalThis, {
      setTimeout: (callback, _, ...given) => this.schedule.setTimer(() => callback(...given)),
      clearTimeout: (timer) => timer?.cancel(),
    });
    const workers = this;
    for (const [name, step] of Object.entries(endingSteps)) {
      Lifecycle.prototype[name] = function (...given) {
        return workers.schedule.during(name, () => step.apply(this, given));
      };
    }
  }

  release(): void {
    Object.assign(globalThis, this.#timers);
    Object.assign(Lifecycle.prototype, endingSteps);
    this.caches.release();
  }

  gate(worker: number, deployment?: Deployment): Gate {
    const built = deployment === "another secret" || deployment === "another description" ? deployment : undefined;
    const name = `${worker} ${built}`;
    if (!this.#gates.has(name)) this.#gates.set(name, this.#create(built));
    return this.#gates.get(name);
  }

  #create(deployment: Deployment | undefined): Gate {
    /** A function of the application's, which a schedule can make fail. */
    const fallible = (name: string, honest: (on?: Deployment) => unknown) => () => this.schedule.consult(name, honest);
    const judge = (on?: Deployment) => ({ verdict: on === "an extension objects" ? "deny" : "pass" });
    const guard = { name: "guard", check: fallible("the extension", judge), beforeRun: fallible("beforeRun", judge) };
    const pay = defineTool({
      description: deployment === "another description" ? "Pay an invoice" : "Pay",
      schema,
      run: ({ cents }) => this.schedule.runTool(cents),
      resourceVersion: fallible("the look-up", (on) => (on === "the resource changed" ? 2 : 1)),
      grant: this.#grantUses && { label: () => "any amount", uses: this.#grantUses },
    });
    return createGate({
      host,
      secret: (deployment === "another secret" ? "b" : "a").repeat(32),
      store: Object.fromEntries(operations.map((name) => [name, (...given) => this.schedule.operate(name, given)])),
      tools: { pay },
      risk: fallible("policy", (on) => policyOn(on, this.schedule.facts.policy)),
      extensions: this.#hasExtension ? [guard] : [],
      // Only a schedule makes time pass, however busy this machine is.
      policyTimeout: 1_000_000,
      clock: () => this.schedule.time(),
      onEvent: (event) => this.schedule.hear(event),
    });
  }
}
