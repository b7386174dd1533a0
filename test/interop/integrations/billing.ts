/** A small gate for the integrations' own tests. */
import { vi } from "vitest";
import { z } from "zod";
import { createGate, defineTool, type Risk } from "../../../src/host/index.ts";
import { memoryStore } from "../../../src/stores/memory.ts";

export const alice = { tenant: "acme", subject: "alice" };
export const bob = { tenant: "acme", subject: "bob" };
export const principal = { ...alice, session: "chat-1" };
export const setup = () => ({ host: "billing", secret: "0123456789abcdef".repeat(4), store: memoryStore() });

/** `cents` is doubled by the schema, so a second parse would show. */
export function billing(risk: Risk | ((call: { args: { cents: number } }) => Risk) = "confirm") {
  const paid = vi.fn((cents: number, _context: unknown) => ({ cents }));
  const clock = { now: 1_700_000_000 };
  const pay = defineTool({
    description: "Pay",
    schema: z.object({ cents: z.int().transform((cents) => cents * 2) }),
    run: ({ cents }, { context }) => paid(cents, context),
  });
  const options = { ...setup(), tools: { pay }, risk: { pay: risk }, onEvent() {} };
  const gate = createGate({ ...options, clock: () => clock.now });
  /** Answers on the application's own page, in a process whose clock may be some seconds ahead. */
  async function approveElsewhere(by: typeof alice, ahead = 0): Promise<void> {
    const { human } = createGate({ ...options, clock: () => clock.now + ahead });
    for (const { id, digest } of await human.pending(by))
      await human.respond({ id, digest, by, response: "affirmative" });
  }
  const anotherProcess = () => createGate({ ...options, clock: () => clock.now });
  return { gate, paid, clock, approveElsewhere, anotherProcess, store: options.store };
}
