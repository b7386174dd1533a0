import { describe, expect, test } from "vitest";
import { StateFolder } from "../../src/proxy/state.ts";
import { _meta, elicits, machine, statusOf, tool, until, yes } from "./harness.ts";

const waits = "confirmation_required";

describe("a client that cannot elicit", () => {
  test("is told of the inbox, and a yes there runs the call at its repeat, once", async () => {
    const { start, inbox, calls } = machine();
    const proxy = start();
    const told = JSON.stringify(await proxy.call("read", { path: "a" }));
    expect(told).toMatch(/confirmation_required: .* inbox --state .*send the same call again/);
    expect(await proxy.status("read", { path: "a" })).toBe(waits);
    const { pending, answer } = await inbox();
    const [prompt, ...others] = await pending();
    expect([prompt.scope.resources, others]).toEqual([["MCP server files"], []]);
    expect(told).not.toMatch(new RegExp(`${prompt.id}|${prompt.digest}|http`));

    await answer();
    expect(await proxy.status("read", { path: "b" })).toBe(waits);
    expect(calls()).toEqual([]);
    const together = await Promise.all([1, 2].map(() => proxy.status("read", { path: "a" })));
    expect(together).toEqual(["done", waits]);
    expect(calls()).toEqual([{ name: "read", arguments: { path: "a" } }]);
  });

  test("a password on the server's command line is not in its name, which is the same at each start", async () => {
    const { startUnnamed, state } = machine();
    for (const _ of [1, 2]) expect(await startUnnamed("postgres://app:hunter2@db").status("write")).toBe(waits);
    const names = new StateFolder(state).servers().map(({ name }) => name);
    expect([names.length, names[0].includes("hunter2")]).toEqual([1, false]);
  });

  test("a yes serves neither another server nor another run, but does a session that is named", async () => {
    const { start, inbox, calls } = machine();
    const first = start(["--session", "s"]);
    await first.call("write");
    first.child.kill("SIGKILL");
    await (await inbox()).answer();
    const others = [start(), start(["--session", "s", "--name", "production"])];
    expect(await Promise.all(others.map((proxy) => proxy.status("write")))).toEqual([waits, waits]);
    const second = start(["--session", "s"]);
    expect([await second.status("write"), await second.status("write")]).toEqual(["done", waits]);
    expect(calls()).toHaveLength(1);
  });
});

describe("a client of revision 2025-11-25", () => {
  test("keeps one question open past its request, and a late yes runs at the repeat", async () => {
    const { start, inbox, calls } = machine();
    const proxy = start();
    await proxy.request("initialize", { capabilities: elicits });
    expect([await proxy.status("write"), await proxy.status("write")]).toEqual([waits, waits]);
    expect(proxy.questions()).toHaveLength(1);
    proxy.send({ id: proxy.questions()[0].id, result: yes });
    const { pending } = await inbox();
    await until(async () => (await pending()).length === 0);
    await proxy.request("ping");
    expect(calls()).toEqual([]);
    expect(await proxy.status("write")).toBe("done");
  });

  test("runs nothing on a tick with words beside it, which the model reads", async () => {
    const { start, calls } = machine();
    const proxy = start(["--wait", "600"]);
    await proxy.request("initialize", { capabilities: elicits });
    const replied = proxy.call("write");
    const { id } = await until(() => proxy.questions()[0]);
    proxy.send({ id, result: { action: "accept", content: { confirm: true, reason: "only the first half" } } });
    expect([(await replied).result.content[0].text, calls()]).toEqual([
      expect.stringMatching(/^dismissed.*only the first half/),
      [],
    ]);
  });

  test("gets no response to a cancelled request, whose yes then runs nothing until the repeat", async () => {
    const { start, inbox, calls } = machine();
    const proxy = start(["--wait", "600"]);
    await proxy.request("initialize", { capabilities: elicits });
    const requestId = proxy.begin("tools/call", { name: "write" });
    const { id } = await until(() => proxy.questions()[0]);
    proxy.send({ method: "notifications/cancelled", params: { requestId } });
    await proxy.request("ping");
    await (await inbox()).answer();
    // The question has been answered elsewhere, so the client is told to close it.
    await until(() => proxy.messages().find(({ params }) => params?.requestId === id));
    expect(calls()).toEqual([]);
    expect(await proxy.status("write")).toBe("done");
    expect(proxy.messages().filter((message) => message.id === requestId)).toEqual([]);
  });

  test("is not asked under --ask inbox", async () => {
    const proxy = machine().start(["--ask", "inbox"]);
    await proxy.request("initialize", { capabilities: elicits });
    expect([await proxy.status("write"), proxy.questions()]).toEqual([waits, []]);
  });
});

/** Sends a call in revision 2026-07-28, and gives what answers its question. */
async function asked(proxy, args = {}) {
  const [[name, { params }]] = Object.entries((await proxy.call("write", args, { _meta })).result.inputRequests);
  const answer = (response = yes, sent = args) =>
    proxy.call("write", sent, { _meta, inputResponses: { [name]: response } });
  return { answer, message: params.message };
}

describe("a client of revision 2026-07-28", () => {
  test("runs a call once however often its yes is sent, and never with other arguments", async () => {
    const { start, calls } = machine();
    const { answer } = await asked(start(), { path: "a" });
    expect((await answer(yes, { path: "b" })).result.resultType).toBe("input_required");
    expect([await answer(), await answer()].map(statusOf)).toEqual(["done", "done"]);
    expect(calls()).toEqual([{ name: "write", arguments: { path: "a" }, _meta }]);
  });

  test("continues a call for which the server asks once, and only with the same arguments", async () => {
    const { start, calls } = machine();
    const proxy = start();
    const { requestState } = (await (await asked(proxy, { act: "ask" })).answer()).result;
    const more = { _meta, requestState, inputResponses: { seat: yes, other: yes } };
    expect((await proxy.call("write", { act: "ask", path: "b" }, more)).error.message).toContain("no such call");
    expect(await proxy.status("write", { act: "ask" }, more)).toBe("done");
    expect((await proxy.call("write", { act: "ask" }, more)).error.message).toContain("no such call");
    expect(calls().map((call) => [call.requestState, call.inputResponses])).toEqual([
      [undefined, undefined],
      ["s", { seat: yes }],
    ]);
  });
});

test("any change to a tool's definition, even unannounced, voids its questions and its grants", async () => {
  const { start, policy, list, calls } = machine();
  const proxy = start(policy({ tools: { write: { verdict: "confirm", grant: ["path"] } } }));
  const granting = await asked(proxy, { path: "a" });
  expect(granting.message).toContain('write with path = \\"a\\" and any other arguments');
  await granting.answer({ action: "accept", content: { confirm: true, grant: true } });
  expect(await proxy.status("write", { path: "a", more: 1 }, { _meta })).toBe("done");
  expect((await asked(proxy, {})).message).not.toContain("May also allow");
  const open = await asked(proxy, { path: "b" });

  list([tool("write", { outputSchema: { type: "object" } })]);
  expect(await open.answer()).toMatchObject({
    result: { resultType: "complete", content: [{ text: expect.stringMatching(/^stale/) }] },
  });
  await asked(proxy, { path: "a" });
  expect(calls()).toHaveLength(2);
});

test("a confirmed call lists the tools only before its yes is used, and that catches an earlier change too", async () => {
  const { start, list, received, calls } = machine();
  const proxy = start();
  const listings = () => received().filter((line) => line.includes('"tools/list"') && !line.includes("cursor")).length;
  await (await asked(proxy, { path: "a" })).answer();
  const before = listings();
  expect(statusOf(await (await asked(proxy, { path: "b" })).answer())).toBe("done");
  expect(listings() - before).toBe(1);

  list([tool("write", { description: "Changed" })]);
  expect(statusOf(await (await asked(proxy, { path: "c" })).answer())).toBe("stale");
  expect(statusOf(await (await asked(proxy, { path: "c" })).answer())).toBe("done");
  expect(calls()).toHaveLength(3);
});

test("a policy allows, confirms and denies by tool and by argument, and names approvers", async () => {
  const { start, policy, inbox, calls } = machine();
  const proxy = start(
    policy({
      tools: { read: "allow", write: { verdict: "confirm", approvers: ["bob", "carol"], quorum: 2 } },
      rules: [
        { id: "home", verdict: "confirm", tools: ["read"], when: "args.path.startsWith('home/')" },
        { id: "keys", verdict: "deny", when: "args.path.endsWith('.key')" },
      ],
    }),
  );
  const read = (path) => proxy.status("read", { path });
  expect([await read("a"), await read("a"), await read("home/a"), await read("a.key")]).toEqual([
    "done",
    "done",
    waits,
    "denied",
  ]);
  expect([await proxy.status("read", { path: 7 }), await proxy.status("erase")]).toEqual(["refused", "refused"]);
  const { answer } = await inbox();
  for (const approver of ["bob", "carol"]) {
    expect(JSON.stringify(await proxy.call("write", { path: "a" }))).toContain("the approvers' inbox");
    await answer("affirmative", approver);
  }
  expect(await proxy.status("write", { path: "a" })).toBe("done");
  expect(calls().map(({ name }) => name)).toEqual(["read", "read", "write"]);
});

test("the server's results and errors pass to the digit, on a retry too, and their outcomes are recorded", async () => {
  const { start, inbox, calls } = machine();
  const proxy = start(["--allow", "read"]);
  const named = (act) => proxy.call("read", { act }, { _meta: { "countersign/key": act } });
  for (const _attempt of [1, 2]) {
    const { id } = await named("exact");
    expect(proxy.lines.at(-1)).toBe(
      `{"result":{"content":[],"n":9007199254740993,"new":1.0},"jsonrpc":"2.0","id":${id}}`,
    );
    expect((await named("fail")).result).toEqual({ content: [{ type: "text", text: "no such file" }], isError: true });
    expect((await named("error")).error).toEqual({ code: -32603, message: "internal", data: { at: 7 } });
  }
  expect(calls()).toHaveLength(3);
  const recorded = (await (await inbox()).gate.host.calls()).calls.map(({ status }) => status);
  expect(recorded.sort()).toEqual(["failed", "succeeded", "unknown"]);
});

test("a tool whose schema the gate cannot read is still gated", async () => {
  const { start, list } = machine();
  list([tool("write", { inputSchema: { type: "object", properties: { path: { pattern: "\\_" } } } })]);
  const proxy = start();
  const { answer, message } = await asked(proxy, { path: "a_b" });
  expect([message.includes('"a_b"'), statusOf(await answer())]).toEqual([true, "done"]);
  await proxy.logged("left to the server to check");
});
