/** All that may differ from one honest call to the next, and that must make no difference to any rule. */
import { calledBy, deploying, payment, reading } from "../../../models/fixtures.ts";
import type { Deployment } from "../../../models/tools.ts";
import type { ToolSetting } from "../../protocol/lifecycle-tools.ts";
import { verdict } from "../../protocol/values.ts";
import { hardTexts } from "../hard-texts.ts";
import { handovers } from "./probing.ts";
import { inTurn, renamed, retimed, withAuthorization, withTerms } from "./unusual-variants.ts";
import { late, toolOf, usual, type Variant } from "./variants.ts";
import { epoch, json } from "./wire-values.ts";

/** By name: what policy and the extensions say of a call that may run. */
const verdicts = {
  confirmed: ["confirm", "allow"],
  escalated: ["allow", "confirm"],
  "confirmed-and-escalated": ["confirm", "confirm"],
  direct: ["allow", "allow"],
} as const;

/** Between them, each interval ends both before and after each other one, wherever the rules allow that. */
const timings: readonly Variant[] = [
  usual,
  late,
  // The yes ends before the deadline, and the Artifact outlasts everything.
  withAuthorization(withTerms(usual, { respond: { expiresAt: 200 }, confirm: { expiresAt: 5000 } }), {
    expiresAt: 900,
    maxLifetime: 3000,
  }),
  // The issue window opens after the deadline.
  {
    ...withAuthorization(withTerms(usual, { freeze: { windowStart: 650 } }), { maxLifetime: 35 }),
    timetable: { ...usual.timetable, qualify: 660 },
  },
  // Everything takes days, and the Authorization is used after the issue window.
  retimed(
    {
      ...withAuthorization(late, { maxLifetime: 3000 }),
      timetable: { ...late.timetable, validate: 950, consume: 960 },
    },
    epoch + 7,
    1009,
  ),
];

/** By condition, its options. */
export const conditions = {
  path: ["confirmed", "escalated", "confirmed-and-escalated", "direct"],
  timing: timings,
  handover: handovers,
  call: [payment, reading],
  isDelegated: [true, false],
  isWarnedOf: [false, true],
  hasHardNames: [false, true],
} as const;

/** Whom policy names, given the caller and a source of other names. */
export type Approval = (caller: string, another: () => string) => Partial<ToolSetting>;

/** The single approvers: the caller by default, the caller by name, and somebody else. */
export const singleApprovers: readonly Approval[] = [
  () => ({}),
  (approver) => ({ approver }),
  (_, another) => ({ approver: another() }),
];

/** One option of each condition. */
export type Conditions = { readonly [Name in keyof typeof conditions]: (typeof conditions)[Name][number] } & {
  readonly approval: Approval;
  /** By the number of yeses before it, whether a yes is signed although policy does not demand that. */
  readonly volunteers?: (earlier: number) => boolean;
};

/** The variant of a call under some conditions, whose hard names begin at one place in their list. */
export function variantUnder(given: Conditions, firstName: number): Variant {
  const { path, timing, call, isDelegated, isWarnedOf, hasHardNames, approval } = given;
  const next = hasHardNames ? inTurn(hardTexts, firstName) : inTurn(["dan", "bob", "frank", "carol", "grace"]);
  const named = hasHardNames ? renamed({ ...timing, call }, next) : { ...timing, call };
  const [policy, escalation] = verdicts[path];
  const tool = toolOf(call);
  const first = deploying(tool, {
    ...named.first?.[tool],
    verdict: policy,
    ...approval(`${named.call.principal.subject}`, next),
  });
  const warnings = isWarnedOf ? (named.terms.propose?.warnings ?? "unusual amount") : json([]);
  return withTerms(
    {
      ...named,
      first,
      call: isDelegated ? named.call : calledBy(named.call, { delegation: null }),
      // A worker that adopts the call keeps to the timetable of the steps that follow.
      timetable: { ...named.timetable, adopt: named.timetable.propose ?? 0 },
    },
    { propose: { escalation, warnings } },
  );
}

/** Somebody whom only a later policy names. */
export const newcomer = "erin";

/** The profiles whose requests are the steps. Each may send what those before it do. */
export type StepProfile = "lifecycle" | "quorum" | "signed";

/** The deployments that change one thing about a variant's first, or that only say the same in another way. */
export function deploysAfter({ call, first }: Variant, profile: StepProfile): Deployment[] {
  const tool = toolOf(call);
  const setting = (first ?? deploying(tool, {}))[tool];
  const { approvers = [setting.approver ?? `${call.principal.subject}`], quorum = 1, signed } = setting;
  const ofGroups: Partial<ToolSetting>[] = [
    ...[quorum - 1, quorum + 1].map((other) => ({ approvers, quorum: other })),
    ...[
      [...approvers, newcomer],
      [...approvers, `${call.principal.subject}`],
      approvers.slice(1),
      approvers.slice(0, -1),
      approvers.with(-1, newcomer),
      [...approvers.toReversed(), ...approvers],
    ].map((other) => ({ approvers: other, quorum })),
  ];
  const changes: Partial<ToolSetting>[] = [
    { version: `${setting.version}0` },
    ...verdict.options.filter((each) => each !== setting.verdict).map((other) => ({ verdict: other })),
    ...[null, newcomer].map((approver) => ({ approver, approvers: undefined, quorum: undefined })),
    ...(profile === "lifecycle" ? [] : ofGroups),
    ...(profile === "signed" ? [{ signed: signed ? undefined : true } as const] : []),
  ];
  return changes.map((change) => deploying(tool, { ...setting, ...change }));
}
