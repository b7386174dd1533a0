/** The registry and the policy of a world: the fixed tools of the `lifecycle` profile, and what a deploy can change. */
import type { ToolName, ToolSetting } from "../src/protocol/lifecycle-tools.ts";
import { onceEach } from "./once-each.ts";
import { type Each, namesOf, type Of, type readings } from "./values.ts";

/** The version of each tool, and what policy says about its calls. */
export type Deployment = Readonly<Record<ToolName, ToolSetting>>;

/** What a worker reads about its call from a deployment. */
export function liveFor(call: Of<"Call">, deployment: Deployment): Each<typeof readings> {
  return readingsUnder(deployment)(call);
}

const readingsUnder = onceEach((deployment: Deployment) => onceEach((call: Of<"Call">) => read(call, deployment)));

function read(call: Of<"Call">, deployment: Deployment): Each<typeof readings> {
  const tool: ToolName = call.tool === "pay_invoice" ? "pay_invoice" : "read_invoice";
  const {
    version,
    verdict,
    approver,
    approvers = [approver ?? call.principal.subject],
    quorum = 1,
    signed,
  } = deployment[tool];
  const { invoice }: { invoice: string } = JSON.parse(call.arguments);
  return {
    registry: `${tool}@${version}`,
    policy: { kind: "Policy", verdict, approvers: namesOf(approvers), quorum, signed: signed ? "yes" : "no" },
    keys: namesOf(signed ? approvers.map((_, index) => `key-${index + 1}`) : []),
    scope: scope(tool, `invoice/${invoice}`),
  };
}

/** A scope. Capabilities go by the names of the tools that declare them; several of either are joined by `+`. */
export function scope(capabilities: string, resources: string): Of<"Scope"> {
  return { kind: "Scope", capabilities, resources };
}
