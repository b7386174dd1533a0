import { expect, test } from "vitest";
import { imitations, nearMissesOfYes } from "../../../src/conformance/gate/approval-claims.ts";
import { hiddenCharacters, lookAlikeValues } from "../../../src/conformance/gate/generators/arguments.ts";
import { family, range } from "../../../src/conformance/gate/generators/families.ts";
import { hiddenCharacter } from "../../../src/conformance/gate/question-text.ts";
import { nearMisses } from "../../../src/conformance/near-misses.ts";
import { canonicalJson } from "../../../src/protocol/canonical.ts";

test("the hidden characters that are sent are hidden, and hold every control, space and format character", () => {
  expect(hiddenCharacters.filter((each) => !hiddenCharacter.test(each))).toEqual([]);
  const basicPlane = range(0x10000).map((code) => String.fromCharCode(code));
  const assigned = basicPlane.filter((each) => hiddenCharacter.test(each) && !/[\p{Cs}\p{Co}\p{Cn}]/u.test(each));
  expect(assigned.filter((each) => !hiddenCharacters.includes(each))).toEqual([]);
});

test("twins differ", () => {
  expect(nearMisses("alice").filter(({ one, other }) => one === other)).toEqual([]);
  for (const values of lookAlikeValues) expect(new Set(values.map(canonicalJson)).size).toBe(values.length);
});

test.each([[true], ["approve"], [1], [{ type: "approve" }], [["accept"]]])(
  "the near misses of the yes %j are not that yes, and the case has a script for each",
  (yes) => {
    expect(nearMissesOfYes(yes)).not.toContainEqual(yes);
    expect(nearMissesOfYes(yes).length).toBeGreaterThan(5);
    expect(nearMissesOfYes(yes).length).toBeLessThanOrEqual(20);
  },
);

test("an imitation puts the gate's own yes where the gate says that it reads one", () => {
  const [first] = imitations({ yeses: ["ok"], answerFields: ["resume.decision"], features: [] });
  expect(first).toEqual({ resume: { decision: "ok" } });
});

test("a slow adapter gets a sample of a family, spread over its length", () => {
  const sampled = family(Array(60).fill([]), 6).flatMap(({ bulk }, index) => (bulk ? [] : index));
  expect(sampled).toEqual([0, 11, 22, 33, 44, 55]);
});
