import { createGate } from "../../../src/host/index.ts";
import { memoryStore } from "../../../src/stores/memory.ts";

export const alice = { tenant: "acme", subject: "alice", session: "chat-1" };

/** A gate with one tool, `act`, that needs confirmation. `deploy` starts another worker on the same store. */
export function application(tool, options = {}) {
  const store = memoryStore();
  const runs = [];
  const events = [];
  const callOf = (args) => ({ principal: alice, key: "c1", tool: "act", args });

  function deploy(changes = {}) {
    const gate = createGate({
      host: "support",
      secret: "0123456789abcdef0123456789abcdef",
      store,
      tools: { act: { description: "Act", run: (args) => void runs.push(args), ...tool, ...changes } },
      risk: { act: "confirm" },
      clock: () => 1_700_000_000,
      onEvent: (event) => events.push(event),
      ...options,
    });
    const send = (args) => gate.agent.dispatch(callOf(args));
    async function ask(args) {
      const result = await send(args);
      const prompt = await gate.human.prompt(callOf(args));
      if (!prompt) throw new Error(`expected a question, got ${JSON.stringify(result)}`);
      return prompt;
    }
    async function approve(args) {
      const { id, digest } = await ask(args);
      await gate.human.respond({ id, digest, by: alice, response: "affirmative" });
    }
    return { gate, listing: gate.agent.tools[0], send, ask, approve };
  }

  const first = deploy();
  /** What the tool gets when one worker asks and another runs. */
  async function ran(args) {
    await first.approve(args);
    await deploy().send(args);
    return runs.at(-1);
  }
  return { ...first, deploy, ran, runs, events };
}
