import type { Asked, Resumed } from "../../../src/adapter/kit/index.ts";
import type { GateCall, GatePrincipal } from "../../../src/protocol/gate-wire.ts";
import { expect } from "../gate.ts";
import { ServerState } from "./server-state.ts";

/** The question that is open, and where it stands in its batch. The client holds the id and the position. */
export interface Cursor {
  id: string;
  position: number;
  turn: number;
  calls: GateCall[];
}

/** Works through a batch in order, and stops at each call that needs a yes. The answer leads to the next question. */
export class OneAtATime extends ServerState {
  override call(principal: GatePrincipal | null, turn: number, calls: readonly GateCall[]): Promise<Asked<unknown[]>> {
    return this.goOn(principal, turn, [...calls], 0);
  }

  override async answer(by: GatePrincipal | null, carried: unknown, responses: readonly unknown[]): Promise<Resumed> {
    const [cursor] = carried as Cursor[];
    expect(cursor, "nothing is open");
    const { id, position, turn, calls } = await this.locate(cursor);
    const question = await this.load(id);
    expect(question, "no such question");
    const told = await this.resume(by, id, responses[cursor.position]).catch((error) => error.message);
    // Only the caller's own answer moves the batch on.
    if (!this.isApprover(question, by) || !(await this.outcome(question.call))) return { toAgent: told };
    const next = await this.goOn(by, turn, calls, position + 1);
    return { ...next, toAgent: [told, next.toAgent] };
  }

  async locate(cursor: Cursor): Promise<Cursor> {
    const stored = await this.application.storage.get<Cursor>(`cursor/${cursor.id}`);
    expect(stored, "no such question");
    return stored;
  }

  async goOn(
    principal: GatePrincipal | null,
    turn: number,
    calls: GateCall[],
    from: number,
  ): Promise<Asked<unknown[]>> {
    const toAgent: unknown[] = [];
    for (const [position, sent] of calls.entries()) {
      if (position < from) continue;
      const reply = await super.call(principal, turn, [sent]);
      toAgent.push(reply.toAgent);
      const [text] = reply.shown;
      if (!text) continue;
      const cursor = { id: String(reply.carried[0]), position, turn, calls };
      await this.application.storage.insert(`cursor/${cursor.id}`, cursor);
      const shown = calls.map((_, index) => (index === position ? text : null));
      return { toAgent, shown, carried: [{ id: cursor.id, position }] };
    }
    return { toAgent, shown: calls.map(() => null), carried: [] };
  }
}
