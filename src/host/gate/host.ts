import { ExtensionChain } from "../../extensions/chain.ts";
import { required } from "../../extensions/required.ts";
import { Boundary, type Secret } from "../../kernel/index.ts";
import type { EpochSeconds } from "../../protocol/values.ts";
import type { StoredCall } from "../../stores/store.ts";
import { Ledger } from "../lifecycle/ledger.ts";
import { Lifecycle } from "../lifecycle/lifecycle.ts";
import type { Notes } from "../lifecycle/notes.ts";
import { accepted, type Chain, type Proposal } from "../lifecycle/records.ts";
import { type Registered, register } from "../tools/registry.ts";
import { CallIds, identified } from "./call-ids.ts";
import { type CallEvent, type CallSummary, type GateEvent, notify, type TroubleEvent, warn } from "./events.ts";
import { type GateOptions, gateOptions, type RiskFunction } from "./options.ts";
import { type Risk, ratingOf } from "./risk.ts";

/** The year 5138 in seconds, and 1973 in milliseconds. */
const latestTime = 1e11;

/** By how many seconds a worker may set its clock forward, to take up what a worker that is ahead has stored. */
const mostSkew = 5;

/** A stored call that has its proposal. */
export interface Found {
  readonly stored: StoredCall;
  readonly chain: Chain;
}

/** What the sides of one gate share: its settings, its tools, its ledger, its clock and its listener. */
export class Host {
  readonly name: string;
  readonly secrets: readonly Secret[];
  readonly ledger: Ledger;
  readonly ids: CallIds;
  readonly tools: ReadonlyMap<string, Registered>;
  readonly extensions: ExtensionChain | undefined;
  readonly passkeys: GateOptions["passkeys"];
  readonly ttl: number;
  readonly timeout: number;
  readonly policyTimeout: number;
  readonly #risk: GateOptions["risk"];
  readonly #clock: () => number;
  readonly #listener: ((event: GateEvent) => unknown) | undefined;

  /** @throws TypeError if an option is missing, misspelled or unfit. */
  constructor(options: GateOptions) {
    const checked = required("createGate", gateOptions, options);
    const { store } = options;
    const secrets = checked.secret.map(identified);
    this.name = checked.host;
    this.secrets = secrets;
    this.ledger = new Ledger(new Boundary(this.name), secrets, store, (proposal) => this.notesOf(proposal));
    this.ids = new CallIds(this.name, secrets);
    this.tools = new Map(Object.entries(options.tools).map(([name, tool]) => [name, register(name, tool)]));
    this.passkeys = options.passkeys;
    this.ttl = checked.ttl;
    this.timeout = checked.timeout;
    this.policyTimeout = checked.policyTimeout;
    const tools = Array.from(this.tools, ([name, { capabilities }]) => ({ name, capabilities }));
    const settings = { host: this.name, secrets, store, tools, timeout: this.policyTimeout };
    this.extensions = options.extensions?.length ? new ExtensionChain(options.extensions, settings) : undefined;
    this.#risk = options.risk;
    this.#clock = options.clock ?? (() => Date.now() / 1000);
    this.#listener = options.onEvent;

    for (const [name, risk] of typeof this.#risk === "object" ? Object.entries(this.#risk) : []) {
      if (!this.tools.has(name)) throw new TypeError(`createGate.risk.${name}: there is no tool of that name`);
      if (risk !== undefined && typeof risk !== "function") ratingOf(`createGate.risk.${name}`, risk, "", this.ttl);
    }
  }

  /** @throws TypeError if the clock does not give a time. */
  now(): EpochSeconds {
    const reading = this.#clock();
    const now = typeof reading === "number" ? Math.floor(reading) : Number.NaN;
    if (Math.abs(now) < latestTime) return now;
    throw new TypeError(`expected epoch seconds from the clock, not milliseconds or anything else, got ${reading}`);
  }

  /** The time for a step that follows a stored one: that step's time, if this clock is a little behind it. Never expire by it. */
  nowAfter(stored: EpochSeconds): EpochSeconds {
    const now = this.now();
    return now < stored && stored <= now + mostSkew ? stored : now;
  }

  /** What rates a tool's calls, if anything does. */
  riskOf(tool: string): Risk | RiskFunction | undefined {
    if (typeof this.#risk === "function") return this.#risk;
    return Object.hasOwn(this.#risk, tool) ? this.#risk[tool] : undefined;
  }

  /** The notes of a call. One from store format 1 has them only if its tool is still defined as it was. */
  notesOf({ notes, decision }: Proposal): Notes | undefined {
    if (notes) return notes;
    const registered = this.tools.get(decision.tool);
    const earlier = registered?.definitionInFormat1();
    if (!registered || earlier === undefined || !decision.registry.startsWith(earlier)) return undefined;
    const layout = registered.layoutOf(decision.arguments);
    return { definition: registered.definition, layout, lifetimes: { ttl: this.ttl } };
  }

  /** The tool of a call, if it is still defined as it was. No other may rate or run those arguments. */
  toolOf(proposal: Proposal): Registered | undefined {
    const registered = this.tools.get(proposal.decision.tool);
    return registered?.definition === this.notesOf(proposal)?.definition ? registered : undefined;
  }

  /** Reads the call that an id names. */
  async find(id: unknown): Promise<StoredCall | undefined> {
    const consumptionId = this.ids.consumptionId(id);
    return consumptionId === undefined ? undefined : this.ledger.read(consumptionId);
  }

  /** The open call that an id names, as this worker last saw it. Only a claim can show that this is still so. */
  recall(id: unknown): Found | undefined {
    const chain = this.ledger.recall(this.ids.consumptionId(id) ?? "");
    return chain && { chain, stored: { id: chain.seal.id, pruned: false, slots: chain.slots } };
  }

  /** The id by which people know a stored call. One that the store has never heard of has none. */
  idOf(stored: StoredCall): string | undefined {
    const slot = stored.pruned ? "end" : "proposal";
    return stored.slots[slot] && this.ids.of(stored.id, this.ledger.sealOf(stored, slot).secret);
  }

  /** A lifecycle that starts from a stored call, whose chain this is. */
  async adopt(stored: StoredCall, { proposal }: Chain): Promise<Lifecycle> {
    const lifecycle = new Lifecycle(this.ledger, proposal.call);
    accepted(await lifecycle.adopt(stored));
    return lifecycle;
  }

  /** Which call this is, in terms that may be shown. */
  summary({ seal, proposal }: Chain): CallSummary {
    const { tool, principal, key } = proposal.call;
    return { id: this.ids.of(seal.id, seal.secret), tool, principal, key };
  }

  /** Tells the application what has happened to a call. */
  announce(chain: Chain, event: CallEvent): void {
    if (this.#listener) notify(this.#listener, { at: this.now(), call: this.summary(chain), ...event });
  }

  /** Tells the application what was not done. With no listener, a fault is a process warning. */
  report(event: TroubleEvent, chain?: Chain): void {
    if (this.#listener) notify(this.#listener, { ...event, at: this.now(), call: chain && this.summary(chain) });
    else if (event.type === "fault") warn(event.message, event.cause);
  }

  /** Reports a fault in code that was given a tool's arguments. What it threw could repeat a secret field. */
  reportFault({ listing, hasSecrets }: Registered, what: string, cause: unknown, chain?: Chain): void {
    this.report({ type: "fault", message: `${listing.name}: ${what}`, ...(!hasSecrets && { cause }) }, chain);
  }
}
