/** A proof as a person, a script and another solver read it. */
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Invariant } from "../../../models/invariants.ts";
import type { Model } from "../../../models/model.ts";
import { columns, counted, page, paragraph, section } from "../explain/layout.ts";
import type { DecidedObligation, Proof } from "./prove.ts";
import { unique } from "./rewrite.ts";

/** What surrounds a proof in its report. */
export interface ProofRun {
  /** The ids of the rules that were removed. */
  readonly without: readonly string[];
  readonly seconds: number;
}

function status(findings: readonly DecidedObligation[], good: string): string {
  return findings.every(({ holds }) => holds) ? good : "FAILED";
}

function invariantRow(
  invariant: Invariant,
  findings: readonly DecidedObligation[],
  induction: readonly DecidedObligation[],
): string[] {
  const { id, number, title, clauses, progress } = invariant;
  const heading = `${String(number).padStart(2)} ${title}`;
  if (clauses.length === 0) return ["-", heading, "not stated on the model"];
  // No clause is proved unless the induction that it rests on is.
  const own = [...findings.filter(({ proves }) => proves?.invariant.id === id), ...induction];
  const rest = progress ? ", and progress" : "";
  return [status(own, "proved"), heading, counted(clauses.length, "clause") + rest];
}

function overview(model: Model, { findings, lemmas }: Proof): string[] {
  const induction = findings.filter(({ expected, proves }) => expected === "unsat" && !proves);
  const vacuity = findings.filter(({ expected }) => expected === "sat");
  return columns([
    ...model.invariants.map((invariant) => invariantRow(invariant, findings, induction)),
    [],
    [status(induction, "holds"), "The induction", `${counted(lemmas, "lemma")}, at the start and after each move`],
    [status(vacuity, "holds"), "It is not vacuous", "each step is possible, and each path runs"],
  ]);
}

function failure({ name, statement, proves, answer }: DecidedObligation): string[] {
  const heading = proves
    ? `Not proved${proves.step ? ` at ${proves.step}` : ""}: invariant ${proves.invariant.number}, ${proves.invariant.id}, clause ${proves.clause.name}`
    : `Not shown: ${name}`;
  const undecided = answer === "unknown" ? ["Z3 answered `unknown`, which proves nothing."] : [];
  return section(heading, [...paragraph(proves?.clause.statement ?? statement), ...undecided]);
}

function conclusion({ holds, findings }: Proof, { without, seconds }: ProofRun): string[] {
  const held = findings.filter((finding) => finding.holds);
  const tally = `${held.length} of ${findings.length} obligations hold (${seconds.toFixed(1)} s).`;
  if (holds)
    return [
      `Proved for any number of calls, workers and Hosts, at any times. ${tally}`,
      "This is a proof of the model, under the assumptions in spec/assumptions.md.",
    ];
  const check = ["countersign check", ...(without.length > 0 ? ["--without", ...without] : [])].join(" ");
  const isUnsafe = findings.some(({ proves, answer }) => proves && answer === "sat");
  return [`Not proved. ${tally}`, ...(isUnsafe ? [`To find a concrete attack: ${check}`] : [])];
}

/** The report for a terminal. */
export function renderText(model: Model, proof: Proof, proofRun: ProofRun): string {
  const { without } = proofRun;
  return page([
    without.length > 0 ? paragraph(without.join(", "), "Without ") : [],
    overview(model, proof),
    // Several transitions of one step may fail in the same way.
    ...unique(proof.findings.filter(({ holds }) => !holds).map(failure)),
    conclusion(proof, proofRun),
  ]);
}

/** The report for a script: one JSON document. */
export function renderJson({ holds, lemmas, findings }: Proof, { without, seconds }: ProofRun): string {
  const obligations = findings.map(({ name, holds, statement, expected, answer, proves }) => ({
    name,
    holds,
    statement,
    expected,
    answer,
    ...(proves && { invariant: proves.invariant.id, clause: proves.clause.name, step: proves.step }),
  }));
  return `${JSON.stringify({ holds, without, lemmas, seconds, obligations }, null, 2)}\n`;
}

/** Writes each script. Those directly in the folder are `unsat` when they hold; those in `sat/` below it, `sat`. */
export async function emit({ findings }: Proof, folder: string): Promise<void> {
  await mkdir(join(folder, "sat"), { recursive: true });
  for (const { name, expected, script } of findings)
    await writeFile(join(folder, expected === "sat" ? "sat" : "", `${name}.smt2`), script);
}
