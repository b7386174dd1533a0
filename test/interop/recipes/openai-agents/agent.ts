/** The agent of both recipes, with the SDK's `needsApproval`, and a guardrail for what policy denies. */
import { Agent, ToolGuardrailFunctionOutputFactory as guardrail, type RunContext, tool } from "@openai/agents";
import type { Application, Login } from "../../../../src/adapter/kit/index.ts";

/** The run's context, which is saved with its state. */
export type Caller = Pick<Login, "principal">;

export function agentOf({ tools, policy }: Application, unclassified: "allow" | "deny"): Agent<Caller> {
  const guard = (name: string) =>
    (policy(name) ?? unclassified) === "deny" ? guardrail.rejectContent("Denied.") : guardrail.allow();
  const registered = tools.map(({ name, description, schema, run }) =>
    tool({
      name,
      description,
      // Strict mode cannot express optional or free-form arguments, and without it the tool does its own parsing.
      strict: false,
      parameters: { type: "object", properties: {}, required: [], additionalProperties: true },
      needsApproval: async () => policy(name) === "confirm",
      inputGuardrails: [{ name: "policy", run: async () => guard(name) }],
      execute: (args, runContext?: RunContext<Caller>) => run(schema.parse(args), runContext?.context.principal),
    }),
  );
  return new Agent({ name: "Billing", tools: registered });
}
