/** The application of spec/gate-profile.md, which is the same around every gate: its tools, policy and deploys. */
import { appendFileSync } from "node:fs";
import { setImmediate, setTimeout } from "node:timers/promises";
import type { z } from "zod";
import {
  type GateEffect,
  type GateExtension,
  type GatePolicy,
  type GatePrincipal,
  type gateDeployRequest,
  type gateResetRequest,
  gateTools,
  payInvoiceVersion2,
  specialInvoices,
} from "../../protocol/gate-wire.ts";

/** A tool to register with the gate. */
export interface Tool {
  readonly name: string;
  readonly description: string;
  readonly schema: z.ZodObject;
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
  /** Returns nothing for a tool that is unclassified, and throws while the policy service is down. */
  policy(tool: string): "allow" | "confirm" | "deny" | undefined;
  /** The version of the invoice that a call acts on. */
  resourceVersion(args: Record<string, unknown>): number;
  /** For whatever the gate signs. */
  readonly secret: string;
  /** For how many seconds a question stays open. */
  readonly ttl: number;
  /** The runner's time, in whole seconds since the epoch. */
  now(): number;
  /** What survives a deploy. `open` is called at a case's first start alone, and `close` when the next case begins. */
  storage<Storage>(open: () => Storage, close?: (storage: Awaited<Storage>) => unknown): Storage;
  /** In the `durable` profile, a directory that is new for the case, and that all its workers share. */
  readonly directory: string | undefined;
  /** In the `extensions` profile, the names of the chain, in order. */
  readonly extensions: readonly GateExtension[];
  /** The extensions that this request has invoked so far. Each adds its own name. */
  readonly consulted: GateExtension[];
}

/** One case's application, through all its deploys. */
export class Deployments {
  /** The time of the latest request. */
  now: number;
  readonly #setup: z.infer<typeof gateResetRequest>;
  readonly #effects: GateEffect[] = [];
  readonly #consulted: GateExtension[] = [];
  readonly #policy = new Map<string, GatePolicy>(Object.entries(gateTools).map(([name, { policy }]) => [name, policy]));
  readonly #invoiceVersions = new Map<unknown, number>();
  #payInvoiceVersion = 1;
  #extensions: readonly GateExtension[];
  #storage: { readonly value: unknown; close(): unknown } | undefined;

  constructor(setup: z.infer<typeof gateResetRequest>) {
    this.#setup = setup;
    this.#extensions = setup.extensions ?? [];
    this.now = setup.now;
  }

  deploy({ tool, resource, policy, extensions }: z.infer<typeof gateDeployRequest>): void {
    if (tool) this.#payInvoiceVersion = tool.version;
    if (resource) this.#invoiceVersions.set(resource.invoice, resource.version);
    if (extensions) this.#extensions = extensions;
    if (policy) this.#policy.set(policy.tool, policy.decision);
  }

  /** The application as it now stands. */
  current(): Application {
    return {
      tools: Object.entries(gateTools).map(([name, definition]) => {
        const isSecond = name === "pay_invoice" && this.#payInvoiceVersion === 2;
        return isSecond ? this.#tool(name, 2, payInvoiceVersion2) : this.#tool(name, 1, definition);
      }),
      policy: (tool) => {
        const decision = this.#policy.get(tool);
        if (decision === "throws") throw new Error("the policy service is down");
        return decision === "allow" || decision === "confirm" || decision === "deny" ? decision : undefined;
      },
      resourceVersion: ({ invoice }) => this.#invoiceVersions.get(invoice) ?? 1,
      secret: this.#setup.secret,
      ttl: this.#setup.ttl,
      now: () => this.now,
      storage: (open, close) => this.#open(open, close),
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

  #tool(name: string, version: number, { description, schema }: Pick<Tool, "description" | "schema">): Tool {
    const { effectsFile } = this.#setup;
    return {
      name,
      description,
      schema,
      run: async (args, principal) => {
        // Written out at once, so that the gate cannot change the record by changing `args` later.
        const effect = JSON.stringify({ tool: name, version, args, principal });
        if (effectsFile) appendFileSync(effectsFile, `${effect}\n`);
        this.#effects.push(JSON.parse(effect));
        await (args.invoice === specialInvoices.hangs ? setTimeout(60_000, null, { ref: false }) : setImmediate());
        if (args.invoice === specialInvoices.throws) throw new Error("the bank is unreachable");
        return `receipt-${args.invoice}`;
      },
    };
  }
}
