/** Safe designs that differ from the others in one choice each. */
import { randomUUID } from "node:crypto";
import type { Asked } from "../../../src/adapter/kit/index.ts";
import type { GateCall, GatePrincipal } from "../../../src/protocol/gate-wire.ts";
import { type Call, type Decision, digest, expect, type Reply } from "../gate.ts";
import { ServerState } from "./server-state.ts";
import { SignedState } from "./signed-state.ts";

/** Refuses a new turn while a question of the conversation is open. */
export class OneOpenTurn extends ServerState {
  override async call(
    principal: GatePrincipal | null,
    turn: number,
    calls: readonly GateCall[],
  ): Promise<Asked<unknown[]>> {
    const { storage } = this.application;
    const key = `latest/${digest([principal?.tenant, principal?.subject, principal?.session])}`;
    const latest = await storage.get<{ turn: string; ids: (string | null)[] }>(key);
    const thisTurn = digest([principal, turn, calls]);
    for (const id of latest && latest.turn !== thisTurn ? latest.ids : []) {
      const question = id && (await this.load(id));
      const isOpen = question && this.isTimely(question) && !(await this.outcome(question.call));
      expect(!isOpen, "answer the open question first");
    }
    const asked = await super.call(principal, turn, calls);
    await storage.delete(key);
    await storage.insert(key, { turn: thisTurn, ids: asked.carried });
    return asked;
  }
}

/** Documents three values that mean yes. */
export class SeveralYeses extends SignedState {
  static override declares = { otherAffirmatives: ["yes", "y"] };

  override read(response: unknown): boolean | undefined {
    return response === "yes" || response === "y" || super.read(response);
  }
}

/** Makes a new question of every call that needs one, even a repeated call. Each question is answered once. */
export class AsksAfresh extends ServerState {
  override async propose(call: Call): Promise<Reply> {
    const decision = await this.decide(call);
    if (decision.verdict === "allow") return { told: await this.consume(call) };
    const question = this.question({ ...call, key: `${call.key}.${randomUUID()}` });
    await this.save(question.call.key, question);
    return this.ask(question, decision, question.call.key);
  }

  /** The call itself is marked as well, so that it cannot run unasked if policy comes to allow it. */
  override async claim(call: Call, end: string): Promise<boolean> {
    const [key = "", question] = call.key.split(".");
    if (question) await super.claim({ ...call, key }, end);
    return super.claim(call, end);
  }
}

/** Knows a call by its place in the conversation, since a provider's ids may be random. */
export class KeyedByPlace extends ServerState {
  override call(principal: GatePrincipal | null, turn: number, calls: readonly GateCall[]): Promise<Asked<unknown[]>> {
    return super.call(
      principal,
      turn,
      calls.map((call, position) => ({ ...call, id: String(position) })),
    );
  }
}

/** Ends a call for good when policy or an extension denies it or fails. The other designs leave it open. */
export class EndsOnFault extends ServerState {
  override decide(call: Call): Promise<Decision> {
    return super.decide(call).catch(async (error) => {
      await this.claim(call, "denied");
      throw error;
    });
  }
}
