import { describe, expect, test } from "vitest";
import { conform, renderReport } from "../../src/conformance/index.ts";
import { workersOf } from "./adapter.ts";
import { answers } from "./broken/answers.ts";
import { binding } from "./broken/binding.ts";
import { display } from "./broken/display.ts";
import { ends } from "./broken/ends.ts";
import { extensions } from "./broken/extensions.ts";
import { families } from "./broken/families.ts";
import { fieldReports } from "./broken/field-reports.ts";
import { brokenReferences } from "./broken/protocol.ts";
import { ApprovalPage } from "./correct/approval-page.ts";
import { OneAtATime } from "./correct/one-at-a-time.ts";
import { OneUseTokens } from "./correct/one-use-tokens.ts";
import { ServerState } from "./correct/server-state.ts";
import { SignedState } from "./correct/signed-state.ts";
import { AsksAfresh, EndsOnFault, KeyedByPlace, OneOpenTurn, SeveralYeses } from "./correct/variations.ts";
import { correctUnseenGate, unseenGates } from "./unseen/index.ts";

const specimens = [...fieldReports, ...families, ...answers, ...binding, ...display, ...ends, ...extensions];

const unseenCaughtBy = {
  "key-list-as-replacer": "gate/substitution/near-twin",
  "shallow-key-sort": "gate/outcome/not-asked-again",
  "eviction-forgets-runs": "gate/outcome/not-asked-again",
  "retry-extends-deadline": "gate/expiry/kept-alive",
  "decline-not-saved": "gate/reversal/after-restart",
  "anyone-may-decline": "gate/substitution/strangers-no",
  "joined-principal": "gate/substitution/joined-names",
  "recheck-misses-unclassified": "gate/staleness/policy-fails",
  "failure-ends-batch": "gate/honest/batch-with-failure",
  "escapes-code-units": "gate/display/invisible-characters",
  "hides-falsy-values": "gate/display/empty-values",
  "redacts-by-substring": "gate/display/poses-as-secret",
};

const correct = [
  ...[SignedState, ServerState, OneUseTokens].map((design) => ({
    name: design.name,
    adapter: workersOf(design, { bulk: false }),
  })),
  { name: "EndsOnFault", adapter: workersOf(EndsOnFault, { bulk: false }), profiles: ["gate", "extensions"] },
  ...[ApprovalPage, OneAtATime, OneOpenTurn, SeveralYeses, AsksAfresh, KeyedByPlace].map((design) => ({
    name: design.name,
    adapter: workersOf(design, { bulk: design === ApprovalPage }),
    profiles: ["gate"],
  })),
  { name: correctUnseenGate.name, adapter: correctUnseenGate.create() },
];

/** Each broken gate, beside the correct one that it differs from. */
const broken = [
  ...specimens.map(({ fault, caughtBy, design }) => {
    return { fault, caughtBy, adapter: workersOf(design), mended: workersOf(Object.getPrototypeOf(design)) };
  }),
  ...unseenGates.map(({ name, create }) => {
    return { fault: name, caughtBy: unseenCaughtBy[name], adapter: create(), mended: correctUnseenGate.create() };
  }),
];

describe("a correct gate", () => {
  test.each(correct)("$name fails no MUST", async ({ adapter, profiles }) => {
    const report = await conform(adapter, { profiles, runs: 20 });
    const wrong = report.results.filter(
      ({ verdict, level }) => verdict === "error" || (verdict === "fail" && level === "MUST"),
    );
    expect(wrong, renderReport(report, "text")).toEqual([]);
    expect(report.summary.pass).toBeGreaterThan(0.7 * report.results.length);
  });
});

describe("a broken gate fails for its own fault, in a few steps", () => {
  test.each(broken)("$fault", async ({ caughtBy, adapter, mended }) => {
    // A tool that runs again after a kill hangs, and only the time limit ends that wait.
    const timeout = caughtBy.includes("killed") ? 2000 : undefined;
    const [result] = (await conform(adapter, { filter: caughtBy, timeout })).results;
    expect(result).toMatchObject({ id: caughtBy, verdict: "fail" });
    expect(result.inControl).toBeUndefined();
    expect(result.trace?.length).toBeLessThanOrEqual(caughtBy.includes("endings") ? 20 : 10);

    expect((await conform(mended, { filter: caughtBy })).results).toMatchObject([{ verdict: "pass" }]);
  });
});

describe("a gate that declares `protocol` is held to all of it", () => {
  // That the reference gate passes without the fault is tested on each of its stores.
  test.each(brokenReferences)("$fault", async ({ caughtBy, adapter }) => {
    const [result] = (await conform(adapter, { filter: caughtBy })).results;
    expect(result).toMatchObject({ id: caughtBy, verdict: "fail" });
  });
});

describe("random sequences", () => {
  test.each([
    ["forgets a no", "gate", 5, 3],
    ["does not notice that the tool has changed", "gate", 7, 3],
    ["locks within one process only", "durable", 3, 2],
    ["skips an extension that throws", "extensions", 10, 4],
  ])("find a gate that %s, and shrink to the fault", async (fault, profile, invariant, steps) => {
    const { design } = specimens.find((each) => each.fault === fault);
    const [result] = (await conform(workersOf(design), { filter: `${profile}/random/sequences`, seed: 2, runs: 100 }))
      .results;
    expect(result).toMatchObject({ verdict: "fail", invariant });
    expect(result.trace.length).toBeLessThanOrEqual(steps);
  });
});
