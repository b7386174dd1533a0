/**
 * What really happened in one schedule: who asked for what, whose claims the store accepted, and what the tool did.
 * No sealed record is opened. A claim says by its listing which status it gives the call; writes.ts judges whether its
 * request had the right to that, and results.ts and events.ts whether everyone was then told the truth.
 */
import { readArguments } from "../../../src/host/intake.ts";
import { Call } from "../../../src/kernel/index.ts";
import { amounts, type CallName, host, type Policy, principal, type Request, skew } from "../requests.ts";

/** A request in progress. */
export interface Attempt {
  readonly request: Request;
  /** The step and its own clock's time at which it began. */
  began: number;
  beganAt: number;
  /** The faults that it was dealt. */
  readonly faults: Set<"store" | "application" | "abort" | "death">;
  /** The steps of a `Lifecycle` that it is in the middle of. */
  readonly steps: string[];
  /** Each slot that it won, as `first.end`. */
  readonly won: string[];
  /** The events that its claims call for, and that it has not sent yet. */
  readonly owed: { readonly event: string; isOptional?: boolean }[];
  /** How many calls it ended, and how many it pruned. */
  ended: number;
  pruned: number;
  /** The call whose tool it started. */
  ran?: CallName;
  reportedFault?: boolean;
}

export interface Yes {
  readonly by: string;
  readonly step: number;
  readonly wantsGrant: boolean;
}

/** A call's status from one step on. `until` is when its time is up. */
export interface State {
  readonly step: number;
  readonly status: string;
  readonly until?: number;
}

/** Its arrays are replaced and never changed, so that a shallow copy is a snapshot. */
export interface CallFacts {
  readonly name: CallName;
  cents?: number;
  id?: string;
  digest?: string;
  /** What it needs in order to run, and the deployment that proposed it. */
  needs?: Policy | "grant";
  proposedOn?: Request["on"];
  deadline?: number;
  yeses: readonly Yes[];
  isAffirmed?: boolean;
  lapsed?: number;
  states: readonly State[];
  /** The latest time on any clock that wrote to it. */
  latest: number;
  end?: { readonly step: number; readonly status: string; readonly by: Request };
  /** Whether a no has ruled out the grant that a yes to it could make. */
  isGrantRefused?: boolean;
  runs: number;
  /** How the tool really ended. It is `unknown` if it threw after an abort. */
  tool?: "succeeded" | "failed" | "unknown";
  hasTimedOut?: boolean;
  resolvedBy?: string;
  pruned?: number;
}

export interface GrantFacts {
  readonly storeId: string;
  readonly from: CallName;
  readonly made: number;
  readonly until: number;
  id?: string;
  uses: readonly { readonly call: CallName; readonly step: number }[];
  ended?: number;
}

const storeIds = Object.entries(amounts).map(([key, cents]) => {
  const call = new Call({
    host,
    principal,
    key,
    tool: "pay",
    arguments: readArguments({ cents }).value.canonical.digest,
  });
  return [call.consumptionId, key as CallName] as const;
});

export class Facts {
  readonly policy: Policy;
  /** How many calls the tool's grant allows, if it offers one. */
  readonly grantUses: number | undefined;
  readonly calls: Record<CallName, CallFacts>;
  readonly grants: GrantFacts[];
  /** The calls' names, by their ids in the store. */
  readonly names: Map<string, CallName>;
  /** Each no that was acknowledged. */
  noes: readonly { readonly call: CallName; readonly began: number }[];
  readonly violations: string[] = [];
  /** Counts everything that happens, on any worker. */
  step: number;

  constructor({ policy, grantUses, calls, grants = [], names, noes = [], step = 0 }: Partial<Facts>) {
    const copy = (name: CallName): CallFacts =>
      calls ? { ...calls[name] } : { name, cents: amounts[name], yeses: [], states: [], latest: 0, runs: 0 };
    this.policy = policy;
    this.grantUses = grantUses;
    this.calls = { first: copy("first"), second: copy("second"), third: copy("third"), edit: copy("edit") };
    this.grants = grants.map((grant) => ({ ...grant }));
    this.names = new Map(names ?? storeIds);
    this.noes = noes;
    this.step = step;
  }

  /** Notes a violation unless the condition holds. To throw would only hand the gate an error. */
  demand(condition: unknown, violation: string): void {
    if (!condition) this.violations.push(violation);
  }

  callOf({ call = "first" }: Request): CallFacts {
    return this.calls[call];
  }

  get stored(): CallFacts[] {
    return Object.values(this.calls).filter(({ states }) => states.length > 0);
  }
}

export const statusOf = (call: CallFacts): string | undefined => call.states.at(-1)?.status;

/** Every state that a call has been in since a request began. `undefined` stands for not being stored. */
export function statesSince({ began }: Attempt, { states }: CallFacts): (State | undefined)[] {
  const first = states.findLastIndex(({ step }) => step < began);
  return first < 0 ? [undefined, ...states] : states.slice(first);
}

export const approversOf = ({ needs }: CallFacts): string[] => (typeof needs === "object" ? needs.approvers : []);

/** Whether a request's clock is further behind the call's records than the manual allows for. */
export const isFarBehind = ({ beganAt }: Attempt, call: CallFacts): boolean => beganAt < call.latest - skew;
