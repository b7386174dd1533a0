/** The client's `tools/call` requests. Each goes through the gate, by the same code as in `registerGatedTools`. */
import { isDeepStrictEqual } from "node:util";
import { required } from "../extensions/required.ts";
import { messageOf } from "../host/gate/events.ts";
import type { AgentCall, DispatchResult, Prompt } from "../host/index.ts";
import type { Arrival, Hold } from "../integrations/mcp-repeats.ts";
import { type Elicit, notRun, type RoundServer, serveRound, told } from "../integrations/mcp-rounds.ts";
import { awaits } from "../integrations/relay.ts";
import { text } from "../integrations/results.ts";
import { quote } from "../protocol/escape.ts";
import type { Refusal } from "../protocol/refusals.ts";
import { callParams, Forwarding, recorded, type Sides, statePrefix, type WaitingRequest } from "./forwarding.ts";
import type { Forwarder, Gates } from "./gates.ts";
import { envelopeOf, errorCodes, type Id, memberOf } from "./messages.ts";
import type { Peer } from "./peer.ts";
import { LocalRepeats } from "./repeats.ts";
import type { ProxySettings } from "./settings.ts";

export class Calls {
  /** What a client of an older revision declared in `initialize`. */
  capabilities: unknown;
  readonly #sides: Sides;
  readonly #gates: Gates;
  readonly #settings: ProxySettings;
  readonly #repeats: LocalRepeats;
  readonly #underWay = new Map<Forwarding, Promise<void>>();

  constructor(sides: { readonly client: Peer; readonly server: Peer }, gates: Gates, settings: ProxySettings) {
    this.#sides = { ...sides, interrupted: new Map() };
    this.#gates = gates;
    this.#settings = settings;
    this.#repeats = new LocalRepeats(settings.untold);
  }

  /** @param fault Why strict JSON refuses the request, if it does. */
  take(id: Id, params: unknown, fault: Refusal | undefined): void {
    let request: WaitingRequest;
    try {
      request = { id, params: required("params", callParams, params) };
    } catch (error) {
      this.#sides.client.sendError(id, errorCodes.invalidParams, messageOf(error));
      return;
    }
    const call = new Forwarding(this.#sides, request);
    if (fault) call.reply(notRun(`${fault.detail}.`));
    else if (request.params.requestState?.startsWith(statePrefix)) this.#continue(request);
    else
      this.#underWay.set(
        call,
        this.#serve(call).finally(() => this.#underWay.delete(call)),
      );
  }

  /** Says whether the id was that of a call. */
  cancel(id: unknown): boolean {
    const call = [...this.#underWay.keys()].find((each) => each.owes(id));
    call?.cancel("the client cancelled the call.");
    return call !== undefined;
  }

  cancelAll(): void {
    for (const call of this.#underWay.keys()) call.cancel("the proxy was stopped.");
  }

  /** Resolves when each call that is under way has its outcome on record. */
  async finished(): Promise<void> {
    await Promise.all(this.#underWay.values());
  }

  #continue(request: WaitingRequest): void {
    const { client, interrupted } = this.#sides;
    const { requestState = "", name, arguments: args } = request.params;
    const call = interrupted.get(requestState);
    const first = call?.request.params;
    if (call && first?.name === name && isDeepStrictEqual(first.arguments ?? {}, args ?? {})) {
      interrupted.delete(requestState);
      call.continueWith(request);
    } else {
      const why =
        "This requestState continues no such call: it has been used, its time is up, or the call has changed.";
      client.sendError(request.id, errorCodes.invalidParams, why);
    }
  }

  async #serve(call: Forwarding): Promise<void> {
    const { principal, ask, wait, log } = this.#settings;
    const { params } = call.request;
    const { name: tool, _meta: meta, inputResponses } = params;
    const envelope = envelopeOf(params);
    const declared = envelope ? envelope["io.modelcontextprotocol/clientCapabilities"] : this.capabilities;
    const client = {
      capabilities: ask === "client" ? declared : undefined,
      elicit: envelope ? undefined : this.#elicit,
    };
    try {
      const reply = await serveRound<Forwarder>(
        { ...this.#serverFor(call), ask: "client", wait, retry: 0 },
        {
          principal,
          tool,
          args: params.arguments ?? {},
          context: call,
          signal: call.signal,
          meta,
          inputResponses,
          ...client,
        },
      );
      const response = recorded.safeParse(memberOf(memberOf(reply, "result"), "value")).data;
      if (response) call.replyAs(response);
      else call.reply("result" in reply ? { ...told(reply, this.#whereToAnswer), isError: true } : reply);
    } catch (error) {
      if (call.signal.aborted) return;
      const why = messageOf(error);
      log(`${quote(tool)} could not be checked: ${why}`);
      const advice =
        "This call cannot be checked just now. The same call can be sent again later, and will not run twice.";
      call.reply({ content: [text(`unavailable: ${advice} Reason: ${why}`)], isError: true });
    } finally {
      call.finish();
    }
  }

  /** A gate that goes by the tool's definition at each dispatch, which may have changed while a question was open. */
  #serverFor(call: Forwarding): Pick<RoundServer<Forwarder>, "gate" | "repeats"> {
    const { params } = call.request;
    const { agent, human } = this.#gates.lastOf(params.name);
    let [isNew, hasWaited] = [false, false];
    const hold = async (arrival: Arrival): Promise<Hold> => {
      const held = await this.#repeats.hold(arrival);
      isNew = held.key === arrival.newKey;
      return held;
    };
    const dispatch = async (sent: AgentCall<Forwarder>): Promise<DispatchResult> => {
      const gate = await this.#gates.currentOf(params.name, envelopeOf(params), isNew && !hasWaited);
      // A call that could not be sent must keep its yes.
      if (this.#sides.server.isClosed) throw new Error("the server has gone.");
      if (hasWaited && this.#sides.client.isClosed) call.cancel("the client has gone.");
      hasWaited = true;
      return gate.agent.dispatch(sent);
    };
    return { gate: { agent: { ...agent, dispatch }, human }, repeats: { shown: this.#repeats.shown, hold } };
  }

  readonly #elicit: Elicit = ({ method, params }, signal) => this.#sides.client.resultOf(method, params, signal);

  /** It names a command and never the inbox's link, with which the model could answer. */
  readonly #whereToAnswer = (prompt: Prompt): string => {
    if (!awaits(prompt, prompt.principal)) return "The question waits in the approvers' inbox.";
    return `Tell the user that the question waits in their inbox, which they, and never you, open with the command \`${this.#settings.inbox}\`.`;
  };
}
