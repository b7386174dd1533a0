import fc from "fast-check";
import { expect, test } from "vitest";
import { controlled } from "../../models/values.ts";
import * as kernel from "../../src/kernel/index.ts";
import { alice, honestChain, noObjection, proposal, secret, shown, taken, terms, window } from "./honest.ts";

const boundary = new kernel.Boundary("billing");
const authority = boundary.establish("confirmation");

function decide(policy, key = "call-0") {
  const { call, live } = proposal(key);
  return kernel.propose(
    { boundary, secret },
    call,
    { ...live, policy: { verdict: "confirm", ...policy } },
    noObjection,
  );
}

function ask(policy, key?) {
  const decision = decide(policy, key);
  const requirement = taken(kernel.require(decision, { decision }));
  const prospective = taken(kernel.freeze(requirement, { ...terms, ...window, requirement }));
  return taken(kernel.challenge(prospective, { prospective, challengeId: "c-1", expiresAt: 150 }, 100));
}

function agree(challenge, subject, earlier?, now = 100) {
  const presentation = taken(
    kernel.present(challenge, { ...shown, subject, challenge, digest: challenge.facts.binding }, 100),
  );
  const answer = { ...alice, subject, challenge, presentation, authority, response: "affirmative", expiresAt: 200 };
  return kernel.respond(presentation, answer, now, earlier);
}

test("the yes that makes the quorum, and no earlier one, is AuthorityEvidence, and it names everyone in order", () => {
  const team = fc.uniqueArray(fc.string({ unit: "grapheme" }), { minLength: 1, maxLength: 8 });
  fc.assert(
    fc.property(team, fc.nat(), (approvers, pick) => {
      const signers = approvers.slice(pick % approvers.length);
      const challenge = ask({ approvers, quorum: signers.length });
      let last: kernel.Endorsement | undefined;
      for (const [index, subject] of signers.entries()) {
        for (const again of signers.slice(0, index))
          expect(agree(challenge, again, last)).toEqual({ ok: false, refusal: "already_agreed" });
        last = taken(agree(challenge, subject, last, 100 + index));
        if (index > 0)
          expect(Object.keys(last).sort()).toEqual(
            Object.keys(controlled[last.kind].fields)
              .filter((field) => !/^keys?$/.test(field))
              .sort(),
          );
        expect(last.kind).toBe(index + 1 < signers.length ? "Endorsement" : "AuthorityEvidence");
      }
      expect(kernel.yesesOf(last)).toEqual(
        signers.map((subject, index) => ({ subject, presentedAt: 100, confirmedAt: 100 + index })),
      );
    }),
    { seed: 1, numRuns: 50 },
  );
});

test("a group of one binds as a single approver does, and a list binds as a set", () => {
  expect(decide({ approvers: ["alice", "alice"], quorum: 1 }).binding).toBe(honestChain(boundary).decision.binding);
  const [sorted, shuffled] = [
    ["bob", "carol"],
    ["carol", "bob", "carol"],
  ].map((approvers) => decide({ approvers, quorum: 2 }));
  expect(shuffled.binding).toBe(sorted.binding);
  expect(decide({ approvers: ["bob", "carol"], quorum: 1 }).binding).not.toBe(sorted.binding);
});

test("a decision keeps its own list, which nothing can change", () => {
  const approvers = ["bob", "carol"];
  const { policy } = decide({ approvers, quorum: 1 });
  approvers.push("mallory");
  expect(() => policy.approvers.push("mallory")).toThrow(TypeError);
  expect(kernel.approversOf(policy)).toEqual(["bob", "carol"]);
});

test("the last yes binds who agreed before it, and when", () => {
  const challenge = ask({ approvers: ["bob", "carol", "dan", "erin"], quorum: 3 });
  const after = (first, at) =>
    taken(agree(challenge, "erin", taken(agree(challenge, "dan", taken(agree(challenge, first, undefined, at))))));
  expect(new Set([after("bob", 100), after("carol", 100), after("bob", 101)].map(({ binding }) => binding)).size).toBe(
    3,
  );
});

test.each([0, -1, 1.5, 3, Number.NaN, "2", undefined])("a quorum of %s among two is the Host's mistake", (quorum) => {
  expect(() => decide({ approvers: ["bob", "carol", "bob"], quorum })).toThrow(RangeError);
});

test("an Endorsement of another question, or a copy of one, is the Host's mistake", () => {
  const policy = { approvers: ["bob", "carol"], quorum: 2 };
  const [challenge, other] = [ask(policy), ask(policy, "call-1")];
  expect(() => agree(challenge, "carol", taken(agree(other, "bob")))).toThrow("for this question");
  expect(() => agree(challenge, "carol", { ...taken(agree(challenge, "bob")) })).toThrow(TypeError);
});
