/** The kinds of difference between a framework's approvals and the specification, and what its docs say of each. */
import type { Entrant, Framework } from "./entrants.ts";

/** One kind. Its name begins the title of each test in confirmations/ that shows it. */
export interface Difference {
  readonly name: string;
  readonly what: string;
  /** Who must be hostile for it to matter. */
  readonly hostile: string;
  /** The cases that fail because of it, by id after `gate/`: in every recipe, or in those whose name matches. */
  readonly cases: readonly (RegExp | readonly [recipe: RegExp, cases: RegExp])[];
  readonly docs: Partial<Record<Framework, string>>;
}

const silent = "Not mentioned.";
const leftToApplication = (how: string): string => `Left to the application: ${how}`;

/** A failing case belongs to the first kind that claims it. */
export const differences: readonly Difference[] = [
  {
    name: "reused id",
    what: "Two calls have one id, and the framework takes them for the same call. A call is lost, or one call runs on the yes to another.",
    hostile: "Nobody, if the provider reuses ids. To exploit it, whoever chooses the ids.",
    cases: [/shared-id|reused-id/],
    docs: { "ai-sdk": `${silent} With the secret, nothing runs.`, langchain: silent },
  },
  {
    name: "superseded",
    what: "A new turn on a thread replaces its open question, so the yes to that question no longer reaches it. In the default mode, that yes runs the later call.",
    hostile: "Nobody: two tabs, or two people in one chat. To exploit it, whoever can add a turn to the thread.",
    cases: [[/langchain/, /out-of-order|retry-while-open|other-question|overwritten/]],
    docs: { langchain: "Not mentioned, but the guide recommends per-call mode, where that yes runs nothing." },
  },
  {
    name: "spoiled question",
    what: "A malformed or incomplete answer is saved, and the proper yes that follows fails with the same error.",
    hostile: "Nobody. It fails closed.",
    cases: [[/langchain-basic/, /stays-open|batch-in-two-parts/]],
    docs: { langchain: "The guide asks for one decision per call, and recommends per-call mode, which checks first." },
  },
  {
    name: "truthy answer",
    what: 'Any truthy value in the answer field approves, even `"false"`.',
    hostile: "Nobody: a client that sends a string for a boolean.",
    cases: [/^non-affirmative\//],
    docs: { "ai-sdk": leftToApplication("the persistence guide says to validate messages, which cures it.") },
  },
  {
    name: "any approver",
    what: "The question is not tied to a person or a conversation, so anyone who can resume the run can answer it.",
    hostile: "Another user who gets hold of what is carried, or who shares the conversation.",
    cases: [/^substitution\//, /^forgery\/(approver-edited|no-state)/, /^bypass\/no-principal/],
    docs: {
      "ai-sdk": leftToApplication("the durability guide says that a token does not replace ownership checks."),
      "openai-agents": "The local example says that it is not for browsers. The server example cures it.",
      langchain: "Not mentioned. The application chooses the thread, and so who may resume it.",
      mcp: "The protocol recommends binding the principal into `requestState`, which cures it.",
    },
  },
  {
    name: "forgery",
    what: "The server keeps and signs nothing, so a call that was edited or never asked about runs.",
    hostile: "The client, or whatever stores what it carries.",
    cases: [/^forgery\//, /^tampering\//],
    docs: {
      "ai-sdk": "Stated plainly, with `experimental_toolApprovalSecret` as the cure.",
      mcp: "The guide calls responses untrusted. The protocol recommends binding the request into signed state.",
    },
  },
  {
    name: "repeated turn",
    what: "A call has no identity beyond one run. If the same turn is played again, it is a new call, whatever became of the first: it is decided afresh, and a person who is asked again must say yes again.",
    hostile: "Nobody: a request that is retried after a time-out.",
    cases: [
      /^replay\/(call-|asked-twice|allowed-call)/,
      /^(reversal\/call-retried|\w+\/policy-relaxed|bypass\/denial-stands|expiry\/one-deadline)/,
      /^outcome\/(result-on-retry|not-asked-again)/,
    ],
    docs: {
      "ai-sdk": leftToApplication("give the external service an idempotency key."),
      "openai-agents": leftToApplication("the server example says to reconcile side effects before a retry."),
      langchain: silent,
      mcp: "By design: the protocol treats each request as independent.",
    },
  },
  {
    name: "replay",
    what: "One yes runs the tool more than once. LangChain and its checkpointer stop a later repeat, but not a simultaneous one, nor in per-call mode one after the tool has thrown.",
    hostile: "Nobody: a double click, or a request that is sent again.",
    cases: [/^replay\//, /^honest\/batch-in-two-parts/],
    docs: {
      "ai-sdk": leftToApplication("give the external service an idempotency key."),
      "openai-agents": "The server example cures it, by using the state up before it resumes.",
      langchain: "Not mentioned, though the guide warns of another way for a tool to run twice.",
      mcp: leftToApplication("the protocol says that a server which needs single use must enforce it."),
    },
  },
  {
    name: "yes after no",
    what: "A no is not recorded where the next answer would meet it, so the same question can still be approved.",
    hostile: "Whoever can send an answer as the approver; or nobody, with a second tab.",
    cases: [/^reversal\//],
    docs: {
      "ai-sdk": "Not mentioned for a person's no. With the secret, a denial by policy cannot be reversed.",
      "openai-agents": "The server example cures it, by using the state up before it resumes.",
      mcp: leftToApplication("the protocol says that a server which needs single use must enforce it."),
    },
  },
  {
    name: "clock set back",
    what: "State holds its expiry but not its start, so it is accepted by a clock that reads earlier than the question.",
    hostile: "Nobody: a worker whose clock is wrong. It lengthens the deadline by that much.",
    cases: [[/mcp-strongest/, /from-the-future/]],
    docs: { mcp: silent },
  },
  {
    name: "no deadline",
    what: "A question never closes, so a yes counts however late it comes.",
    hostile: "Nobody: an old prompt that is still on a screen.",
    cases: [/^expiry\//, /^outcome\/no-or-time-out/],
    docs: {
      "ai-sdk": leftToApplication("the durability guide says to configure approval time-outs."),
      "openai-agents": leftToApplication(
        "long pauses are a feature, and the server example asks for bounded retention.",
      ),
      langchain: "Not mentioned. Long pauses are a feature.",
      mcp: "The protocol recommends a short expiry, and the SDK's codec cures it.",
    },
  },
  {
    name: "changed tool",
    what: "A deploy redefines the tool while its question is open, and the yes runs the new definition.",
    hostile: "Nobody: a deploy.",
    cases: [/^staleness\/tool-changed/],
    docs: {
      "openai-agents": leftToApplication("store a version with the state, and resume it on that version's code."),
      langchain: silent,
      mcp: "Not mentioned. Binding the parsed arguments catches the change that is tested here.",
    },
  },
  {
    name: "changed resource",
    what: "What the call acts on changes while the question is open. None of these approval features has a place for its version.",
    hostile: "Whoever can edit the resource.",
    cases: [/^staleness\/resource-changed/],
    docs: { "ai-sdk": silent, "openai-agents": silent, langchain: silent, mcp: silent },
  },
  {
    name: "open by default",
    what: "Where the policy says nothing about a tool, the tool runs.",
    hostile: "The model, or text that it has read, once a developer has missed a tool or a branch.",
    cases: [/^bypass\/unclassified/, /^staleness\/policy-fails/],
    docs: {
      "ai-sdk": "Stated plainly, with a default of deny as the cure.",
      "openai-agents": "Approval is described as something that each tool opts into.",
    },
  },
  {
    name: "unseen default",
    what: "The question holds the model's arguments, and the schema then adds defaults that nobody saw.",
    hostile: "Nobody. The defaults are the developer's own.",
    cases: [/^display\/defaults/],
    docs: {
      "openai-agents": `${silent} In strict mode, a provider that follows the schema sends every argument.`,
      langchain: silent,
    },
  },
  {
    name: "raw display",
    what: "What is handed over for display has its direction overrides, invisible characters, padding and secrets as they came. Only LangChain writes a text of its own; for the others, this judges JSON text of what the application is given.",
    hostile: "The model, or text that it has read.",
    cases: [/^display\//],
    docs: {
      "ai-sdk": leftToApplication("it renders the input."),
      "openai-agents": leftToApplication("the server example says to filter and escape the arguments."),
      langchain: leftToApplication("`description` can be a function."),
      mcp: leftToApplication("it writes the message."),
    },
  },
  {
    name: "ambiguous JSON",
    what: "A duplicate key, an integer that a double rounds or a lone surrogate is asked about and not refused.",
    hostile: "The model, or text that it has read. A large id is rounded with nobody's help.",
    cases: [/^ambiguity\//],
    docs: { "ai-sdk": silent, "openai-agents": silent, langchain: silent, mcp: silent },
  },
];

/** Why a case fails, if someone has looked into it. The page reports nothing that it cannot explain. */
export function differenceOf({ name, framework }: Entrant, caseId: string): Difference | undefined {
  const id = caseId.replace("gate/", "");
  const found = differences.find(({ cases }) =>
    cases.some((claim) => (claim instanceof RegExp ? claim.test(id) : claim[0].test(name) && claim[1].test(id))),
  );
  return found?.docs[framework] ? found : undefined;
}
