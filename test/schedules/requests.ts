/** The application under test, and what can be asked of it. */
import type { Gate } from "../../src/host/index.ts";

export const host = "billing";
export const principal = { tenant: "acme", subject: "alice", session: "chat-1", delegation: null };

/** Seconds. All but the first are the manual's defaults. */
export const epoch = 1_700_000_000;
export const ttl = 600;
export const toolTimeout = 300;
export const grace = 300;
export const skew = 5;
export const grantTtl = 3600;

/** The agent's three calls, which one grant would cover, and an approver's edit of the first. */
export type CallName = "first" | "second" | "third" | "edit";
export const amounts = { first: 1, second: 2, third: 3 };

export type Policy =
  | "allow"
  | "deny"
  | { readonly verdict: "confirm"; readonly approvers: string[]; readonly quorum: number; readonly yesTtl?: number };

/** How a worker differs from the others, as it may during a deploy. */
export type Deployment =
  | "policy allows"
  | "policy denies"
  | "another approver"
  | "an extension objects"
  | "the resource changed"
  | "another description"
  | "another secret";

/** One call of a gate's public API. `wait` is none: it moves every clock on. */
export interface Request {
  readonly does: keyof typeof methods | "wait";
  /** The first call, unless this says. */
  readonly call?: CallName;
  readonly by?: string;
  readonly grant?: true;
  readonly reason?: string;
  /** The amount of an edit. */
  readonly cents?: number;
  readonly outcome?: "succeeded" | "failed";
  /** What the tool does if this request runs it. Otherwise it returns, or meets a fault. */
  readonly tool?: "throws" | "outlasts its time" | "loses its worker";
  /** Its worker dies once it has written this slot. */
  readonly diesAfter?: string;
  readonly on?: Deployment;
  /** How many seconds its clock is ahead. */
  readonly ahead?: number;
}

/** What a person has of a call from its prompt, and of a grant from its list. */
export interface Handles {
  readonly id?: string;
  readonly digest?: string;
  readonly grant?: string;
  readonly signal: AbortSignal;
}

const person = (subject: string) => ({ tenant: principal.tenant, subject });

function agentCall({ call = "first" }: Request, signal?: AbortSignal) {
  return { principal, key: call, tool: "pay", args: { cents: amounts[call] }, signal };
}

function answer(response: string) {
  return (gate, { by, grant, reason }, { id, digest }) =>
    gate.human.respond({ id, digest, by: person(by), response, grant, reason });
}

export const methods = {
  dispatch: (gate, request, { signal }) => gate.agent.dispatch(agentCall(request, signal)),
  check: (gate, request, { signal }) => gate.agent.check(agentCall(request, signal)),
  find: (gate, request) => gate.agent.find(agentCall(request)),
  prompt: (gate, request) => gate.human.prompt(agentCall(request)),
  pending: (gate, { by }) => gate.human.pending(person(by)),
  yes: answer("affirmative"),
  no: answer("negative"),
  dismiss: answer("dismissed"),
  edit: (gate, { by, cents }, { id, digest }) => gate.human.edit({ id, digest, by: person(by), args: { cents } }),
  withdraw: (gate, { by }, { id }) => (by ? gate.human.withdraw({ id, by: person(by) }) : gate.host.withdraw(id)),
  grants: (gate) => gate.human.grants(person(principal.subject)),
  revoke: (gate, _, { grant }) => gate.host.revoke(grant),
  resume: (gate, _, { id, signal }) => gate.host.resume(id, { signal }),
  history: (gate, _, { id }) => gate.host.history(id),
  calls: (gate) => gate.host.calls(),
  resolve: (gate, { by, outcome }, { id }) => gate.host.resolve(id, { outcome, by, note: "I looked" }),
  prune: (gate) => gate.host.prune({ olderThan: 0 }),
} satisfies Record<string, (gate: Gate, request, handles: Handles) => Promise<unknown>>;

export function policyOn(deployment: Deployment | undefined, usual: Policy): Policy {
  if (deployment === "policy allows") return "allow";
  if (deployment === "policy denies") return "deny";
  return deployment === "another approver" ? { verdict: "confirm", approvers: ["erin"], quorum: 1 } : usual;
}

/** A request in words, such as `yes (by bob, ahead -2)`. */
export function describe({ does, ...more }: Request): string {
  const details = Object.entries(more).map(([name, value]) => (value === true ? name : `${name} ${value}`));
  return details.length > 0 ? `${does} (${details.join(", ")})` : does;
}
