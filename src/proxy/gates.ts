/** The server's tools, as it now lists them, each behind a gate. One tool's odd schema then harms no other. */
import { hash } from "node:crypto";
import { z } from "zod";
import { required } from "../extensions/required.ts";
import { messageOf } from "../host/gate/events.ts";
import { createGate, type Gate, type GateEvent, type JsonObject, type Tool } from "../host/index.ts";
import { allTools, type ListedTool } from "../integrations/mcp-tools.ts";
import { canonicalJson } from "../protocol/canonical.ts";
import { quote } from "../protocol/escape.ts";
import { withheld } from "../protocol/values.ts";
import type { Peer } from "./peer.ts";
import type { ToolPolicy } from "./policy.ts";
import type { ProxySettings } from "./settings.ts";

/** What a gate is given with each call, so that its tool can reach the server. */
export interface Forwarder {
  forward(args: JsonObject): Promise<unknown>;
}

type Envelope = Readonly<Record<string, unknown>> | undefined;

/** The tools of one name. A server should list only one. */
type Listed = readonly [ListedTool, ...ListedTool[]];

interface Guarded {
  readonly listed: Listed;
  /** The same as JSON, which is quick to compare. */
  readonly text: string;
  readonly gate: Gate<Forwarder>;
  readonly policy: ToolPolicy;
}

const words = z.string().optional().catch(undefined);
const page = z.object({
  tools: z.array(z.looseObject({ name: z.string(), title: words, description: words, inputSchema: z.any() })),
  nextCursor: words,
});

/** For how many seconds the server may take to list its tools. With the wait for an answer, it is under a minute. */
const longestListing = 10;

export class Gates {
  /** The gate without a tool. It refuses a new call, and ends one whose tool has gone. */
  readonly bare: Gate<Forwarder>;
  readonly #server: Peer;
  readonly #settings: ProxySettings;
  readonly #guarded = new Map<string, Guarded>();
  /** The tools that policy names, and that the server has never listed. */
  readonly #unseen: Set<string>;
  readonly #said = new Set<string>();
  #listed = new Map<string, Listed>();
  #isCurrent = false;
  #changes = 0;

  constructor(server: Peer, settings: ProxySettings) {
    this.#server = server;
    this.#settings = settings;
    this.#unseen = new Set(settings.policy.named.keys());
    this.bare = this.#gate({});
  }

  /** The list may have changed. */
  forget(): void {
    this.#isCurrent = false;
    this.#changes++;
  }

  /** Lists the tools if that can show a fault in the policy, so that it is reported before the first call. */
  checkPolicy(envelope: Envelope): void {
    if (this.#unseen.size > 0) this.#list(envelope).catch(() => {});
  }

  /** The gate that was last used for a tool. Any gate can show a question and take its answer. */
  lastOf(tool: string): Gate<Forwarder> {
    return this.#guarded.get(tool)?.gate ?? this.bare;
  }

  /**
   * The gate of a tool as it is defined now. A server need not announce a change, so wherever a yes or a grant could
   * be used, it is asked again.
   *
   * @param isNew Whether the call has yet to be proposed, and so can have no yes.
   * @throws Error if the server gives no list, or if policy seems to have a misspelled name.
   */
  async currentOf(tool: string, envelope: Envelope, isNew: boolean): Promise<Gate<Forwarder>> {
    const policy = this.#isCurrent ? this.#guard(tool)?.policy : undefined;
    if (!policy || (policy.mayAsk && (!isNew || policy.grant.length > 0))) await this.#list(envelope);
    const misspelled = [...this.#unseen].find((name) => this.#settings.policy.named.get(name)?.isGuard);
    if (misspelled !== undefined)
      throw new Error(`the proxy's policy names a tool that the server does not have, ${quote(misspelled)}.`);
    return this.#guard(tool)?.gate ?? this.bare;
  }

  async #list(_meta: Envelope): Promise<void> {
    const changes = this.#changes;
    const seconds = Math.min(longestListing, this.#settings.timeout);
    const timeUp = new AbortController();
    const timer = setTimeout(() => timeUp.abort(`the server did not list its tools in ${seconds} s.`), seconds * 1000);
    const listTools = async (params?: { cursor?: string }): Promise<z.output<typeof page>> =>
      required("tools/list", page, await this.#server.resultOf("tools/list", { ...params, _meta }, timeUp.signal));
    const tools = await allTools({ listTools }).finally(() => clearTimeout(timer));

    this.#listed = new Map();
    for (const tool of tools) {
      this.#listed.set(tool.name, [tool, ...(this.#listed.get(tool.name) ?? [])]);
      this.#unseen.delete(tool.name);
    }
    this.#isCurrent = changes === this.#changes;
    for (const name of this.#unseen) {
      const effect = this.#settings.policy.named.get(name)?.isGuard ? " No call runs until that is corrected." : "";
      const known = [...this.#listed.keys()].map(quote).join(", ") || "none";
      this.#sayOnce(
        `the policy names the tool ${quote(name)}, which the server does not have.${effect} It has ${known}.`,
      );
    }
  }

  #guard(name: string): Guarded | undefined {
    const listed = this.#listed.get(name);
    const known = this.#guarded.get(name);
    if (!listed) return undefined;
    if (known?.listed === listed) return known;
    const text = JSON.stringify(listed);
    const guarded = known?.text === text ? { ...known, listed } : { listed, text, ...this.#adopt(listed) };
    this.#guarded.set(name, guarded);
    return guarded;
  }

  #adopt(listed: Listed): Pick<Guarded, "gate" | "policy"> {
    const [{ name, title, description, inputSchema, annotations }] = listed;
    const { policy, name: server, command } = this.#settings;
    const own = policy.of(name);
    const tool: Tool<object, Forwarder> = {
      title: (title || words.parse(Object(annotations).title))?.toWellFormed() || undefined,
      description: (description || name).toWellFormed(),
      schema: inputSchema,
      // All that the server lists of the tool, and which program it is. It came as JSON.
      version: hash("sha256", canonicalJson(JSON.parse(JSON.stringify([command, listed])))),
      resources: () => [`MCP server ${server}`],
      ...(own.grant.length > 0 && { grant: { label: (args) => labelOf(name, own.grant, args) } }),
      // The context has its own signal. The gate would make one for each call, at a quarter of the proxy's time.
      run: (args, { context }) => context.forward(args),
    };
    const declared = Object(Object(inputSchema).properties);
    for (const argument of own.grant.filter((each) => !Object.hasOwn(declared, each)))
      this.#sayOnce(`the grant for ${quote(name)} names the argument ${quote(argument)}, which it does not declare.`);
    try {
      return { gate: this.#gate({ [name]: tool }, own), policy: own };
    } catch (error) {
      // The server checks its own arguments, and a prompt shows them all with or without a schema.
      const gate = this.#gate({ [name]: { ...tool, schema: { type: "object" } } }, own);
      this.#sayOnce(`the arguments of ${quote(name)} are left to the server to check: ${messageOf(error)}`);
      return { gate, policy: own };
    }
  }

  #gate(tools: Record<string, Tool<object, Forwarder>>, policy?: ToolPolicy): Gate<Forwarder> {
    const { name: host, secrets: secret, store, ttl, timeout, log } = this.#settings;
    const onEvent = (event: GateEvent): void => {
      const tool = event.call ? quote(event.call.tool) : "a call";
      if (event.type === "asked") log(`${tool} waits for a yes from ${quote(event.approver)}.`);
      if (event.type === "settled" && event.outcome === "unknown") log(`the outcome of ${tool} is unknown.`);
      // What a tool throws is the server's own response, or its absence.
      if (event.type === "fault" && Object(event.cause).value === undefined)
        log(event.cause === undefined ? event.message : `${event.message}: ${messageOf(event.cause)}`);
    };
    const { extensions = [] } = policy ?? {};
    return createGate({ host, secret, store, tools, risk: () => policy?.risk, extensions, ttl, timeout, onEvent });
  }

  #sayOnce(message: string): void {
    if (!this.#said.has(message)) this.#settings.log(message);
    this.#said.add(message);
  }
}

/** The longest label that the gate takes. */
const longestLabel = 2000;

/** No grant is offered for a call that lacks one of the arguments, or in which one is withheld. */
function labelOf(tool: string, names: readonly string[], args: JsonObject): string | undefined {
  if (!names.every((name) => Object.hasOwn(args, name))) return undefined;
  const fixed = names.map((name) => `${name} = ${canonicalJson(args[name] ?? null)}`).join(", ");
  const label = `${tool} with ${fixed} and any other arguments`;
  return label.length > longestLabel || fixed.includes(withheld) ? undefined : label;
}
