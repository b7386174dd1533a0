/**
 * The calls whose ending their caller has yet to be told, kept in the store so that any process can match a repeat to
 * one. It is for a transport that gives a call no identity, as MCP does. A mark holds a call's key, and grants nothing.
 */
import { randomUUID } from "node:crypto";
import { labelled, type Secret } from "../../kernel/secret.ts";
import type { Host } from "../gate/host.ts";

/** A call that waits for its repeat. */
export interface Mark {
  readonly id: string;
  readonly key: string;
  /** Until when a client is taken to be showing its question, in epoch milliseconds. */
  readonly shownUntil: number;
}

/** For how many seconds a mark lasts at least. */
const lifetime = 7 * 24 * 60 * 60;

/** One gate's marks. Each is an entry, which ends with a record of its own, so only one request can take it. */
export class Untold {
  readonly #host: Host;

  constructor(host: Host) {
    this.#host = host;
  }

  /** The marks of the requests that look like this one, the oldest first. */
  async marksOf(request: string): Promise<Mark[]> {
    const marks: Mark[] = [];
    for (const secret of this.#host.secrets) {
      for (const { key: id, value } of await this.#host.ledger.store.entries(this.#index(secret, request))) {
        const [shownUntil, key = ""] = value.split(" ");
        marks.push({ id, key, shownUntil: Number(shownUntil) });
      }
    }
    return marks;
  }

  async leave(request: string, { key, shownUntil }: Omit<Mark, "id">): Promise<void> {
    const host = this.#host;
    const id = `untold-${randomUUID()}`;
    const expiry = { index: allMarks(host), at: host.now() + lifetime };
    const index = this.#index(host.ledger.origin.secret, request);
    await host.ledger.store.claimEntry({ index, key: id, value: `${shownUntil} ${key}`, endsWith: id, expiry });
  }

  /** Removes a mark, and says whether this request was the one to do so. */
  async take({ id }: Mark): Promise<boolean> {
    const host = this.#host;
    const listing = { indexes: [allMarks(host)], at: host.now() };
    return (await host.ledger.store.claim({ id, slots: { end: "" }, listing })).won;
  }

  /** It is keyed, or the arguments could be guessed from it. */
  #index(secret: Secret, request: string): string {
    return secret.mac(labelled("Untold", `${JSON.stringify(this.#host.name)}${request}`));
  }
}

/** Removes the marks that nobody came back for. */
export async function pruneUntold(host: Host): Promise<void> {
  await host.ledger.store.prune(allMarks(host), host.now());
}

function allMarks({ name }: Host): string {
  return JSON.stringify(["untold", name]);
}

/** The member of a gate's `agent` side that holds its {@link Untold}. It is for the integrations alone. */
export const untoldMember: unique symbol = Symbol.for("countersign.untold");
