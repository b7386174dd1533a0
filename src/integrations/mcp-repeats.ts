/** Which earlier call a request repeats. MCP gives a call no identity, and its clients give up after a minute. */
import { type Mark, type Untold, untoldMember } from "../host/background/untold.ts";
import { warn } from "../host/gate/events.ts";

/** A request, as far as it can be told from others. */
export interface Arrival {
  /** Who sends what. */
  readonly request: string;
  /** The call's key, if the request says which call it means. */
  readonly given: string | undefined;
  readonly signal: AbortSignal | undefined;
  /** The key that it gets if it repeats nothing. */
  readonly newKey: string;
  /** Whether the call with this key still has an open question. */
  isAsked(key: string): Promise<boolean>;
}

/** A request's hold on its call. While it lasts, a request that looks the same is another call. */
export interface Hold {
  readonly key: string;
  readonly isRepeat: boolean;
  /** The client has been told how the call ended, so a request like it is a new call. */
  end(): void;
  /**
   * The request is over, and the next like it is this call again.
   *
   * @param seconds For how long the client may be showing the question. If it gives up, it will not say so.
   */
  leave(seconds: number): void | Promise<void>;
}

/** The calls of one gate that a request may repeat. */
export interface Repeats {
  /** The questions that a client is showing, by their call's id. Each settles once it is answered or closed. */
  readonly shown: Map<string, Promise<void>>;
  /** Gives a request the oldest call like it that no other request waits for, or else a new one. */
  hold(arrival: Arrival): Promise<Hold>;
}

/** For a server whose requests may each reach another process. A call that ends within its request writes nothing here. */
export class StoredRepeats implements Repeats {
  readonly shown = new Map<string, Promise<void>>();
  readonly #untold: Untold;
  /** The marks that the store has failed to take. */
  readonly #unsaved: Parameters<Untold["leave"]>[] = [];

  /** @throws TypeError unless this is a gate's `agent` side, or a copy of one. */
  constructor(agent: object) {
    this.#untold = Reflect.get(agent, untoldMember);
    if (!this.#untold) throw new TypeError("expected a gate from createGate");
  }

  async hold(arrival: Arrival): Promise<Hold> {
    const { request, given, newKey, signal } = arrival;
    if (this.#unsaved.length > 0) await Promise.all(this.#unsaved.splice(0).map((mark) => this.#save(...mark)));
    const repeated = await this.#take(arrival);
    const key = given ?? repeated ?? newKey;
    let left: Promise<void> | undefined;
    const end = (): void => signal?.removeEventListener("abort", leaveNow);
    const leave = (seconds: number): Promise<void> => {
      end();
      left ??= this.#save(request, { key, shownUntil: seconds && Date.now() + seconds * 1000 });
      return left;
    };
    // The repeat of a cancelled request can come while its tool is still running.
    const leaveNow = (): void => void leave(0);
    signal?.addEventListener("abort", leaveNow);
    return { key, isRepeat: repeated !== undefined, end, leave };
  }

  /** Gives the key of the call that the request repeats, if it repeats one. */
  async #take({ request, given, isAsked }: Arrival): Promise<string | undefined> {
    const marks = await this.#untold.marksOf(request);
    // A question that was answered elsewhere is no longer the client's to bring back.
    const isFree = async ({ key, shownUntil }: Mark) => shownUntil <= Date.now() || !(await isAsked(key));
    for (const mark of marks) {
      if (!(given === undefined ? await isFree(mark) : mark.key === given)) continue;
      if (!(await this.#untold.take(mark))) continue;
      // Two requests that named one call may each have left a mark.
      for (const other of marks) if (other !== mark && other.key === mark.key) await this.#untold.take(other);
      return mark.key;
    }
    return undefined;
  }

  async #save(...mark: Parameters<Untold["leave"]>): Promise<void> {
    await this.#untold.leave(...mark).catch((cause) => {
      this.#unsaved.push(mark);
      warn("a call that waits for its repeat could not be stored yet", cause);
    });
  }
}
