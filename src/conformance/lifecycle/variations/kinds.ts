/** The changes that can be made to a step of any call, sorted into kinds. Those of one kind mostly meet the same rule. */
import type { TimedStep } from "../../../../models/run.ts";
import { type Composite, isComposite, namesIn, type Value } from "../../../../models/values.ts";
import { at } from "../../../../models/world.ts";
import { fieldOf } from "../../../verify/trace/edit.ts";
import { groupBy } from "../../group-by.ts";
import { newcomer } from "../conditions.ts";
import { json } from "../wire-values.ts";
import { alternatives } from "./alternatives.ts";
import { evidenceFields, wrongEvidence } from "./evidence.ts";
import { aroundLimits } from "./limits.ts";
import { type PlannedStep, tried, withField } from "./variation.ts";

/** Changes of one kind. They are made only if they are asked for. */
export type ChangesOfAKind = () => readonly TimedStep[];

/** For each limit that a step's rules set, the nearest step beyond it. */
export function beyondLimits(attempt: PlannedStep): TimedStep[] {
  const byLimit = groupBy(aroundLimits(attempt), ({ limitOf, label }) => `${limitOf} ${label.split("-")[0]}`);
  return [...byLimit.values()].flatMap(
    (sides) => sides.find((side) => tried(side).broken.some(({ id }) => id === side.limitOf))?.move ?? [],
  );
}

/** Each time that the worker holds or submits, a second to either side of it, and times far from them all. */
function notableTimes({ run, move }: PlannedStep): number[] {
  const { shapes, steps } = run.model;
  const held = Object.values(run.retainedBy(move.worker))
    .filter(isComposite)
    .flatMap((value) =>
      Object.entries(shapes[value.kind]?.fields ?? {}).map(([field, [sort]]) => [sort, value[field]]),
    );
  const submitted = Object.entries(steps[move.step]?.fields ?? {}).map(([field, { sort }]) => [
    sort,
    move.submitted[field],
  ]);
  const times = [...held, ...submitted].flatMap(([sort, time]) => (sort === "time" ? [Number(time)] : []));
  return [...new Set([move.now, ...times])]
    .flatMap((time) => [time - 1, time, time + 1])
    .concat(move.now - 4000, move.now + 4e6);
}

/** The clock, at each notable time. A step must mind only those that its own rules name. */
export function otherClocks(attempt: PlannedStep): TimedStep[] {
  return notableTimes(attempt).map((now) => ({ ...attempt.move, now }));
}

/** The signature that the approver who answers would make with a key. */
export function signatureOn({ run, move }: PlannedStep, key: string): Composite {
  const { subject = null } = move.submitted;
  const facts = run.held(move.worker, "facts") ?? null;
  return { kind: "Signature", key, keyHolder: subject, facts, subject, response: "affirmative" };
}

/** By what is wrong with them, signatures in the place of an answer's own. The first kind has nothing wrong. */
export function otherSignatures(attempt: PlannedStep): ChangesOfAKind[] {
  const { run, move } = attempt;
  if (move.step !== "respond") return [];
  const { signature, subject } = move.submitted;
  const own = isComposite(signature) ? signature : signatureOn(attempt, "spare key");
  const others = people(attempt)
    .flat()
    .filter((each) => each !== subject);
  const facts = [...run.world.workers.keys()].flatMap((worker) => run.held(worker, "facts") ?? []);
  const changes: Record<string, Value>[][] = [
    // A key may go by any name, a signer's included.
    ["spare key", ...others].map((key) => ({ key })),
    namesIn(run.held(move.worker, "endorsement")?.keys).map((key) => ({ key })),
    others.map((keyHolder) => ({ keyHolder })),
    others.map((other) => ({ subject: other })),
    others.map((other) => ({ keyHolder: other, subject: other })),
    [null, ...new Set(facts)].filter((other) => other !== own.facts).map((other) => ({ facts: other })),
    ["negative", "dismissed", "", null, json(true), json(["affirmative"])].map((response) => ({ response })),
  ];
  return [
    ...changes.map((kind) => () => kind.map((change) => withField(move, "signature", { ...own, ...change }))),
    () => [withField(move, "signature", null)],
  ];
}

/** By their part in a call: its caller, those who have agreed, those who yet may, and people who have none. */
export function people({ run, move }: PlannedStep): string[][] {
  const { host, principal } = at(run.world.workers, move.worker).call;
  const { tenant, subject, session, delegation } = principal;
  // An outsider may go by a name that means something else in this call.
  const outsiders = [newcomer, "", "host", "*", host, tenant, session, delegation].filter(
    (name) => typeof name === "string",
  );
  const signers = namesIn(run.held(move.worker, "endorsement")?.signers);
  const approvers = namesIn(fieldOf(run.held(move.worker, "decision"), "policy.approvers"));
  return [[`${subject}`], [...signers], approvers.filter((each) => !signers.includes(each)), outsiders];
}

function otherValues(attempt: PlannedStep, field: string, sort: string | undefined): (readonly Value[])[] {
  const was = attempt.move.submitted[field];
  if (sort === "time") return [notableTimes(attempt)];
  if (sort === "integer") return [[Number(was) - 1, Number(was) + 1, 0]];
  if (field === "subject") return people(attempt);
  const values = Object.values(alternatives[field] ?? {});
  // Each kind of Authority meets a rule of its own.
  return field === "authority" ? values.map((value) => [value]) : [values];
}

/** Each kind of change to what a step submits, but for its signature. */
export function otherSubmissions(attempt: PlannedStep): ChangesOfAKind[] {
  const { run, move } = attempt;
  const evidence = evidenceFields(move.step);
  const setting = (field: string, values: readonly Value[]): TimedStep[] =>
    values.filter((value) => value !== move.submitted[field]).map((value) => withField(move, field, value));
  const wholly = (lender: number): TimedStep[] => {
    if (!run.hasEvidenceFor(lender, move.step)) return [];
    return [{ ...move, submitted: run.honest(move.worker, move.step, lender).submitted }];
  };
  const ofFields = Object.entries(run.model.steps[move.step]?.fields ?? {}).flatMap(
    ([field, { sort }]): ChangesOfAKind[] => {
      const taking = evidence.find((each) => each.field === field);
      if (!taking) return otherValues(attempt, field, sort).map((values) => () => setting(field, values));
      return (taking.sealed ? [false, true] : [false]).map(
        (forge) => () => setting(field, wrongEvidence(attempt, taking, forge)),
      );
    },
  );
  // What another call submits agrees with itself, so only what this worker retained can tell it apart.
  const strangers = (): number[] =>
    [...run.world.workers.keys()].filter((worker) => run.state.store[worker] !== run.state.store[move.worker]);
  return evidence.length > 1 ? [...ofFields, () => strangers().flatMap(wholly)] : ofFields;
}
