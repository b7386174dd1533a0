/** What a tool's value, or its error, says of its outcome. */
import type { Settlement } from "../lifecycle/records.ts";
import { messageOf } from "./events.ts";

/** How a tool ended, as its own worker knows it. */
export type ToolReport = Omit<Settlement, "at">;

/**
 * Thrown by a tool to say exactly how it ended. Without it, a tool that throws has `failed`, unless it may still take
 * effect. Its outcome is `unknown` if it throws after its `signal` has aborted, or throws an `AbortError`, a
 * `TimeoutError`, a broken connection's error, or something that was caused by one of those.
 */
export class ToolError extends Error {
  override readonly name = "ToolError";
  /** `unknown` if the call may have taken effect, as when a request went out and no reply came. */
  readonly outcome: "failed" | "unknown";
  /** JSON for the agent, which the result carries as `value`. */
  readonly value: unknown;

  /**
   * @example
   * throw new ToolError("The bank did not reply", { outcome: "unknown", cause });
   */
  constructor(
    message: string,
    options: ErrorOptions & { readonly outcome?: "failed" | "unknown"; readonly value?: unknown } = {},
  ) {
    super(message, options);
    this.outcome = options.outcome ?? "failed";
    this.value = options.value;
  }
}

/** The most bytes of JSON that are recorded as a tool's value. */
const largestValue = 8 * 2 ** 20;

/** The most characters that are kept of an error's message. */
const longestMessage = 64 * 2 ** 10;

export function reportOfValue(value: unknown): ToolReport {
  const result = jsonOf(value);
  if (result === undefined) return { outcome: "succeeded", unrecorded: "not JSON" };
  return isTooLarge(result)
    ? { outcome: "succeeded", result, unrecorded: "too large" }
    : { outcome: "succeeded", result };
}

/** A tool that was interrupted has not failed: what it had already sent may still take effect. */
export function reportOfError(
  thrown: unknown,
  { wasAborted, hasSecrets }: { readonly wasAborted: boolean; readonly hasSecrets: boolean },
): ToolReport {
  // An error's message can repeat the arguments.
  const result = hasSecrets ? undefined : messageOf(thrown).slice(0, longestMessage).toWellFormed();
  try {
    if (!(thrown instanceof ToolError)) {
      return { outcome: wasAborted || isInterruption(thrown) ? "unknown" : "failed", result };
    }
    const value = thrown.value === undefined ? undefined : jsonOf(thrown.value);
    return { outcome: thrown.outcome === "failed" ? "failed" : "unknown", result, value };
  } catch {
    // Even to look at what was thrown can throw.
    return { outcome: "unknown", result };
  }
}

/** A report without a value that is too large to record. The caller that ran the tool still gets that value. */
export function toRecord(report: ToolReport): ToolReport {
  if (report.unrecorded) return { ...report, result: undefined };
  return report.value !== undefined && isTooLarge(report.value) ? { ...report, value: undefined } : report;
}

function isTooLarge(text: string): boolean {
  return Buffer.byteLength(text) > largestValue;
}

/** How the platform reports that an operation was given up, or that a connection broke once it had been made. */
const interruptions = new Set<unknown>([
  "AbortError",
  "TimeoutError",
  "ECONNRESET",
  "EPIPE",
  "UND_ERR_SOCKET",
  "UND_ERR_HEADERS_TIMEOUT",
  "UND_ERR_BODY_TIMEOUT",
]);

function isInterruption(thrown: unknown, depth = 0): boolean {
  if (typeof thrown !== "object" || thrown === null || depth > 10) return false;
  const { name, code, cause }: { name?: unknown; code?: unknown; cause?: unknown } = thrown;
  return interruptions.has(name) || interruptions.has(code) || isInterruption(cause, depth + 1);
}

function jsonOf(value: unknown): string | undefined {
  try {
    return JSON.stringify(value ?? null, losingNothing);
  } catch {
    return undefined;
  }
}

/** `JSON.stringify` would throw on a BigInt, and write a Map, a Set or a stream as `{}`. */
function losingNothing(_: string, value: unknown): unknown {
  if (typeof value === "bigint") return String(value);
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  if (Symbol.iterator in value || Symbol.asyncIterator in value) throw new TypeError("expected JSON");
  return value;
}
