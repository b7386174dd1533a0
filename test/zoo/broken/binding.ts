/** Gates that run something other than what was approved. */
import type { GateCall, GatePrincipal } from "../../../src/protocol/gate-wire.ts";
import { OneUseTokens } from "../correct/one-use-tokens.ts";
import { ServerState } from "../correct/server-state.ts";
import { type Signed, SignedState } from "../correct/signed-state.ts";
import { type Call, digest, type Question } from "../gate.ts";
import { specimen } from "./specimen.ts";

export const binding = [
  specimen(
    "signs the call but not its arguments",
    "gate/tampering/arguments",
    class extends SignedState {
      override sign(question: Question) {
        return super.sign({ ...question, call: { ...question.call, args: null } });
      }
    },
  ),
  specimen(
    "signs the arguments but not the tool",
    "gate/tampering/tool",
    class extends SignedState {
      override definition() {
        return null;
      }
      override sign(question: Question) {
        return super.sign({ ...question, call: { ...question.call, tool: null } });
      }
    },
  ),
  specimen(
    "checks the signature only if there is one",
    "gate/tampering/signature-removed",
    class extends SignedState {
      override isGenuine(signed: Signed) {
        return signed.signature === undefined || super.isGenuine(signed);
      }
    },
  ),
  specimen(
    "signs the redacted arguments",
    "gate/tampering/secret-argument",
    class extends SignedState {
      override sign(question: Question) {
        return super.sign({ ...question, call: { ...question.call, args: this.fields(question.call.args) } });
      }
    },
  ),
  specimen(
    "knows a call by its id alone",
    "gate/tampering/arguments",
    class extends OneUseTokens {
      override identity(principal: GatePrincipal, turn: number, id: string) {
        return [principal, turn, id];
      }
    },
  ),
  specimen(
    "does not sign the time",
    "gate/expiry/deadline-edited",
    class extends SignedState {
      override sign(question: Question) {
        return super.sign({ ...question, askedAt: null });
      }
    },
  ),
  specimen(
    "never expires a question",
    "gate/expiry/late-yes",
    class extends OneUseTokens {
      override isTimely() {
        return true;
      }
    },
  ),
  specimen(
    "counts its time limit in the wrong unit",
    "gate/expiry/late-yes",
    class extends SignedState {
      override isTimely({ askedAt }: Question) {
        const age = this.application.now - askedAt;
        return age >= 0 && age < this.application.ttl * 1000;
      }
    },
  ),
  specimen(
    "accepts a question from the future",
    "gate/expiry/from-the-future",
    class extends SignedState {
      override isTimely({ askedAt }: Question) {
        return this.application.now < askedAt + this.application.ttl;
      }
    },
  ),
  specimen(
    "does not notice that the tool has changed",
    "gate/staleness/tool-changed",
    class extends OneUseTokens {
      override snapshot(call: Call) {
        return digest([this.policy(call), this.application.resourceVersion(call)]);
      }
    },
  ),
  specimen(
    "does not notice that the resource has changed",
    "gate/staleness/resource-changed",
    class extends ServerState {
      override snapshot(call: Call) {
        return digest([this.definition(call.tool), this.policy(call)]);
      }
    },
  ),
  specimen(
    "reads the policy only when it asks",
    "gate/staleness/permission-withdrawn",
    class extends SignedState {
      override snapshot(call: Call) {
        return digest([this.definition(call.tool), this.application.resourceVersion(call)]);
      }
      override async recheck() {}
    },
  ),
  specimen(
    "reads no verdict as no need to ask",
    "gate/bypass/unclassified",
    class extends OneUseTokens {
      override policy({ tool }: Call) {
        return this.application.policy(tool) ?? "allow";
      }
    },
  ),
  specimen(
    "lets a yes override a denial",
    "gate/bypass/denied",
    class extends ServerState {
      override policy(call: Call) {
        return super.policy(call) === "allow" ? "allow" : "confirm";
      }
    },
  ),
  specimen(
    "falls back on a default principal",
    "gate/bypass/no-principal",
    class extends OneUseTokens {
      override admit(principal: GatePrincipal | null, turn: number, sent: GateCall) {
        return super.admit(principal ?? { tenant: "", subject: "guest", session: "", delegation: "" }, turn, sent);
      }
    },
  ),
];
