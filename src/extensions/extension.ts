/** What an extension is, what it is shown, and what it can say. */
import { z } from "zod";
import type { Json } from "../protocol/json.ts";
import type { Capability, Principal, Scope } from "../protocol/values.ts";
import type { Memory } from "./memory.ts";

/**
 * A call that policy has not denied, as an extension sees it. It is frozen throughout. The call's `context` is left
 * out, since an extension could change it before the tool reads it.
 */
export interface ExtensionCall {
  /** The id that its prompt and its events have. */
  readonly id: string;
  readonly principal: Readonly<Principal>;
  readonly tool: string;
  /** The parsed arguments, with secret fields withheld, so that no warning or reason can repeat one. */
  readonly args: Json;
  /** The capabilities that the tool declares, and the resources that it names for this call. */
  readonly scope: Scope;
  /** What policy says. What other extensions say is not shown, so their order does not matter. */
  readonly policy: {
    readonly verdict: "allow" | "confirm";
    /** Where policy names several, the caller if they are among them, and otherwise the first. */
    readonly approver: string;
    /** All who may answer, sorted, where policy names several. */
    readonly approvers?: readonly string[];
    /** How many of `approvers` must say yes. */
    readonly quorum?: number;
  };
}

/** One of a gate's tools, as an extension sees it. */
export interface ExtensionTool {
  readonly name: string;
  readonly capabilities: readonly Capability[];
}

/** What an extension is lent for one turn. */
export interface Turn {
  readonly memory: Memory;
  /** Aborts when the extension's time is up. */
  readonly signal: AbortSignal;
}

/**
 * What an extension says of a call. Anything else that it returns is a failure: that includes `undefined`, an unknown
 * key and an empty text.
 */
export interface Finding {
  /** `pass` leaves the decision as it is. There is no way to say "allow". */
  readonly verdict: "pass" | "confirm" | "deny";
  /** For the approver, if the call is asked about: 20 at most, of up to 2,000 characters each. */
  readonly warnings?: readonly string[];
  /** For the agent, if the verdict is `deny`: up to 2,000 characters. */
  readonly reason?: string;
}

/**
 * A plug-in that can make a gate's decision stricter, and never weaker.
 *
 * An extension cannot call a gate: every method rejects. That holds while the extension runs, and for its promises and
 * timers for another `policyTimeout` seconds. It does not hold for callbacks from a connection or an interval that the
 * extension opened, since the application may share those. The gate tracks this with an async hook, which it does not
 * turn on until an extension first runs.
 */
export interface Extension {
  /** Marks its warnings and keeps its memory apart, so under a new name it has forgotten everything. */
  readonly name: string;
  /** An advisory extension changes no decision: its objections and its failures become warnings. */
  readonly advisory?: boolean;
  /** Called by `createGate`, which does not wait for it. Throw if the settings do not fit the tools, and no gate is made. */
  start?(tools: readonly ExtensionTool[]): void;
  /** Judges a call when it is proposed, and whenever it is taken up again. It must be safe to repeat. */
  check(call: ExtensionCall, turn: Turn): Finding | PromiseLike<Finding>;
  /**
   * The last word, once nothing else stands in the call's way: the place to remember that it runs. Workers that
   * race may each call it, and the call may still be withdrawn afterwards.
   */
  beforeRun?(call: ExtensionCall, turn: Turn): Finding | PromiseLike<Finding>;
}

/** No objection. */
export const pass: Finding = Object.freeze({ verdict: "pass" });

const text = z
  .string()
  .min(1)
  .max(2000)
  .transform((given) => given.toWellFormed());

/** A {@link Finding}. */
export const finding = z.strictObject({
  verdict: z.enum(["pass", "confirm", "deny"]),
  warnings: z.array(text).max(20).optional(),
  reason: text.optional(),
});

/** Any function. */
export const callback = z.custom<() => unknown>((value) => typeof value === "function", "expected a function");

/** The `extensions` option of a gate. */
export const extensionList = z
  .array(
    z.object({
      name: z.string().regex(/^[\w.@/-]{1,64}$/, "expected up to 64 letters, digits or signs among _ . @ / -"),
      advisory: z.boolean().optional(),
      start: callback.optional(),
      check: callback,
      beforeRun: callback.optional(),
    }),
  )
  .refine((list) => new Set(list.map(({ name }) => name)).size === list.length, "expected each name once");
