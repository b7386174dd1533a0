/**
 * A call's key, from its place in the conversation. The provider's id has no part in it: some providers reuse ids, and
 * others make new ones each time that a turn is delivered.
 */
import { hash } from "node:crypto";
import { canonicalJson } from "../protocol/canonical.ts";
import { decodeJson } from "../protocol/decode.ts";
import { copyJson, isJsonObject } from "../protocol/json.ts";
import { isOpen } from "./results.ts";

/** A call in a history. */
export interface MadeCall {
  readonly tool: string;
  readonly input: unknown;
  /** What the model was told, if that was an error. */
  error?: string | undefined;
  /** The call's key, if the history has it. */
  key?: string | undefined;
}

/** A user's message, or one response of the model, in any framework. */
export interface Utterance {
  readonly role: "user" | "assistant";
  readonly text: string;
  readonly calls: readonly MadeCall[];
}

/** Which call of the gate's a call of the model's is. */
export interface CallAddress {
  readonly key: string;
  /** If this call's question has been through the conversation and left it open: when that was. */
  readonly waitingSince?: "this turn" | "an earlier turn" | undefined;
}

/** A key, short enough to be carried, from whatever tells a call apart. */
export function keyOf(position: string): string {
  return hash("sha256", position, "base64url").slice(0, 22);
}

/** Equal for two calls that have the same tool and input. */
export function likenessOf({ tool, input }: Pick<MadeCall, "tool" | "input">): string {
  return keyOf(JSON.stringify([tool, canonicalInput(input)]));
}

/**
 * The place of a call that the model makes after this history. If the model was last told that the same call is still
 * open, this is that call again: it needs no second question, and the first one's yes runs it.
 *
 * @param occurrence How many calls just like it come before it in the model's response.
 */
export function placeOf(history: readonly Utterance[], call: MadeCall, occurrence: number): CallAddress {
  let likeness: string | undefined;
  const isAlike = (made: MadeCall): boolean => {
    likeness ??= likenessOf(call);
    return likenessOf(made) === likeness;
  };
  const turnStart = history.findLastIndex(({ role }) => role === "user");
  let waitingSince: CallAddress["waitingSince"];
  let firstMade = history.length;
  for (const [index, { calls }] of [...history.entries()].reverse()) {
    const alike = calls.filter((made) => made.tool === call.tool && isAlike(made));
    if (alike.length === 0) continue;
    const { error = "", key } = alike[occurrence] ?? {};
    const [status = ""] = error.split(":", 1);
    if (!isOpen(status)) break;
    if (status === "confirmation_required" || status === "ready")
      waitingSince ??= index > turnStart ? "this turn" : "an earlier turn";
    if (key) return { key, waitingSince };
    firstMade = index;
  }
  return { key: keyOf(`${positionAfter(history.slice(0, firstMade))}#${occurrence}`), waitingSince };
}

/**
 * A digest of where a response stands: what was said up to the user's last message, and which calls have been made. A
 * count would not do, since a sliding window reuses counts. Stored calls were keyed by it, so it must never change.
 *
 * It names what it reads, because all else can differ between two deliveries of one turn, and a call would then run
 * twice: ids, providers' metadata, the model's new wording, results, the time in a system message, signed links.
 */
export function positionAfter(history: readonly Utterance[]): string {
  const turnStart = history.findLastIndex(({ role }) => role === "user");
  const landmarks = history.flatMap(({ role, text, calls }, index) => {
    if (role === "user") return [[role, text]];
    const made = calls.map(({ tool, input }) => ["call", tool, canonicalInput(input)]);
    return text && index < turnStart ? [[role, text], ...made] : made;
  });
  return keyOf(JSON.stringify(landmarks));
}

/** The same before and after a trip through a browser or a database. A framework may empty an invalid input. */
function canonicalInput(input: unknown): string {
  const asItIs = copyJson(input, { exactNumbers: true });
  const read = asItIs.ok ? asItIs : copyJson(decodeJson(JSON.stringify(input ?? null)), { exactNumbers: true });
  return canonicalJson(read.ok && isJsonObject(read.value) ? read.value : {});
}
