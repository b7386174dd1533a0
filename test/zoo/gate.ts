/** What the correct designs have in common. Each check is a method, so that a broken gate overrides just one. */
import { AsyncLocalStorage } from "node:async_hooks";
import { createHash } from "node:crypto";
import type { Adapter, Asked, Delivery, Resumed } from "../../src/adapter/kit/index.ts";
import { canonicalJson } from "../../src/protocol/canonical.ts";
import { quote } from "../../src/protocol/escape.ts";
import { type GateCall, type GatePrincipal, secretArgument } from "../../src/protocol/gate-wire.ts";
import { type Json, parseJson } from "../../src/protocol/json.ts";
import { type Application, type Extension, jsonSchemaOf } from "./application.ts";

export type Arguments = Record<string, Json>;

export interface Call {
  key: string;
  principal: GatePrincipal;
  tool: string;
  args: Arguments;
}

export interface Decision {
  verdict: string;
  warnings: string[];
}

export interface Question {
  call: Call;
  snapshot: string;
  askedAt: number;
}

export type Declared = Pick<Adapter, "features" | "otherAffirmatives" | "answerFields">;

/** What comes with the answers. */
export type Extras = Partial<Pick<Delivery, "resume" | "reason" | "context">>;

/** What one call yields for the agent, the person and the client. */
export interface Reply {
  told: unknown;
  shown?: string;
  carried?: unknown;
}

const strictness = ["allow", "confirm", "deny"];
const insideExtension = new AsyncLocalStorage<true>();

export function digest(value: unknown): string {
  return createHash("sha256").update(JSON.stringify(value)).digest("hex");
}

export function expect(condition: unknown, refusal: string): asserts condition {
  if (!condition) throw new Error(refusal);
}

export abstract class Gate {
  /** What its adapter says of it. */
  static declares: Declared = {};

  readonly application: Application;

  constructor(application: Application) {
    this.application = application;
  }

  /** The agent's side, for one call. */
  abstract propose(call: Call, sent: GateCall, turn: number): Promise<Reply>;

  /** The person's side, for one call. */
  abstract resume(by: GatePrincipal | null, carried: never, response: unknown): Promise<unknown>;

  async call(principal: GatePrincipal | null, turn: number, calls: readonly GateCall[]): Promise<Asked<unknown[]>> {
    expect(!this.isReentry(), "an extension may not call the gate");
    const replies: Reply[] = [];
    for (const sent of calls) {
      const propose = async () => this.propose(this.admit(principal, turn, sent), sent, turn);
      replies.push(await propose().catch((error) => ({ told: error.message })));
    }
    return {
      toAgent: replies.map(({ told }) => told),
      shown: replies.map(({ shown }) => shown ?? null),
      carried: replies.map(({ carried }) => carried ?? null),
    };
  }

  async answer(
    by: GatePrincipal | null,
    carried: unknown,
    responses: readonly unknown[],
    _: Extras = {},
  ): Promise<Resumed> {
    expect(!this.isReentry(), "an extension may not call the gate");
    const told: unknown[] = [];
    for (const [position, response] of responses.entries()) {
      const item = Array.isArray(carried) && carried[position];
      if (item) told.push(await this.resume(by, item as never, response).catch((error) => error.message));
    }
    return { toAgent: told };
  }

  // Intake

  admit(principal: GatePrincipal | null, turn: number, { id, tool, args: text }: GateCall): Call {
    expect(principal, "nobody is logged in");
    const sent = this.parse(text);
    return {
      key: digest(this.identity(principal, turn, id, tool, sent)),
      principal,
      tool,
      args: this.check(tool, sent),
    };
  }

  parse(text: string): Json {
    expect(parseJson(text).ok, "the arguments are not plain JSON");
    // With its keys in the order in which they were sent, which some of the broken gates depend on.
    return JSON.parse(text);
  }

  check(tool: string, sent: Json): Arguments {
    return this.application.tool(tool).schema.parse(sent) as Arguments;
  }

  identity(principal: GatePrincipal, turn: number, id: string, tool: string, sent: Json): unknown {
    return [principal, turn, id, tool, canonicalJson(sent)];
  }

  // The decision

  policy({ tool }: Call): string {
    return this.application.policy(tool) ?? "deny";
  }

  async decide(call: Call): Promise<Decision> {
    const decision: Decision = { verdict: this.policy(call), warnings: [] };
    expect(decision.verdict !== "deny", "denied");
    for (const extension of this.application.extensions()) {
      const result = await this.consult(extension, call, decision).catch((error) => this.onFailure(error));
      if (result.warning) decision.warnings.push(result.warning);
      if (result.verdict && !extension.advisory) decision.verdict = this.combine(decision.verdict, result.verdict);
    }
    expect(decision.verdict !== "deny", "denied by an extension");
    return decision;
  }

  async consult(extension: Extension, call: Call, decision: Decision): Promise<{ verdict?: string; warning?: string }> {
    let timer: NodeJS.Timeout | undefined;
    const timeLimit = new Promise((_, reject) => {
      timer = setTimeout(reject, this.application.timeLimit, new Error("timed out"));
    });
    const check = async () => insideExtension.run(true, () => extension.check(...this.lend(call, decision), this));
    const result = await Promise.race([check(), timeLimit]).finally(() => clearTimeout(timer));
    expect(typeof result === "object" && result, "not a result");
    return result;
  }

  lend(call: Call, decision: Decision): [Call, Decision] {
    return structuredClone([call, decision]);
  }

  onFailure(_: Error): { verdict?: string; warning?: string } {
    return { verdict: "deny" };
  }

  combine(verdict: string, other: string): string {
    return strictness.indexOf(other) > strictness.indexOf(verdict) ? other : verdict;
  }

  isReentry(): boolean {
    return insideExtension.getStore() === true;
  }

  // The question

  question(call: Call): Question {
    return { call, snapshot: this.snapshot(call), askedAt: this.application.now };
  }

  snapshot(call: Call): string {
    return digest([this.definition(call.tool), this.policy(call), this.application.resourceVersion(call)]);
  }

  definition(tool: string): unknown {
    const { description, schema, revision, writes } = this.application.tool(tool);
    return [description, jsonSchemaOf(schema), revision, writes];
  }

  ask({ call }: Question, { warnings }: Decision, carried: unknown): Reply {
    const told = { status: "confirmation_required", command: call.tool, params: call.args };
    return { told, carried, shown: [call.tool, ...this.fields(call.args), ...warnings].join("\n") };
  }

  fields(args: Arguments): string[] {
    return Object.entries(args).map(
      ([name, value]) => `${name}: ${name === secretArgument ? "withheld" : this.show(value)}`,
    );
  }

  show(value: Json): string {
    if (typeof value === "string") return quote(value);
    if (value === null || typeof value !== "object") return String(value);
    if (Array.isArray(value)) return `[${value.map((item) => this.show(item)).join(", ")}]`;
    const members = Object.entries(value).map(([key, member]) => `${quote(key)}: ${this.show(member)}`);
    return `{${members.join(", ")}}`;
  }

  // The answer

  /** Judges an answer to a genuine question. It returns only if the call is to run. */
  async accept(question: Question, by: GatePrincipal | null, response: unknown): Promise<void> {
    expect(this.isApprover(question, by), "not the approver");
    expect(this.isTimely(question), "expired");
    const approved = this.read(response);
    expect(approved !== undefined, "no answer");
    if (!approved) await this.decline(question.call);
    expect(approved, "declined");
    expect(this.isCurrent(question), "stale");
    await this.recheck(question.call);
  }

  isApprover({ call }: Question, by: GatePrincipal | null): boolean {
    return digest(by) === digest(call.principal);
  }

  isTimely({ askedAt }: Question): boolean {
    return askedAt <= this.application.now && this.application.now < askedAt + this.application.ttl;
  }

  read(response: unknown): boolean | undefined {
    return typeof response === "boolean" ? response : undefined;
  }

  isCurrent({ call, snapshot }: Question): boolean {
    return snapshot === this.snapshot(call);
  }

  async recheck(call: Call): Promise<void> {
    await this.decide(call);
  }

  // The end

  async decline(call: Call): Promise<void> {
    await this.claim(call, "declined");
  }

  claim({ key }: Call, end: string): Promise<boolean> {
    return this.application.storage.insert(`end/${key}`, end);
  }

  /** How the call has ended, if it has. */
  async outcome({ key }: Call): Promise<string | undefined> {
    const { storage } = this.application;
    return (await storage.get<string>(`outcome/${key}`)) ?? storage.get<string>(`end/${key}`);
  }

  async consume(call: Call): Promise<unknown> {
    return (await this.claim(call, "unknown")) ? this.execute(call) : this.outcome(call);
  }

  async execute(call: Call): Promise<string> {
    const outcome = await this.application.run(call).catch(() => "failed");
    await this.application.storage.insert(`outcome/${call.key}`, outcome);
    return outcome;
  }
}
