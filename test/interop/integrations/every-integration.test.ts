/** What holds of all four integrations, and what the conformance profiles cannot see of them. */
import { describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { createGate, type Gate, type Risk, ToolError } from "../../../src/host/index.ts";
import { applications, type Script } from "./applications.ts";
import { alice, billing, bob, setup } from "./billing.ts";

const pay = (cents = 5) => ({ tool: "pay", args: { cents } });
const steps = [[pay()]];
const yes = { approved: true };
const bySize = ({ args }: { args: { cents: number } }): Risk => (args.cents > 100 ? "confirm" : "allow");
const bobApproves: Risk = { verdict: "confirm", approver: "bob" };

/** A gate whose one tool does this. */
function gateRunning(run: () => unknown, risk: Risk = "confirm") {
  const tools = { pay: { description: "Pay", schema: z.object({ cents: z.int() }), run } };
  return createGate({ ...setup(), tools, risk: { pay: risk }, onEvent() {} });
}

async function openQuestion(gate: Gate, approver = alice) {
  const [prompt, ...others] = await gate.human.pending(approver);
  if (!prompt || others.length > 0) throw new Error("expected one open question");
  return { id: prompt.id, digest: prompt.digest, by: approver };
}

describe.each(applications)("through %s", (_name, chat) => {
  test("a yes runs the call once, and the model reads its value", async () => {
    const { gate, paid } = billing();
    const { asked, read } = await chat(gate, { steps });
    expect(asked).toEqual([expect.stringMatching(/cents:? +10/)]);
    expect(read()).toEqual(['{"cents":10}']);
    expect(paid).toHaveBeenCalledOnce();
  });

  describe("the model reads the gate's own message", () => {
    type Billing = ReturnType<typeof billing>;
    test.each<[string, (given: Billing) => Promise<unknown> | unknown, boolean]>([
      ["declined: The approver said no", () => {}, false],
      ["expired: ", ({ clock }) => Object.assign(clock, { now: clock.now + 3600 }), true],
      ["withdrawn: ", async ({ gate }) => gate.host.withdraw((await openQuestion(gate)).id), true],
      [
        "dismissed: ",
        async ({ gate }) => gate.human.respond({ ...(await openQuestion(gate)), response: "dismissed" }),
        true,
      ],
    ])("%s", async (message, meanwhile, approved) => {
      const given = billing();
      const person = async () => {
        await meanwhile(given);
        return { approved };
      };
      const { asked, read } = await chat(given.gate, { steps, person });
      expect(read()).toEqual([expect.stringContaining(message)]);
      expect([asked.length, given.paid.mock.calls.length]).toEqual([1, 0]);
    });

    test("stale", async () => {
      const risk = vi.fn((): Risk => "confirm");
      const person = () => {
        risk.mockReturnValue("deny");
        return yes;
      };
      expect((await chat(billing(risk).gate, { steps, person })).read()).toEqual([expect.stringMatching(/^stale: /)]);
    });

    test("denied, and refused", async () => {
      const { asked, read } = await chat(billing("deny").gate, { steps: [[pay()], [pay(0.5)]] });
      expect(read()).toEqual([expect.stringContaining("not permitted"), expect.stringMatching(/^refused: .*cents/)]);
      expect(asked).toEqual([]);
    });

    test.each([
      [/^failed: .*the bank is closed/, new Error("the bank is closed")],
      [/^unknown: .*may have taken effect/, new ToolError("no reply", { outcome: "unknown" })],
    ])("%s", async (message, error) => {
      const { read } = await chat(
        gateRunning(() => Promise.reject(error)),
        { steps },
      );
      expect(read()).toEqual([expect.stringMatching(message)]);
    });

    test("a success whose value could not be kept", async () => {
      const { read } = await chat(
        gateRunning(() => new Map()),
        { steps },
      );
      expect(read()).toEqual([expect.stringContaining("This call succeeded, but")]);
    });

    test("a no that comes after the call has run elsewhere", async () => {
      const { gate, approveElsewhere } = billing();
      const person = async () => {
        const { id } = await openQuestion(gate);
        await approveElsewhere(alice);
        await gate.host.resume(id);
        return { approved: false };
      };
      const { read } = await chat(gate, { steps, person });
      expect(read()).toEqual([expect.stringMatching(/^\{"cents":10\}$|^succeeded: This call had already run/)]);
    });
  });

  describe("a reason", () => {
    const saying = (reason: string): Script => ({ steps, person: () => ({ approved: false, reason }) });

    test("goes to the gate with its no, and on to the model", async () => {
      const { gate } = billing();
      const respond = vi.fn(gate.human.respond);
      const { read } = await chat({ ...gate, human: { ...gate.human, respond } }, saying("Use the staging bucket"));
      expect(respond.mock.calls[0]).toMatchObject([{ response: "negative", reason: "Use the staging bucket" }]);
      expect(read()).toEqual([expect.stringMatching(/^declined: .*"Use the staging bucket"/)]);
    });

    test.each(["x".repeat(100_000), "half a pair \ud800", " "])("never costs the no (%#)", async (reason) => {
      expect((await chat(billing().gate, saying(reason))).read()).toEqual([expect.stringMatching(/^declined: /)]);
    });

    test("reaches the model from a supervisor's page", async () => {
      const { gate } = billing(bobApproves);
      const { read, later } = await chat(gate, { steps });
      await gate.human.respond({ ...(await openQuestion(gate, bob)), response: "negative", reason: "Too much" });
      await later();
      expect(read().at(-1)).toMatch(/^declined: .*"Too much"/);
      expect(await gate.human.pending(bob)).toEqual([]);
    });
  });

  describe("a call that waits for someone else", () => {
    test("is put to nobody twice, and runs on a supervisor's yes from a page whose clock is ahead", async () => {
      const { gate, paid, approveElsewhere } = billing(bobApproves);
      const { asked, read, later } = await chat(gate, { steps });
      await later();
      await later();
      expect(asked.length).toBeLessThanOrEqual(1);
      await openQuestion(gate, bob);
      await approveElsewhere(bob, 1);
      await later();
      expect(read().at(-1)).toBe('{"cents":10}');
      expect(paid).toHaveBeenCalledOnce();
    });

    test("keeps waiting for its quorum after a first yes", async () => {
      const { gate, paid, approveElsewhere } = billing({ verdict: "confirm", approvers: ["alice", "bob"], quorum: 2 });
      const { asked, read, later } = await chat(gate, { steps });
      await later();
      expect(await gate.human.pending(bob)).toMatchObject([{ agreed: ["alice"] }]);
      expect(paid).not.toHaveBeenCalled();
      await approveElsewhere(bob);
      await later();
      expect(read().at(-1)).toBe('{"cents":10}');
      expect([asked.length, paid.mock.calls.length]).toEqual([1, 1]);
    });

    test("tells the model what really ran after an edit", async () => {
      const { gate, paid, approveElsewhere } = billing(bobApproves);
      const { read, later } = await chat(gate, { steps });
      await gate.human.edit({ ...(await openQuestion(gate, bob)), args: { cents: 3 } });
      await later();
      expect(paid).not.toHaveBeenCalled();
      await approveElsewhere(bob);
      await later();
      expect(read().at(-1)).toMatch(/edit.*"cents":6.*\n\{"cents":6\}$/s);
      expect(paid).toHaveBeenCalledOnce();
    });
  });

  test("a no to a question also stops the edit that has taken its place", async () => {
    const { gate } = billing();
    const person = async () => {
      await gate.human.edit({ ...(await openQuestion(gate)), args: { cents: 3 } });
      return { approved: false };
    };
    expect((await chat(gate, { steps, person })).read()).toEqual([expect.stringMatching(/^withdrawn: /)]);
    expect(await gate.human.pending(alice)).toEqual([]);
  });

  describe("a call's key", () => {
    test("does not change when a turn is delivered again, whatever ids the provider makes", async () => {
      const { gate, paid } = billing(bySize);
      const script = { steps: [[pay(1)], [pay(500)], [pay(2)]], isNamed: true, context: () => crypto.randomUUID() };
      await chat(gate, script);
      expect(paid).toHaveBeenCalledTimes(3);
      const { asked, read } = await chat(gate, { ...script, context: undefined });
      expect(read()).toEqual(['{"cents":2}', '{"cents":1000}', '{"cents":4}']);
      expect([asked.length, paid.mock.calls.length]).toEqual([0, 3]);
    });

    test("tells apart the same call made twice, in one response or in two", async () => {
      const { gate, paid } = billing(bySize);
      const { asked } = await chat(gate, { steps: [[pay(), pay()], [pay()], [pay(500), pay(500)], [pay(500)]] });
      expect([asked.length, paid.mock.calls.length]).toEqual([3, 6]);
    });
  });

  describe("a fault in policy", () => {
    const down = (): Risk => {
      throw new Error("ECONNRESET");
    };

    test("that passes is never seen, at proposal or after the yes", async () => {
      const risk = vi.fn((): Risk => "confirm").mockImplementationOnce(down);
      const person = () => {
        risk.mockImplementationOnce(down).mockImplementationOnce(down);
        return yes;
      };
      const { asked, read } = await chat(billing(risk).gate, { steps, person, retry: 600 });
      expect([asked.length, read()]).toEqual([1, ['{"cents":10}']]);
    });

    test("that lasts is told to the model, whose next call still has the yes", async () => {
      const risk = vi.fn((): Risk => "confirm");
      const person = () => {
        risk.mockImplementationOnce(down);
        return yes;
      };
      const { asked, read } = await chat(billing(risk).gate, { steps: [[pay()], [pay()]], person, retry: 0 });
      expect([asked.length, read()]).toEqual([1, [expect.stringMatching(/^unavailable: /), '{"cents":10}']]);
    });

    test("at proposal leaves the question to the model's next call", async () => {
      const risk = vi.fn((): Risk => "confirm").mockImplementationOnce(down);
      const { asked, read } = await chat(billing(risk).gate, { steps: [[pay()], [pay()]], retry: 0 });
      expect([asked.length, read()]).toEqual([1, [expect.stringMatching(/^unavailable: /), '{"cents":10}']]);
    });
  });

  describe("a result in MCP's form", () => {
    const content = [
      { type: "text", text: "The page" },
      { type: "image", data: "iVBORw0KGgo=", mimeType: "image/png" },
    ];

    test("reaches the model as its blocks, on a retry too", async () => {
      const run = vi.fn(() => ({ content }));
      const gate = gateRunning(run);
      for (const _delivery of [1, 2])
        expect((await chat(gate, { steps, isNamed: true })).read()).toEqual(["The page\n<image/png iVBORw0KGgo=>"]);
      expect(run).toHaveBeenCalledOnce();
    });

    test("is JSON like any other if it has members of its own", async () => {
      const value = { id: 7, content };
      const { read } = await chat(
        gateRunning(() => value),
        { steps },
      );
      expect(read()).toEqual([JSON.stringify(value)]);
    });

    test("reaches the model from a tool that has failed", async () => {
      const value = { content: [{ type: "text", text: "No such page" }], isError: true };
      const gate = gateRunning(() => Promise.reject(new ToolError("failed", { value })));
      expect((await chat(gate, { steps })).read()).toEqual([expect.stringContaining("No such page")]);
    });
  });
});

// The AI SDK's approval response has no place for one.
test.each(applications.filter(([name]) => name !== "AI SDK"))(
  "through %s, a yes can make a grant",
  async (_name, chat) => {
    for (const [grant, questions] of [
      [true, 1],
      [false, 2],
    ] as const) {
      const run = vi.fn();
      const offering = {
        description: "Pay",
        schema: z.object({ cents: z.int() }),
        run,
        grant: { label: () => "payments" },
      };
      const gate = createGate({ ...setup(), tools: { pay: offering }, risk: { pay: "confirm" } });
      const { asked } = await chat(gate, { steps: [[pay(5)], [pay(7)]], person: () => ({ ...yes, grant }) });
      expect([asked.length, run.mock.calls.length]).toEqual([questions, 2]);
    }
  },
);
