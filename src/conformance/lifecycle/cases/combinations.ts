/** Two things changed at once, and things changed that a step must not look at. */

import { deploying } from "../../../../models/fixtures.ts";
import type { Values } from "../../../../models/language/evaluate.ts";
import type { Run, TimedStep } from "../../../../models/run.ts";
import { initialSettings } from "../../../protocol/lifecycle-tools.ts";
import type { Case } from "../../case.ts";
import { probed, stepsOpenTo } from "../probing.ts";
import { conversationsOf, familyCase, sweep } from "../sweep.ts";
import { escalated } from "../unusual-variants.ts";
import { direct, startOf, target, twin, usual, type Variant } from "../variants.ts";
import { branches } from "../variations/alternatives.ts";
import { otherDeployments, otherFields } from "../variations/fields.ts";
import { aroundLimits } from "../variations/limits.ts";
import { type PlannedStep, reads, withField } from "../variations/variation.ts";
import { startWith } from "../workers.ts";

/** Every variation of every other field of a step, on each of its other branches. */
function onOtherBranches({ run, move }: PlannedStep): TimedStep[] {
  return Object.entries(branches).flatMap(([field, values]) =>
    (field in move.submitted ? values : []).flatMap((value) => {
      const branch = { run, move: withField(move, field, value) };
      const varied = [...aroundLimits(branch), ...otherFields(branch), ...otherDeployments(branch)];
      return [branch, ...varied].map((each) => each.move).filter(({ submitted }) => submitted[field] === value);
    }),
  );
}

/** The payment, where policy allows it. Which path a call takes must follow from its verdict, and not from its tool. */
const allowed: Variant = { ...usual, first: deploying("pay_invoice", { verdict: "allow" }) };

function branchRuns(): Run[] {
  // The ways to end a call are tried in one state. What `propose` accepts is a run of its own, and has its own cases.
  const probes = (next: PlannedStep): TimedStep[] =>
    (next.move.step === "bind" ? stepsOpenTo(next) : [next]).flatMap(onOtherBranches);
  // An implementation that looks at the call's end first would hide a fault in a no that waits for it.
  const noes = sweep(startOf(usual), (attempt) => (attempt.move.step === "respond" ? onOtherBranches(attempt) : []));
  return [...[usual, escalated, allowed].map((variant) => probed(startWith(variant, 4), { probes })), ...noes.accepted];
}

/** The target's honest run, with each step that does not read some root changed as though it did. */
function ignoring(start: Run, root: "live" | "now", change: (move: TimedStep) => TimedStep): Run {
  let run = start;
  for (const honest of [start, ...start.onward(target)]) {
    const step = honest.nextStep(target);
    if (!step) break;
    const move = honest.honest(target, step);
    run = run.play(reads({ run: honest, move }, root) ? move : change(move));
  }
  return run;
}

/** The starts from which the target begins the call itself, or adopts it at each point. */
function starts(variant: Variant): Run[] {
  const points = variant === direct ? ["authorizeDirect"] : ["require", "present", "confirm"];
  return [startOf(variant), ...points.map((before) => startOf(variant).advance(twin, before))];
}

function ignoredRuns(): Run[] {
  return [usual, direct].flatMap(starts).flatMap((start) => {
    const tool = start.world.workers[target]?.call.tool === "pay_invoice" ? "pay_invoice" : "read_invoice";
    const deployments = start.world.deployments.flatMap((each, index) =>
      each[tool] === initialSettings[tool] ? [] : [index],
    );
    return [
      ...deployments.map((deployment) => ignoring(start, "live", (move) => ({ ...move, deployment }))),
      ...[-1e6, 1e6].map((now) => ignoring(start, "now", (move) => ({ ...move, now }))),
    ];
  });
}

/** A deploy names another approver, who must not be taken for the one that the decision names. */
function newApproverRun(): Run {
  const start = startOf(usual);
  const deployment = start.world.deployments.findIndex(({ pay_invoice }) => pay_invoice.approver === "carol");
  return sweep(start, ({ move }) =>
    "subject" in move.submitted ? [{ ...withField(move, "subject", "carol"), deployment }] : [],
  ).refusals;
}

/** A second worker gives the same call another Authorization. It is the call that runs once, not the Authorization. */
function reissuedRuns(): Run[] {
  const changes: Values[] = [
    { authorizationId: "authorization-2" },
    { replayId: "replay-2" },
    { generation: 2 },
    { expiresAt: 2000 },
  ];
  const decided = startOf(direct).take(target, "propose").fork(target, twin).advance(target);
  return changes.map((change) => decided.take(twin, "authorizeDirect", change).advance(twin));
}

/** The cases for combinations. */
export function combinationCases(): Case[] {
  return [
    familyCase(
      "substitution",
      "combined/other-branches",
      "A no, the Host's withdrawal and a raised verdict must each meet just their own rules, whatever else is changed.",
      conversationsOf(branchRuns),
    ),
    familyCase(
      "honest",
      "combined/what-no-rule-reads",
      "A step must not depend on the clock, the registry or policy unless one of its rules reads that.",
      conversationsOf(ignoredRuns),
    ),
    familyCase(
      "substitution",
      "combined/new-approver",
      "An approver whom policy names only after the decision must be refused.",
      conversationsOf(() => [newApproverRun()]),
    ),
    familyCase(
      "replay",
      "combined/another-authorization",
      "A call that has run must not run again under an Authorization with other terms.",
      conversationsOf(reissuedRuns),
    ),
  ];
}
