import { createHmac } from "node:crypto";
import { expect, test } from "vitest";
import { controlled, places } from "../../models/values.ts";
import * as kernel from "../../src/kernel/index.ts";
import { alice, honestChain, noObjection, proposal, secret, shown, terms, window } from "./honest.ts";

const boundary = new kernel.Boundary("billing");
const mine = honestChain(boundary);
const theirs = honestChain(boundary, "call-1");

test.each(Object.entries(mine.values))("%s has exactly the model's kind and fields", (place, value) => {
  const kind = places[place as keyof typeof places];
  expect(value.kind).toBe(kind);
  // A single approver's unsigned yes leaves out two fields.
  expect(Object.keys(value)).toEqual(
    Object.keys(controlled[kind].fields).filter((field) => field !== "endorsement" && field !== "key"),
  );
});

test("nothing that a value leads to can be changed", () => {
  const visit = (value: unknown) => {
    if (typeof value !== "object" || value === null) return;
    expect(Object.isFrozen(value)).toBe(true);
    Object.values(value).forEach(visit);
  };
  visit(mine.permit);
  visit(mine.decision.arguments.value);
  visit(Object.getPrototypeOf(mine.permit));
});

test("a binding is the HMAC of its label and its canonical fields", () => {
  const message = `countersign/v1/Eligibility\n{"artifact":"${mine.artifact.binding}","qualifiedAt":100}`;
  const mac = createHmac("sha256", "a secret of thirty-two bytes, ok").update(message).digest("hex");
  expect(kernel.boundMessage(mine.eligibility)).toBe(message);
  expect(mine.eligibility.binding).toBe(`k1.${mac}`);
});

const { artifact } = mine;
test.each([
  ["a spread copy", { ...artifact, kind: artifact.kind, binding: artifact.binding }],
  ["parsed JSON", JSON.parse(JSON.stringify(artifact))],
  ["an heir", Object.create(artifact)],
  ["a proxy", new Proxy(artifact, {})],
  ["an object with its prototype", Object.assign(Object.create(Object.getPrototypeOf(artifact)), artifact)],
  ["the same value from a namesake Host with the same secret", honestChain().artifact],
  ["its binding", artifact.binding],
  ["null", null],
])("%s is not genuine", (_, forged) => {
  expect(kernel.qualify(artifact, { artifact: forged }, 100)).toEqual({ ok: false, refusal: "not_genuine" });
});

test("a value's constructor makes nothing", () => {
  expect(() => Reflect.construct(artifact.constructor, [Symbol(), "Artifact", { boundary, secret }])).toThrow(/step/);
});

test("no mix of genuine values yields an Authorization but the honest one", () => {
  const pool = [...Object.values(mine.values), ...Object.values(theirs.values)] as never[];
  const issued = pool.flatMap((retained) =>
    pool.flatMap((decision) =>
      pool.flatMap((eligibility) =>
        [
          () => kernel.authorize(retained, { ...terms, decision, eligibility }, mine.live),
          () => kernel.authorizeDirect(retained, { ...terms, decision }, mine.live, 100),
        ].flatMap((step) => {
          try {
            const result = step();
            return result.ok ? [result.value.binding] : [];
          } catch (error) {
            if (/that this Host retained/.test(String(error))) return [];
            throw error;
          }
        }),
      ),
    ),
  );
  expect(issued).toEqual([mine.authorization.binding, theirs.authorization.binding]);
});

const allowed = proposal("call-2", "allow");
const direct = kernel.propose({ boundary, secret }, allowed.call, allowed.live, noObjection);
const freezing = { ...terms, ...window, requirement: mine.requirement };
const asking = { prospective: mine.prospective, challengeId: "c", expiresAt: 150 };
const withTime: [string, number, (time: number) => kernel.Result<unknown>][] = [
  ["freeze windowStart", 100, (windowStart) => kernel.freeze(mine.requirement, { ...freezing, windowStart })],
  ["freeze windowEnd", 150, (windowEnd) => kernel.freeze(mine.requirement, { ...freezing, windowEnd })],
  ["freeze expiresAt", 200, (expiresAt) => kernel.freeze(mine.requirement, { ...freezing, expiresAt })],
  ["freeze maxLifetime", 50, (maxLifetime) => kernel.freeze(mine.requirement, { ...freezing, maxLifetime })],
  ["challenge", 100, (now) => kernel.challenge(mine.prospective, asking, now)],
  ["challenge expiresAt", 150, (expiresAt) => kernel.challenge(mine.prospective, { ...asking, expiresAt }, 100)],
  ["present", 100, (now) => kernel.present(mine.challenge, { ...shown, ...mine, digest: mine.facts.binding }, now)],
  ["respond", 100, (now) => kernel.respond(mine.presentation, mine.answer, now)],
  ["respond expiresAt", 150, (expiresAt) => kernel.respond(mine.presentation, { ...mine.answer, expiresAt }, 100)],
  ["confirm", 100, (now) => kernel.confirm(mine.yes, { ...mine, expiresAt: 200 }, now)],
  ["confirm expiresAt", 150, (expiresAt) => kernel.confirm(mine.yes, { ...mine, expiresAt }, 100)],
  ["qualify", 100, (now) => kernel.qualify(mine.artifact, mine, now)],
  ["authorizeDirect", 100, (now) => kernel.authorizeDirect(direct, { ...terms, decision: direct }, allowed.live, now)],
  [
    "authorizeDirect maxLifetime",
    500,
    (maxLifetime) => kernel.authorizeDirect(direct, { ...terms, maxLifetime, decision: direct }, allowed.live, 100),
  ],
  ["validate", 100, (now) => kernel.validate(mine.consumptionBinding, mine.validation, now)],
  ["consume", 100, (now) => kernel.consume(mine.reference, { ...mine, escalation: "allow" }, mine.live, now)],
  ["lapse", 150, (now) => kernel.lapse(mine.challenge, now)],
  ["expire", 200, (now) => kernel.expire(mine.prospective, now)],
];
test.each(withTime)("%s takes whole seconds and nothing else", (_, good, step) => {
  expect(step(good).ok).toBe(true);
  for (const bad of [good + 0.5, Number.NaN, Infinity, -Infinity, String(good), null, undefined]) {
    expect(step(bad as number).ok).toBe(false);
  }
});

test("a secret needs 32 bytes, and never shows", () => {
  expect(() => new kernel.Secret("k", "x".repeat(31))).toThrow("at least 32 bytes, got 31");
  expect(JSON.stringify([new kernel.Secret("k", "é".repeat(16)), mine.permit])).not.toMatch(/é|thirty-two/);
});

test("half of a surrogate pair is never bound, however deep in a field, and no other fault is taken for it", () => {
  const { call, live } = proposal();
  const deciding = (approver) => () =>
    kernel.propose({ boundary, secret }, call, { ...live, policy: { ...live.policy, approver } }, noObjection);
  expect(deciding("bob\ud800")).toThrow("PolicyDecision.policy, got half of a surrogate pair");
  expect(deciding(false)).toThrow("PolicyDecision.policy, got another boolean");
});

test("a decision keeps its own copy of what it was given", () => {
  const { call, live } = proposal();
  const decision = kernel.propose({ boundary, secret }, call, live, noObjection);
  live.scope.resources.push("everything");
  live.policy.approver = "mallory";
  expect(decision.binding).toBe(mine.decision.binding);
  expect(decision.principal).toEqual(alice);
});
