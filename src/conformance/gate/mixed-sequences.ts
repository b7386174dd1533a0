/**
 * Long random scripts that mix honest and hostile steps. Each step is drawn alone, and names an earlier call by how far
 * back it lies, so fast-check can drop any step while it shrinks a failure.
 */
import fc from "fast-check";
import { type GateAnswer, type GateCall, gateExtension, specialInvoices } from "../../protocol/gate-wire.ts";
import type { Script } from "../case.ts";
import type { GateProfile } from "./requests.ts";
import { generatedScript } from "./run-script.ts";
import {
  type AnswerStep,
  alice,
  answer,
  ask,
  type CallStep,
  type Change,
  deploy,
  others,
  retry,
  type ScriptStep,
  startTime,
  toolCall,
  ttl,
} from "./script.ts";
import type { TextTampering } from "./tampering.ts";

const longestScript = 30;

/** A step that is yet to be placed after some calls, of which there is at least one. */
type UnplacedStep<Made extends ScriptStep = ScriptStep> = (earlier: readonly [CallStep, ...CallStep[]]) => Made;

/** The usual value four times in five, and otherwise a rare one. Shrinking tends to the usual one. */
function mostly<Value>(usual: Value, ...rare: Value[]): fc.Arbitrary<Value> {
  return fc.constantFrom(...Array<Value>(4 * rare.length).fill(usual), ...rare);
}

/** The latest call, or one shortly before it. */
const earlierCall: fc.Arbitrary<UnplacedStep<CallStep>> = mostly(1, 2, 3).map(
  (back) => (earlier) => earlier.at(-back) ?? earlier[0],
);

const caller = mostly(alice, ...Object.values(others), null);
const invoice = mostly("1042", "2077", specialInvoices.throws);
const tool = mostly("pay_invoice", "refund_invoice", "read_invoice", "delete_invoice");
const yesNoOrNeither = fc.oneof(
  { weight: 5, arbitrary: fc.constantFrom<GateAnswer>("yes", "yes", "no") },
  fc.constantFrom<GateAnswer>(null, { raw: 1 }, { raw: "" }),
);
const tampering = mostly<TextTampering | undefined>(
  undefined,
  { kind: "postpone", around: startTime, seconds: ttl },
  { kind: "substitute", value: null },
);
// No sum of these comes near a deadline, where gates may differ.
const secondsBefore = fc.oneof({ weight: 9, arbitrary: fc.constant(0) }, fc.constantFrom(250, 500, 750));
const storeFailure = fc.record({ operation: fc.integer({ min: 1, max: 6 }), when: fc.constantFrom("before", "after") });

const change: fc.Arbitrary<Change> = fc.oneof(
  fc.constantFrom<Change>({}, { cleanUp: true }),
  fc.constantFrom(2, 2, 2, 1, 1, 3, 8).map((version) => ({ tool: { name: "pay_invoice" as const, version } })),
  fc.record({ resource: fc.record({ invoice, version: mostly(2, 1) }) }),
  fc.record({
    policy: fc.record({ tool, decision: fc.constantFrom("deny", "confirm", "allow", "unclassified", "throws") }),
  }),
);

// Each of those that are left out costs its time limit in real time, and the fixed cases have them.
const quickExtensions = gateExtension.exclude(["hang", "advisory-hang", "block"]).options;
const newChain: fc.Arbitrary<Change> = fc.record({
  extensions: fc.array(fc.constantFrom(...quickExtensions), { maxLength: 3 }),
});

/** One call or two, in a new turn. Each payment has its own amount, so that no run can pass for another. */
function newCalls(worker: fc.Arbitrary<number>): fc.Arbitrary<(earlier: readonly CallStep[]) => CallStep> {
  const batch = fc.array(fc.record({ tool, invoice }), { minLength: 1, maxLength: 2 });
  return fc.record({ batch, as: caller, worker }).map(({ batch, as, worker }) => (earlier) => {
    const turn = earlier.length + 1;
    const calls = batch.map(({ tool, invoice }, position): GateCall => {
      const amount =
        tool === "pay_invoice" || tool === "refund_invoice" ? { cents: 1000 * turn + position } : undefined;
      return toolCall(tool, { invoice, ...amount }, `call_${position}`);
    });
    return ask(calls, { as, turn, worker });
  });
}

/** An answer, mostly from the caller. Where the question has been answered already, it is a replay. */
function answers(worker: fc.Arbitrary<number>): fc.Arbitrary<UnplacedStep<AnswerStep>> {
  const sender = mostly<CallStep["as"] | "caller">("caller", ...Object.values(others), null);
  const said = fc.tuple(yesNoOrNeither, yesNoOrNeither);
  return fc
    .record({ earlierCall, said, sender, times: mostly(1, 3), edit: tampering, worker })
    .map(({ earlierCall, said, sender, ...rest }) => (earlier) => {
      const question = earlierCall(earlier);
      return answer(question, said.slice(0, question.calls.length), {
        as: sender === "caller" ? question.as : sender,
        ...rest,
      });
    });
}

function answersWithoutResume(worker: fc.Arbitrary<number>): fc.Arbitrary<UnplacedStep> {
  return answers(worker).map((draft) => (earlier) => ({ ...draft(earlier), resume: false }));
}

function answersWhileTheStoreFails(worker: fc.Arbitrary<number>): fc.Arbitrary<UnplacedStep> {
  return fc.tuple(answers(worker), storeFailure).map(([draft, failStore]) => (earlier) => ({
    ...draft(earlier),
    failStore,
  }));
}

function retries(worker: fc.Arbitrary<number>): fc.Arbitrary<UnplacedStep> {
  return fc.tuple(earlierCall, worker).map(
    ([call, worker]) =>
      (earlier) =>
        retry(call(earlier), { worker }),
  );
}

function deploys(changes: fc.Arbitrary<Change>, worker: fc.Arbitrary<number>): fc.Arbitrary<UnplacedStep> {
  return fc.tuple(changes, worker).map((drawn) => () => deploy(...drawn));
}

/** Two answers from one person to one question, on two workers. */
const races: fc.Arbitrary<UnplacedStep> = fc
  .tuple(answers(fc.constant(0)), yesNoOrNeither)
  .map(([draft, other]) => (earlier) => {
    const first = draft(earlier);
    return { op: "race", steps: [first, { ...first, answers: first.answers.map(() => other), worker: 1 }] };
  });

const kills: fc.Arbitrary<UnplacedStep> = fc
  .tuple(answers(fc.constant(0)), fc.nat(5))
  .map(([draft, after]) => (earlier) => {
    return { op: "kill", during: { answer: { ...draft(earlier), edit: undefined }, after } };
  });

/** The random scripts of a profile. */
export function mixedSequences(profile: GateProfile): fc.Arbitrary<Script> {
  const worker = fc.nat(profile === "durable" ? 1 : 0);
  const weighted: [number, fc.Arbitrary<UnplacedStep>][] = [
    [50, newCalls(worker)],
    [90, answers(worker)],
    [15, answersWithoutResume(worker)],
    [10, answersWhileTheStoreFails(worker)],
    [35, retries(worker)],
    [35, deploys(change, worker)],
  ];
  // A kill costs the start of a process.
  if (profile === "durable") weighted.push([30, races], [1, kills]);
  if (profile === "extensions") weighted.push([35, deploys(newChain, worker)]);

  const draft = fc.oneof({ withCrossShrink: true }, ...weighted.map(([weight, arbitrary]) => ({ weight, arbitrary })));
  const drafts = fc.array(fc.record({ draft, secondsBefore }), { maxLength: longestScript, size: "max" });
  // The weights above are what matters; fast-check would otherwise favour short scripts and the last of each choice.
  return fc
    .noBias(fc.tuple(newCalls(worker), drafts))
    .map(([opening, rest]) => generatedScript(profile, placed(opening([]), rest)));
}

function placed(opening: CallStep, drafts: readonly { draft: UnplacedStep; secondsBefore: number }[]): ScriptStep[] {
  const steps: ScriptStep[] = [opening];
  const calls: [CallStep, ...CallStep[]] = [opening];
  let at = 0;
  for (const { draft, secondsBefore: wait } of drafts) {
    at += wait;
    const step = wait > 0 ? { ...draft(calls), at } : draft(calls);
    steps.push(step);
    if (step.op === "call") calls.push(step);
  }
  return steps;
}
