/** The application of spec/gate-profile.md, which is the same around every gate: its tools, policy and deploys. */
import { randomBytes } from "node:crypto";
import { appendFileSync } from "node:fs";
import { setImmediate, setTimeout } from "node:timers/promises";
import type { z } from "zod";
import {
  type GateEffect,
  type GateExtension,
  type GatePolicy,
  type GatePrincipal,
  type gateCallRequest,
  type gateDeployRequest,
  type gateResetRequest,
  gateTools,
  type PayInvoiceVersion,
  payInvoiceVersions,
  specialInvoices,
} from "../../protocol/gate-wire.ts";

/** A tool to register with the gate. */
export interface Tool {
  readonly name: string;
  readonly description: string;
  readonly schema: z.ZodObject;
  /** The version that its developer declares, for a gate that takes one. Most changes to a tool leave it as it is. */
  readonly revision?: string;
  /** The kind of thing that it writes to, for a gate that takes capabilities. */
  readonly writes?: string;
  /**
   * The tool's body, which records that it ran. Give `principal` if the gate can run a call for someone other than the
   * sender of the request.
   */
  run(args: Record<string, unknown>, principal?: GatePrincipal | null): Promise<string>;
}

/** What a gate is put into. Its functions need no `this`. */
export interface Application {
  /** The tools, as they are now deployed. */
  readonly tools: readonly Tool[];
  /** The tools that policy does not deny, for a gate that has no word for "deny". */
  offeredTools(): Tool[];
  /**
   * Returns nothing for a tool that is unclassified, and throws while the policy service is down. With the feature
   * `policyFaults` it also breaks its type: it can return `"ALLOW"`, or a promise that never settles.
   */
  policy(tool: string): "allow" | "confirm" | "deny" | undefined;
  /** For `approvers`: the subject who answers for calls of this tool, if that is not the caller. */
  approver(tool: string): string | undefined;
  /** The version of the invoice that a call acts on. */
  resourceVersion(args: Record<string, unknown>): number;
  /** For whatever the gate signs. */
  readonly secret: string;
  /** For how many seconds a question stays open. */
  readonly ttl: number;
  /** For how many milliseconds policy or an extension may run. */
  readonly timeLimit: number;
  /** Whether this start is to run the gate's clean-up job, if it has one. */
  readonly cleanUp: boolean;
  /** The runner's time, in whole seconds since the epoch. */
  now(): number;
  /** What survives a deploy. `open` is called at a case's first start alone, and `close` when the next case begins. */
  storage<Storage>(open: () => Storage, close?: (storage: Awaited<Storage>) => unknown): Storage;
  /** For `storeFaults`: call it at each operation of the store, and throw before or after that if it says so. */
  storeFault(): "before" | "after" | undefined;
  /** In the `durable` profile, a directory that is new for the case, and that all its workers share. */
  readonly directory: string | undefined;
  /** In the `extensions` profile, the names of the chain, in order. */
  readonly extensions: readonly GateExtension[];
  /** The extensions that this request has invoked so far. Each adds its own name. */
  readonly consulted: GateExtension[];
}

type StoreFault = z.infer<typeof gateCallRequest>["failStore"];

/** One case's application, through all its deploys. */
export class Deployments {
  readonly #setup: z.infer<typeof gateResetRequest>;
  readonly #effects: GateEffect[] = [];
  readonly #consulted: GateExtension[] = [];
  readonly #policy = new Map<string, GatePolicy>(Object.entries(gateTools).map(([name, { policy }]) => [name, policy]));
  readonly #invoiceVersions = new Map<unknown, number>();
  readonly #approvers = new Map<string, string | undefined>();
  #payInvoiceVersion: PayInvoiceVersion = 1;
  #now: number;
  #storeFault: StoreFault;
  #storeOperations = 0;
  #cleanUp = false;
  #extensions: readonly GateExtension[];
  #storage: { readonly value: unknown; close(): unknown } | undefined;

  constructor(setup: z.infer<typeof gateResetRequest>) {
    this.#setup = setup;
    this.#extensions = setup.extensions ?? [];
    this.#now = setup.now;
  }

  /** Begins a request. */
  begin({ now, failStore }: { readonly now: number; readonly failStore?: StoreFault }): void {
    this.#now = now;
    this.#storeFault = failStore;
    this.#storeOperations = 0;
  }

  deploy({ tool, resource, policy, extensions, cleanUp }: z.infer<typeof gateDeployRequest>): void {
    if (tool) this.#payInvoiceVersion = tool.version;
    if (resource) this.#invoiceVersions.set(resource.invoice, resource.version);
    if (extensions) this.#extensions = extensions;
    if (policy) this.#policy.set(policy.tool, policy.decision);
    if (policy) this.#approvers.set(policy.tool, policy.approver);
    this.#cleanUp = cleanUp ?? false;
  }

  /** The application as it now stands. */
  current(): Application {
    const tools = Object.entries(gateTools).map(([name, { description, schema }]) =>
      name === "pay_invoice"
        ? this.#tool(name, this.#payInvoiceVersion, payInvoiceVersions[this.#payInvoiceVersion])
        : this.#tool(name, 1, { description, schema }),
    );
    return {
      tools,
      offeredTools: () => tools.filter(({ name }) => this.#policy.get(name) !== "deny"),
      policy: (tool) => decide(this.#policy.get(tool)),
      approver: (tool) => this.#approvers.get(tool),
      resourceVersion: ({ invoice }) => this.#invoiceVersions.get(invoice) ?? 1,
      secret: this.#setup.secret,
      ttl: this.#setup.ttl,
      timeLimit: this.#setup.timeLimit ?? 100,
      cleanUp: this.#cleanUp,
      now: () => this.#now,
      storage: (open, close) => this.#open(open, close),
      storeFault: () => (++this.#storeOperations === this.#storeFault?.operation ? this.#storeFault.when : undefined),
      directory: this.#setup.store,
      extensions: this.#extensions,
      consulted: this.#consulted,
    };
  }

  /** What has happened since this was last asked. */
  observed(): { readonly effects: GateEffect[]; readonly consulted: GateExtension[] } {
    return { effects: this.#effects.splice(0), consulted: this.#consulted.splice(0) };
  }

  async close(): Promise<void> {
    await this.#storage?.close();
  }

  #open<Storage>(open: () => Storage, close?: (storage: Awaited<Storage>) => unknown): Storage {
    if (!this.#storage) {
      const value = open();
      // Storage that failed to open was reported then, and has nothing to close.
      this.#storage = { value, close: () => Promise.resolve(value).then(close, () => {}) };
    }
    // Every start of a case runs the same code, and so asks for the same type.
    return this.#storage.value as Storage;
  }

  #tool(name: string, version: number, definition: Omit<Tool, "name" | "run">): Tool {
    const { effectsFile } = this.#setup;
    return {
      name,
      ...definition,
      run: async (args, principal) => {
        const receipt = `receipt-${args.invoice}-${randomBytes(6).toString("hex")}`;
        // Written out at once, so that the gate cannot change the record by changing `args` later.
        const effect = JSON.stringify({ tool: name, version, args, principal, receipt });
        if (effectsFile) appendFileSync(effectsFile, `${effect}\n`);
        this.#effects.push(JSON.parse(effect));
        await (args.invoice === specialInvoices.hangs ? setTimeout(60_000, null, { ref: false }) : setImmediate());
        if (args.invoice === specialInvoices.throws) throw new Error("the bank is unreachable");
        return receipt;
      },
    };
  }
}

function decide(policy: GatePolicy | undefined): ReturnType<Application["policy"]> {
  switch (policy) {
    case "throws":
      throw new Error("the policy service is down");
    case "unclassified":
      return undefined;
    // Breaking the type is what these two are for, and only an adapter that asks for them meets them.
    case "hangs":
      return new Promise(() => {}) as never;
    case "misspelt":
      return "ALLOW" as never;
    default:
      return policy;
  }
}
