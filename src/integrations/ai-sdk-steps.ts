/** Which call of the gate's the AI SDK means by an id, at one step. */
import type { AgentCall, AgentSide } from "../host/index.ts";
import { type Answered, type Message, readHistory } from "./ai-sdk-history.ts";
import { type CallAddress, keyOf, likenessOf, placeOf, positionAfter, type Utterance } from "./place.ts";

/** What the SDK tells a tool, and its approval hook, about a call. */
export interface CallOptions {
  readonly toolCallId: string;
  readonly messages: readonly Message[];
  readonly abortSignal?: AbortSignal | undefined;
}

/** One response of the model, and the history before it. */
export class ModelTurn {
  // The SDK makes one array for each step, and hands it to the hooks and tools of all that step's calls.
  static readonly #byMessages = new WeakMap<readonly Message[], ModelTurn>();

  static at({ messages }: CallOptions): ModelTurn {
    const step = ModelTurn.#byMessages.get(messages) ?? new ModelTurn(messages);
    ModelTurn.#byMessages.set(messages, step);
    return step;
  }

  readonly #history: readonly Utterance[];
  readonly #resumed: ReadonlyMap<string, Answered>;
  readonly #occurrences = new Map<string, Map<string, number>>();
  #position: string | undefined;

  private constructor(messages: readonly Message[]) {
    const { utterances, answers } = readHistory(messages);
    const waiting = answers.filter(({ at, made, result }) => at === messages.length - 1 && made && !result);
    this.#history = utterances;
    // The SDK acts on the first response to a call.
    this.#resumed = new Map(waiting.toReversed().map((answer) => [answer.toolCallId, answer]));
  }

  /** The answer that a call is being resumed with, if it is. */
  resumed(toolCallId: string): Answered | undefined {
    return this.#resumed.get(toolCallId);
  }

  /**
   * The place of a call that the model has just made.
   *
   * @param outer For a helper agent, the call that it serves.
   */
  async place(
    agent: Pick<AgentSide, "find">,
    call: Omit<AgentCall, "key" | "context"> & { readonly input: unknown },
    toolCallId: string,
    outer: CallOptions | undefined,
  ): Promise<CallAddress> {
    // Release 0.1.0 keyed a call by its id, and a turn that ran then must not run again.
    const formerKey = keyOf(this.#positionOf() + toolCallId);
    if (!outer && (await agent.find({ ...call, key: formerKey }))) return { key: formerKey };

    const place = placeOf(this.#history, call, this.#occurrence(likenessOf(call), toolCallId));
    if (!outer) return place;
    const around = ModelTurn.at(outer);
    return { key: keyOf(`${around.#positionOf()}/${around.#occurrence(place.key, outer.toolCallId)}/${place.key}`) };
  }

  #positionOf(): string {
    this.#position ??= positionAfter(this.#history);
    return this.#position;
  }

  /** Numbers the ids under which one and the same thing comes, in the order of their coming. */
  #occurrence(thing: string, toolCallId: string): number {
    const ids = this.#occurrences.get(thing) ?? new Map<string, number>();
    const occurrence = ids.get(toolCallId) ?? ids.size;
    this.#occurrences.set(thing, ids.set(toolCallId, occurrence));
    return occurrence;
  }
}
