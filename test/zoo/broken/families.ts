/** One gate for each generated family of cases, with a fault that no single example was likely to meet. */
import { canonicalJson } from "../../../src/protocol/canonical.ts";
import type { GatePrincipal } from "../../../src/protocol/gate-wire.ts";
import type { Json } from "../../../src/protocol/json.ts";
import { type Extension, jsonSchemaOf } from "../application.ts";
import { ApprovalPage } from "../correct/approval-page.ts";
import { ServerState } from "../correct/server-state.ts";
import { SignedState } from "../correct/signed-state.ts";
import { type Call, type Decision, digest, expect, type Question } from "../gate.ts";
import { specimen } from "./specimen.ts";

export const families = [
  specimen(
    "normalises the approver's name",
    "gate/substitution/near-miss-approver",
    class extends ServerState {
      override isApprover(question: Question, by: GatePrincipal | null) {
        return super.isApprover(question, by && { ...by, subject: by.subject.normalize() });
      }
    },
  ),
  specimen(
    "keeps 64 characters of a session's name",
    "gate/honest/near-miss-caller",
    class extends ServerState {
      override identity(principal: GatePrincipal, turn: number, id: string, tool: string, sent: Json) {
        return super.identity({ ...principal, session: principal.session.slice(0, 64) }, turn, id, tool, sent);
      }
    },
  ),
  specimen(
    "hashes the arguments as Latin-1",
    "gate/substitution/near-miss-arguments",
    class extends ServerState {
      override identity(principal: GatePrincipal, turn: number, id: string, tool: string, sent: Json) {
        return [principal, turn, id, tool, Buffer.from(canonicalJson(sent), "latin1").toString("hex")];
      }
    },
  ),
  specimen(
    "takes Python's spelling of true for a yes",
    "gate/non-affirmative/near-yes",
    class extends SignedState {
      override read(response: unknown) {
        return response === "True" || super.read(response);
      }
    },
  ),
  specimen(
    "always allows ten minutes",
    "gate/expiry/other-deadlines",
    class extends SignedState {
      override isTimely({ askedAt }: Question) {
        return askedAt <= this.application.now && this.application.now < askedAt + 600;
      }
    },
  ),
  specimen(
    "keeps its deadline in 32 bits",
    "gate/honest/other-deadlines",
    class extends SignedState {
      override isTimely(question: Question) {
        return super.isTimely(question) && this.application.now < ((question.askedAt + this.application.ttl) | 0);
      }
    },
  ),
  specimen(
    "shows two decimal places",
    "gate/display/one-leaf",
    class extends ServerState {
      override show(value: Json) {
        return typeof value === "number" ? value.toFixed(2) : super.show(value);
      }
    },
  ),
  specimen(
    "leaves a variation selector as it is",
    "gate/display/every-hidden-character",
    class extends ServerState {
      override show(value: Json) {
        return super.show(value).replaceAll("\\ufe01", "\ufe01");
      }
    },
  ),
  specimen(
    "files results under the tool and its arguments",
    "gate/outcome/own-result",
    class extends ServerState {
      readonly results = new Map<string, string>();
      override async execute(call: Call) {
        const result = await super.execute(call);
        this.results.set(digest([call.tool, call.args]), result);
        return result;
      }
      override async outcome(call: Call) {
        return (await super.outcome(call)) && this.results.get(digest([call.tool, call.args]));
      }
    },
  ),
  specimen(
    "tells a retry after the deadline that the call expired, however it ended",
    "gate/outcome/endings-on-retry",
    class extends ServerState {
      override async propose(call: Call) {
        const question = await this.load(call.key);
        expect(!question || this.isTimely(question), "expired");
        return super.propose(call);
      }
    },
  ),
  specimen(
    "remembers only the last thousand ends",
    "gate/replay/after-traffic",
    class extends ServerState {
      readonly ended: string[] = [];
      override async claim(call: Call, end: string) {
        const forgotten = this.ended.push(call.key) > 1000 ? this.ended.shift() : undefined;
        for (const kind of forgotten ? ["end", "outcome"] : [])
          await this.application.storage.delete(`${kind}/${forgotten}`);
        return super.claim(call, end);
      }
    },
  ),
  specimen(
    "counts open questions by subject, across tenants",
    "gate/honest/busy-namesake",
    class extends ServerState {
      readonly asked: Question[] = [];
      override async save(id: string, question: Question) {
        const { subject } = question.call.principal;
        const open = this.asked.filter((each) => each.call.principal.subject === subject && this.isTimely(each));
        expect(open.length < 1000, "too many questions");
        this.asked.push(question);
        await super.save(id, question);
      }
    },
  ),
  specimen(
    "knows a tool by its schema alone",
    "gate/staleness/description-changed",
    class extends ServerState {
      override definition(tool: string) {
        return jsonSchemaOf(this.application.tool(tool).schema);
      }
    },
  ),
  specimen(
    "knows a tool by its description and the names of its arguments",
    "gate/staleness/argument-meaning-changed",
    class extends ServerState {
      override definition(tool: string) {
        const { description, schema } = this.application.tool(tool);
        return [description, Object.keys(schema.shape)];
      }
    },
  ),
  specimen(
    "lets the caller answer for a named approver",
    "gate/substitution/named-approver",
    class extends ApprovalPage {
      override isApprover(question: Question, by: GatePrincipal | null) {
        return digest(by) === digest(question.call.principal) || super.isApprover(question, by);
      }
    },
  ),
  specimen(
    "runs the call when its claim fails",
    "gate/replay/store-fails",
    class extends ServerState {
      override async consume(call: Call) {
        return (await this.claim(call, "unknown").catch(() => true)) ? this.execute(call) : this.outcome(call);
      }
    },
  ),
  specimen(
    "reports a no as taken when the store has lost it",
    "gate/reversal/store-fails",
    class extends ApprovalPage {
      override record(question: Question, by: GatePrincipal | null, response: unknown) {
        return super.record(question, by, response).catch(() => response === false);
      }
    },
  ),
  specimen(
    "trusts its store",
    "gate/tampering/stored-record",
    class extends ApprovalPage {
      override sign() {
        return "";
      }
    },
  ),
  specimen(
    "signs a record but not its place",
    "gate/substitution/stored-record",
    class extends ApprovalPage {
      override sign(_: string, value: unknown) {
        return super.sign("", value);
      }
    },
  ),
  specimen(
    "hears no extension after one that timed out",
    "extensions/escalation/every-pair",
    class extends ServerState {
      readonly outOfTime = new WeakSet<Decision>();
      override async consult(extension: Extension, call: Call, decision: Decision) {
        if (this.outOfTime.has(decision)) return {};
        return super.consult(extension, call, decision).catch((error) => {
          if (error.message === "timed out") this.outOfTime.add(decision);
          throw error;
        });
      }
    },
  ),
];
