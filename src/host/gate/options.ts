/** What `createGate` is given. */
import { z } from "zod";
import { callback, type Extension, extensionList } from "../../extensions/extension.ts";
import type { EpochSeconds, Principal } from "../../protocol/values.ts";
import type { Store } from "../../stores/store.ts";
import { defaultTtl } from "../lifecycle/notes.ts";
import { type ArgsOf, type Needs, type Tool, type ToolSchema, timeout } from "../tools/tool.ts";
import type { GateEvent } from "./events.ts";
import { name, type Risk, seconds } from "./risk.ts";
import type { SignatureCheck } from "./signatures.ts";

/** A call, as a risk function sees it. */
export interface RiskCall<Name extends string = string, Args = unknown, Context = unknown> {
  readonly tool: Name;
  /** The parsed arguments, frozen. */
  readonly args: Args;
  readonly principal: Readonly<Principal>;
  readonly context: Context;
  readonly signal: AbortSignal | undefined;
}

/** Rates a call: once when it is proposed, and again before it runs. Undefined denies. */
export type RiskFunction<Call = RiskCall> = (call: Call) => Risk | undefined | PromiseLike<Risk | undefined>;

/** Each tool's schema, by the tool's name. */
export type Schemas = Readonly<Record<string, ToolSchema>>;

/** A call of one of the tools, with the arguments that go with its name. */
export type CallOf<Of extends Schemas, Context, Name extends keyof Of = keyof Of> = Name extends string
  ? RiskCall<Name, ArgsOf<Of[Name]>, Context>
  : never;

/** The options of {@link createGate}. Every duration is in seconds. */
export interface GateOptions<Of extends Schemas = Schemas, Context = unknown> {
  /** A stable name. It is part of every call's identity, so under a new name every call is a new call. */
  readonly host: string;
  /** At least 32 random bytes. To rotate, give a list: the first binds new calls, and the rest keep older ones working. */
  readonly secret: string | undefined | readonly (string | undefined)[];
  readonly store: Store;
  // The schemas are inferred through the first half, and the context through the second.
  readonly tools: { readonly [Name in keyof Of]: Tool<Of[Name], Context> } & {
    readonly [name: string]: Needs<Context> | Record<string, unknown>;
  };
  /** By tool, or one function of the call. Anything unclassified is denied. */
  readonly risk: NoInfer<
    { readonly [Name in keyof Of]?: Risk | RiskFunction<CallOf<Of, Context, Name>> } | RiskFunction<CallOf<Of, Context>>
  >;
  /** Plug-ins that can make a decision stricter, in the order in which they are asked. */
  readonly extensions?: readonly Extension[];
  /** Checks signed yeses: `passkeys()`, from `countersign-protocol/passkeys`. Only a gate that takes answers needs it. */
  readonly passkeys?: SignatureCheck;
  /** How long a question stays open, unless its risk says. Ten minutes by default. */
  readonly ttl?: number;
  /** How long a tool may run before its outcome is `unknown`, unless it sets its own. Five minutes by default. */
  readonly timeout?: number;
  /** How long a risk function, one of a tool's look-ups or an extension may take. Ten seconds by default. */
  readonly policyTimeout?: number;
  /** Told of each event after its write. The gate does not wait for it. */
  readonly onEvent?: (event: GateEvent) => unknown;
  /** The time in epoch seconds. The system's clock by default. */
  readonly clock?: () => EpochSeconds;
}

const secrets = z.union([z.string().transform((one) => [one]), z.array(z.string()).min(1)], {
  error: ({ input }) =>
    "expected a secret of at least 32 bytes, such as `openssl rand -hex 32` prints, or a list of them" +
    ([input].flat().includes(undefined) ? ", got undefined" : ""),
});

/** The options' shape, with their defaults. Each tool, and each tool's risk, is checked by the Host. */
export const gateOptions = z.strictObject({
  host: name,
  secret: secrets,
  store: z.object({ claim: callback, read: callback }, "expected a store, such as sqliteStore(path) or memoryStore()"),
  tools: z.record(name, z.unknown()),
  risk: z.union([callback, z.object({}).loose()], { error: "expected a function, or a risk for each tool" }),
  extensions: extensionList.optional(),
  passkeys: z.object({ check: callback }, "expected passkeys({ origin, secret, directory })").optional(),
  ttl: seconds.default(defaultTtl),
  timeout: timeout.default(300),
  policyTimeout: timeout.default(10),
  onEvent: callback.optional(),
  clock: callback.optional(),
});
