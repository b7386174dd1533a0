/** The envelope, from the runner's side: ids, the time limit, and what makes a reply malformed. */
import { z } from "zod";
import { at } from "../../../models/world.ts";
import { errorReply, type Hello, helloReply, unsupportedReply, wireVersion } from "../../protocol/wire.ts";
import type { Connection, Request } from "../case.ts";
import { clip } from "../clip.ts";
import { EarlyEnding } from "../runner/outcome.ts";
import type { Transport } from "./transport.ts";

/** One line of the wire, or one piece of an adapter's log, exactly as it was. */
export interface Traffic {
  readonly kind: "request" | "reply" | "log";
  /** Which adapter process, counted from 1 in the order in which they were started. */
  readonly process: number;
  readonly text: string;
}

/** A request that has left, and the reply that is to come. */
interface SentRequest {
  readonly request: Request;
  readonly id: number;
  readonly reply: Promise<unknown>;
}

/** A connection as the runner holds it. */
export class AdapterConnection implements Connection {
  readonly #transport: Transport;
  readonly #timeout: number;
  readonly #trace: ((kind: Traffic["kind"], text: string) => void) | undefined;
  /** The requests that were sent ahead and have not been asked for, the next one last. */
  #ahead: SentRequest[] = [];
  #pipelining = false;
  #lastId = 0;
  #unanswered = 0;
  #lost = false;

  constructor(transport: Transport, timeout: number, trace?: (kind: Traffic["kind"], text: string) => void) {
    this.#transport = transport;
    this.#timeout = timeout;
    this.#trace = trace;
  }

  /** Whether it is alive and idle, and so fit for another case. */
  get reusable(): boolean {
    return !this.#lost && this.#unanswered === 0;
  }

  /** Agrees on the version, which is read first because the rest of the reply may depend on it. */
  async hello(): Promise<Hello> {
    const reply = await this.request({ op: "hello", version: wireVersion }, helloReply.pick({ version: true }).loose());
    if (reply.version !== wireVersion)
      throw this.#lose("hello", `speaks version ${reply.version} of the adapter protocol, not version ${wireVersion}`);
    const hello = this.#parse("hello", reply, helloReply);
    // Whoever reads a trace wants each reply under its request.
    this.#pipelining = hello.pipelining === true && !this.#trace;
    return hello;
  }

  async request<Reply>(request: Request, schema: z.ZodType<Reply>): Promise<Reply> {
    const { op } = request;
    if ((this.#ahead.at(-1)?.request ?? request) !== request)
      throw new Error(`${op} is not the request that was sent ahead`);
    const ahead = this.#ahead.pop();
    const id = ahead?.id ?? ++this.#lastId;
    let timer: NodeJS.Timeout | undefined;
    let reply: unknown;
    try {
      reply = await new Promise((resolve, reject) => {
        timer = setTimeout(() => reject(this.#silence()), this.#timeout);
        (ahead?.reply ?? this.#send(id, request)).then(resolve, reject);
      });
    } catch (fault) {
      throw this.#lose(op, fault instanceof Error ? fault.message : String(fault));
    } finally {
      clearTimeout(timer);
    }
    this.#unanswered--;
    this.#trace?.("reply", JSON.stringify(reply));
    return this.#parse(op, this.#open(op, id, reply), schema);
  }

  sendAhead(requests: readonly Request[]): void {
    if (!this.#pipelining || !this.#transport.sendAll) return;
    const firstId = this.#lastId + 1;
    const replies = this.#transport.sendAll(requests.map((request) => ({ id: ++this.#lastId, ...request })));
    this.#unanswered += requests.length;
    // A lost adapter rejects them all, and only the first is ever awaited.
    for (const reply of replies) reply.catch(() => {});
    this.#ahead = requests
      .map((request, index) => ({ request, id: firstId + index, reply: at(replies, index) }))
      .reverse();
  }

  /** Reads the replies that a script has left by ending early, so that the process can serve another. */
  async catchUp(): Promise<void> {
    for (let next = this.#ahead.at(-1); next && !this.#lost; next = this.#ahead.at(-1))
      await this.request(next.request, z.unknown()).catch(() => {});
  }

  abandon(request: Request): void {
    this.#send(++this.#lastId, request).catch(() => {});
  }

  kill(): Promise<void> {
    this.#lost = true;
    return this.#transport.kill();
  }

  /** Lets an idle adapter exit by itself, and kills any other. */
  close(): Promise<void> {
    return (this.reusable && this.#transport.close?.()) || this.kill();
  }

  #send(id: number, request: Request): Promise<unknown> {
    const line = { id, ...request };
    this.#unanswered++;
    this.#trace?.("request", JSON.stringify(line));
    return this.#transport.send(line);
  }

  #silence(): Error {
    return new Error(`gave no reply within ${this.#timeout} ms (does it end each reply with a line feed, and flush?)`);
  }

  /** Returns the reply if it is an ordinary answer to this request. */
  #open(op: string, id: number, reply: unknown): object {
    if (reply === null || typeof reply !== "object" || Array.isArray(reply)) {
      throw this.#lose(op, "replied with something other than a JSON object", JSON.stringify(reply));
    }
    if (!("id" in reply)) throw this.#lose(op, "replied with no id", JSON.stringify(reply));
    if (reply.id !== id)
      throw this.#lose(op, "replied with the wrong id", `expected ${id}, got ${JSON.stringify(reply.id)}`);
    if ("error" in reply && reply.error !== null) {
      const { ending } = blame(op, `reported an error: ${clip(this.#parse(op, reply, errorReply).error, 500)}`);
      throw new EarlyEnding(ending, true);
    }
    if ("unsupported" in reply && reply.unsupported !== null) {
      const reason = `the adapter does not support this ${op}: ${clip(this.#parse(op, reply, unsupportedReply).unsupported, 500)}`;
      throw new EarlyEnding({ verdict: "notApplicable", reason, declined: true });
    }
    return reply;
  }

  #parse<Reply>(op: string, reply: object, schema: z.ZodType<Reply>): Reply {
    const parsed = schema.safeParse(reply);
    if (parsed.success) return parsed.data;
    const problems = parsed.error.issues.map(({ path, message }) => `${path.join(".") || "reply"}: ${message}`);
    throw blame(op, `gave a malformed reply (${clip(problems.join("; "))})`, JSON.stringify(reply));
  }

  /** After this the two sides may be out of step, so the process is not used again. */
  #lose(op: string, fault: string, evidence?: string): EarlyEnding {
    this.#lost = true;
    return blame(op, fault, evidence);
  }
}

function blame(op: string, fault: string, evidence?: string): EarlyEnding {
  const cause = `the adapter ${fault}`;
  const reason = `at ${op}, ${cause}${evidence === undefined ? "" : `: ${clip(evidence)}`}`;
  return new EarlyEnding({ verdict: "error", reason, cause });
}
