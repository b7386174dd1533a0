import { expect, test } from "vitest";
import { machine, statusOf, until } from "./harness.ts";

const allowed = ["--allow", "read"];

test("no line from the client takes a call past the gate, and all else passes", async () => {
  const { start, received } = machine();
  const proxy = start();
  const params = '"params":{"name":"write","arguments":{}}';
  for (const line of [
    `{"jsonrpc":"2.0","id":"twice","method":"tools/call","method":"ping",${params}}`,
    `[{"jsonrpc":"2.0","id":"batch","method":"tools/call",${params}}]`,
    `{"jsonrpc":"2.0","method":"tools/call",${params}}`,
    `{"jsonrpc":"2.0","id":null,"method":"tools/call",${params}}`,
    `{"jsonrpc":"2.0","id":"cut","method":"tools/call",${params}`,
    '{"jsonrpc":"2.0","id":"bare","method":"tools/call"}',
    '{"jsonrpc":"2.0","id":"key","method":"tools/call","params":{"name":"write","arguments":{"a":1,"a":2}}}',
    '{"jsonrpc":"2.0","id":"case","method":"ping","Method":"tools/call"}\r\n',
  ])
    proxy.write(line);
  await proxy.response("case");
  expect(proxy.messages().map(({ id, error }) => [id, error?.code])).toEqual([
    ["twice", -32600],
    ...[-32600, -32600, -32600, -32700].map((code) => [null, code]),
    ["bare", -32602],
    ["key", undefined],
    ["case", undefined],
  ]);
  expect(JSON.stringify(await proxy.response("key"))).toContain("has not run: expected each key once");
  expect(received()).toEqual(['{"jsonrpc":"2.0","id":"case","method":"ping"}']);
  await proxy.logged("expected one message, got a batch");

  const large = { image: "é".repeat(3 * 2 ** 20) };
  expect((await proxy.request("vendor/upload", large)).result.echo).toEqual(large);
});

test("a missing server is named", async () => {
  const proxy = machine().start([], ["no-such-server"]);
  expect(await proxy.exited).toBe(2);
  await proxy.logged('cannot start the server "no-such-server": there is no such program');
});

test.each([
  ["die", "the server exited with status 3"],
  ["flood", "the server sent a line of more than 64 MiB"],
])("a server that is made to %s leaves the outcome unknown, and ends the proxy", async (act, message) => {
  const { start, calls, running } = machine();
  const proxy = start(allowed);
  expect([await proxy.status("read", { act }), await proxy.exited]).toEqual(["unknown", 1]);
  await proxy.logged(message);
  expect(calls()).toHaveLength(1);
  await until(() => running().length === 0);
});

test("noise is kept from the client, and reported as text, ten times at most", async () => {
  const proxy = machine().start(allowed);
  expect(await proxy.status("read", { act: "noise" })).toBe("done");
  const log = await proxy.logged("further such lines from the server are not reported");
  expect([proxy.lines.length, log.split("\\u001b[2Jlistening").length - 1]).toEqual([1, 10]);
});

test("a server that hangs is reported, before its first word, in its list and in a call", async () => {
  const silent = machine().start(["--timeout", "0.1"], [process.execPath, "-e", "process.stdin.resume()"]);
  silent.begin("initialize");
  await silent.logged('the server has not answered "initialize" in 0.1 s');
  expect(JSON.stringify(await silent.call("read"))).toMatch(/unavailable: .*did not list its tools/);

  const { start, received } = machine();
  const proxy = start([...allowed, "--timeout", "0.5"]);
  // On a busy machine, the list can take that long too.
  await until(async () => (await proxy.status("read", { act: "hang" })) === "unknown");
  await proxy.logged("the tool timed out");
  await until(() => received().at(-1).includes("notifications/cancelled"));
});

test("a call that is cancelled while it runs is cancelled at the server, and its repeat runs nothing", async () => {
  const { start, calls, received } = machine();
  const proxy = start(allowed);
  const requestId = proxy.begin("tools/call", { name: "read", arguments: { act: "hang" } });
  await until(() => calls().length === 1);
  proxy.send({ method: "notifications/cancelled", params: { requestId } });
  await proxy.logged('the outcome of "read" is unknown');
  expect(await proxy.status("read", { act: "hang" })).toBe("unknown");
  await proxy.request("ping");
  const [call, cancellation] = received().slice(-3).map(JSON.parse);
  expect([calls().length, cancellation.params.requestId]).toEqual([1, call.id]);
});

test("a call whose proxy was killed is not run again in a named session", async () => {
  const { start, calls } = machine();
  const options = [...allowed, "--session", "s"];
  const first = start(options);
  first.begin("tools/call", { name: "read", arguments: { act: "hang" } });
  await until(() => calls().length === 1);
  first.child.kill("SIGKILL");
  expect([await start(options).status("read", { act: "hang" }), calls().length]).toEqual(["running", 1]);
});

test.each([
  ["closes its input", (child) => child.stdin.end()],
  ["sends SIGTERM", (child) => child.kill()],
])("when the client %s, no process is left, not even one that ignores signals", async (_how, leave) => {
  const { start, running } = machine();
  const proxy = start(allowed);
  expect([statusOf(await proxy.call("read", { act: "stay" })), running().length]).toEqual(["done", 2]);
  leave(proxy.child);
  expect(await proxy.exited).toBe(0);
  await until(() => running().length === 0);
});

test("a misspelled tool stops every call if it was meant to be guarded, and is only reported otherwise", async () => {
  const { start, policy, calls } = machine();
  const rules = [{ id: "no", verdict: "deny", tools: ["raed"] }];
  const guarded = start(policy({ otherwise: "allow", rules }));
  guarded.send({ method: "notifications/initialized" });
  await guarded.logged(
    'the tool "raed", which the server does not have. No call runs until that is corrected. It has "read"',
  );
  expect([await guarded.status("read"), calls()]).toEqual(["unavailable", []]);

  const harmless = start(["--allow", "raed"]);
  expect(await harmless.status("read")).toBe("confirmation_required");
  await harmless.logged('"raed", which the server does not have. It has');
});
