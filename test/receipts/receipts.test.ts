import { sign } from "node:crypto";
import canonicalize from "canonicalize";
import fc from "fast-check";
import { calculateJwkThumbprint, compactVerify, createLocalJWKSet } from "jose";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { identified } from "../../src/host/gate/call-ids.ts";
import { secret as secretField, ToolError } from "../../src/host/index.ts";
import { signingKey } from "../../src/host/receipts/keys.ts";
import { receiptVerifier } from "../../src/receipts/index.ts";
import { alice, application, bob, call, payment, secret, start } from "../host/gate/application.ts";
import { signingTeam } from "./team.ts";

const verified = async (app, id) => receiptVerifier({ keys: app.host.keys() })(await app.host.receipt(id)).receipt;
const all = async (lines) => {
  const read = [];
  for await (const line of lines) read.push(line);
  return read;
};

test("a receipt says what was shown, who agreed and what happened, and jose verifies it", async () => {
  const app = application();
  const prompt = await app.ask();
  app.clock.now += 5;
  await app.answer(prompt);
  expect(await app.host.receipt(prompt.id)).toBeUndefined();
  await app.status();

  const keys = app.host.keys();
  const { payload, protectedHeader } = await compactVerify(await app.host.receipt(prompt.id), createLocalJWKSet(keys));
  expect(protectedHeader.kid).toBe(await calculateJwkThumbprint(keys.keys[0]));
  const { title, tool, principal, scope, fields, warnings, expiresAt, yesTtl } = prompt;
  const question = { approvers: ["alice"], quorum: 1, askedAt: start, expiresAt, yesTtl };
  expect([JSON.parse(Buffer.from(payload).toString()), await verified(app, prompt.id)]).toEqual(
    Array(2).fill({
      version: 1,
      host: "billing",
      id: prompt.id,
      proposedAt: start,
      verdict: "confirm",
      shown: { title, tool, principal, scope, fields, warnings, question },
      yeses: [{ by: "alice", at: start + 5 }],
      end: { status: "consumed", at: start + 5 },
      outcome: { status: "succeeded", at: start + 5 },
    }),
  );
  app.clock.now += 1;
  await app.host.prune({ olderThan: 0 });
  expect(await app.host.receipt(prompt.id)).toBeUndefined();
});

const lostReply = { run: () => Promise.reject(new ToolError("no reply", { outcome: "unknown" })) };
test.each([
  [
    { end: { status: "declined", by: "alice" } },
    (app, prompt) => app.answer(prompt, "negative", alice, { reason: "why" }),
  ],
  [
    { end: { status: "withdrawn" }, yeses: [{ by: "alice" }] },
    (app, { id }) => app.approve().then(() => app.host.withdraw(id)),
  ],
  [
    { end: { status: "edited", by: "alice" } },
    (app, { id, digest }) => app.human.edit({ id, digest, by: alice, args: { to: "y" } }),
  ],
  [{ end: { status: "expired" } }, (app) => (app.clock.now += 600)],
  [{ end: { status: "stale" } }, (app) => app.deploy({ tools: {}, risk: {} }).status()],
  [
    { outcome: { status: "failed", resolvedBy: "bob" } },
    async (app, { id }) => {
      await app.approve();
      await app.deploy({}, lostReply).status();
      await app.host.resolve(id, { outcome: "failed", by: bob, note: "checked" });
    },
  ],
])("a call that ends with %j has a receipt", async (expected, end) => {
  const app = application();
  const prompt = await app.ask();
  await end(app, prompt);
  expect(await verified(app.deploy({ tools: {}, risk: {} }), prompt.id)).toMatchObject(expected);
});

test("nothing in a receipt depends on a secret field, but the keyed id", async () => {
  const receipts = [];
  for (const pin of ["0000", "4711"]) {
    const app = application({}, { schema: payment.extend({ pin: secretField(z.string()) }) });
    const sent = call({ args: { to: "x", pin } });
    const { id } = await app.ask(sent);
    await app.approve(sent);
    await app.status(sent);
    receipts.push({ ...(await verified(app, id)), id: "" });
  }
  expect([receipts[0], receipts[0].shown.fields[1].kind]).toEqual([receipts[1], "withheld"]);
});

test("after a rotation a receipt verifies against the keys of its time, and no other Host's key serves", async () => {
  const app = application({ risk: { pay: "deny" } });
  await app.status();
  const { id } = await app.agent.find(call());
  const [receipt, keys] = [await app.host.receipt(id), app.host.keys()];
  const newer = "a newer secret, of thirty-two bytes";
  const [rotating, rotated] = [app.deploy({ secret: [newer, secret] }), app.deploy({ secret: newer })];
  const faultUnder = (keys, text = receipt) => receiptVerifier({ keys })(text).fault;
  const sets = [keys, rotating.host.keys(), rotated.host.keys(), app.deploy({ host: "payroll" }).host.keys()];
  expect(sets.map((each) => faultUnder(each))).toEqual([undefined, undefined, "unknown_key", "unknown_key"]);
  expect(faultUnder(rotated.host.keys(), await rotating.host.receipt(id))).toBeUndefined();
  expect(JSON.stringify(keys)).not.toContain('"d"');
});

test("a period's calls are exported as lines of JSON, past the size of a page", async () => {
  const app = application({ risk: { pay: "confirm", refund: "allow" } }, { grant: { label: () => "any" } });
  await app.answer(await app.ask(), "affirmative", alice, { grant: true });
  await app.status(call({ key: "granted" }));
  await app.status(call({ key: "unanswered", principal: { ...alice, tenant: "globex" } }));
  app.clock.now += 100;
  for (let key = 0; key < 150; key++) await app.status(call({ key: `${key}`, tool: "refund" }));
  app.clock.now += 1000;

  const verify = receiptVerifier({ keys: app.host.keys() });
  const exported = async (period) =>
    (await all(app.host.receipts(period))).map((line) => verify(JSON.parse(line).receipt).receipt);
  expect(await exported({ before: start + 100 })).toMatchObject([
    { grant: { label: "any", by: ["alice"] }, yeses: [] },
  ]);
  expect(await exported({ from: start + 100, before: start + 101 })).toHaveLength(150);
  expect(await exported({ tenant: "globex" })).toMatchObject([{ end: { status: "expired" } }]);
  expect(new Set((await exported()).map(({ id }) => id)).size).toBe(153);
  expect(() => app.host.receipts({ from: start * 1000 })).toThrow("not milliseconds");
  await expect(all(app.deploy({ secret: "another secret, of thirty-two bytes" }).host.receipts())).rejects.toThrow(
    "secret",
  );
});

describe("generated edits", async () => {
  const team = signingTeam({}, { resources: ({ to }) => [to] });
  const receipt = await team.complete();
  const [head, body] = receipt.split(".");
  const payload = JSON.parse(Buffer.from(body, "base64url").toString());

  test("no change to a receipt's text verifies", () => {
    const splice = fc.tuple(fc.nat(receipt.length), fc.nat(2), fc.stringMatching(/^[\w.=+/ -]{0,2}$/));
    const property = fc.property(splice, ([at, removed, added]) => {
      const edited = receipt.slice(0, at) + added + receipt.slice(at + removed);
      expect(team.verify(edited).ok).toBe(edited === receipt);
    });
    fc.assert(property, { seed: 18, numRuns: 1000 });
    for (const last of "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_") {
      expect(team.verify(receipt.slice(0, -1) + last).ok).toBe(receipt.endsWith(last));
    }
  });

  const pathsIn = (value, path = []) =>
    typeof value === "object" && value
      ? [path, ...Object.keys(value).flatMap((key) => pathsIn(value[key], [...path, key]))]
      : [path];
  // A passkey signs no time but the deadline, and nothing that happens after the yes.
  const signedPaths = pathsIn(payload).filter(
    ([member, , inner]) => ["host", "id", "shown", "yeses"].includes(member) && inner !== "at",
  );
  const nearMisses = (value) =>
    typeof value === "string"
      ? [`${value}A`, value.slice(1), value.toUpperCase()]
      : typeof value === "number"
        ? [value + 1, value - 1]
        : [[], {}];

  test("not even the Host, with its own key, can change what the approvers signed", () => {
    const { privateKey } = signingKey("billing", identified(secret));
    const resign = (edited) => {
      const input = `${head}.${Buffer.from(canonicalize(edited)).toString("base64url")}`;
      return `${input}.${sign(null, Buffer.from(input), privateKey).toString("base64url")}`;
    };
    expect(team.verify(resign(payload))).toMatchObject({ ok: true, passkeys: "verified" });
    const faults = new Set();
    const edit = fc.constantFrom(...signedPaths).chain((path) => {
      const value = path.reduce((part, key) => part[key], payload);
      return fc.tuple(
        fc.constant(path),
        fc.oneof(fc.constantFrom(undefined, ...nearMisses(value)), fc.jsonValue({ maxDepth: 1 })),
      );
    });
    const property = fc.property(edit, ([path, replacement]) => {
      const edited = structuredClone(payload);
      path.slice(0, -1).reduce((part, key) => part[key], edited)[path.at(-1)] = replacement;
      fc.pre(canonicalize(edited) !== canonicalize(payload));
      const verification = team.verify(resign(edited));
      expect(verification.ok).toBe(false);
      faults.add(verification.fault);
    });
    fc.assert(property, { seed: 18, numRuns: 1500 });
    expect([...faults].sort()).toEqual([
      "bad_passkey_signature",
      "inconsistent",
      "malformed",
      "unknown_passkey",
      "wrong_host",
    ]);
  });
});
