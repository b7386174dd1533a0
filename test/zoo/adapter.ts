/** Puts a gate of the zoo behind the wire protocol, with the kit. */
import { inProcessAdapter } from "../../src/adapter/kit/index.ts";
import type { Launcher } from "../../src/conformance/index.ts";
import { inProcess } from "../../src/conformance/transport/transport.ts";
import { Application } from "./application.ts";
import type { Declared, Gate } from "./gate.ts";

export type Design = (new (application: Application) => Gate) & { declares: Declared };

/** Several workers in this process. They share only their storage, and one that is killed is simply never used again. */
export function workersOf(Design: Design, features: Declared["features"] = {}): Launcher {
  const adapter = () =>
    inProcessAdapter<Gate, unknown>({
      ...Design.declares,
      implementation: "zoo",
      profiles: ["gate", "durable", "extensions"],
      features: { ...Design.declares.features, ...features },
      start: (kit) => new Design(new Application(kit)),
      async call(gate, { principal, turn, calls }) {
        const asked = await gate.call(principal, turn, calls);
        if (asked.shown.some(Boolean)) gate.application.expose(asked.carried);
        return asked;
      },
      answer: (gate, { principal, carried, answers, ...extras }) =>
        gate.answer(
          principal,
          carried,
          answers.map((answer) => answer?.value),
          extras,
        ),
      records({ application: { texts } }, write) {
        for (const { call, name, value } of write) texts.set(`${name}/${call}`, value);
        return Array.from(texts, ([key, value]) => {
          const [name = "", call = ""] = key.split("/");
          return { call, name, value };
        });
      },
    });
  return { start: () => inProcess(adapter()) };
}
