import fc from "fast-check";
import { expect, test } from "vitest";
import { model } from "../../../models/model.ts";
import { worldNamed } from "../../../models/worlds.ts";
import vectors from "../../../spec/vectors/quorum-bindings.json" with { type: "json" };
import { referenceAdapter } from "../../../src/adapter/index.ts";
import { listCases } from "../../../src/conformance/catalog.ts";
import { conform, renderReport } from "../../../src/conformance/index.ts";
import { quorumRuns } from "../../../src/conformance/quorum/sequences.ts";
import { search } from "../../../src/verify/search/search.ts";
import { replayWorld } from "../lifecycle/replay.ts";

const profiles = ["quorum"];

test("the reference implementation passes, random sequences included", async () => {
  const report = await conform(referenceAdapter(), { profiles: ["quorum", "signed"] });
  expect(report.ok, renderReport(report)).toBe(true);
});

test.each([
  [
    ["lifecycle", "encoding"],
    ["approvers", "quorum", "signed", "signature"],
  ],
  [["quorum"], ["signed", "signature"]],
])("%j never sends %j", async (others, fields) => {
  const sends = ({ request }) => fields.some((field) => field in request);
  const sending = (await listCases(others)).filter(({ exported }) => exported?.().steps.some(sends));
  expect(sending.map(({ id }) => id)).toEqual([]);
});

test("each rule of an Endorsement is broken alone by a yes that falls short", async () => {
  const ids = (await listCases(["quorum", "signed"])).map(({ id }) => id);
  const { rules } = model.transitions.find(({ to }) => to === "endorsed");
  const isTried = (rule) =>
    ids.some(
      (id) =>
        id.includes(`/${rule.id}/`) &&
        !id.includes("/honest/") &&
        /first-(yes|seat)|twice-of-three|distinctKey.second-yes/.test(id),
    );
  expect(rules.filter((rule) => !isTried(rule))).toEqual([]);
});

test("random sequences meet each refusal that is particular to a group, and often run the tool", () => {
  const runs = fc.sample(quorumRuns, { seed: 1, numRuns: 100 }).map((run) => run().played);
  const fired = new Set(runs.flat().flatMap(({ broken }) => broken.map(({ id }) => id)));
  const wanted = [
    "present.subject",
    "respond.subject",
    "respond.distinct",
    "respond.seat",
    "respond.unanswered",
    "respond.unclaimed",
  ];
  expect(wanted.filter((id) => !fired.has(id))).toEqual([]);
  expect(runs.filter((played) => played.some(({ effect }) => effect)).length).toBeGreaterThan(40);
});

const onDeploy = (change) => (request) => (request.approvers ? { ...request, ...change(request) } : request);

test.each([
  ["needs one yes too few", onDeploy(({ quorum }) => ({ quorum: Math.max(1, quorum - 1) }))],
  ["needs every approver", onDeploy(({ approvers }) => ({ quorum: new Set(approvers).size }))],
  ["lets the caller agree", onDeploy(({ approvers }) => ({ approvers: [...approvers, "alice"] }))],
  [
    "ignores the case of a name",
    onDeploy(({ approvers }) => ({ approvers: approvers.map((name) => name.toLowerCase()) })),
  ],
  [
    "splits a name at a comma",
    onDeploy(({ approvers }) => ({ approvers: approvers.join().split(",").filter(Boolean) })),
  ],
])("an implementation that %s fails", async (_, distort) => {
  const reference = referenceAdapter();
  const report = await conform((request) => reference(distort(request)), { profiles, runs: 0 });
  expect(report.ok).toBe(false);
});

test("the code takes every edge of a quorum's world as the model does, and gives every refusal of every state", async () => {
  const quorum = worldNamed("quorum");
  const world = { ...quorum, workers: quorum.workers.slice(0, 2), times: [0], forgeries: false };
  const { states, edges, silentEdges, rules } = await replayWorld(world, referenceAdapter());
  expect(search(model, world)).toMatchObject({ states, transitions: edges + silentEdges });
  expect([...rules]).toEqual(expect.arrayContaining(["respond.distinct", "respond.seat"]));
});

test.each(vectors)("the reference implementation has the bindings of the vector $name", async ({ steps }) => {
  const adapter = referenceAdapter();
  await adapter({ id: 1, op: "reset", profile: "quorum" });
  for (const { request, expect: reply } of steps) expect(await adapter({ id: 1, ...request })).toMatchObject(reply);
});
