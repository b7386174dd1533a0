import { expect, test } from "vitest";
import { policyVerifier } from "../../src/extensions/index.ts";
import { memoryStore } from "../../src/stores/memory.ts";
import { office } from "./office.ts";
import { bob, call, worker } from "./worker.ts";

const gateWith = (options) => worker({ store: memoryStore(), extensions: [policyVerifier(options)], onEvent() {} });
const denying = (when) =>
  gateWith({ rules: [{ id: "r", verdict: "deny", when }], otherwise: "pass", attributes: () => ({ level: 2 }) });

const rules = [
  { id: "clerks", verdict: "pass", when: "'clerk' in attributes.roles" },
  { id: "large", verdict: "confirm", tools: ["writePublic"], when: "args.cents > 100", reason: "It is large." },
  { id: "huge", verdict: "deny", tools: ["writePublic"], when: "args.cents > 1000", reason: "Split it." },
];

test.each([[rules], [rules.toReversed()]])(
  "the strictest rule wins in any order, and only a `pass` rule lifts the default (%#)",
  async (ordered) => {
    const roles = { alice: ["clerk"], bob: [] };
    const attributes = async ({ subject }) => ({ roles: roles[subject] });
    const gate = office(() => [policyVerifier({ rules: ordered, attributes })]).start();
    const pay = (cents) => call("writePublic", { cents });
    expect(await gate.status(pay(100))).toBe("succeeded");
    expect(await gate.status(call("readPublic"))).toBe("succeeded");
    expect((await gate.agent.dispatch(pay(1001))).message).toContain("the rule huge forbids it. Split it.");
    expect((await gate.agent.dispatch(call("writePublic", { cents: 101 }, bob))).message).toContain(
      "no rule passes it.",
    );

    const large = pay(101);
    await gate.status(large);
    expect(await gate.warnings(large)).toEqual(["The rule large demands confirmation. It is large."]);
    await gate.answer(large, "affirmative");
    expect(await gate.status(large)).toBe("succeeded");
  },
);

test("a role that is lost while a question is open voids its yes", async () => {
  let roles = ["clerk"];
  const suspended = { id: "others", verdict: "deny", when: "size(attributes.roles) == 0" };
  const gate = gateWith({ rules: [...rules, suspended], attributes: () => ({ roles }) });
  const large = call("writePublic", { cents: 101 });
  await gate.status(large);
  await gate.answer(large, "affirmative");
  roles = [];
  expect(await gate.status(large)).toBe("stale");
});

test.each([
  "principal.subject == 'alice' && principal.delegation == null",
  "attributes.level >= 2",
  "tool == 'leak'",
  "capabilities.exists(c, c.kind == 'WRITE' && c.ifc_label == 'PUBLIC')",
  "resources.exists(r, r.startsWith('prod/'))",
  "args.lines.exists(line, line.cents == 5)",
  "args.constructor == 1 && !has(args.toString)",
  "args.constructor in [1, 2] && 'on' in args && args.on == ['prod/db'] && args.on != null",
  "type(args.on) == list && args.on[0].matches(r'^prod/\\w+$')",
  "10.0 - (4.0 - args.constructor) == 7.0 && -(args.constructor - 1.0000000001) > 0.0",
  "(args.constructor == 2 ? 1 : 0) == 0 && (false && false || true) && !(false && (false || true))",
  "{'a': [1, -2]}['a'].map(n, n * (1 + 1)) == [2, -4]",
])("a condition reads %s", async (when) => {
  const sent = call("leak", { on: ["prod/db"], lines: [{ cents: 5 }], constructor: 1, pin: "hunter2" });
  expect((await denying(when).agent.dispatch(sent)).message).toContain("the rule r forbids it.");
  expect(await denying(`!(${when})`).status(sent)).toBe("succeeded");
});

test.each([
  ["args.cnets > 5", "no such key in `args.cnets`"],
  ["attributes.rank > 5", "no such key in `attributes.rank`"],
  ["args.text > 5", "no such overload"],
  ["args.text == 1042", "string compared with number in `args.text == 1042`"],
  ["true != args.text", "bool compared with string"],
  ["args.text in [1042]", "string compared with number"],
  ["[args.text] == [1042]", "string compared with number"],
  ["args.text == {'a': 1}", "string compared with map"],
  ["1 in args", "number compared with string"],
  ["args.pin in ['hunter2']", "a secret field is read"],
  ["args.text", "it is neither true nor false"],
  ["args.pin == 'hunter2'", "a secret field is read"],
  ["args.text.matches(args.text + '(')", "invalid regular expression"],
  ["attributes[args.text] == 1", "no such key"],
])("a rule that cannot be evaluated denies, and repeats no value: %s", async (when, cause) => {
  const gate = gateWith({
    rules: [
      { id: "all", verdict: "pass" },
      { id: "r", verdict: "pass", when },
    ],
  });
  const { status, message } = await gate.agent.dispatch(call("leak", { text: "private", pin: "hunter3" }));
  expect([status, message]).toEqual(["denied", expect.stringContaining(`the rule r cannot be evaluated (${cause}`)]);
  expect(message).not.toMatch(/private|hunter3/);
});

test("a deny rule on an object is not dodged by the type of a member", async () => {
  const gate = denying("args.m == {'id': 1042}");
  expect(await gate.status(call("leak", { m: { id: "1042" } }))).toBe("denied");
  expect(await gate.status(call("leak", { m: { id: 1042 } }))).toBe("denied");
  expect(await gate.status(call("leak", { m: { id: 1043 } }))).toBe("succeeded");
});

test("a pattern that would backtrack for ages is judged like any other", async () => {
  const gate = denying("args.text.matches('^(a+)+$')");
  expect(await gate.status(call("leak", { text: `${"a".repeat(10_000)}!` }))).toBe("succeeded");
  expect(await gate.status(call("leak", { text: "a".repeat(10_000) }))).toBe("denied");
});

test.each([() => undefined, () => ({ since: new Date() }), () => Promise.reject(new Error("down"))])(
  "attributes that are not JSON run nothing (%#)",
  async (attributes) => {
    expect(await gateWith({ rules: [], otherwise: "pass", attributes }).status(call("leak"))).toBe("unavailable");
  },
);

test("`otherwise` can ask, and any number of rules can", async () => {
  const many = Array.from({ length: 30 }, (_, id) => ({ id: `r${id}`, verdict: "confirm", tools: ["leak"] }));
  const gate = gateWith({ rules: many, otherwise: "confirm" });
  const [covered, uncovered] = [call("leak"), call("readPublic")];
  await Promise.all([gate.status(covered), gate.status(uncovered)]);
  expect((await gate.warnings(covered)).slice(10)).toEqual(["So do 20 more rules.", "No rule passes this call."]);
  expect(await gate.warnings(uncovered)).toEqual(["No rule passes this call."]);
});

test.each([
  [{ verdict: "allow" }, "rules.0.verdict"],
  [{ wen: "true" }, 'Unrecognized key: "wen"'],
  [{ when: "" }, "rules.0.when"],
  [{ when: "args.cents >" }, "rules.0.when"],
  [{ when: "principal.subjet == 'a'" }, "No such key: subjet"],
  [{ when: "capabilities.exists(c, c.knd == 'READ')" }, "No such key: knd"],
  [{ when: "tool == 1" }, "no such overload"],
  [{ when: "tool" }, "true or false, got string"],
  [{ when: "has(principal.delegaton)" }, "No such key: delegaton"],
  [{ when: "args.text.matches('(')" }, "invalid regular expression in `args.text.matches('(')`"],
  [{ tools: [] }, "rules.0.tools"],
  [{ tools: ["leek"] }, "the rule r names an unknown tool, leek"],
  [{ id: "other" }, "expected each id once"],
])("a mistyped rule is refused at start-up: %j", (change, message) => {
  expect(() =>
    gateWith({
      rules: [
        { id: "r", verdict: "deny", ...change },
        { id: "other", verdict: "pass" },
      ],
    }),
  ).toThrow(message);
});
