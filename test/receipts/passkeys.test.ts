import { generateKeyPairSync } from "node:crypto";
import { verifyAuthenticationResponse } from "@simplewebauthn/server";
import { isoCBOR } from "@simplewebauthn/server/helpers";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { authenticator, keyPairFor } from "../../src/docgen/spec/authenticator.ts";
import { renderText } from "../../src/host/index.ts";
import { passkeys } from "../../src/passkeys/index.ts";
import { memoryStore } from "../../src/stores/memory.ts";
import { application, bob, call, carol, secret } from "../host/gate/application.ts";
import { directoryOf, origin, signedPolicy, signingTeam } from "./team.ts";

test("two signed yeses run a call once, and its receipt holds both, whatever has been deployed since", async () => {
  const team = signingTeam();
  const { id } = await team.ask();
  expect(renderText(await team.promptOf(bob, id))).toContain("your passkey");
  expect([await team.sign(bob, id), await team.sign(carol, id)].map(({ status }) => status)).toEqual([
    "endorsed",
    "affirmed",
  ]);
  expect([await team.status(), await team.status(), team.runs.length]).toEqual(["succeeded", "succeeded", 1]);
  const receipt = await team.deploy({ tools: {}, risk: {}, ttl: 5 }).host.receipt(id);
  expect(team.verify(receipt)).toMatchObject({
    ok: true,
    passkeys: "verified",
    receipt: { yeses: [{ by: "bob" }, { by: "carol" }] },
  });
});

describe("a signature does not count", () => {
  const elsewhere = async (team, changes, sent = call(), tool = {}) => {
    const other = team.deploy(changes, tool);
    return (await team.promptOf(bob, (await other.ask(sent)).id, other)).challenge;
  };
  test.each([
    ["for another call", async (team) => team.devices.bob.sign(await elsewhere(team, {}, call({ key: "c2" })))],
    ["for another Host", async (team) => team.devices.bob.sign(await elsewhere(team, { host: "payroll" }))],
    [
      "for the same call, asked in another store",
      async (team) => team.devices.bob.sign(await elsewhere(team, { store: memoryStore() })),
    ],
    [
      "for another presentation",
      async (team) =>
        team.devices.bob.sign(await elsewhere(team, { store: memoryStore() }, call(), { description: "Read" })),
    ],
    ["for another approver", async (team, { id }) => team.devices.bob.sign((await team.promptOf(carol, id)).challenge)],
    ["from another approver's key", (team, { challenge }) => team.devices.carol.sign(challenge)],
    ["from a key that was never enrolled", (_, { challenge }) => authenticator({ ...bob, origin }).sign(challenge)],
    ["from a key that was revoked", (team, { challenge }) => team.keys.shift() && team.devices.bob.sign(challenge)],
    [
      "from another port",
      (team, { challenge }) => team.devices.bob.sign(challenge, { clientData: { origin: `${origin}:444` } }),
    ],
    ["without user verification", (team, { challenge }) => team.devices.bob.sign(challenge, { flags: 1 })],
    ["if it is no assertion", () => "signed"],
    [
      "if it is huge",
      (team, { challenge }) => ({ ...team.devices.bob.sign(challenge), signature: "A".repeat(2 ** 20) }),
    ],
  ])("%s, and the question stays open", async (_, signatureFor) => {
    const team = signingTeam();
    const prompt = await team.promptOf(bob, (await team.ask()).id);
    const signature = await signatureFor(team, prompt);
    expect(await team.answer(prompt, "affirmative", bob, { signature })).toMatchObject({
      refusal: "signature_mismatch",
    });
    expect(await team.promptOf(bob, prompt.id)).toEqual(prompt);
  });

  test("a second time, late, or under a second name", async () => {
    const team = signingTeam();
    const { id } = await team.ask();
    const [prompt, carols] = [await team.promptOf(bob, id), await team.promptOf(carol, id)];
    const signature = team.devices.bob.sign(prompt.challenge);
    for (const _ of [1, 2])
      expect(await team.answer(prompt, "affirmative", bob, { signature })).toEqual({ ok: true, status: "endorsed" });

    team.keys.push({ ...team.devices.bob.passkey, subject: "carol", kid: "c2Vjb25k" });
    const shared = { ...team.devices.bob.sign(carols.challenge), credentialId: "c2Vjb25k" };
    expect(await team.answer(prompt, "affirmative", carol, { signature: shared })).toMatchObject({
      refusal: "key_already_used",
    });
    team.clock.now += 600;
    const late = await team.answer(prompt, "affirmative", carol, {
      signature: team.devices.carol.sign(carols.challenge),
    });
    expect([late.refusal, await team.status()]).toEqual(["challenge_expired", "expired"]);
  });
});

test("a yes without a signature is refused, and a no needs none", async () => {
  const team = signingTeam();
  const prompt = await team.ask();
  expect(await team.answer(prompt, "affirmative", bob)).toMatchObject({ refusal: "signature_required" });
  expect(await team.answer(prompt, "negative", bob)).toEqual({ ok: true, status: "declined" });
});

test("no grant covers a call that needs a signature, and an edit that policy would allow still needs one", async () => {
  const risk = ({ args }) => (args.n === 1 ? "allow" : { ...signedPolicy, quorum: 1, signed: args.n > 2 });
  const team = signingTeam({ risk }, { grant: { label: () => "any" } });
  await team.answer(await team.ask(call({ args: { to: "x", n: 2 } })), "affirmative", bob, { grant: true });
  const { id, digest, grant } = await team.ask();
  const edited = await team.human.edit({ id, digest, by: bob, args: { to: "x", n: 1 } });
  expect([grant, await team.answer(edited, "affirmative", bob)]).toMatchObject([
    undefined,
    { refusal: "signature_required" },
  ]);
});

test("a yes given before policy demanded signatures is void, and a directory that is down loses nothing", async () => {
  const team = signingTeam();
  const lax = team.deploy({ risk: { pay: { ...signedPolicy, signed: false } } });
  const unsigned = await lax.ask(call({ key: "c2" }));
  for (const by of [bob, carol]) await lax.answer(unsigned, "affirmative", by);
  expect(await team.status(call({ key: "c2" }))).toBe("stale");

  const prompt = await team.promptOf(bob, (await team.ask()).id);
  const directory = { keysOf: () => Promise.reject(new Error("down")), add: () => false };
  const answer = (gate) =>
    gate.answer(prompt, "affirmative", bob, { signature: team.devices.bob.sign(prompt.challenge) });
  expect(await answer(team.deploy({ passkeys: passkeys({ origin, secret, directory }) }))).toMatchObject({
    refusal: "unavailable",
  });
  await expect(answer(team.deploy({ passkeys: undefined }))).rejects.toThrow("the option `passkeys`");
  expect((await answer(team)).ok).toBe(true);
});

test("a signature on a question that asks for none is refused", async () => {
  const app = application();
  expect(await app.answer(await app.ask(), "affirmative", undefined, { signature: {} })).toMatchObject({
    refusal: "signature_mismatch",
  });
});

test("we take an assertion exactly where @simplewebauthn/server does", async () => {
  const bytes = (text) => new Uint8Array(Buffer.from(text, "base64url"));
  const cose = {
    ES256: ({ x, y }) => [
      [1, 2],
      [3, -7],
      [-1, 1],
      [-2, bytes(x)],
      [-3, bytes(y)],
    ],
    EdDSA: ({ x }) => [
      [1, 1],
      [3, -8],
      [-1, 6],
      [-2, bytes(x)],
    ],
    RS256: ({ n, e }) => [
      [1, 3],
      [3, -257],
      [-1, bytes(n)],
      [-2, bytes(e)],
    ],
  };
  const devices = Object.keys(cose).map((algorithm) => [
    algorithm,
    authenticator({ ...bob, origin }, keyPairFor(algorithm)),
  ]);
  const ours = passkeys({ origin, secret, directory: directoryOf(devices.map(([, { passkey }]) => passkey)) });
  const rarely = (...values) => fc.oneof({ weight: 4, arbitrary: fc.constant(values[0]) }, fc.constantFrom(...values));
  const attempt = fc.record({
    device: fc.constantFrom(...devices),
    clientData: fc.record({
      type: rarely("webauthn.get", "webauthn.create"),
      origin: rarely(origin, `${origin}:1`, "https://example.com"),
      challenge: rarely("Y2hhbGxlbmdl", "b3RoZXI"),
    }),
    relyingParty: rarely("approve.example.com", "example.com"),
    flags: rarely(5, 0, 1, 4, 29),
    isSpoilt: rarely(false, true),
  });
  const verdicts = new Set();
  const property = fc.asyncProperty(attempt, async ({ device: [algorithm, device], isSpoilt, ...tampering }) => {
    const { credentialId: id, ...response } = device.sign("Y2hhbGxlbmdl", tampering);
    if (isSpoilt) response.signature = device.sign("c3BvaWx0").signature;
    const theirs = await verifyAuthenticationResponse({
      response: { id, rawId: id, type: "public-key", clientExtensionResults: {}, response },
      credential: { id, counter: 0, publicKey: isoCBOR.encode(new Map(cose[algorithm](device.passkey))) },
      expectedChallenge: "Y2hhbGxlbmdl",
      expectedOrigin: origin,
      expectedRPID: "approve.example.com",
    }).then(
      ({ verified }) => verified,
      () => false,
    );
    expect("key" in (await ours.check(bob, "Y2hhbGxlbmdl", { credentialId: id, ...response }))).toBe(theirs);
    verdicts.add(`${algorithm} ${theirs}`);
  });
  await fc.assert(property, { seed: 18, numRuns: 200 });
  expect(verdicts.size).toBe(6);
});

describe("enrolment", () => {
  const device = (holder = bob) => authenticator({ ...holder, origin });
  function enrolling() {
    const [keys, clock] = [[], { now: 1000 }];
    const options = { origin, secret, directory: directoryOf(keys), clock: () => clock.now };
    const { enrol, invite } = passkeys(options);
    const enrolInvited = async ({ credential }, by = bob) => enrol({ by, credential, invitation: await invite(by) });
    const enrolBob = ({ credential }, more = {}) => enrol({ by: bob, credential, ...more });
    return { keys, clock, options, invite, enrolInvited, enrol: enrolBob };
  }

  test("takes no first key on a login alone, nor with an invitation that is not this person's, here and now", async () => {
    const { keys, clock, options, invite, enrol } = enrolling();
    const invitation = await invite(bob, { ttl: 60 });
    const others = [
      undefined,
      "",
      true,
      await invite(carol),
      await invite({ ...bob, tenant: "globex" }),
      await passkeys({ ...options, origin: "https://other.example.com" }).invite(bob),
      await passkeys({ ...options, secret: "x".repeat(32) }).invite(bob),
      invitation.replace("1060", "1061"),
    ];
    const refused = await Promise.all(others.map((invitation) => enrol(device(), { invitation })));
    clock.now += 60;
    refused.push(await enrol(device(), { invitation }));
    expect([new Set(refused.map(({ refusal }) => refusal)), keys]).toEqual([new Set(["needs_invitation"]), []]);
    clock.now -= 1;
    expect((await enrol(device(), { invitation: ` ${invitation}\n` })).ok).toBe(true);
  });

  test("takes one key with an invitation, however many come at once or later", async () => {
    const { keys, invite, enrol } = enrolling();
    const [devices, invitation] = [[device(), device()], await invite(bob)];
    const results = await Promise.all(devices.map((each) => enrol(each, { invitation })));
    results.push(await enrol(device(), { invitation }));
    expect(results.map(({ refusal }) => refusal)).toEqual([undefined, "needs_proof", "needs_proof"]);
    expect([keys, await enrol(devices[0])]).toMatchObject([[devices[0].passkey], { refusal: "already_enrolled" }]);
  });

  test("needs a secret for its invitations", () => {
    for (const secret of [undefined, "short"])
      expect(() => passkeys({ origin, secret, directory: directoryOf([]) })).toThrow("passkeys.secret");
  });

  test("of a further key takes a fresh signature of that very key by an existing one, or a new invitation", async () => {
    const { keys, clock, enrol, enrolInvited } = enrolling();
    const [first, second, thief, carols] = [device(), device(), device(), device(carol)];
    await enrolInvited(first);
    await enrolInvited(carols, carol);
    const { challenge, expiresAt } = await enrol(second);
    const proof = { expiresAt, signature: first.sign(challenge) };
    const refused = [
      await enrol(thief, { proof }),
      await enrol(second, { proof: { expiresAt, signature: second.sign(challenge) } }),
      await enrol(second, { proof: { expiresAt, signature: carols.sign(challenge) } }),
      await enrol(second, { proof: { ...proof, expiresAt: expiresAt + 1 } }),
      await enrol(second, { invitation: "1.made-up" }),
    ];
    clock.now = expiresAt;
    refused.push(await enrol(second, { proof }));
    expect([refused.map(({ refusal }) => refusal), keys.length]).toEqual([Array(6).fill("needs_proof"), 2]);
    clock.now -= 1;
    expect([(await enrol(second, { proof })).ok, (await enrolInvited(device())).ok]).toEqual([true, true]);
  });

  test.each([
    ["a short RSA key", () => authenticator({ ...bob, origin }, generateKeyPairSync("rsa", { modulusLength: 1024 }))],
    ["another curve", () => authenticator({ ...bob, origin }, generateKeyPairSync("ec", { namedCurve: "secp256k1" }))],
    ["no key", () => ({ credential: { id: "aWQ", publicKey: "a2V5" } })],
  ])("refuses %s", async (_, make) => {
    expect(await enrolling().enrol(make())).toMatchObject({ refusal: "invalid_credential" });
  });

  test.each(["http://127.0.0.1:3000", "http://example.com", "https://example.com/", "example.com"])(
    "is not offered on %s",
    (origin) => {
      expect(() => passkeys({ origin, secret, directory: directoryOf([]) })).toThrow(
        "passkeys.origin: expected an origin",
      );
    },
  );
});
