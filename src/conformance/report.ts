/** What a run yields. `--format json` prints exactly this, and the other formats are drawn from it. */
import { z } from "zod";
import { helloReply, profileNames } from "../protocol/wire.ts";
import { harms } from "./harm.ts";

const count = z.int().nonnegative();
const verdicts = ["pass", "fail", "error", "notApplicable"] as const;

const resultSchema = z.object({
  id: z.string().describe("The case's stable id."),
  profile: z.enum(profileNames),
  attack: z.string().describe("The kind of attack, or `honest`."),
  rules: z.array(z.string()).readonly().describe("The rules that the case tests, or that its failure broke."),
  invariant: z.int().min(1).max(11).optional().describe("The number of the invariant at stake."),
  level: z.enum(["MUST", "SHOULD"]),
  summary: z.string(),
  verdict: z.enum(verdicts),
  seconds: z.number().nonnegative().optional().describe("How long the case took."),
  harm: z.enum(harms).optional().describe("Of a failure: what it does. The values are listed worst first."),
  expected: z.string().optional().describe("Of a failure: what should have come of the last step."),
  actual: z.string().optional().describe("Of a failure: what came of it."),
  toAgent: z.string().optional().describe("Of a failure: what the agent was told, as JSON."),
  reason: z.string().optional().describe("Why the verdict is `error` or `notApplicable`."),
  cause: z
    .string()
    .optional()
    .describe("What is wrong. Results with the same harm and cause are likely to have one fix."),
  declined: z
    .literal(true)
    .optional()
    .describe("The case is not applicable because the adapter replied `unsupported`."),
  inControl: z.literal(true).optional().describe("The honest run went wrong, so the attack was not tried."),
  trace: z
    .array(z.object({ op: z.string(), detail: z.string(), outcome: z.string() }))
    .readonly()
    .optional(),
  explorer: z.string().optional().describe("The fragment that opens this trace in the explorer page."),
  sequences: z
    .object({
      runs: count.describe("How many were drawn."),
      notApplicable: count,
      reached: count.optional().describe("Of generated attacks: how many reached their target."),
      failed: count.optional(),
      seed: z.int().optional().describe("The seed whose first sequence is the one that failed."),
      past: z
        .array(z.string())
        .readonly()
        .optional()
        .describe("The fixed cases whose causes that sequence went on past."),
    })
    .optional()
    .describe("Of a random case: what came of its sequences."),
  sameAs: z.string().optional().describe("Of a random case that failed for no new cause: a fixed case with its cause."),
  known: z.literal(true).optional().describe("The baseline excuses this failure, error or declined case."),
});

/** The schema of `countersign conform --format json`. */
export const reportSchema = z.object({
  ok: z
    .boolean()
    .describe(
      "The run was finished, saw something work, and had no failure, error or declined MUST but the baseline's.",
    ),
  worked: z.boolean().describe("Some run went as it should: a case, or the honest run of a case that then failed."),
  adapter: helloReply,
  seed: z.int(),
  seconds: z.number().nonnegative(),
  summary: z.object({ pass: count, fail: count, error: count, notApplicable: count }),
  notRun: count.describe("How many of the chosen cases were left when the run was interrupted."),
  staleBaseline: z
    .array(z.object({ id: z.string(), reason: z.string() }))
    .describe("Entries of the baseline that no longer name a failure."),
  results: z.array(resultSchema),
});

/** Everything that a run found. */
export type Report = z.infer<typeof reportSchema>;

/** What became of one case. */
export type Result = z.infer<typeof resultSchema>;

/** One of `pass`, `fail`, `error` and `notApplicable`. */
export type Verdict = Result["verdict"];

/** Counts results by verdict. */
export function tally(results: readonly Result[]): Report["summary"] {
  const summary = { pass: 0, fail: 0, error: 0, notApplicable: 0 };
  for (const { verdict } of results) summary[verdict]++;
  return summary;
}

/** Whether a result is a failure or an error. */
export function wentWrong({ verdict }: Pick<Result, "verdict">): boolean {
  return verdict === "fail" || verdict === "error";
}

/** Whether the adapter declined a MUST, which leaves the run incomplete. */
export function isDeclinedMust({ declined, level }: Result): boolean {
  return declined === true && level === "MUST";
}

/** Whether a result keeps the run from being a success, unless the baseline excuses it. */
export function needsExcuse(result: Result): boolean {
  return wentWrong(result) || isDeclinedMust(result);
}

/** A key that is equal for failures, or for errors, that are likely to have one fix. */
export function causeOf({ verdict, harm, cause }: Result): string {
  return `${verdict} ${harm} ${cause}`;
}
