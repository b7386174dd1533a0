/** What the `canonical` op is asked, and the right replies. The oracle is not the code under test: it is `canonicalize`. */
import canonicalize from "canonicalize";
import { decodeJson } from "../../protocol/decode.ts";
import type { RefusalCode } from "../../protocol/refusals.ts";
import type { Case } from "../case.ts";
import { accepted, converse, type Exchange, refused, scripted } from "../lifecycle/exchange.ts";

/** A text that has no fault must come back in its canonical form. */
export function canonicalOf(text: string): Exchange {
  return { request: { op: "canonical", text }, expect: { ...accepted, text: String(canonicalize(decodeJson(text))) } };
}

/** A text must be refused with one of some codes. */
export function refusalOf(text: string, ...codes: RefusalCode[]): Exchange {
  return { request: { op: "canonical", text }, expect: refused(...codes) };
}

/** The honest run that every refusal departs from. */
export const control: Case["run"] = converse("encoding", () => [canonicalOf("{}")]);

/** A case of many questions that do not depend on each other. A trace shows only the one that was answered wrongly. */
export function manyQuestions(
  name: string,
  summary: string,
  questions: () => readonly Exchange[],
  refusal?: RefusalCode,
): Case {
  const claim = refusal ? { attack: "intake", refusals: [refusal], control } : { attack: "honest" };
  return { id: `encoding/${name}`, rules: [], level: "MUST", summary, ...claim, ...scripted("encoding", questions) };
}
