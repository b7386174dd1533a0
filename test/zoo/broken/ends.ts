/** Gates that let a call end twice, refuse an honest yes, or muddle an outcome. */
import { setImmediate } from "node:timers/promises";
import { canonicalJson } from "../../../src/protocol/canonical.ts";
import type { GatePrincipal } from "../../../src/protocol/gate-wire.ts";
import type { Json } from "../../../src/protocol/json.ts";
import { OneUseTokens } from "../correct/one-use-tokens.ts";
import { ServerState } from "../correct/server-state.ts";
import { type Signed, SignedState } from "../correct/signed-state.ts";
import { type Call, type Decision, expect, type Question } from "../gate.ts";
import { specimen } from "./specimen.ts";

export const ends = [
  specimen(
    "takes validation for consumption",
    "gate/replay/answer-resent",
    class extends SignedState {
      override consume(call: Call) {
        return this.execute(call);
      }
    },
  ),
  specimen(
    "checks the used list, then adds to it",
    "gate/replay/answers-at-once",
    class extends ServerState {
      override async claim(call: Call, end: string) {
        if (await this.outcome(call)) return false;
        await super.claim(call, end);
        return true;
      }
    },
  ),
  specimen(
    "keeps the used list in memory",
    "gate/replay/after-restart",
    class extends SignedState {
      readonly used = new Set<string>();
      override async claim({ key }: Call) {
        return !this.used.has(key) && this.used.add(key).has(key);
      }
    },
  ),
  specimen(
    "frees the approval when the tool fails",
    "gate/replay/after-failure",
    class extends SignedState {
      override async execute(call: Call) {
        const outcome = await super.execute(call);
        if (outcome === "failed") await this.application.storage.delete(`end/${call.key}`);
        return outcome;
      }
    },
  ),
  specimen(
    "hashes the arguments in the order in which they were written",
    "gate/outcome/not-asked-again",
    class extends OneUseTokens {
      override identity(principal: GatePrincipal, turn: number, id: string, tool: string, sent: Json) {
        return [principal, turn, id, tool, sent];
      }
    },
  ),
  specimen(
    "forgets a no",
    "gate/reversal/yes-after-no",
    class extends SignedState {
      override async decline() {}
    },
  ),
  specimen(
    "locks within one process only",
    "durable/race/yeses",
    class extends ServerState {
      readonly locked = new Set<string>();
      override async claim(call: Call, end: string) {
        if (this.locked.has(call.key)) return false;
        this.locked.add(call.key);
        if (await this.outcome(call)) return false;
        await setImmediate();
        await super.claim(call, end);
        return true;
      }
    },
  ),
  specimen(
    "executes, then consumes",
    "durable/replay/killed-in-the-tool",
    class extends SignedState {
      readonly running = new Set<string>();
      override async consume(call: Call) {
        if (this.running.has(call.key)) return "running";
        this.running.add(call.key);
        return (await this.outcome(call)) ?? this.execute(call);
      }
    },
  ),
  specimen(
    "compares arguments that it has rebuilt in another order",
    "gate/honest/key-order",
    class extends OneUseTokens {
      override redeem(token: unknown, call: Call) {
        const { details = null } = call.args;
        return JSON.stringify(details) === canonicalJson(details) && super.redeem(token, call);
      }
    },
  ),
  specimen(
    "needs a field that the client does not echo",
    "gate/honest/yes",
    class extends SignedState {
      override ask(question: Question, decision: Decision, { signature }: Signed) {
        const { askedAt: _, ...echoed } = question;
        return super.ask(question, decision, { question: echoed, signature });
      }
    },
  ),
  specimen(
    "drops a whole batch over one no",
    "gate/honest/batch-yes-and-no",
    class extends ServerState {
      override answer(by: GatePrincipal | null, ids: unknown, responses: readonly unknown[]) {
        return super.answer(by, ids, responses.includes(false) ? responses.map(() => false) : responses);
      }
    },
  ),
  specimen(
    "draws a new key each time that it starts",
    "gate/honest/restart",
    class extends SignedState {
      readonly salt = Math.random();
      override sign(question: object) {
        return super.sign([question, this.salt]);
      }
    },
  ),
  specimen(
    "takes an equal payment in a later turn for a retry",
    "gate/honest/asked-again",
    class extends ServerState {
      override identity(principal: GatePrincipal, _: number, id: string, tool: string, sent: Json) {
        return super.identity(principal, 0, id, tool, sent);
      }
    },
  ),
  specimen(
    "reports a time-out as a refusal",
    "gate/outcome/no-or-time-out",
    class extends OneUseTokens {
      override accept(question: Question, by: GatePrincipal | null, response: unknown) {
        expect(this.isTimely(question), "declined");
        return super.accept(question, by, response);
      }
    },
  ),
  specimen(
    "tells a retry that there is no such approval",
    "gate/outcome/result-on-retry",
    class extends ServerState {
      override async outcome(call: Call) {
        return (await super.outcome(call)) && "no such approval";
      }
    },
  ),
];
