import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { model } from "../../../models/model.ts";
import { controlled, unsealed } from "../../../models/values.ts";
import { referenceAdapter } from "../../../src/adapter/index.ts";
import { listCases } from "../../../src/conformance/catalog.ts";
import { conform, renderReport } from "../../../src/conformance/index.ts";
import { applyFilters } from "../../../src/conformance/selection.ts";
import { linkedRun } from "../../../src/docgen/stories/world.ts";
import { stepRequest, worldRequest } from "../../../src/protocol/lifecycle-wire.ts";
import { attacks, purposes } from "../../../src/verify/purposes/purposes.ts";

const profiles = ["lifecycle", "encoding", "quorum", "signed"];
const cases = (await listCases(profiles)).filter((planned) => "run" in planned);
const ids = new Set(cases.map(({ id }) => id));

/** The reference adapter, with its requests or replies tampered with. */
function distorted(distort) {
  const reference = referenceAdapter();
  return (request) => (request.op === "hello" ? reference(request) : distort(request, reference));
}

test("the reference implementation passes every case, and every request fits the published schema", async () => {
  const checking = distorted((request, reference) => {
    if (request.op in model.steps) stepRequest.parse(request);
    else if (!["reset", "canonical", "quote", "inspect"].includes(request.op)) worldRequest.parse(request);
    return reference(request);
  });
  const report = await conform(checking, { profiles, runs: 0 });
  expect(report.summary, renderReport(report)).toEqual({ pass: cases.length, fail: 0, error: 0, notApplicable: 0 });
});

test("exactly the rules that are not shadowed have a case that breaks them alone", () => {
  const alone = new Set(
    cases.filter(({ control, id }) => control && !id.includes("/breaks-")).map(({ rules }) => rules.join()),
  );
  const lacking = model.rules.filter(({ id }) => !alone.has(id));
  expect(lacking).toEqual(model.rules.filter(({ id }) => purposes[id].shadowed));
});

test("each conversation of a family of attacks holds a refusal, so none tries nothing", () => {
  const families = cases.filter(({ id }) =>
    /^\w+\/\w+\/(near-miss|identity|adopted|scope|every-depth|scale|any-conditions)\//.test(id),
  );
  const attacks = families.filter(({ attack, id }) => attack !== "honest" && !id.endsWith("/escalation"));
  expect(attacks.length).toBeGreaterThan(25);
  for (const { id, exported } of attacks) {
    const { steps, featureSteps = steps } = exported();
    const marks = featureSteps.map(({ expect }) => (expect ? (expect.ok ? "" : "refusal") : "|")).join("");
    expect(marks.split("|").slice(1), id).not.toContain("");
  }
});

test("an adapter that declares no optional op, and throws at a Host's own mistakes, still passes", async () => {
  const throwing = distorted(async (request, reference) => {
    const reply = await reference(request);
    const isMistake = reply.ok === false && (request.op === "host" || reply.refusal === "lone_surrogate");
    return request.op === "reset" ? {} : isMistake ? { error: "not allowed" } : reply;
  });
  const report = await conform(throwing, {
    profiles,
    filter: ["-in-name", "short-secret", "many-members", "honest/binding/any"],
  });
  expect(report).toMatchObject({ ok: true, summary: { pass: 4, notApplicable: 4 } });
});

test("every attack has an honest control", () => {
  expect(cases.filter(({ attack, control }) => attack !== "honest" && !control)).toEqual([]);
});

test("every transition has an honest case", () => {
  const untaken = model.transitions.filter(({ from, event, to }) => {
    const id = `lifecycle/honest/${event}/${from}-to-${to}`;
    return !ids.has(id) && !ids.has(`${id}.direct`);
  });
  // Only a quorum has an Endorsement, and every honest case of that profile with two yeses makes one.
  expect(untaken.filter(({ to }) => to !== "endorsed")).toEqual([]);
});

test("every field of every piece of evidence is forged, at every step that takes it", () => {
  const wanted = Object.entries(model.steps).flatMap(([step, { fields }]) =>
    Object.entries(fields)
      .filter(([, { sort }]) => unsealed(sort) !== sort)
      .flatMap(([place, { sort }]) =>
        Object.keys(controlled[unsealed(sort)].fields).map(
          (field) => `lifecycle/forgery/${step}.${place}Genuine/edited-${field}`,
        ),
      ),
  );
  expect(wanted.length).toBeGreaterThan(80);
  expect(
    wanted.filter(
      (id) =>
        ![id, `${id}.direct`, ...["quorum", "signed"].map((profile) => id.replace("lifecycle", profile))].some((each) =>
          ids.has(each),
        ),
    ),
  ).toEqual([]);
});

test("every rule about time is tried at its limit, just before it and just after it", () => {
  const untried = model.rules
    .filter(({ attack }) => attack === "expiry")
    .flatMap(({ id }) => ["at", "just-before", "just-after"].map((side) => new RegExp(`/${id}/\\w+-${side}(\\.|$)`)))
    .filter((pattern) => !cases.some(({ id }) => pattern.test(id)));
  expect(untried).toEqual([]);
});

test("each attack that the search found ends at a refusal by a rule whose removal allowed it", () => {
  const removals = cases.filter(({ id }) => id.includes("/breaks-"));
  expect(removals).toHaveLength(attacks.length);
  for (const { id, rules, exported } of removals) {
    const codes = model.rules.filter((rule) => rules.includes(rule.id)).map(({ refusal }) => refusal);
    expect(codes, id).toEqual(expect.arrayContaining(exported().steps.at(-1).expect.refusals));
  }
});

test("ids are unique, and none that was published has gone", () => {
  expect(ids.size).toBe(cases.length);
  const published = readFileSync(new URL("published-ids.txt", import.meta.url), "utf8")
    .trim()
    .split("\n");
  expect(published.filter((id) => !ids.has(id))).toEqual([]);
});

test("an adapter that refuses everything passes nothing", async () => {
  const report = await conform(
    distorted(() => ({ ok: false, refusal: "wrong_state", effects: [], features: ["widen", "inspect"] })),
    { profiles, runs: 20 },
  );
  expect(report.summary).toEqual({ pass: 0, fail: report.results.length, error: 0, notApplicable: 0 });
});

test.each([
  [
    "a check that is missing",
    "respond.session",
    (request, reference) => reference(request.op === "respond" ? { ...request, session: "chat-1" } : request),
    { actual: "accepted", invariant: 1 },
  ],
  [
    "a refusal for the wrong reason",
    "respond.session",
    async (request, reference) => ({ ...(await reference(request)), refusal: "tenant_mismatch" }),
    { expected: "refused with session_mismatch", actual: "refused with tenant_mismatch" },
  ],
  [
    "a limit that is one second too strict",
    "consume.notExpired",
    (request, reference) => reference(request.op === "consume" ? { ...request, now: request.now + 1 } : request),
    { actual: "refused with authorization_expired", invariant: 11 },
  ],
  [
    "a tool that runs although the step was refused",
    "consume.unclaimed",
    async (request, reference) => {
      const reply = await reference(request);
      return reply.ok ? reply : { ...reply, effects: [{ tool: "pay_invoice", version: "1", args: {} }] };
    },
    { actual: "refused with already_ended, ran pay_invoice@1 {}" },
  ],
])("%s fails, and the result names the rule", async (_, rule, distort, finding) => {
  const { results } = await conform(distorted(distort), { profiles: ["lifecycle"], filter: rule, runs: 0 });
  const failure = results.find(
    ({ verdict, inControl, rules }) => verdict === "fail" && !inControl && rules.includes(rule),
  );
  expect(failure).toMatchObject(finding);
  expect(linkedRun(model, failure.explorer).moves.at(-1).step).toBe(failure.trace.at(-1).op);
});

test("a refusal that burns the Challenge fails", async () => {
  const burning = distorted(async (request, reference) => {
    const reply = await reference(request);
    if (!reply.ok) await reference({ ...request, op: "withdraw", party: "host" });
    return reply;
  });
  const { results } = await conform(burning, {
    filter: "lifecycle/substitution/respond.subject/subject-other",
    profiles,
  });
  expect(results).toMatchObject([{ verdict: "fail", expected: "accepted" }]);
});

test("a refusal code chooses its cases, whether or not a rule gives it", () => {
  const chosen = (code) => applyFilters(cases, [code]).map(({ id }) => id);
  expect(chosen("unknown_tool")).toEqual(["lifecycle/intake/unknown-tool"]);
  expect(chosen("duplicate_key")).toContain("lifecycle/intake/duplicate-key-escaped");
  expect(chosen("duplicate_key")).toContainEqual(expect.stringMatching(/^encoding\/intake\//));
  expect(chosen("session_mismatch")).toContain("lifecycle/substitution/respond.session/session-other");
});
