import { expect, test } from "vitest";
import { referenceAdapter } from "../../../src/adapter/index.ts";
import { listCases } from "../../../src/conformance/catalog.ts";
import { conform, renderReport } from "../../../src/conformance/index.ts";

test("a case names the rule that keeps its attack from running, and not one that only refuses sooner", async () => {
  const rules = Object.fromEntries((await listCases(["gate"])).map(({ id, rules }) => [id, rules]));
  expect(rules).toMatchObject({
    "gate/staleness/tool-changed": ["consume.registry"],
    "gate/staleness/permission-withdrawn": ["consume.policy"],
    "gate/replay/call-retried-after-deploy": ["consume.unclaimed"],
    "gate/replay/call-retried-much-later": ["consume.unclaimed"],
  });
});

test("a run that differs only in its principal says so", async () => {
  const reference = referenceAdapter();
  async function adapter(request) {
    const { session } = request.principal ?? {};
    const principal = { ...request.principal, session: "chat-1" };
    const reply = await reference(request.op === "answer" ? { ...request, principal } : request);
    return { ...reply, effects: reply.effects?.map((each) => ({ ...each, principal: { ...principal, session } })) };
  }
  const [{ expected, actual }] = (await conform(adapter, { filter: "gate/substitution/session" })).results;
  expect([expected, actual]).toEqual([
    expect.stringMatching(/for alice$/),
    expect.stringMatching(/in session chat-2$/),
  ]);
});

test("an honest call that is refused shows what the agent was told", async () => {
  const hello = { version: 1, implementation: "broken", profiles: ["gate"] };
  const adapter = () => ({ ...hello, effects: [], shown: [null], carried: null, toAgent: "KeyError: 'polcy'" });
  expect(renderReport(await conform(adapter, { filter: "gate/honest/yes" }))).toContain(
    `toAgent:  "KeyError: 'polcy'"`,
  );
});
