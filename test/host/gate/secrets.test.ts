import { hash } from "node:crypto";
import { inspect } from "node:util";
import { expect, test } from "vitest";
import { z } from "zod";
import { secret } from "../../../src/host/index.ts";
import { canonicalJson } from "../../../src/protocol/canonical.ts";
import { memoryStore } from "../../../src/stores/memory.ts";
import { alice, application, call } from "./application.ts";

const pin = "hunter2";
const echo = (args: unknown) => JSON.stringify(args);
const whole = (value: unknown) => inspect(value, { depth: null, maxStringLength: null, maxArrayLength: null });
const schema = z.strictObject({
  to: z.string(),
  pin: secret(z.string().refine((text) => text.length < 8, { error: ({ input }) => `bad ${input}` })),
  keys: secret(z.record(z.string(), z.int()).optional()),
  token: secret(z.string().default(`${pin}-default`)),
});

test("nothing that leaves the gate holds a secret field, or a hash against which one can be guessed", async () => {
  const store = memoryStore();
  const hashes = new Set<string>();
  const claim: typeof store.claim = (bid) => {
    hashes.add(bid.id);
    return store.claim(bid);
  };
  const run = (args: unknown) => Promise.reject(new Error(echo(args)));
  const app = application(
    { store: { ...store, claim } },
    { schema, run, preview: echo, resources: (args) => [echo(args)] },
  );
  const sent = call({ args: { to: "x", pin } });
  const asked = await app.agent.dispatch(sent);
  const [prompt] = await app.human.pending(alice);
  const seen = [
    app.agent.tools,
    asked,
    prompt,
    await app.answer(prompt, pin),
    await app.answer(prompt),
    await app.agent.dispatch(sent),
    await app.host.history(prompt.id),
    app.events,
  ];

  expect(app.runs).toEqual([{ to: "x", pin, token: `${pin}-default` }]);
  expect(asked).toMatchObject({ params: { to: "x", pin: "[withheld]" } });
  for (const args of [sent.args, app.runs[0]]) hashes.add(hash("sha256", canonicalJson(args as never)));
  expect(hashes.size).toBe(3);
  for (const telltale of [pin, ...hashes]) expect(whole(seen)).not.toContain(telltale.slice(0, 12));
});

test("the id and the digest of one call differ from secret to secret", async () => {
  const [one, other] = await Promise.all(["1", "2"].map((digit) => application({ secret: digit.repeat(32) }).ask()));
  expect(one.id.slice(-32)).not.toBe(other.id.slice(-32));
  expect(one.digest.slice(-32)).not.toBe(other.digest.slice(-32));
});

test.each([
  [{ to: "x", pin: `${pin}${pin}` }, "pin: custom"],
  [{ to: "x", pin: "1", keys: { [pin]: "x" } }, "keys: expected number"],
  [{ to: "x", pin: "1", [pin]: 1 }, "arguments: unrecognized keys"],
  [`{"to":"x","pin":${pin}}`, "line 1"],
])("the refusal of %j says where, and not what", async (args, where) => {
  const app = application({}, { schema });
  const result = await app.agent.dispatch(call({ args }));
  expect(result.message).toContain(where);
  expect(whole([result, app.events])).not.toContain(pin);
});

test("a tool that no longer marks a field secret still withholds it in older calls", async () => {
  const app = application({}, { schema });
  const { id } = await app.ask(call({ args: { to: "x", pin } }));
  const next = app.deploy({}, { schema: z.object({ to: z.string(), pin: z.string() }) });
  const seen = [
    await next.human.pending(alice),
    await next.host.history(id),
    await next.agent.dispatch(call({ args: { to: "x", pin } })),
  ];
  expect(seen).toMatchObject([[{ id }], { id, params: { pin: "[withheld]" } }, { status: "stale" }]);
  expect(whole(seen)).not.toContain(pin);
});

const card = z.object({ number: z.string() }).meta({ title: "Card" });
const wrapped = z.object({ card: secret(card), note: z.string() });

test.each([
  ["as it is", wrapped],
  ["extended", wrapped.extend({ more: z.string().optional() })],
  ["made partial and strict", wrapped.partial().strict()],
  ["made optional and required again", wrapped.partial().required()],
  ["transformed", wrapped.extend({ card: secret(card).transform(({ number }) => number) })],
  ["checked", wrapped.extend({ card: secret(card).refine(Boolean).describe("A card") })],
])("a secret object stays withheld when the schema around it is %s", async (_, schema) => {
  const app = application({}, { schema });
  const asked = await app.agent.dispatch(call({ args: { card: { number: pin }, note: "visible" } }));
  expect(asked.params).toEqual({ card: "[withheld]", note: "visible" });
  expect(whole(await app.human.pending(alice))).not.toContain(pin);
});

test("a secret keeps its title, and has no method that would drop its mark", async () => {
  const app = application({}, { schema: wrapped });
  await app.agent.dispatch(call({ args: { card: { number: pin }, note: "" } }));
  expect((await app.human.pending(alice))[0].fields[0]).toMatchObject({ label: "Card", kind: "withheld" });
  expect(["extend", "strict", "loose", "partial", "pick"].filter((method) => method in secret(card))).toEqual([]);
});
