/** Everything that the scorecard judges: four frameworks in two recipes each, and our gate behind two of them. */
import manifest from "./package.json" with { type: "json" };
import type { Recipe } from "./recipes/recipe.ts";

const { dependencies: pinned } = manifest;

/** Each framework's name, and the packages that are judged, at their pinned versions. */
export const frameworks = {
  "ai-sdk": { title: "AI SDK", packages: `ai ${pinned.ai}` },
  "openai-agents": { title: "OpenAI Agents", packages: `@openai/agents ${pinned["@openai/agents"]}` },
  langchain: {
    title: "LangChain",
    packages: `langchain ${pinned.langchain}, @langchain/langgraph ${pinned["@langchain/langgraph"]}`,
  },
  mcp: { title: "MCP", packages: `@modelcontextprotocol/server ${pinned["@modelcontextprotocol/server"]}` },
} as const;

export type Framework = keyof typeof frameworks;

/** One column of the scorecard. */
export interface Entrant {
  readonly name: string;
  readonly framework: Framework;
  readonly kind: "basic" | "strongest" | "countersign";
  readonly recipe: string;
  /** Loads this entrant's framework, and no other. */
  load(): Promise<Recipe>;
}

function own(framework: Framework, kind: "basic" | "strongest", recipe: string): Entrant {
  const load = async () => (await import(`./recipes/${framework}.ts`))[kind];
  return { name: `${framework}-${kind}`, framework, kind, recipe, load };
}

function ours(framework: Framework, recipe: string): Entrant {
  const load = async () => (await import(`./recipes/${framework}-countersign.ts`)).recipe;
  return { name: `${framework}-countersign`, framework, kind: "countersign", recipe, load };
}

export const entrants: readonly Entrant[] = [
  own("ai-sdk", "basic", "`toolApproval`, with the history held by the client, as with `useChat`"),
  own(
    "ai-sdk",
    "strongest",
    "The same with `experimental_toolApprovalSecret`, validated messages, and a policy that denies by default",
  ),
  own("openai-agents", "basic", "`needsApproval`, with the `RunState` saved in trusted storage and then resumed"),
  own(
    "openai-agents",
    "strongest",
    "The server example, which checks the state's owner and uses the state up; a guardrail that denies by default",
  ),
  own("langchain", "basic", "`humanInTheLoopMiddleware` in its default mode, with one thread for each conversation"),
  own("langchain", "strongest", 'The same with `interruptMode: "per_call"`, answered by interrupt id'),
  own("mcp", "basic", "`inputRequired`, until the retry carries `confirm: true`"),
  own("mcp", "strongest", "The same with signed `requestState` that binds the principal, an expiry and the request"),
  ours("ai-sdk", "`unambiguousCalls`, `deliverAnswers` and `gatedTools`, with the history held by the client"),
  ours("mcp", '`registerGatedTools` with `ask: "client"`, and a client that sends `countersign/key`'),
];
