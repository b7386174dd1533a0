/** Everything that the scorecard judges. Each entrant's adapter is in test/interop/recipes/. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { packageRoot } from "../root.ts";

/** The folder that holds the frameworks, their adapters and their baselines. */
export const interop: string = join(packageRoot, "test/interop");

const read = (file: string): string => readFileSync(join(interop, file), "utf8");
const pinned: Record<string, string> = JSON.parse(read("package.json")).dependencies;
const fromNpm = (...names: string[]): string => names.map((name) => `${name} ${pinned[name]}`).join(", ");
const fromConda = (...names: string[]): string =>
  names.map((name) => `${name} ${new RegExp(`- ${name}=(\\S+)`).exec(read("environment.yml"))?.[1]}`).join(", ");

/** Each framework's name, and the packages that are judged, at their pinned versions. */
export const frameworks = {
  "ai-sdk": { title: "AI SDK", language: "ts", packages: fromNpm("ai") },
  "openai-agents": { title: "OpenAI Agents", language: "ts", packages: fromNpm("@openai/agents") },
  langchain: { title: "LangChain", language: "ts", packages: fromNpm("langchain", "@langchain/langgraph") },
  "langgraph-python": { title: "LangGraph for Python", language: "py", packages: fromConda("langgraph", "langchain") },
  mastra: { title: "Mastra", language: "ts", packages: fromNpm("@mastra/core") },
  mcp: { title: "MCP", language: "ts", packages: fromNpm("@modelcontextprotocol/server") },
} as const;

export type Framework = keyof typeof frameworks;

/** The file, in the `interop` folder, that shows each of a framework's differences with the framework alone. */
export function confirmationsOf(framework: Framework): string {
  return `confirmations/${framework}.test.${frameworks[framework].language}`;
}

/** One framework, used in one documented way. */
export interface Entrant {
  readonly name: string;
  readonly framework: Framework;
  readonly kind: "basic" | "suspend" | "strongest" | "countersign";
  readonly recipe: string;
  /** What the recipe takes from the login, and so which checks of identity it can make at all. */
  readonly login: string;
}

function own(framework: Framework, kind: Entrant["kind"], recipe: string, login = "Nothing"): Entrant {
  return { name: `${framework}-${kind}`, framework, kind, recipe, login };
}

function ours(framework: Framework, recipe: string): Entrant {
  return own(framework, "countersign", recipe, "The principal");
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
    "The user",
  ),
  own("langchain", "basic", "`humanInTheLoopMiddleware` in its default mode, resumed by thread id"),
  own("langchain", "strongest", 'The same with `interruptMode: "per_call"`, answered by interrupt id', "The thread"),
  own("langgraph-python", "basic", "`HumanInTheLoopMiddleware`, resumed by thread id"),
  own("langgraph-python", "strongest", "The same, answered by interrupt id", "The thread"),
  own("mastra", "basic", "`requireApproval`, answered by run id"),
  own("mastra", "suspend", "`suspend()` inside the tool, until it is resumed with `approved`"),
  own(
    "mastra",
    "strongest",
    "`requireApproval`, answered by call id for a run from `listSuspendedRuns`; a hook that spends a fingerprint of the call and denies by default",
    "The user and the thread",
  ),
  own("mcp", "basic", "`inputRequired`, until the retry carries `confirm: true`"),
  own(
    "mcp",
    "strongest",
    "The same with signed `requestState` that binds the principal, an expiry and the request",
    "The principal",
  ),
  ours("ai-sdk", "`unambiguousCalls`, `deliverAnswers` and `gatedTools`, with the history held by the client"),
  ours("openai-agents", "`gatedTools`, `questionsFor` and `deliverAnswers`, with the `RunState` held by the client"),
  ours("langchain", "`gateMiddleware` and `deliverAnswers`, with the checkpoints held by the client"),
  ours("mcp", '`registerGatedTools` with `ask: "client"`, and a client that sends `countersign/key`'),
];
