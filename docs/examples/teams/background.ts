import { type CallSummary, createGate, defineTool, type Store, startWorker } from "countersign-protocol";
import { z } from "zod";

/** Where a team's chat takes messages, and where its people answer. */
interface Addresses {
  readonly webhook: string;
  readonly inbox: string;
}

const deploy = defineTool({
  description: "Deploy a release",
  schema: z.object({ release: z.string() }),
  run: ({ release }) => `deployed ${release}`,
});

/** Each of the team's processes calls this. Its agents then dispatch with `background: true`, and need not come back. */
export function startService(store: Store, { webhook, inbox }: Addresses) {
  // The message holds none of the agent's words, and nothing that can approve: only a link to a page behind the login.
  async function post(approver: string, { tool }: CallSummary): Promise<void> {
    const body = JSON.stringify({ to: approver, text: `A call of ${tool} waits for your answer: ${inbox}` });
    const headers = { "content-type": "application/json" };
    const reply = await fetch(webhook, { method: "POST", headers, body, signal: AbortSignal.timeout(10_000) });
    if (!reply.ok) throw new Error(`the chat answered ${reply.status}`);
  }

  const gate = createGate({
    host: "releases",
    secret: process.env.COUNTERSIGN_SECRET,
    store,
    tools: { deploy },
    risk: { deploy: { verdict: "confirm", approvers: ["bob", "carol"], ttl: 7 * 24 * 60 * 60 } },
    async onEvent(event) {
      if (event.type === "asked") await post(event.approver, event.call);
      if (event.type === "answered") worker.wake();
      if (event.type === "fault") console.error(event.message, event.cause);
    },
  });
  const worker = startWorker(gate, { onResult: (call, result) => console.log(call.key, result.status) });
  return { gate, worker };
}
