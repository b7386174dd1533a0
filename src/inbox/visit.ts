/** One request by a person who is logged in: what every page is made from. */
import type { HumanSide, Person } from "../host/index.ts";
import type { Passkeys } from "../passkeys/index.ts";
import { Rejection } from "./http.ts";

/** The one side of a gate that the inbox uses. */
export interface InboxGate {
  readonly human: HumanSide;
}

export interface Visit {
  readonly request: Request;
  readonly query: URLSearchParams;
  /** The path at which the inbox is mounted, with no slash at its end. */
  readonly base: string;
  readonly by: Person;
  /** By name. An inbox's only gate has the empty name. */
  readonly gates: ReadonlyMap<string, InboxGate>;
  readonly passkeys: Passkeys | undefined;
  readonly context: () => unknown;
  readonly onError: (error: unknown) => void;
}

/** A call or a grant, and the name of its gate. */
export interface Target {
  readonly gate: string;
  readonly id: string;
}

/** The address of one of the inbox's pages. Empty parameters are left out. */
export function link({ base }: Visit, page: string, parameters: Partial<Target & Extras> = {}): string {
  const query = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value));
  return `${base}/${page}${query.size > 0 ? `?${query}` : ""}`;
}

type Extras = Record<"after" | "as", string>;

/** What the request's address names. */
export function targetOf({ query, gates }: Visit): { readonly target: Target; readonly human: HumanSide } {
  const target = { gate: query.get("gate") ?? "", id: query.get("id") ?? "" };
  const human = gates.get(target.gate)?.human;
  if (!human) throw new Rejection(404, "This inbox has no gate of that name.");
  return { target, human };
}

/** What each gate gave, and the names of those that failed. */
export interface FromGates<Value> {
  readonly found: (Value & { readonly gate: string })[];
  readonly failed: string[];
}

/** Asks every gate, so that one whose store is down hides no other's calls. A later page of a list is of one gate. */
export async function fromGates<Value extends object>(
  visit: Visit,
  ask: (human: HumanSide, after: string | undefined) => Promise<Value>,
): Promise<FromGates<Value>> {
  const after = visit.query.get("after") ?? undefined;
  const only = after === undefined ? undefined : targetOf(visit).target.gate;
  const gates = [...visit.gates].filter(([gate]) => only === undefined || gate === only);
  const results = await Promise.allSettled(gates.map(([, { human }]) => ask(human, after)));
  const all: FromGates<Value> = { found: [], failed: [] };
  for (const [index, result] of results.entries()) {
    const gate = gates[index]?.[0] ?? "";
    if (result.status === "fulfilled") all.found.push({ ...result.value, gate });
    else if (after !== undefined && result.reason instanceof TypeError) throw new Rejection(400, staleLink);
    else {
      visit.onError(result.reason);
      all.failed.push(gate);
    }
  }
  return all;
}

const staleLink = "This link to a later page no longer works. Start from the first page.";
