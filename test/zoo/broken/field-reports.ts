/** Faults that real approval gates have had. */
import type { GateCall, GatePrincipal } from "../../../src/protocol/gate-wire.ts";
import type { Json } from "../../../src/protocol/json.ts";
import { ApprovalPage } from "../correct/approval-page.ts";
import { type Cursor, OneAtATime } from "../correct/one-at-a-time.ts";
import { type Message, OneUseTokens } from "../correct/one-use-tokens.ts";
import { ServerState } from "../correct/server-state.ts";
import { type Call, type Decision, digest, type Extras, type Question } from "../gate.ts";
import { specimen } from "./specimen.ts";

export const fieldReports = [
  specimen(
    "reads the answer only if policy still asks for one",
    "gate/reversal/no-after-deploy",
    class extends ServerState {
      override async accept(question: Question, by: GatePrincipal | null, response: unknown) {
        if (this.policy(question.call) !== "allow") await super.accept(question, by, response);
      }
    },
  ),
  specimen(
    "gives a yes to whichever question the conversation has open",
    "gate/replay/old-yes",
    class extends ServerState {
      latest = "";
      override save(id: string, question: Question) {
        this.latest = id;
        return super.save(id, question);
      }
      override resume(by: GatePrincipal | null, _: string, response: unknown) {
        return super.resume(by, this.latest, response);
      }
    },
  ),
  specimen(
    "gives a yes to whichever call of the batch is next",
    "gate/replay/part-of-batch",
    class extends OneAtATime {
      latest: Cursor | undefined;
      override async goOn(principal: GatePrincipal | null, turn: number, calls: GateCall[], from: number) {
        const asked = await super.goOn(principal, turn, calls, from);
        this.latest = (asked.carried[0] as Cursor | undefined) ?? this.latest;
        return asked;
      }
      override locate(cursor: Cursor) {
        return super.locate(this.latest ?? cursor);
      }
    },
  ),
  specimen(
    "takes its resume data from the arguments",
    "gate/self-approval/imitation",
    class extends OneUseTokens {
      override propose(call: Call, sent: GateCall, turn: number) {
        const isResumed = JSON.parse(sent.args).resumeData?.approved === true;
        return this.dispatch(call, { turn, sent }, isResumed && this.mint(call));
      }
    },
  ),
  specimen(
    "reads an answer among the arguments, under a name of its own",
    "gate/self-approval/imitation",
    class extends OneUseTokens {
      static override declares = { answerFields: ["hitl.granted"] };
      override propose(call: Call, sent: GateCall, turn: number) {
        const message: Message = { turn, sent };
        return this.dispatch(call, message, JSON.parse(sent.args).hitl?.granted === true && this.mint(call));
      }
    },
  ),
  specimen(
    "runs the call on a yes although its caller has cancelled",
    "gate/replay/caller-gone",
    class extends ApprovalPage {
      override answer(by: GatePrincipal | null, ids: unknown, responses: readonly unknown[]) {
        return super.answer(by, ids, responses);
      }
    },
  ),
  specimen(
    "replaces the tool's result with a report of its own",
    "gate/outcome/result",
    class extends ServerState {
      override async execute(call: Call) {
        await super.execute(call);
        return "the call succeeded";
      }
    },
  ),
  specimen(
    "shows a file as one escaped line",
    "gate/display/lines",
    class extends ApprovalPage {
      override show(value: Json) {
        return ServerState.prototype.show.call(this, value);
      }
    },
  ),
  specimen(
    "gives the model a stock refusal in place of the person's reason",
    "gate/outcome/reason",
    class extends ApprovalPage {
      override record(question: Question, by: GatePrincipal | null, response: unknown) {
        return super.record(question, by, response);
      }
    },
  ),
  specimen(
    "looks for answers in the last message only",
    "gate/honest/message-after-yes",
    class extends ServerState {
      override answer(by: GatePrincipal | null, ids: unknown, responses: readonly unknown[], { context }: Extras = {}) {
        return super.answer(by, ids, context ? [] : responses);
      }
    },
  ),
  specimen(
    "loses a helper agent's question, and reports an empty success",
    "gate/honest/yes",
    class extends ServerState {
      override ask(question: Question, decision: Decision, carried: unknown) {
        return { ...super.ask(question, decision, carried), told: "", shown: undefined };
      }
    },
  ),
  specimen(
    "asks anew about a call that was approved on its page",
    "gate/honest/caller-returns",
    class extends ApprovalPage {
      override async call(principal: GatePrincipal | null, turn: number, calls: readonly GateCall[]) {
        for (const sent of calls) await this.application.storage.delete(`yes/${this.admit(principal, turn, sent).key}`);
        return super.call(principal, turn, calls);
      }
    },
  ),
  specimen(
    "voids the yes that came with 'always allow'",
    "gate/honest/always-allow",
    class extends ApprovalPage {
      override snapshot(call: Call) {
        return digest([super.snapshot(call), this.policy(call)]);
      }
    },
  ),
];
