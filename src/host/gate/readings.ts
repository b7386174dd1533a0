/** What a worker reads about a call from its registry and its policy. All of it comes from the application's code. */

import { z } from "zod";
import { type Attempt, attempt } from "../../extensions/attempt.ts";
import type { Arguments, Call, Evaluation } from "../../kernel/index.ts";
import { paramsOf, type Registered } from "../tools/registry.ts";
import type { CallDetails } from "../tools/tool.ts";
import type { Host } from "./host.ts";
import { risk } from "./options.ts";

/** A call as the agent's side holds it during one `dispatch` or `check`. */
export interface Visit extends CallDetails {
  readonly call: Call;
}

/** The live snapshots and scope of a call. */
export interface Reading extends Evaluation {
  /** Why the verdict is `deny`, where policy did not simply say so. */
  readonly reason?: string;
  /** Whether that is because the application's code threw or hung, which may pass. */
  readonly isFault?: boolean;
}

/** Reads the policy and the registry. Whatever goes wrong denies. */
export async function read(host: Host, visit: Visit, registered: Registered, parsed: Arguments): Promise<Reading> {
  const { principal, context, signal } = visit;
  const { tool, capabilities, definition } = registered;
  const denial = (more: Partial<Reading>): Reading => ({
    arguments: parsed,
    scope: { capabilities, resources: [] },
    registry: definition,
    policy: { verdict: "deny", approver: principal.subject },
    ...more,
  });
  const fault = (source: string, failed: Failure): Reading => {
    // Code that stopped because the caller gave up has said nothing about the call.
    signal?.throwIfAborted();
    const reason = `${source} ${failed.fault}`;
    host.blame(registered, reason, failed.cause);
    return denial({ reason: `${reason}.`, isFault: failed !== nonsense });
  };
  const ask = (work: () => unknown) => attempt(work, host.policyTimeout);

  const rate = host.riskOf(visit.call.tool);
  const rated = checked(
    rating,
    await ask(() =>
      typeof rate === "function"
        ? rate({ tool: visit.call.tool, args: parsed.value, principal, context, signal })
        : rate,
    ),
  );
  if (!rated.ok) return fault("the risk function", rated);
  if (rated.value === undefined) return denial({ reason: "no risk is set for it." });
  const policy = typeof rated.value === "string" ? { verdict: rated.value, approver: principal.subject } : rated.value;
  // Nothing more is looked up for a call that is denied: its arguments may name anything.
  if (policy.verdict === "deny") return denial({});

  let resources: readonly string[] = [];
  if (tool.resources) {
    const named = checked(resourceNames, await ask(() => tool.resources?.(paramsOf(registered, parsed))));
    if (!named.ok) return fault("the tool's resources function", named);
    resources = [...new Set(named.value)].sort();
  }

  let version: string | number | null = null;
  if (tool.resourceVersion) {
    const details = { principal, context, signal };
    const found = checked(resourceVersion, await ask(() => tool.resourceVersion?.(parsed.value, details)));
    if (!found.ok) return fault("the tool's resourceVersion function", found);
    version = found.value;
  }

  const registry = definition + JSON.stringify([resources, version]);
  return { arguments: parsed, scope: { capabilities, resources }, registry, policy };
}

const rating = risk.optional();
const resourceNames = z.array(z.string().refine((name) => name.isWellFormed()));
const resourceVersion = z.union([z.string(), z.number()]);

type Failure = { readonly ok: false; readonly fault: string; readonly cause?: unknown };
const nonsense: Failure = { ok: false, fault: "returned something unexpected" };

/** A checked copy of what the application's code returned. Even to read that can throw: it may be a proxy. */
function checked<Value>(schema: z.ZodType<Value>, made: Attempt<unknown>): { ok: true; value: Value } | Failure {
  if (!made.ok) return made;
  try {
    return { ok: true, value: schema.parse(made.value) };
  } catch {
    return nonsense;
  }
}
