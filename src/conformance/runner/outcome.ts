/** How one run of one script ended. */
import type { Row } from "../../verify/trace/lines.ts";
import type { Finding } from "../case.ts";

/** A script's verdict, and the grounds for it. */
export type ScriptEnding =
  | { readonly verdict: "pass" }
  | { readonly verdict: "fail"; readonly finding: Finding }
  | { readonly verdict: "error"; readonly reason: string; readonly cause: string }
  | { readonly verdict: "notApplicable"; readonly reason: string; readonly declined?: true };

/** An ending, and what led to it. */
export type Outcome = ScriptEnding & {
  /** A pass keeps none. */
  readonly trace: readonly Row[];
  /** Whether a generated attack reached its target. */
  readonly reached?: boolean;
  /** The fixed cases whose causes a random sequence met, and went on past. */
  readonly past?: readonly string[];
};

/** Thrown through a script to end it early. */
export class EarlyEnding extends Error {
  readonly ending: ScriptEnding;
  /** Whether the adapter sent an `error` reply, and so is still in step. */
  readonly isErrorReply: boolean;

  constructor(ending: ScriptEnding, isErrorReply = false) {
    super("reason" in ending ? ending.reason : ending.verdict);
    this.ending = ending;
    this.isErrorReply = isErrorReply;
  }
}
