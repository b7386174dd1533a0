import { ExtensionChain } from "../../extensions/chain.ts";
import { required } from "../../extensions/required.ts";
import { Boundary, type Call } from "../../kernel/index.ts";
import type { EpochSeconds } from "../../protocol/values.ts";
import type { StoredCall } from "../../stores/store.ts";
import { type Chain, Ledger } from "../lifecycle/ledger.ts";
import { Lifecycle } from "../lifecycle/lifecycle.ts";
import { again } from "../lifecycle/records.ts";
import { type Registered, register } from "../tools/registry.ts";
import { CallIds, identified } from "./call-ids.ts";
import { type CallEvent, type CallSummary, type GateEvent, notify, type TroubleEvent, warn } from "./events.ts";
import { type GateOptions, gateOptions, type Risk, type RiskFunction } from "./options.ts";

/** For how many seconds after its deadline a question's yes can be used, and how long an Authorization lasts. */
export const grace = 300;

/** The year 5138 in seconds, and 1973 in milliseconds. */
const latestTime = 1e11;

/** What the sides of one gate share: its settings, its tools, its ledger, its clock and its listener. */
export class Host {
  readonly name: string;
  readonly ledger: Ledger;
  readonly ids: CallIds;
  readonly tools: ReadonlyMap<string, Registered>;
  readonly extensions: ExtensionChain | undefined;
  readonly ttl: number;
  readonly timeout: number;
  readonly policyTimeout: number;
  readonly #risk: GateOptions["risk"];
  readonly #clock: () => number;
  readonly #listener: ((event: GateEvent) => unknown) | undefined;

  /** @throws TypeError if an option is missing, misspelled or unfit. */
  constructor(options: GateOptions) {
    const checked = required("createGate", gateOptions, options);
    const secrets = checked.secret.map(identified);
    this.name = checked.host;
    this.ledger = new Ledger(new Boundary(this.name), secrets, options.store);
    this.ids = new CallIds(this.name, secrets);
    this.tools = new Map(Object.entries(options.tools).map(([name, tool]) => [name, register(name, tool)]));
    this.ttl = checked.ttl;
    this.timeout = checked.timeout;
    this.policyTimeout = checked.policyTimeout;
    const tools = Array.from(this.tools, ([name, { capabilities }]) => ({ name, capabilities }));
    const settings = {
      host: this.name,
      store: options.store,
      tools,
      timeout: this.policyTimeout,
      lifetime: this.ttl + grace,
    };
    this.extensions = options.extensions?.length ? new ExtensionChain(options.extensions, settings) : undefined;
    this.#risk = options.risk;
    this.#clock = options.clock ?? (() => Date.now() / 1000);
    this.#listener = options.onEvent;

    const stray = typeof this.#risk === "object" && Object.keys(this.#risk).find((name) => !this.tools.has(name));
    if (stray) throw new TypeError(`createGate.risk.${stray}: there is no tool of that name`);
  }

  /** @throws TypeError if the clock does not give a time. */
  now(): EpochSeconds {
    const reading = this.#clock();
    const now = typeof reading === "number" ? Math.floor(reading) : Number.NaN;
    if (Math.abs(now) < latestTime) return now;
    throw new TypeError(`expected epoch seconds from the clock, not milliseconds or anything else, got ${reading}`);
  }

  /** What rates a tool's calls, if anything does. */
  riskOf(tool: string): Risk | RiskFunction | undefined {
    if (typeof this.#risk === "function") return this.#risk;
    return Object.hasOwn(this.#risk, tool) ? this.#risk[tool] : undefined;
  }

  /** Reads the call that an id names. */
  async find(id: unknown): Promise<StoredCall | undefined> {
    const consumptionId = this.ids.consumptionId(id);
    return consumptionId === undefined ? undefined : this.ledger.store.read(consumptionId);
  }

  /** A lifecycle that starts from a call whose proposal is stored. */
  async adopt(call: Call, stored: StoredCall): Promise<Lifecycle> {
    const lifecycle = new Lifecycle(this.ledger, call);
    again(await lifecycle.adopt(this.now(), stored));
    return lifecycle;
  }

  /** Which call this is, in terms that may be shown. */
  summary({ secret, proposal }: Chain): CallSummary {
    const { consumptionId, tool, principal, key } = proposal.value.call;
    return { id: this.ids.of(consumptionId, secret), tool, principal, key };
  }

  /** Tells the application what has happened to a call. */
  announce({ chain }: Lifecycle, event: CallEvent): void {
    if (this.#listener && chain) notify(this.#listener, { ...event, at: this.now(), call: this.summary(chain) });
  }

  /** Tells the application what was not done. With no listener, a fault is a process warning. */
  report(event: TroubleEvent, chain?: Chain): void {
    if (this.#listener) notify(this.#listener, { ...event, at: this.now(), call: chain && this.summary(chain) });
    else if (event.type === "fault") warn(event.message, event.cause);
  }

  /** Reports a fault in code that was given a tool's arguments. */
  blame({ listing, discreetly }: Registered, what: string, cause: unknown, chain?: Chain): void {
    this.report({ type: "fault", message: `${listing.name}: ${what}`, ...(!discreetly && { cause }) }, chain);
  }
}
