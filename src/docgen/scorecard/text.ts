/** The parts of the scorecard that no run changes. */

export const introduction = `We ran the [\`gate\` profile](../spec/gate-profile.md) on the approval features of real frameworks, with a scripted model. A *recipe* is one
documented way of using a framework: the basic one is what its docs show first, and the strongest is the safest that they offer.

These are differences from our specification, which none of these projects set out to follow. Many are choices that
their docs state, or leave to the application on purpose. One cause can fail many cases, so the counts are no ranking.
The cases and the gate are both ours, so the last column is no independent test. It shows only that the gate loses nothing
inside a framework.`;

export const identity = `**Checks of identity belong to the recipe.** No framework here has a login, so who may answer depends on what the
application hands it. A basic recipe takes nothing from the login: the id of the run or thread comes back from the client.
A strongest recipe takes what its docs have a place for: *the user* is the tenant and subject, *the thread* is the tenant
and conversation, and *the principal* is all of those and the delegation. That choice moves a score, and the cases that
depend on it are under [Any approver](#any-approver).`;

export const limits = `- An application can add any of the missing checks. A verdict is about one recipe, with nothing added.
- Hosted and durable runtimes are not judged, such as the AI SDK's \`WorkflowAgent\` and LangChain's servers. LangChain,
  LangGraph and Mastra run on their in-memory storage.
- MCP has no agent loop, so its requests go straight to the server's HTTP handler. Its client is taken to parse the
  model's arguments, and to show the message as plain text.
- An MCP client that does not send \`countersign/key\` makes each first request a new call, with Countersign too.
- Where a framework has no word for "deny" (LangChain's and LangGraph's middleware, Mastra, MCP), a denied tool is not registered.
- The AI SDK is judged with the history held by the client, which its docs call the standard pattern. An application
  that keeps the history on its server is not open to what a client can edit or resend.
- Only the AI SDK's recipes append a message after an answer, since the others have no history to append it to.
- LangChain's policy is given as a \`when\` function, which fails closed. A tool that \`interruptOn\` does not list runs.
- The fixed tools have optional and free-form arguments, so in OpenAI Agents they are not in strict mode.
- Random sequences are not counted, nor the cases that make thousands of calls.`;

export const sources = `What the page says of a framework's docs, or of their silence, is about these.

| Framework | Documents |
| --- | --- |
| AI SDK | "Tool Approvals", and the passages on approval, defaults and validation in "Policy-Based Tool Approvals", the durability guide and the persistence guide, as shipped in the package's \`docs\` folder |
| OpenAI Agents | [The human-in-the-loop guide](https://github.com/openai/openai-agents-js/blob/0fd5d5a984e48f527a1a83971d9aa0d1db2bb979/docs/src/content/docs/guides/human-in-the-loop.mdx), in a revision older than the package, and its later [local](https://github.com/openai/openai-agents-js/blob/09bd35659c2a2453a35de368cc7766e625771cd0/examples/docs/human-in-the-loop/index.ts) and [server](https://github.com/openai/openai-agents-js/blob/09bd35659c2a2453a35de368cc7766e625771cd0/examples/docs/human-in-the-loop/server.ts) examples |
| LangChain | [The human-in-the-loop guide](https://docs.langchain.com/oss/javascript/langchain/human-in-the-loop), its sections on per-call mode in a translated copy, and the middleware's source |
| LangGraph for Python | [The human-in-the-loop guide](https://github.com/langchain-ai/docs/blob/c9a77fc910e39a65f659bf756a88f0eabead1182/src/oss/langchain/human-in-the-loop.mdx) up to its decision types, [the interrupts guide](https://github.com/langchain-ai/docs/blob/03ccdc0b527b133b81ab95bf539a5ad35ab32ee4/src/oss/langgraph/interrupts.mdx), and the middleware's source |
| Mastra | "Human-in-the-loop" for agents, and the passage on hooks in "Tools", as shipped in the package's \`docs\` folder |
| MCP | [The SDK's \`input_required\` guide](https://github.com/modelcontextprotocol/typescript-sdk/blob/788e860c0dc369163843576db07d0b8621bc1a4b/docs/servers/input-required.md), and the protocol's [Multi Round-Trip Requests](https://modelcontextprotocol.io/specification/2026-07-28/basic/patterns/mrtr) |`;
