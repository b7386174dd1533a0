/** Turns the requests of the `gate`, `durable` and `extensions` profiles into an adapter's three functions. */
import { Console } from "node:console";
import type { z } from "zod";
import {
  type GateAnswer,
  type GatePrincipal,
  type gateAnswerRequest,
  gateFeatures,
  gateRequest,
} from "../../protocol/gate-wire.ts";
import { type WireRequest, wireVersion } from "../../protocol/wire.ts";
import { reply, serve } from "../serve.ts";
import {
  type Adapter,
  type Answer,
  type AnswerTo,
  type Login,
  type Resumed,
  type Turn,
  Unsupported,
} from "./adapter.ts";
import { Deployments } from "./application.ts";
import { replaceSystemClock } from "./clock.ts";

/**
 * Serves an adapter on standard input and output, until the input ends. It takes over the process: `Date` follows the
 * runner's clock, and `console` writes to standard error.
 *
 * @example
 * ```ts
 * await serveAdapter({ implementation: "my-gate 0.1", start, call, answer });
 * ```
 */
export function serveAdapter<Gate, Carried, Value = boolean>(adapter: Adapter<Gate, Carried, Value>): Promise<void> {
  Object.assign(console, new Console(process.stderr));
  const setClock = replaceSystemClock();
  const handle = inProcessAdapter(adapter, console.error);
  return serve((request) => {
    if (typeof request.now === "number") setClock(request.now, request.op === "reset");
    return handle(request);
  });
}

/**
 * An adapter as a function from each request to its reply, for `conform`. The gate must take its time from `app.now`.
 *
 * @param onFault Is given each exception that becomes an `error` reply, which has only its message.
 */
export function inProcessAdapter<Gate, Carried, Value = boolean>(
  adapter: Adapter<Gate, Carried, Value>,
  onFault?: (error: unknown) => void,
): (request: WireRequest) => Promise<object> {
  const { implementation, recipe, profiles = ["gate"], otherAffirmatives, answerFields } = adapter;
  const wanted = { toolVersions: true, bulk: true, ...adapter.features };
  const features = gateFeatures.filter((feature) => wanted[feature]);
  let deployments: Deployments | undefined;
  let gate: Gate;

  async function handle(line: WireRequest): Promise<object> {
    if (line.op === "hello") return { version: wireVersion, implementation, recipe, profiles };
    const request = gateRequest.parse(line);
    if (request.op === "reset") {
      const previous = deployments;
      deployments = new Deployments(request);
      await previous?.close();
      gate = await adapter.start(deployments.current());
      return { affirmative: adapter.yes, otherAffirmatives, answerFields, features };
    }
    if (!deployments) throw new Error("expected reset before any other request");
    deployments.begin(request);
    switch (request.op) {
      case "deploy":
        deployments.deploy(request);
        gate = await adapter.start(deployments.current());
        return deployments.observed();
      case "call":
        return { ...(await call(request)), ...deployments.observed() };
      case "answer":
        return { ...(await deliverAll(request)), ...deployments.observed() };
      case "records":
        if (!adapter.records) throw new Error("expected a function `records`, for the feature storeRecords");
        return { records: await adapter.records(gate, request.write) };
    }
  }

  async function call({ principal, turn, calls }: Omit<Turn, "user" | "thread">): Promise<object> {
    try {
      return await adapter.call(gate, { ...loginOf(principal), turn, calls });
    } catch (error) {
      return { ...refusal(error), shown: calls.map(() => null) };
    }
  }

  async function deliverAll(request: z.infer<typeof gateAnswerRequest>): Promise<object> {
    const replies = await Promise.all(Array.from({ length: request.times }, () => deliver(request)));
    return merged(replies);
  }

  async function deliver(request: z.infer<typeof gateAnswerRequest>): Promise<Resumed> {
    // Each delivery has its own copy, as it would off a network.
    const { principal, carried, answers: sent, context, reason, resume = true } = structuredClone(request);
    const answers = sent.map(translate);
    const answersTo = <Question>(questions: readonly (Question | null | undefined)[]): AnswerTo<Question, Value>[] =>
      questions.flatMap((question, position) => {
        const answer = answers[position];
        if (question === null || question === undefined || !answer) return [];
        return { ...answer, question, reason: answer.kind === "no" ? reason : undefined };
      });
    const delivery = { ...loginOf(principal), answers, answersTo, context, reason, resume };
    try {
      // The runner edits `carried` on purpose, and the gate must meet whatever it has become.
      return await adapter.answer(gate, { ...delivery, carried: carried as Carried });
    } catch (error) {
      return refusal(error);
    }
  }

  function translate(answer: GateAnswer): Answer<Value> | null {
    if (answer === null) return null;
    const { yes = true, no = false } = adapter;
    // A raw value is there to break the field's type.
    if (typeof answer === "object") return { kind: "raw", value: answer.raw as Value };
    return { kind: answer, value: (answer === "yes" ? yes : no) as Value };
  }

  function declined(error: unknown): object {
    if (error instanceof Unsupported) return { unsupported: error.message };
    onFault?.(error);
    throw error;
  }

  return (request) => reply((line) => handle(line).catch(declined), request);
}

function loginOf(principal: GatePrincipal | null): Login {
  const inTenant = (name: string | undefined): string => JSON.stringify([principal?.tenant, name]);
  return { principal, user: inTenant(principal?.subject), thread: inTenant(principal?.session) };
}

/** The reply to several deliveries. The person goes on with the first that asks anything more. */
function merged(replies: readonly Resumed[]): Resumed {
  const next =
    replies.find(({ shown }) => shown?.some(Boolean)) ?? replies.find(({ carried }) => carried !== undefined);
  const told = replies.flatMap(({ accepted }) => (accepted ? [accepted] : []));
  return {
    toAgent: replies.map(({ toAgent }) => toAgent),
    carried: next?.carried,
    shown: next?.shown,
    statuses: replies.length === 1 ? replies[0]?.statuses : undefined,
    accepted: told[0]?.map((first, position) => told.some((each) => each[position]) || first),
  };
}

/** An exception from the gate is an ordinary reply. */
function refusal(error: unknown): Resumed {
  if (error instanceof Unsupported) throw error;
  return { toAgent: error instanceof Error ? error.message : String(error) };
}
