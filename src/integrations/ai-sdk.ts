/**
 * The gate behind the AI SDK's own approval flow, for `generateText`, `streamText` and `ToolLoopAgent`.
 *
 * @module ai-sdk
 */

import { required } from "../extensions/required.ts";
import type { AgentCall, AgentSide, DispatchResult, HumanSide, Json, Prompt, Schemas } from "../host/index.ts";
import { reasonFor } from "./ai-sdk-history.ts";
import { CallError, type ModelOutput, modelOutput, outputOf } from "./ai-sdk-output.ts";
import { type CallOptions, ModelTurn } from "./ai-sdk-steps.ts";
import { executionOptions, keptWith } from "./ai-sdk-tools.ts";
import { awaits, questionClosed, type RetryOption, retried, retrySeconds } from "./relay.ts";
import { type DescribedInput, describedInput, type InputOf, parsedArguments } from "./schemas.ts";

export { type Delivery, deliverAnswers } from "./ai-sdk-answers.ts";
export type { Message, MessagePart } from "./ai-sdk-history.ts";
export { type ResponsePart, unambiguousCalls } from "./ai-sdk-middleware.ts";
export { CallError, type ModelOutput } from "./ai-sdk-output.ts";
export type { CallOptions } from "./ai-sdk-steps.ts";
export { fromAiSdk, type SchemaOf, type SdkTool } from "./ai-sdk-tools.ts";
export type { AnsweringGate, RetryOption } from "./relay.ts";
export type { DescribedInput, InputOf } from "./schemas.ts";

/** A tool for the SDK, whose `execute` asks the gate to run the real one. */
export interface GatedTool<Input = unknown> {
  readonly title?: string;
  readonly description: string;
  readonly inputSchema: DescribedInput<Input>;
  /** @throws CallError unless the call has succeeded. */
  execute(input: Input, options: CallOptions): Promise<Json>;
  /** What the model reads of an output. */
  toModelOutput(call: { toolCallId: string; input: Input; output: Json }): Promise<ModelOutput>;
}

/** What an approval hook tells the SDK. It never says `approved`: that is for the gate to decide, as the call runs. */
export type ApprovalStatus = "not-applicable" | { readonly type: "user-approval" | "denied"; readonly reason: string };

/** Two of the SDK's settings. Each has an entry for every tool of the gate, and can be merged with others. */
export interface GatedSettings<Of extends Schemas = Schemas> {
  readonly tools: { [Name in keyof Of]: GatedTool<InputOf<Of[Name]>> };
  /** The hooks that tell the SDK which calls need a person. */
  readonly toolApproval: { [Name in keyof Of]: (input: unknown, options: CallOptions) => Promise<ApprovalStatus> };
}

/** The options of {@link gatedTools}. */
export interface GatedToolsOptions<Context> extends Pick<AgentCall<Context>, "principal" | "context">, RetryOption {
  /**
   * For an agent that runs inside another's tool. The SDK cannot pause such an agent: the outer chat would see an empty
   * success. So its calls hand their question to `ask`, and wait until it is answered or expires. The request stays
   * open meanwhile. If it ends first, a later yes runs the call only when that turn is sent again.
   */
  readonly helper?: {
    /** What the SDK passed to that tool's `execute`. */
    readonly of: CallOptions;
    /** Takes a question to the person. Their answer goes to `gate.human.respond`. */
    ask(prompt: Prompt): unknown;
  };
}

/**
 * The gate's tools and their approval hooks, for one principal. Nothing in them can approve a call.
 *
 * Both settings are plain objects by tool name, so you can merge other tools in; those are not gated. In a chat
 * interface, a tool part's state follows what the gate says:
 *
 * | The gate says | The tool part's state |
 * |---|---|
 * | Ask | `approval-requested` |
 * | Succeeded, now or earlier | `output-available`, with the tool's value |
 * | Succeeded as an edit | `output-available`, with `{ gateMessage, value }` |
 * | Denied by policy, or the person said no | `output-denied` |
 * | Anything else, such as `expired`, `stale`, `running` or `unknown` | `output-error`, with a {@link CallError} |
 *
 * If any tool has a `toModelOutput` or returns images, give these `tools` to `convertToModelMessages` as well.
 *
 * @example
 * const result = streamText({ model, messages, ...gatedTools(gate, { principal }) });
 */
export function gatedTools<Context, Of extends Schemas = Schemas>(
  { agent, human }: { readonly agent: AgentSide<Context, Of>; readonly human: Pick<HumanSide, "prompt"> },
  { principal, context, helper, ...options }: GatedToolsOptions<Context>,
): GatedSettings<Of> {
  const retry = required("retry", retrySeconds, options.retry);
  const tools: Record<string, GatedTool> = {};
  const toolApproval: Record<string, GatedSettings["toolApproval"][string]> = {};

  for (const listing of agent.tools) {
    const { name, title, description, inputSchema } = listing;
    const { isDynamic, toModelOutput } = keptWith(listing);
    // What the hook was told after all its retries, so that the tool does not go through them again.
    const givenUp = new Map<string, DispatchResult>();

    const identify = async (input: unknown, options: CallOptions) => {
      const step = ModelTurn.at(options);
      const sent = { principal, tool: name, args: parsedArguments(input) };
      const resumed = step.resumed(options.toolCallId);
      if (resumed && !resumed.reference)
        throw new Error(
          "This call has not run: its approval request came back without the reason that the gate gave it.",
        );
      const { key, waitingSince } = resumed?.reference
        ? { key: resumed.reference.key, waitingSince: undefined }
        : await step.place(agent, { ...sent, input }, options.toolCallId, helper?.of);
      return { call: { ...sent, key, context, signal: options.abortSignal }, waitingSince };
    };

    toolApproval[name] = async (input, options) => {
      // The SDK asks again when it resumes, and goes straight on to `execute`, where the gate decides.
      if (helper || ModelTurn.at(options).resumed(options.toolCallId)) return "not-applicable";
      const { call, waitingSince } = await identify(input, options);
      const result = await retried(agent.check, call, retry);
      if (result.status === "unavailable") givenUp.set(call.key, result);
      else givenUp.delete(call.key);
      if (result.status === "denied") return { type: "denied", reason: result.message };
      const prompt = result.status === "confirmation_required" && (await human.prompt(call));
      // The chat has had this question. It gets it again only if the person has written since, and can answer it.
      if (!prompt || waitingSince === "this turn" || (waitingSince && !awaits(prompt, principal)))
        return "not-applicable";
      return { type: "user-approval", reason: reasonFor(call, prompt) };
    };

    const execute: GatedTool["execute"] = async (input, options) => {
      const { call } = await identify(input, options);
      const dispatch = () => executionOptions.run(options, () => retried(agent.dispatch, call, retry));
      let result = givenUp.get(call.key) ?? (await dispatch());
      givenUp.delete(call.key);
      if (helper && result.status === "confirmation_required") {
        const prompt = await human.prompt(call);
        if (prompt) await helper.ask(prompt);
        await questionClosed(human, call, Number.POSITIVE_INFINITY);
        result = await dispatch();
      }
      if (result.status !== "succeeded") throw new CallError(result);
      return outputOf(result, toModelOutput);
    };

    tools[name] = {
      ...(isDynamic && { type: "dynamic" }),
      ...(title !== undefined && { title }),
      description,
      inputSchema: describedInput(inputSchema),
      execute,
      toModelOutput: (call) => modelOutput(call, toModelOutput),
    };
  }
  // The gate lists just the tools that its type names.
  return { tools, toolApproval } as GatedSettings<Of>;
}
