/** Puts a gate of the zoo behind the wire protocol. */
import type { Launcher } from "../../src/conformance/index.ts";
import { inProcess } from "../../src/conformance/transport/transport.ts";
import { type GateAnswer, gateRequest } from "../../src/protocol/gate-wire.ts";
import type { WireRequest } from "../../src/protocol/wire.ts";
import { Application } from "./application.ts";
import type { Gate } from "./gate.ts";

export type Design = new (application: Application) => Gate;

export function adapterFor(Design: Design): (line: WireRequest) => Promise<object> {
  let application: Application;
  let gate: Gate;

  return async (line) => {
    if (line.op === "hello") return { version: 1, implementation: "zoo", profiles: ["gate", "durable", "extensions"] };
    const request = gateRequest.parse(line);
    if (request.op === "reset") application = new Application(request);
    Object.assign(application, { now: request.now, effects: [], consulted: [] });
    const { effects, consulted } = application;

    if (request.op === "call") {
      const reply = await gate.call(request.principal, request.turn, request.calls);
      if (reply.shown.some(Boolean)) application.open = reply.carried;
      return { ...reply, effects, consulted };
    }
    if (request.op === "answer") {
      const deliver = () => gate.answer(request.principal, request.carried, request.answers.map(responseOf));
      return { toAgent: await Promise.all(Array.from({ length: request.times }, deliver)), effects, consulted };
    }
    if (request.op === "deploy") application.deploy(request);
    gate = new Design(application);
    return {};
  };
}

/** Several workers in this process. They share only their storage, and one that is killed is simply never used again. */
export function workersOf(Design: Design): Launcher {
  return { start: () => inProcess(adapterFor(Design)) };
}

function responseOf(answer: GateAnswer): unknown {
  if (answer === null) return undefined;
  return typeof answer === "object" ? answer.raw : answer === "yes";
}
