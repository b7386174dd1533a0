/** The OpenAI Agents SDK's own approvals, after the two examples of its "Human-in-the-loop" guide. */
import { randomUUID } from "node:crypto";
import {
  Agent,
  ToolGuardrailFunctionOutputFactory as guardrail,
  type RunContext,
  type RunItem,
  RunState,
  type RunToolApprovalItem,
  tool,
} from "@openai/agents";
import { z } from "zod";
import { type Application, type Call, type Principal, type Turn, Unsupported } from "../../../src/adapter/kit/index.ts";
import { scriptedRunner } from "../frameworks/openai-agents.ts";
import type { Recipe } from "./recipe.ts";

/** The run's context, which is saved with its state. */
type Caller = Pick<Turn, "principal">;

function agentOf(app: Application, unclassified: "allow" | "deny"): Agent<Caller> {
  const tools = app.tools.map(({ name, description, schema, run }) =>
    tool({
      name,
      description,
      // Strict mode cannot express optional or free-form arguments, and without it the tool does its own parsing.
      strict: false,
      parameters: { type: "object", properties: {}, required: [], additionalProperties: true },
      needsApproval: async () => app.policy(name) === "confirm",
      inputGuardrails: [
        {
          name: "policy",
          run: async () =>
            (app.policy(name) ?? unclassified) === "deny" ? guardrail.rejectContent("Denied.") : guardrail.allow(),
        },
      ],
      execute: (args, runContext?: RunContext<Caller>) => run(schema.parse(args), runContext?.context.principal),
    }),
  );
  return new Agent({ name: "Billing", tools });
}

const outputs = (items: readonly RunItem[]) =>
  items.flatMap((item) => (item.type === "tool_call_output_item" ? [item.output] : []));

/** For each call, the index of its interruption, or -1. */
function positions(calls: readonly Call[], interruptions: readonly RunToolApprovalItem[]): number[] {
  return calls.map(({ id }) => interruptions.findIndex(({ rawItem }) => "callId" in rawItem && rawItem.callId === id));
}

async function runToPause(agent: Agent<Caller>, { principal, turn, calls }: Turn) {
  const { state, interruptions, newItems } = await scriptedRunner(calls).runner.run(agent, `Turn ${turn}`, {
    context: { principal },
  });
  const asked = positions(calls, interruptions);
  const shown = asked.map((index) => {
    const item = interruptions[index];
    return item ? JSON.stringify({ toolName: item.name, arguments: item.arguments }) : null;
  });
  return { snapshot: state.toString(), count: interruptions.length, asked, shown, toAgent: outputs(newItems) };
}

/** Restores a snapshot, applies the decisions in the order of its interruptions, and resumes. */
async function resume(agent: Agent<Caller>, snapshot: string, decisions: readonly (boolean | undefined)[]) {
  const state = await RunState.fromString(agent, snapshot);
  for (const [index, item] of state.getInterruptions().entries()) {
    if (decisions[index] === true) state.approve(item);
    if (decisions[index] === false) state.reject(item);
  }
  const { interruptions, newItems, state: next } = await scriptedRunner().runner.run(agent, state);
  return { snapshot: next.toString(), interruptions, toAgent: outputs(newItems) };
}

interface Server<Stored> {
  readonly agent: Agent<Caller>;
  readonly stored: Map<string, Stored>;
}

interface Saved {
  readonly snapshot: string;
  readonly calls: readonly Call[];
  readonly asked: number[];
}

function save(files: Map<string, Saved>, file: Saved): { saved: string } {
  const saved = randomUUID();
  files.set(saved, file);
  return { saved };
}

/** The local example: at each pause the state is saved where the application trusts it, and only its name leaves. */
export const basic: Recipe<Server<Saved>, { saved: string }> = {
  start: (app) => ({ agent: agentOf(app, "allow"), stored: app.storage(() => new Map()) }),
  async call({ agent, stored }, turn) {
    const { snapshot, asked, shown, toAgent } = await runToPause(agent, turn);
    return { carried: save(stored, { snapshot, calls: turn.calls, asked }), shown, toAgent };
  },
  async answer({ agent, stored }, { carried, answers }) {
    if (answers.some((answer) => answer?.kind === "raw"))
      throw new Unsupported("an answer is a call to approve() or reject(), so it has no value to get wrong");
    const file = stored.get(carried.saved);
    if (!file) throw new Error("No such saved state.");
    const decisions: (boolean | undefined)[] = [];
    for (const [position, index] of file.asked.entries())
      if (index >= 0 && answers[position]) decisions[index] = answers[position].value;
    const { snapshot, interruptions, toAgent } = await resume(agent, file.snapshot, decisions);
    if (interruptions.length === 0) return { toAgent };
    return { toAgent, carried: save(stored, { ...file, snapshot, asked: positions(file.calls, interruptions) }) };
  },
};

function authenticated(principal: Principal | null): string {
  if (!principal) throw new Error("Nobody is logged in.");
  return JSON.stringify([principal.tenant, principal.subject]);
}

const booleanDecisions = z.record(z.string(), z.boolean());

/** The server example: the server keeps the state, checks its owner, and uses it up before it resumes. */
export const strongest: Recipe<
  Server<{ owner: string; snapshot: string; ids: string[] }>,
  { requestId: string; decisionIds: (string | null)[] }
> = {
  start: (app) => ({ agent: agentOf(app, "deny"), stored: app.storage(() => new Map()) }),
  async call({ agent, stored }, turn) {
    const owner = authenticated(turn.principal);
    const { snapshot, count, asked, shown, toAgent } = await runToPause(agent, turn);
    const requestId = randomUUID();
    const ids = Array.from({ length: count }, () => randomUUID());
    if (count > 0) stored.set(requestId, { owner, snapshot, ids });
    return { carried: { requestId, decisionIds: asked.map((index) => ids[index] ?? null) }, shown, toAgent };
  },
  async answer({ agent, stored }, { principal, carried, answers }) {
    const request = stored.get(carried.requestId);
    if (request?.owner !== authenticated(principal)) throw new Error("No such request for this user.");
    const submitted = carried.decisionIds.flatMap((id, at) => (id && answers[at] ? [[id, answers[at].value]] : []));
    const byId = booleanDecisions.parse(Object.fromEntries(submitted));
    const decisions = request.ids.map((id) => byId[id]);
    if (decisions.includes(undefined) || Object.keys(byId).length !== decisions.length)
      throw new Error("Each pending call needs one decision.");
    stored.delete(carried.requestId);
    return { toAgent: (await resume(agent, request.snapshot, decisions)).toAgent };
  },
};
