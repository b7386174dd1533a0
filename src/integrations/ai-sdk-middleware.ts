/** Two things that the AI SDK settles before any tool or hook is asked, and so can be put right only at the model. */
import { ambiguityOf } from "./schemas.ts";

/** As much of a part of a model's response as is read here. */
export interface ResponsePart {
  readonly type: string;
  readonly id?: string | undefined;
  readonly toolCallId?: string;
  readonly input?: unknown;
  readonly providerExecuted?: boolean | undefined;
}

/**
 * Model middleware. Of two calls in one response that share an id, the SDK would drop the first; this gives each its
 * own. Of a key that occurs twice in a call's input, it would take the last value; this makes the call invalid, and so
 * any other whose JSON the gate would have refused as text.
 *
 * It sees every call of the model's, gated or not. It does not see what your `repairToolCall` returns.
 *
 * @example
 * const model = wrapLanguageModel({ model: provider("model-id"), middleware: unambiguousCalls });
 */
export const unambiguousCalls = {
  /** Mends a whole response. */
  async wrapGenerate<Result extends { content: ResponsePart[] }>(options: {
    /** Calls the model. */
    doGenerate(): PromiseLike<Result>;
  }): Promise<Result> {
    const result = await options.doGenerate();
    return { ...result, content: result.content.map(mender()) };
  },
  /** Mends a response as it streams. */
  async wrapStream<Result extends { stream: ReadableStream<ResponsePart> }>(options: {
    /** Calls the model. */
    doStream(): PromiseLike<Result>;
  }): Promise<Result> {
    const result = await options.doStream();
    const mend = mender();
    const mending = new TransformStream<ResponsePart>({ transform: (part, output) => output.enqueue(mend(part)) });
    return { ...result, stream: result.stream.pipeThrough(mending) };
  },
};

/** Mends the parts of one response, in their order. */
function mender(): (part: ResponsePart) => ResponsePart {
  const taken = new Set<string>();
  const repeats = new Map<string, number>();
  const unused = (id: string): string => {
    const spelled = (count: number): string => (count === 0 ? id : `${id}_${count}`);
    let count = repeats.get(id) ?? 0;
    while (taken.has(spelled(count))) count++;
    repeats.set(id, count);
    return spelled(count);
  };
  return (part) => {
    // A call's input streams in before the call itself, and must come under the id that the call will get.
    if (part.type.startsWith("tool-input-") && part.id !== undefined) return { ...part, id: unused(part.id) };
    if (part.type !== "tool-call" || part.toolCallId === undefined || part.providerExecuted) return part;
    const toolCallId = unused(part.toolCallId);
    taken.add(toolCallId);
    const ambiguity = ambiguityOf(String(part.input));
    // Text that is not JSON takes the SDK's own path for invalid input, which shows it to the model.
    return { ...part, toolCallId, input: ambiguity ? `Refused: ${ambiguity}: ${part.input}` : part.input };
  };
}
