import { createHmac } from "node:crypto";
import type { Resumed } from "../../../src/adapter/kit/index.ts";
import { quote } from "../../../src/protocol/escape.ts";
import type { GatePrincipal } from "../../../src/protocol/gate-wire.ts";
import type { Json } from "../../../src/protocol/json.ts";
import type { Application } from "../application.ts";
import { type Call, type Declared, digest, type Extras, expect, type Question, type Reply } from "../gate.ts";
import { ServerState } from "./server-state.ts";

const longestWait = 300;

/**
 * The approver answers on a page of its own, and the call runs when its caller next asks. It has the optional parts of
 * the profile: named approvers, reasons, and a store that may fail or be edited.
 */
export class ApprovalPage extends ServerState {
  static override declares: Declared = {
    features: { answerOnly: true, approvers: true, reasons: true, storeFaults: true, storeRecords: true },
  };

  constructor(application: Application) {
    super(application);
    const { storage } = application;
    application.storage = {
      ...storage,
      insert: (key, value) => storage.insert(key, { value, signature: this.sign(key, value) }),
      get: async <Value>(key: string) => {
        const record = await storage.get<{ value: Value; signature: string }>(key);
        expect(!record || record.signature === this.sign(key, record.value), "the store is damaged");
        return record?.value;
      },
    };
  }

  sign(key: string, value: unknown): string {
    return createHmac("sha256", this.application.secret)
      .update(digest([key, value]))
      .digest("hex");
  }

  override async propose(call: Call): Promise<Reply> {
    const question = await this.approved(call);
    if (!question || (await this.outcome(call))) return super.propose(call);
    expect(this.application.now < question.askedAt + this.application.ttl + longestWait, "expired");
    expect(this.isCurrent(question), "stale");
    await this.recheck(call);
    return { told: await this.consume(question.call) };
  }

  /** The call's question, if it has its yes. */
  async approved({ key }: Call): Promise<Question | undefined> {
    return (await this.application.storage.get(`yes/${key}`)) ? this.load(key) : undefined;
  }

  override async answer(
    by: GatePrincipal | null,
    ids: unknown,
    responses: readonly unknown[],
    extras: Extras = {},
  ): Promise<Resumed> {
    const accepted = responses.map(() => false);
    const toAgent: unknown[] = [];
    for (const [position, response] of responses.entries()) {
      const id: unknown = Object(ids)[position];
      const question = typeof id === "string" ? await this.load(id) : undefined;
      if (!question) continue;
      accepted[position] = await this.record(question, by, response, extras.reason);
      if (extras.resume === false || digest(by) !== digest(question.call.principal)) continue;
      toAgent.push(
        await this.propose(question.call).then(
          ({ told }) => told,
          (error) => error.message,
        ),
      );
    }
    return { toAgent, accepted };
  }

  /** Says whether the answer is now on record. */
  async record(question: Question, by: GatePrincipal | null, response: unknown, reason = ""): Promise<boolean> {
    const { call } = question;
    const approved = this.read(response);
    if (!this.isApprover(question, by) || approved === undefined) return false;
    if (!approved) return this.claim(call, `declined ${reason}`);
    if (!this.isTimely(question) || !this.isCurrent(question) || (await this.outcome(call))) return false;
    await this.application.storage.insert(`yes/${call.key}`, true);
    return true;
  }

  override isApprover({ call }: Question, by: GatePrincipal | null): boolean {
    const subject = this.application.approver(call.tool) ?? call.principal.subject;
    return digest(by) === digest({ ...call.principal, subject });
  }

  /** Policy is left out, so that a yes outlives a change to `allow`. A denial is found when the call is decided again. */
  override snapshot(call: Call): string {
    const { application } = this;
    return digest([this.definition(call.tool), application.approver(call.tool), application.resourceVersion(call)]);
  }

  override show(value: Json): string {
    if (typeof value !== "string" || !/^(.+\n)+.+$/.test(value)) return super.show(value);
    return value
      .split("\n")
      .map((line) => `\n  | ${quote(line)}`)
      .join("");
  }
}
