import { z } from "zod";
import {
  type AgentCall,
  createGate,
  defineTool,
  type GateEvent,
  type GateOptions,
  type Response,
  type Tool,
} from "../../../src/host/index.ts";
import { memoryStore } from "../../../src/stores/memory.ts";

export const alice = { tenant: "acme", subject: "alice", session: "chat-1" };
export const bob = { tenant: "acme", subject: "bob", session: "chat-2" };
export const carol = { tenant: "acme", subject: "carol", session: "chat-3" };
export const secret = "0123456789abcdef0123456789abcdef";
export const start = 1_700_000_000;
export const never = () => new Promise<never>(() => {});

/** A sealed record with one character changed. */
export const flip = (text: string, at: number) =>
  text.slice(0, at) + (text[at] === "A" ? "B" : "A") + text.slice(at + 1);

export const payment = z.object({ to: z.string(), n: z.number().default(1), more: z.unknown().optional() });

export function call(changes: Partial<AgentCall> = {}): AgentCall {
  return { principal: alice, key: "c1", tool: "pay", args: { to: "x", n: 5 }, ...changes };
}

/** A gate with one tool, `pay`, that needs confirmation. `deploy` starts another worker on the same store. */
export function application(options: Partial<GateOptions> = {}, tool: Partial<Tool> = {}) {
  const runs: unknown[] = [];
  const events: GateEvent[] = [];
  const clock = { now: start };
  const store = options.store ?? memoryStore();

  function deploy(changes: Partial<GateOptions> = {}, toolChanges: Partial<Tool> = {}) {
    const pay = defineTool({
      description: "Pay someone",
      schema: payment,
      run: () => "paid",
      ...tool,
      ...toolChanges,
    } as Tool);
    const run: Tool["run"] = (args, details) => {
      runs.push(structuredClone(args));
      return pay.run(args, details);
    };
    const gate = createGate({
      host: "billing",
      secret,
      store,
      tools: { pay: { ...pay, run }, refund: { ...pay, run } },
      risk: { pay: "confirm", refund: "confirm" },
      clock: () => clock.now,
      onEvent: (event) => events.push(event),
      ...options,
      ...changes,
    });
    const status = async (sent = call()) => (await gate.agent.dispatch(sent)).status;
    async function ask(sent = call()) {
      await gate.agent.dispatch(sent);
      const prompt = await gate.human.prompt(sent);
      if (!prompt) throw new Error("expected a question");
      return prompt;
    }
    const answer = (
      { id, digest }: { id: string; digest: string },
      response: unknown = "affirmative",
      by = alice,
      more = {},
    ) => gate.human.respond({ id, digest, by, response: response as Response, ...more });
    return { ...gate, status, ask, answer, approve: async (sent = call()) => answer(await ask(sent)) };
  }
  const faults = () => events.flatMap((event) => (event.type === "fault" ? [event.message] : []));
  return { ...deploy(), deploy, runs, events, faults, clock, store };
}
