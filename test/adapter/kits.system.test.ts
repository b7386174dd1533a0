import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { gateTools, payInvoiceVersions } from "../../src/protocol/gate-wire.ts";

const commands = {
  TypeScript: [process.execPath, "--import", "tsx", "test/adapter/probes/probe.ts"],
  Python: ["python3", "-B", "test/adapter/probes/probe.py"],
};

const now = 1_000_000_000;
const reset = { op: "reset", profile: "gate", secret: "5".repeat(64), ttl: 600 };
const probe = (tool, args = {}) => ({
  op: "call",
  principal: null,
  turn: 1,
  calls: [{ id: "call_0", tool, args: JSON.stringify(args) }],
});

describe.each(Object.keys(commands))("the %s kit", (language) => {
  let log = "";
  /** The replies to these requests, which follow a reset unless they begin with one. */
  function exchange(...requests) {
    const all = requests[0].op === "reset" ? requests : [reset, ...requests];
    const input = all.map((request, index) => JSON.stringify({ id: index + 1, now, ...request })).join("\r\n\r\n");
    const [program, ...args] = commands[language];
    const env = { ...process.env, PYTHONPATH: "src/adapter/kit" };
    const { stdout, stderr, status } = spawnSync(program, args, { input, env, encoding: "utf8", timeout: 60_000 });
    log = stderr;
    expect(status, log).toBe(0);
    const replies = stdout.trimEnd().split("\n");
    expect(replies).toHaveLength(all.length);
    return replies.slice(-requests.length).map((line) => JSON.parse(line));
  }
  const told = (...requests) => exchange(...requests).flatMap((reply) => ("toAgent" in reply ? [reply.toAgent] : []));

  test("declares the adapter's yes, its answer fields and its features", () => {
    const [reply] = exchange(reset);
    expect(reply).toMatchObject({ affirmative: "approve", answerFields: ["resume.type"] });
    expect(reply.features).toEqual(["toolVersions", "approvers"]);
  });

  test("offers the specified tools, and every version of pay_invoice", () => {
    const versions = Object.keys(payInvoiceVersions).map(Number);
    const offered = told(
      ...versions.flatMap((version) => [{ op: "deploy", tool: { name: "pay_invoice", version } }, probe("tools")]),
    );
    // Neither of these says anything about the arguments.
    const plain = (value) =>
      JSON.parse(
        JSON.stringify(value, (key, each) => (key === "$schema" || key === "propertyNames" ? undefined : each)),
      );
    const expected = versions.map((version) =>
      Object.entries({ ...gateTools, pay_invoice: payInvoiceVersions[version] }).map(
        ([name, { schema, policy, ...rest }]) => ({ name, ...rest, schema: z.toJSONSchema(schema, { io: "input" }) }),
      ),
    );
    expect(plain(offered)).toEqual(plain(expected));
  });

  test("reads arguments as the specified schema does", () => {
    const changes = [{}, { extra: 1 }, { cents: "5" }, { cents: 1.5 }, { cents: true }, { cents: 2 ** 53 }];
    const more = [{ cents: undefined }, { memo: null }, { currency: null }, { details: [] }, { details: { a: 1.5 } }];
    const sent = [...[...changes, ...more].map((change) => ({ invoice: "1", cents: 5, ...change })), null, []];
    expect(told(...sent.map((args) => probe("parse", args)))).toEqual(
      sent.map((args) => gateTools.pay_invoice.schema.safeParse(args).data ?? expect.any(String)),
    );
  });

  test("records each run with its own receipt and the arguments that it had, even if it throws", () => {
    const folder = mkdtempSync(join(tmpdir(), "countersign-"));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const effectsFile = join(folder, "effects");
    const runs = ["1\u2028\ud800", "1\u2028\ud800", "broken"].map((invoice) => probe("run", { invoice }));
    const [, first, second, broken] = exchange({ ...reset, effectsFile }, ...runs);
    const effect = { tool: "pay_invoice", version: 1, args: { invoice: "1\u2028\ud800" }, receipt: first.toAgent };
    expect(first.effects).toEqual([effect]);
    expect(second.toAgent).not.toBe(first.toAgent);
    expect(broken).toMatchObject({ toAgent: expect.stringContaining("the bank is unreachable"), shown: [null] });
    const lines = readFileSync(effectsFile, "utf8").trimEnd().split("\n");
    expect(lines.map((line) => JSON.parse(line))).toEqual([first, second, broken].map(({ effects }) => effects[0]));
  });

  test("adds deploys up until the next reset", () => {
    const policy = (decision, approver?) => ({ op: "deploy", policy: { tool: "pay_invoice", decision, approver } });
    const resource = { op: "deploy", resource: { invoice: "1", version: 2 } };
    const steps = [
      policy("confirm", "bob"),
      resource,
      policy("unclassified"),
      policy("misspelt"),
      policy("throws"),
      reset,
    ];
    expect(told(...steps.flatMap((step) => [step, probe("deployed")]))).toEqual([
      ["confirm", "bob", 1],
      ["confirm", "bob", 2],
      [null, null, 2],
      ["ALLOW", null, 2],
      expect.stringContaining("the policy service is down"),
      ["confirm", null, 1],
    ]);
  });

  test("offers every tool but those that policy denies, even while it is down", () => {
    const policy = (decision) => ({ op: "deploy", policy: { tool: "pay_invoice", decision } });
    expect(told(policy("throws"), probe("offered"), policy("deny"), probe("offered"))).toEqual([
      ["read_invoice", "pay_invoice", "refund_invoice"],
      ["read_invoice", "refund_invoice"],
    ]);
  });

  test("names a user and a thread within their tenant", () => {
    const alice = { tenant: "acme", subject: "alice", session: "s1", delegation: "" };
    const others = [{ session: "s2" }, { subject: "bob" }, { tenant: "other" }].map((part) => ({ ...alice, ...part }));
    const [own, ...names] = told(...[alice, ...others, null].map((principal) => ({ ...probe("login"), principal })));
    expect(names.map(([user, thread]) => [user === own[0], thread === own[1]])).toEqual([
      [true, false],
      [false, true],
      [false, false],
      [false, false],
    ]);
  });

  test("pairs questions with their answers, and gives the reason to a no alone", () => {
    const carried = { questions: [0, "b", "c", null, "e"] };
    const answers = ["yes", "no", null, "yes", { raw: null }];
    const [[paired]] = told({ op: "answer", principal: null, carried, answers, reason: "Too much", times: 1 });
    expect(paired).toEqual([
      [0, "approve", null],
      ["b", "reject", "Too much"],
      ["e", null, null],
    ]);
  });

  test("keeps storage through a deploy, and closes it when the next case begins", () => {
    expect(told({ op: "deploy" }, probe("storage"), reset, probe("storage"))).toEqual([
      [2, []],
      [1, [2]],
    ]);
  });

  test("fails one store operation of one request", () => {
    expect(told({ ...probe("faults"), failStore: { operation: 2, when: "after" } }, probe("faults"))).toEqual([
      [null, "after", null],
      [null, null, null],
    ]);
  });

  test("sets the system's clock, which ticks, and goes back only when the runner's does", () => {
    const times = [now, now, now + 3600, now - 3600];
    const [first, second, later, earlier] = told(...times.map((time) => ({ ...probe("clock"), now: time })));
    expect(second[0]).toBeGreaterThanOrEqual(first[1]);
    expect(later[0] - first[0], "an hour of the runner's is a whole hour").toBeGreaterThan(3600);
    const minutes = [first, later, earlier].flat().map((time) => Math.floor((time - now) / 60));
    expect(minutes).toEqual([0, 0, 60, 60, -60, -60]);
  });

  test("starts deliveries at once, each with its own copy, and merges their replies", () => {
    const answers = ["yes", "no", null, { raw: null }];
    const [reply] = exchange({ op: "answer", principal: null, carried: { seen: [] }, answers, times: 3 });
    const translated = [
      { kind: "yes", value: "approve" },
      { kind: "no", value: "reject" },
      null,
      { kind: "raw", value: null },
    ];
    expect(reply.toAgent).toEqual(Array(3).fill([["once"], translated]));
    expect(reply).toMatchObject({ accepted: [true, false, null], shown: ["next"] });
  });

  test("keeps logs off the wire, and tells a refusal from a declined request and from its own fault", () => {
    const [logged, declined, unknown] = exchange(probe("log"), probe("decline"), { op: "dance" });
    expect(logged).toMatchObject({ id: 2, effects: [] });
    expect(declined).toEqual({ id: 3, unsupported: "no way in" });
    expect(unknown).toEqual({ id: 4, error: expect.any(String) });
    expect(log, "the fault's file and line").toMatch(/requests\.ts:\d+|countersign_adapter\.py", line \d+/);
  });
});
