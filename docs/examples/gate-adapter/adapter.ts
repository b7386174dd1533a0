import { serveAdapter } from "countersign-protocol/adapter";
import { Gate } from "./gate.ts";

serveAdapter({
  implementation: "my-gate 0.1",
  recipe: "state on the server",
  yes: true,
  no: false,

  // For each case, and again after each deploy. Only `storage` survives a deploy.
  start: ({ tools, policy, storage, ttl, now }) =>
    new Gate({ tools, policy, store: storage(() => new Map()), ttl, clock: now }),

  // The model has emitted some calls.
  async call(gate, { principal, turn, calls }) {
    const replies = await Promise.all(
      calls.map(({ id, tool, args }) => gate.call(principal, `${turn}/${id}`, tool, args)),
    );
    return {
      shown: replies.map(({ question }) => question?.text ?? null),
      carried: replies.map(({ question }) => question?.id ?? null),
      toAgent: replies.map(({ result }) => result),
    };
  },

  // Answers have arrived. An attack may have edited `carried` into anything.
  async answer(gate, { principal, carried, answersTo }) {
    const results = answersTo(carried).map(({ question, value }) => gate.answer(principal, question, value));
    return { toAgent: await Promise.all(results) };
  },
});
