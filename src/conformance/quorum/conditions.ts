/** The conditions of calls that have a group of approvers, or signed yeses. */
import { type Approval, type Conditions, conditions } from "../lifecycle/conditions.ts";
import { pairwise } from "../lifecycle/pairwise.ts";

function group(quorum: number, others: number, { withCaller = false } = {}): Approval {
  return (caller, another) => ({
    approvers: [...Array.from({ length: others }, another), ...(withCaller ? [caller] : [])],
    quorum,
  });
}

/** The conditions that these profiles add to. `lifecycle` has every timing, so two will do. */
const shared = {
  ...conditions,
  path: ["confirmed", "escalated", "direct"],
  timing: conditions.timing.slice(2, 4),
} as const;

/** Calls with a group, among which each two conditions meet in every way. */
export const groupCalls: readonly Conditions[] = pairwise({
  ...shared,
  approval: [group(1, 3), group(2, 2, { withCaller: true }), group(2, 2), group(3, 4)],
});

const signing = [
  { signed: true },
  { volunteers: () => true },
  { volunteers: (earlier: number) => earlier === 0 },
  { volunteers: (earlier: number) => earlier > 0 },
] as const;

/** The same, where policy demands signatures, or where all or some of the approvers sign although it does not. */
export const signedCalls: readonly Conditions[] = pairwise({
  ...shared,
  path: ["confirmed", "escalated"],
  approval: [() => ({}), group(2, 2, { withCaller: true }), group(3, 3)],
  signing,
}).map(({ signing, approval, ...rest }) =>
  "signed" in signing
    ? { ...rest, approval: (caller, another) => ({ ...approval(caller, another), signed: true }) }
    : { ...rest, approval, ...signing },
);
