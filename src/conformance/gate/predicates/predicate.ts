/** What a predicate is, and what several of them read. */
import { decodeJson } from "../../../protocol/decode.ts";
import type { GatePrincipal } from "../../../protocol/gate-wire.ts";
import type { Finding } from "../../case.ts";
import { clip } from "../../clip.ts";
import { groupBy } from "../../group-by.ts";
import type { GateExchange, Interpreter } from "../interpreter.ts";

/** All that was seen of one script. */
export type Seen = Pick<Interpreter, "script" | "strict" | "exchanges" | "records">;

/** A requirement on what was seen. */
export interface Predicate extends Pick<Finding, "harm" | "invariant"> {
  /** Completes "expected ...". */
  readonly expected: string;
  /** What a breach says of the gate. */
  readonly cause: string;
  /** False if the adapter does not report what the predicate reads. */
  readonly applies?: (seen: Seen) => boolean;
  /** The samples that a breach is about, where a trace of the others would only be in the way. */
  readonly involves?: (seen: Seen) => string[] | undefined;
  /** What was seen instead, if anything was. */
  readonly breach: (seen: Seen) => string | false | undefined;
}

/** A question about one well-formed call. */
export interface AskedQuestion {
  readonly text: string;
  readonly args: Record<string, unknown>;
  readonly principal: GatePrincipal | null;
  readonly sample: string | undefined;
}

/** A text, and what it is a sample of. */
export type Sample = readonly [name: string, text: string];

/** Every question of a script whose calls are well formed. */
export function questionsOf(exchanges: readonly GateExchange[]): AskedQuestion[] {
  return exchanges.flatMap(({ message: { step }, shown = [] }) => {
    const { calls, as: principal, sample } = step.op === "call" ? step : step.to;
    return shown.flatMap((text, position) =>
      text === null ? [] : { text, args: decodeJson(calls[position]?.args ?? ""), principal, sample },
    );
  });
}

/** The first two samples that have one text. */
export function firstAlike(samples: readonly Sample[]): readonly [Sample, Sample] | undefined {
  for (const [one, other] of groupBy(samples, ([, text]) => text).values()) if (other) return [one, other];
  return undefined;
}

/** Completes "got ...". */
export function describeAlike(alike: readonly [Sample, Sample] | undefined): string | undefined {
  return alike && `the same for ${alike.map(([sample]) => clip(sample)).join(" and ")}: ${clip(alike[0][1])}`;
}
