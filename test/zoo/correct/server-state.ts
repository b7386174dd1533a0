import type { Resumed } from "../../../src/adapter/kit/index.ts";
import type { GatePrincipal } from "../../../src/protocol/gate-wire.ts";
import { type Call, type Declared, type Extras, expect, Gate, type Question, type Reply } from "../gate.ts";

/** The server holds each question, and the client only its id. A batch waits until all of it is answered. */
export class ServerState extends Gate {
  static override declares: Declared = { features: { storeFaults: true } };

  async propose(call: Call): Promise<Reply> {
    const outcome = await this.outcome(call);
    if (outcome) return { told: outcome };
    const decision = await this.decide(call);
    const id = this.idOf(call);
    if (decision.verdict === "allow" && !(await this.load(id))) return { told: await this.consume(call) };
    await this.save(id, this.question(call));
    const question = await this.load(id);
    expect(question && this.isCurrent(question), "stale");
    expect(this.isTimely(question), "expired");
    return this.ask(question, decision, id);
  }

  override async answer(
    by: GatePrincipal | null,
    ids: unknown,
    responses: readonly unknown[],
    _?: Extras,
  ): Promise<Resumed> {
    const waiting = responses.some(
      (response, position) => Array.isArray(ids) && ids[position] && response === undefined,
    );
    return waiting ? { toAgent: "waiting for an answer" } : super.answer(by, ids, responses);
  }

  async resume(by: GatePrincipal | null, id: string, response: unknown): Promise<unknown> {
    const question = await this.load(id);
    expect(question, "no such question");
    await this.accept(question, by, response);
    return this.consume(question.call);
  }

  idOf(call: Call): string {
    return call.key;
  }

  async save(id: string, question: Question): Promise<void> {
    await this.application.storage.insert(`question/${id}`, question);
  }

  load(id: string): Promise<Question | undefined> {
    return this.application.storage.get(`question/${id}`);
  }
}
