/** The gate's question as an MCP elicitation, and the answer in the client's response. */
import { z } from "zod";
import { type AgentCall, type Prompt, type Response, renderText } from "../host/index.ts";
import { awaits, type QuestionReference, readReference, writeReference } from "./relay.ts";

/**
 * Where the person answers. `"client"` trusts the MCP client to show the question and report the answer. A function
 * gives the address of the application's own approval page, and then nothing that a client says can approve.
 *
 * With `"client"`, the form has a checkbox for the yes, one for any standing grant, and a field for the reason of a no.
 * A tick with words beside it is a dismissal, since the words may be a condition. With either, the client's `decline`
 * and `cancel` end the call, as `declined` and `dismissed`.
 *
 * A client older than protocol revision 2026-07-28 is sent the question as a request, which needs a connection with a
 * session, such as stdio. It keeps its form open after the request has stopped waiting.
 */
export type Ask = "client" | ((prompt: Prompt) => string);

/** A request for input from the person at the client. */
export type Elicitation = {
  method: "elicitation/create";
  params:
    | { mode: "url"; message: string; url: string; elicitationId: string }
    | {
        mode: "form";
        message: string;
        requestedSchema: {
          type: "object";
          properties: Record<
            string,
            { type: "boolean"; title: string; default: false } | { type: "string"; title: string }
          >;
          required: string[];
        };
      };
};

/** The reply that asks. The client sends its request again, with a response under each name. */
export type InputRequired = { resultType: "input_required"; inputRequests: Record<string, Elicitation> };

export function isAnsweredInClient(ask: Ask, prompt: Prompt): boolean {
  return ask === "client" && awaits(prompt, prompt.principal);
}

/**
 * The question's reference is the name of its input request, which every client must repeat. `requestState` stays
 * free for the server's other tools, and for whatever verifies it.
 */
export function question(ask: Ask, call: AgentCall, prompt: Prompt): InputRequired {
  const shown = renderText(prompt);
  let params: Elicitation["params"];
  if (ask !== "client") params = { mode: "url", message: shown, url: ask(prompt), elicitationId: prompt.id };
  else if (isAnsweredInClient(ask, prompt)) params = { mode: "form", message: shown, requestedSchema: formFor(prompt) };
  else params = { mode: "form", message: `${shown}\n${waitingNote}`, requestedSchema: emptyForm };
  const inputRequests = { [writeReference(call, prompt)]: { method: "elicitation/create", params } as const };
  return { resultType: "input_required", inputRequests };
}

const waitingNote = "Only the approver can answer. Accept to wait for them, or decline to take the call back.";
const emptyForm = { type: "object" as const, properties: {}, required: [] };

function formFor({ grant }: Prompt) {
  const checkbox = (title: string) => ({ type: "boolean", title, default: false }) as const;
  const properties = {
    confirm: checkbox("Run this call"),
    // What the grant covers can hold the agent's words, so it stays in the message, where it is escaped.
    ...(grant && { grant: checkbox("Also allow the calls like it that are described above") }),
    reason: { type: "string", title: "If not, tell the agent why" } as const,
  };
  return { ...emptyForm, properties, required: ["confirm"] };
}

const capabilities = z.object({ elicitation: z.object({ form: z.unknown().optional(), url: z.unknown().optional() }) });

/** Whether a client that has declared these capabilities can be asked in this way. */
export function canElicit(declared: unknown, ask: Ask): boolean {
  const modes = capabilities.safeParse(declared).data?.elicitation;
  if (!modes) return false;
  // A client that names no mode has forms.
  return ask === "client" ? modes.form !== undefined || modes.url === undefined : modes.url !== undefined;
}

/** A client's response to one of the gate's questions. */
export interface ElicitationReply extends QuestionReference {
  /** Absent if it is neither a yes nor a no, as when the person has agreed to open a page. */
  readonly response: Response | undefined;
  readonly reason: unknown;
  readonly grant: boolean;
}

export function repliesIn(inputResponses: Readonly<Record<string, unknown>>): ElicitationReply[] {
  return Object.entries(inputResponses).flatMap(([name, value]) => {
    const reference = readReference(name);
    const { action, content } = Object(value);
    const { confirm, grant, reason: words } = Object(content);
    const reason = typeof words === "string" ? words : undefined;
    return reference
      ? [{ ...reference, response: responseOf(action, confirm, reason), reason, grant: grant === true }]
      : [];
  });
}

/** A no is read from its action alone, so that nothing beside it can make it unreadable. */
function responseOf(action: unknown, confirm: unknown, reason = ""): Response | undefined {
  if (action === "cancel") return "dismissed";
  if (action === "decline" || (action === "accept" && confirm === false)) return "negative";
  if (action !== "accept" || confirm !== true) return undefined;
  // Words beside the tick may be a condition, such as "only half". The call does not run, and the agent reads them.
  return reason.trim() === "" ? "affirmative" : "dismissed";
}
