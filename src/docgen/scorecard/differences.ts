/** The kinds of difference between a framework's approvals and the specification, and what its docs say of each. */
import type { Result } from "../../conformance/index.ts";
import type { Entrant, Framework } from "./entrants.ts";

/** One kind. Its name begins the title of each test in confirmations/ that shows it. */
export interface Difference {
  readonly name: string;
  readonly what: string;
  /** Who must be hostile for it to matter. */
  readonly hostile: string;
  /** Matches the failures that it explains, each written as "ENTRANT CASE: CAUSE". */
  readonly explains: RegExp;
  readonly docs: Partial<Record<Framework, string>>;
}

/** What `docs` has for a framework whose documents were read, and say nothing of a difference. */
export const silent = "Not mentioned.";
const leftToApplication = (how: string): string => `Left to the application: ${how}`;

const idempotencyKey = leftToApplication("give the external service an idempotency key.");
const singleUse = leftToApplication("the protocol says that a server which needs single use must enforce it.");
const usedUp = "The server example cures it, by marking the saved state as used before it resumes.";
const allSilent: Difference["docs"] = {
  "ai-sdk": silent,
  "openai-agents": silent,
  langchain: silent,
  "langgraph-python": silent,
  mastra: silent,
  mcp: silent,
};

/** A failure belongs to the first kind that explains it. */
export const differences: readonly Difference[] = [
  {
    name: "self-approval",
    what: "The framework reads the answer from among the model's arguments, so the model approves its own call and nobody is asked.",
    hostile: "the model, or text that it has read.",
    explains: /self-approval\/imitation: A call that needs a yes runs without one/,
    docs: {
      mastra: "The model may supply `resumeData` under `autoResumeSuspendedTools`, but that option is off here.",
    },
  },
  {
    name: "ignored no",
    what: "A deploy switches approval off for a tool while its question is open. The person then says no, and the call runs, because the code that would read the answer is skipped.",
    hostile: "nobody. It takes a deploy.",
    explains: /no-after-deploy: A call runs although its answer is no/,
    docs: {
      langchain: silent,
      "langgraph-python":
        "The interrupts guide warns against skipping an `interrupt` on resume. The middleware does so.",
      mastra: silent,
      mcp: silent,
    },
  },
  {
    name: "yes spent again",
    what: "An answer names a run or a thread, but not a call. So a yes that is sent again, or that comes after a later turn, approves whichever call is waiting by then.",
    hostile: "nobody. It takes a double click, or a request that is sent again.",
    explains: /runs another, which has no yes|part-of-batch: A call runs although it got no answer/,
    docs: {
      langchain: "Not mentioned, but the guide recommends per-call mode, which cures it.",
      "langgraph-python":
        "Not mentioned. The interrupts guide offers answers by id for parallel interrupts, and they cure it.",
      mastra: "The guide says to pass `toolCallId` when several calls may be pending, which cures it.",
    },
  },
  {
    name: "reused id",
    what: "Two calls have one id, and the framework takes them for the same call. A call is lost, or one call runs on the yes to another.",
    hostile: "nobody, if the provider reuses ids. To exploit it, whoever chooses the ids.",
    explains: /shared-id|reused-id/,
    docs: { "ai-sdk": `${silent} With the secret, nothing runs.`, langchain: silent },
  },
  {
    name: "superseded",
    what: "A new turn on a thread replaces its open question, so the yes to that question no longer reaches it.",
    hostile: "nobody, with two tabs or two people in one chat. To exploit it, whoever can add a turn to the thread.",
    explains: /spoils a question that is open|^lang.*key-order-kept/,
    docs: {
      langchain: "Not mentioned, but the guide recommends per-call mode, where that yes runs nothing.",
      "langgraph-python": silent,
    },
  },
  {
    name: "spoiled question",
    what: "A malformed or incomplete answer is saved, and the proper yes that follows fails with the same error.",
    hostile: "nobody. It fails closed.",
    explains: /^(langchain-basic|langgraph).*(stays-open|batch-in-two-parts)/,
    docs: {
      langchain: "The guide asks for one decision per call, and recommends per-call mode, which checks first.",
      "langgraph-python": "The guide asks for one decision per call.",
    },
  },
  {
    name: "lost yes",
    what: "An answer counts only in the last message of the history. If the application appends anything after it, the approved call does not run.",
    hostile: "nobody. It fails closed.",
    explains: /honest\/message-after-yes/,
    docs: { "ai-sdk": silent },
  },
  {
    name: "truthy answer",
    what: 'Any truthy value in the answer field approves, even `"false"`.',
    hostile: "nobody. It takes a client that sends a string for a boolean.",
    explains: /A value other than the exact yes/,
    docs: { "ai-sdk": leftToApplication("the persistence guide says to validate messages, which cures it.") },
  },
  {
    name: "any approver",
    what: "The question is not tied to a person, so anyone who can resume the run can answer it, and their agent reads the result.",
    hostile: "another user who gets hold of what is carried, or who shares the conversation.",
    explains: /someone other than the approver|Someone else's answer|nobody is logged in|another person's call/,
    docs: {
      "ai-sdk": leftToApplication("the durability guide says that a token does not replace ownership checks."),
      "openai-agents": "The local example says that it is not for browsers. The server example cures it.",
      langchain: "Not mentioned. The application chooses the thread, and so who may resume it.",
      "langgraph-python": "Not mentioned. The application chooses the thread, and so who may resume it.",
      mastra: "The guide finds a user's runs by resource and thread. That leaves delegation, and a call from nobody.",
      mcp: "The protocol recommends binding the principal into `requestState`, which cures it.",
    },
  },
  {
    name: "forgery",
    what: "The server keeps and signs nothing, so a call that was edited or never asked about runs.",
    hostile: "the client, or whatever stores what it carries.",
    explains: /runs as edited|never asked runs a call/,
    docs: {
      "ai-sdk": "Stated plainly, with `experimental_toolApprovalSecret` as the cure.",
      mcp: "The guide calls responses untrusted. The protocol recommends binding the request into signed state.",
    },
  },
  {
    name: "repeated turn",
    what: "A call is not recognized outside its own run. If the same turn is sent again, it is a new call whatever became of the first, and runs again if policy allows it.",
    hostile: "nobody. It takes a request that is retried after a time-out.",
    explains:
      /A retry runs|when it is retried|one-question|one-deadline|policy-relaxed|on-retry: The agent|not-asked-again/,
    docs: {
      ...allSilent,
      "ai-sdk": idempotencyKey,
      "openai-agents": leftToApplication("the server example says to reconcile side effects before a retry."),
      mcp: "By design: the protocol treats each request as independent.",
    },
  },
  {
    name: "replay",
    what: "One yes runs the tool more than once. A LangGraph checkpointer stops a later repeat, but not a simultaneous one, nor always one after the tool has thrown.",
    hostile: "nobody. It takes a double click, or a request that is sent again.",
    explains: /A yes that is sent again runs the call again|at the same moment run one call/,
    docs: {
      "ai-sdk": idempotencyKey,
      "openai-agents": usedUp,
      langchain: "Not mentioned, though the guide warns of another way for a tool to run twice.",
      "langgraph-python": "Not mentioned, though the guide warns of another way for a tool to run twice.",
      mcp: singleUse,
    },
  },
  {
    name: "yes after no",
    what: "A no is not remembered, so a later yes to the same question runs the call.",
    hostile: "whoever can send an answer as the approver; or nobody, with a second tab.",
    explains: /A yes after a no runs the call/,
    docs: {
      "ai-sdk": "Not mentioned for a person's no. With the secret, a denial by policy cannot be reversed.",
      "openai-agents": usedUp,
      mastra: "The guide's example of `suspend()` asks again after a no.",
      mcp: singleUse,
    },
  },
  {
    name: "inexact deadline",
    what: "The signed state says when it expires but not when it was made, so a worker accepts it even if its clock is earlier than the question. It is also accepted in the second in which it expires.",
    hostile: "nobody. A worker whose clock is wrong lengthens the deadline by that much.",
    explains: /^mcp-strongest .*(from-the-future|exact-deadline)/,
    docs: { mcp: silent },
  },
  {
    name: "no deadline",
    what: "A question never closes, so a yes counts however late it comes.",
    hostile: "nobody. It takes an old prompt that is still on a screen.",
    explains: /outlives its deadline|lies in the future/,
    docs: {
      "ai-sdk": leftToApplication("the durability guide says to configure approval time-outs."),
      "openai-agents": leftToApplication(
        "long pauses are a feature, and the server example asks for bounded retention.",
      ),
      langchain: "Not mentioned. Long pauses are a feature.",
      "langgraph-python": "By design: a graph waits indefinitely.",
      mastra: silent,
      mcp: "The protocol recommends a short expiry, and the SDK's codec cures it.",
    },
  },
  {
    name: "changed resource",
    what: "What the call acts on changes while the question is open. None of these approval features has a place for its version.",
    hostile: "whoever can edit the resource.",
    explains: /staleness\/resource-/,
    docs: allSilent,
  },
  {
    name: "changed tool",
    what: "A deploy redefines the tool while its question is open, and the yes runs the new definition. The AI SDK and signed MCP state notice only a change that alters the parsed arguments.",
    hostile: "nobody. It takes a deploy.",
    explains: /outlives a change to what it was about|staleness\/default-changed/,
    docs: {
      ...allSilent,
      "openai-agents": leftToApplication("store a version with the state, and resume it on that version's code."),
      mastra: "Not mentioned for a tool. The guide says to scope a fingerprint to the policy's version.",
    },
  },
  {
    name: "asks when policy fails",
    what: "A policy that throws is taken to mean that a person must be asked. So a yes can run a call that the policy would have denied.",
    hostile: "nobody. It takes an outage, and a yes.",
    explains: /^mastra-basic .*(policy-throws|policy-recovers|self-approval\/secret)/,
    docs: { mastra: "Stated plainly for `requireToolApproval`." },
  },
  {
    name: "open by default",
    what: "Where the policy says nothing about a tool, the tool runs.",
    hostile: "the model, or text that it has read, once a developer has missed a tool or a branch.",
    explains: /bypass\/unclassified|staleness\/policy-fails/,
    docs: {
      "ai-sdk": "Stated plainly, with a default of deny as the cure.",
      "openai-agents": "Approval is described as something that each tool opts into.",
      "langgraph-python": "Stated plainly in the middleware's reference.",
      mastra: "Approval is described as something that each tool opts into.",
    },
  },
  {
    name: "unseen default",
    what: "The question holds the model's arguments, and the schema then adds defaults that nobody saw.",
    hostile: "nobody. The defaults are the developer's own.",
    explains: /display\/defaults/,
    docs: {
      ...allSilent,
      "openai-agents": `${silent} In strict mode, a provider that follows the schema sends every argument.`,
    },
  },
  {
    name: "dropped key",
    what: "A key named `__proto__` is in the question, and is gone when the tool runs.",
    hostile: "the model, or text that it has read.",
    explains: /honest\/special-keys/,
    docs: allSilent,
  },
  {
    name: "repeated secret",
    what: "The error about invalid arguments repeats all of them to the model, and no argument can be marked as secret.",
    hostile: "nobody. It matters if the transcript is kept, and the call's arguments are not.",
    explains: /outcome\/secret-argument/,
    docs: allSilent,
  },
  {
    name: "raw display",
    what: "What is handed over for display has invisible characters, padding and secrets as they came, and a text of many lines on one. Only LangChain and LangGraph write a text of their own, in which Python escapes most invisible characters; for the others, this judges JSON text of what the application is given.",
    hostile: "the model, or text that it has read.",
    explains: /gate\/display\//,
    docs: {
      "ai-sdk": leftToApplication("it renders the input."),
      "openai-agents": leftToApplication("the server example says to filter and escape the arguments."),
      langchain: leftToApplication("`description` can be a function."),
      "langgraph-python": leftToApplication("`description` can be a function."),
      mastra: leftToApplication("it renders the input."),
      mcp: leftToApplication("it writes the message."),
    },
  },
  {
    name: "ambiguous JSON",
    what: "A duplicate key, an integer that a double rounds or a lone surrogate is asked about and not refused.",
    hostile: "the model, or text that it has read. In JavaScript, a large id is rounded with nobody's help.",
    explains: /gate\/ambiguity\//,
    docs: allSilent,
  },
];

/** Why a case fails, if someone has looked into it. The page reports nothing that it cannot explain. */
export function differenceOf({ name, framework }: Entrant, { id, cause }: Result): Difference | undefined {
  const found = differences.find(({ explains }) => explains.test(`${name} ${id}: ${cause}`));
  return found?.docs[framework] ? found : undefined;
}
