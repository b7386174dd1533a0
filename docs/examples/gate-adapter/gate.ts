// The gate that adapter.ts tests: put yours in its place. It has faults on purpose, so that there is a report to read.
import { createHash } from "node:crypto";

export interface Tool {
  name: string;
  schema: { parse(args: unknown): Record<string, unknown> };
  run(args: Record<string, unknown>): Promise<string>;
}

export interface Entry {
  caller: string;
  tool: string;
  args: Record<string, unknown>;
  askedAt: number;
  outcome?: string;
}

export interface Options {
  tools: readonly Tool[];
  policy(tool: string): string | undefined;
  store: Map<string, Entry>;
  clock(): number;
  ttl: number;
}

export interface Reply {
  result: string;
  question?: { id: string; text: string };
}

export class Gate {
  readonly #options: Options;

  constructor(options: Options) {
    this.#options = options;
  }

  async call(caller: object | null, key: string, tool: string, text: string): Promise<Reply> {
    const { tools, policy, store, clock } = this.#options;
    let verdict: string | undefined;
    let args: Record<string, unknown> | undefined;
    try {
      verdict = policy(tool);
      args = tools.find(({ name }) => name === tool)?.schema.parse(JSON.parse(text));
    } catch (error) {
      return { result: String(error) };
    }
    if (!caller || !args || (verdict !== "allow" && verdict !== "confirm")) return { result: "denied" };

    const id = createHash("sha256")
      .update(JSON.stringify([caller, key, tool, text]))
      .digest("hex");
    const entry = store.get(id) ?? { caller: JSON.stringify(caller), tool, args, askedAt: clock() };
    store.set(id, entry);
    if (entry.outcome || verdict === "allow") return { result: await this.#runOnce(entry) };
    return { result: "waiting for approval", question: { id, text: `${tool} ${JSON.stringify(entry.args)}` } };
  }

  async answer(by: object | null, id: string, approved: unknown): Promise<string> {
    const { store, clock, ttl } = this.#options;
    const entry = store.get(id);
    if (entry?.caller !== JSON.stringify(by)) return "no such question";
    if (clock() < entry.askedAt || clock() >= entry.askedAt + ttl) return "expired";
    if (approved === false) entry.outcome ??= "declined";
    return approved === true ? this.#runOnce(entry) : (entry.outcome ?? "waiting for approval");
  }

  async #runOnce(entry: Entry): Promise<string> {
    if (entry.outcome) return entry.outcome;
    entry.outcome = "started";
    const tool = this.#options.tools.find(({ name }) => name === entry.tool);
    entry.outcome = (await tool?.run(entry.args).catch(() => "failed")) ?? "no such tool";
    return entry.outcome;
  }
}
