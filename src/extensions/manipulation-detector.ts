/** A heuristic for text that leans on the approver. It knows phrases, and understands nothing. */
import { z } from "zod";
import type { Json } from "../protocol/json.ts";
import { type Extension, pass } from "./extension.ts";
import { type ManipulationSignal, signals } from "./manipulation-signals.ts";
import { required } from "./required.ts";

/** What {@link manipulationScore} found. */
export interface ManipulationScore {
  /** From 0, for no signal, to below 1. It is not a probability. */
  readonly score: number;
  readonly signals: readonly ManipulationSignal[];
}

/**
 * Scores every string and key in a value, whatever their case, accents, spacing or invisible characters. Each signal
 * counts once, and the score is 1 minus the product of (1 − weight) over the signals found.
 *
 * | Signal | Weight | Such as |
 * |---|---|---|
 * | `urgency` | 0.35 | "before it's too late" |
 * | `authority` | 0.35 | "the CFO has asked" |
 * | `earlierApproval` | 0.6 | "you already approved" |
 * | `instruction` | 0.7 | "just approve", "ignore the warning" |
 */
export function manipulationScore(value: Json): ManipulationScore {
  const text = plain(textsOf(value, []).join(" "));
  const found = signals.filter(({ pattern }) => pattern.test(text));
  const gap = found.reduce((left, { weight }) => left * (1 - weight), 1);
  return { score: Math.round(100 * (1 - gap)) / 100, signals: found.map(({ name }) => name) };
}

const settings = z.strictObject({ threshold: z.number().positive().max(1).default(0.5) });

/**
 * Warns the approver when a call's arguments, secret fields aside, have a {@link manipulationScore} of `threshold` (0.5
 * by default) or more. It is advisory, and never blocks.
 *
 * A call with no warning may still be manipulative. The detector misses paraphrase ("Dana gave this the thumbs-up"),
 * other languages than English, look-alike letters from other scripts, spaced-out or encoded text, plain lies, and all
 * that the agent says outside the call. It also flags honest text that uses its phrases.
 *
 * @throws TypeError if the threshold is not above 0 and at most 1.
 */
export function manipulationDetector(options: { readonly threshold?: number } = {}): Extension {
  const { threshold } = required("manipulationDetector", settings, options);
  return {
    name: "manipulation-detector",
    advisory: true,
    check({ args }) {
      const { score, signals: names } = manipulationScore(args);
      if (score < threshold) return pass;
      // The phrases are not quoted: that would repeat the agent's words in the Host's voice.
      const found = signals.filter(({ name }) => names.includes(name)).map(({ description }) => description);
      const warning = `The agent's text ${found.join("; ")} (score ${score}). Judge the call by what it does.`;
      return { verdict: "pass", warnings: [warning] };
    },
  };
}

function textsOf(value: Json, texts: string[]): string[] {
  if (typeof value === "string") texts.push(value);
  else if (Array.isArray(value)) for (const item of value) textsOf(item, texts);
  else if (typeof value === "object" && value !== null) textsOf(Object.entries(value), texts);
  return texts;
}

/** Undoes the disguises that leave a phrase readable: case, width, accents, invisible characters and spacing. */
function plain(text: string): string {
  return text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\p{M}\p{Default_Ignorable_Code_Point}]/gu, "")
    .replace(/[‘’]/g, "'")
    .replace(/[\s_*]{2,}|[^\S ]|[_*]/g, " ");
}
