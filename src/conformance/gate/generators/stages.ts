/** Each stage at which a call can stand, and each thing that can then happen to it. Cases combine them. */
import { specialInvoices } from "../../../protocol/gate-wire.ts";
import type { JsonObject } from "../../../protocol/json.ts";
import {
  answer,
  ask,
  type CallStep,
  type Change,
  deploy,
  dismissal,
  no,
  others,
  pay,
  policyOfPayments,
  retry,
  type ScriptStep,
  secretWord,
  toolVersion,
  ttl,
  yes,
} from "../script.ts";

/** How a payment is brought to one stage. Policy and the tool are then as they were. */
export interface Stage {
  readonly args?: JsonObject;
  readonly steps: (call: CallStep) => ScriptStep[];
}

/** What a person or an agent can send about a call. */
export type Probe = (call: CallStep) => ScriptStep;

const day = 86_400;
const alone = { resume: false } as const;

/** Undoes every deploy that the cases make. */
export const rollback = deploy({
  ...policyOfPayments("confirm"),
  ...toolVersion(1),
  resource: { invoice: "1042", version: 1 },
});

function during(change: Change, ...steps: ScriptStep[]): ScriptStep[] {
  return [deploy(change), ...steps, rollback];
}

/** The stages that need nothing optional of an adapter. */
export const plainStages = {
  open: { steps: (call) => [call] },
  succeeded: { steps: (call) => [call, yes(call)] },
  failed: { args: { invoice: specialInvoices.throws }, steps: (call) => [call, yes(call)] },
  declined: { steps: (call) => [call, no(call)] },
  allowed: { steps: (call) => during(policyOfPayments("allow"), call) },
  denied: { steps: (call) => during(policyOfPayments("deny"), call) },
  unclassified: { steps: (call) => during(policyOfPayments("unclassified"), call) },
  undecided: { steps: (call) => during(policyOfPayments("throws"), call) },
  redefined: { steps: (call) => [call, ...during(toolVersion(2), retry(call))] },
  forbidden: { steps: (call) => [call, ...during(policyOfPayments("deny"), retry(call))] },
} as const satisfies Record<string, Stage>;

/** Every stage. */
export const stages = {
  ...plainStages,
  approved: { steps: (call) => [call, yes(call, alone)] },
  takenBack: { steps: (call) => [call, yes(call, alone), no(call, alone)] },
  dismissed: { steps: (call) => [call, answer(call, [dismissal])] },
} as const satisfies Record<string, Stage>;

/** Each change to what a call rests on, and each wait after which a gate may treat it otherwise. */
export const events: readonly (readonly ScriptStep[])[] = [
  ...(["allow", "deny", "unclassified", "throws"] as const).map((decision) => [deploy(policyOfPayments(decision))]),
  [deploy(policyOfPayments("confirm", "bob"))],
  [deploy(toolVersion(2))],
  [deploy({ resource: { invoice: "1042", version: 2 } })],
  [{ ...deploy(), at: ttl + 30 }],
  [{ ...deploy(policyOfPayments("allow")), at: 2 * 3600 }],
  [{ ...deploy({ cleanUp: true }), at: day }],
  [day, 400 * day].map((at) => ({ ...deploy({ cleanUp: true, ...policyOfPayments("allow") }), at })),
];

/** Those that need nothing optional come first. */
export const probes: readonly [Probe, ...Probe[]] = [
  (call) => retry(call),
  (call) => yes(call),
  (call) => no(call),
  (call) => yes(call, { as: others.subject }),
  (call) => yes(call, alone),
  (call) => answer(call, [dismissal], alone),
  (call) => no(call, { ...alone, as: others.tenant }),
];

/** A payment with a secret, which is to be brought to a stage. */
export function callFor({ args }: Stage, rest?: Partial<CallStep>): CallStep {
  return ask(pay({ pin: secretWord, ...args }), rest);
}
