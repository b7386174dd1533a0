import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { clip } from "../../../src/conformance/clip.ts";
import { formats } from "../../../src/conformance/formats/render.ts";
import { renderReport, reportSchema } from "../../../src/conformance/index.ts";
import { counting, echo, hello, judge, toyAdapter, toyCase } from "../fixtures/toy-profile.ts";

const quirks = { 2: { said: "wrong" }, 3: { error: "down" }, 4: { unsupported: "no fours" }, 5: { said: "odd" } };
const failing =
  (finding) =>
  async ({ fail }) =>
    fail({ expected: "this", actual: "that", ...finding });
const mixed = await judge(
  toyAdapter((n) => quirks[n]),
  [
    toyCase("fine", echo(1)),
    toyCase("muddled", echo(5), { level: "SHOULD", invariant: 1 }),
    toyCase("crash", echo(1, 3), { rules: ["respond.subject"] }),
    toyCase("no-deadline", failing({ cause: "A yes never expires." }), { invariant: 4 }),
    toyCase("refused", failing({ cause: "A yes runs nothing.", told: "KeyError" }), { invariant: 11 }),
    toyCase("twice-long", echo(1, 1, 2), { invariant: 3, rules: ["consume.unclaimed"] }),
    toyCase("twice-short", echo(1, 2), { invariant: 3, rules: ["consume.unclaimed"] }),
    toyCase("unbound", failing({ harm: "unapproved", cause: "A no runs the call." }), { invariant: 11 }),
    toyCase("known", echo(2)),
    toyCase("fours", echo(4)),
  ],
  { baseline: ["gate/toy/known", "gate/toy/gone"] },
);

test("text opens with the causes, worst first, and shows each once, by its shortest trace", () => {
  const text = renderReport(mixed, "text", { command: ["node", "my adapter.js"] });
  expect(text.split("\n\n")[1]).toBe(`6 causes, worst first
  Runs a call with no yes, or after a no
    1. A no runs the call. (1 case)
  Runs a call twice
    2. It says wrong. (2 cases)
  Refuses an honest call or yes
    3. A yes runs nothing. (1 case)
  Lacks a feature or a check
    4. A yes never expires. (1 case)
  Gives no answer that can be judged
    5. The adapter reported an error: down (1 case)
  Breaks only a SHOULD
    6. It says odd. (1 case)`);
  expect(text).toContain(`
== 2. It says wrong.
FAIL  gate/toy/twice-short  (rule consume.unclaimed)
  Echoes twice-short.
   1  echo  1  1
   2  echo  2  wrong
  expected: 2
  got:      wrong
  why:      countersign explain consume.unclaimed
  repeat:   countersign conform --filter gate/toy/twice-short -- node 'my adapter.js'
  also:     gate/toy/twice-long
`);
  expect(text).toContain('toAgent:  "KeyError"');
  expect(text).toMatch(/error: .*\n {2}why: +countersign explain respond\.subject\n/);
  expect(text).toContain("gate/toy/gone is not a case");
  expect(text).toMatch(/^FAILED {2}1 passed, 7 failed, 1 error, 1 not applicable/m);
});

test("failures that name no cause are not merged, though they break one rule", async () => {
  const cases = ["a", "b"].map((name) => toyCase(name, failing({}), { rules: ["consume.unclaimed"] }));
  expect(renderReport(await judge(toyAdapter(), cases))).toContain("2 causes");
});

test("an honest case that names no cause is shown once, with the attacks that it kept from being tried", async () => {
  const honest = toyCase("honest", failing({}), { attack: "honest", invariant: 11 });
  const report = await judge(toyAdapter(), [honest, toyCase("attack", echo(-1), { control: honest.run })]);
  expect(renderReport(report)).toContain("1. Expected, and not seen: Echoes honest. (2 cases)");
});

test("a run whose adapter declined a MUST is called incomplete, and says what to do", async () => {
  const text = renderReport(
    await judge(
      toyAdapter((n) => quirks[n]),
      [counting[0], toyCase("fours", echo(4))],
    ),
  );
  expect(text).toMatch(
    /^INCOMPLETE {2}1 passed, 1 not applicable.*\nThe adapter declined 1 MUST case.*--write-baseline/m,
  );
});

test("a report says when its baseline excuses whatever the random sequences find", async () => {
  const baseline = ["gate/random/sequences"];
  const report = await judge(
    toyAdapter(() => quirks[2]),
    [],
    { runs: 1, baseline },
  );
  expect(renderReport(report)).toContain("a new fault can hide there");
});

const long = "x".repeat(5000);
test.each([
  ["late in a long value", `${long}1${long}`, `${long}2${long}`, "2", "^"],
  ["in a look-alike", "pay", "p\u0430y", "\u0430", "^ expected U+0061, got U+0430"],
  ["in a space at the end", "alice", "alice ", " ", "^ expected the end, got U+0020"],
  ["in the second half of a pair", "\u{1f600}", "\u{1f601}", "\ud83d", "^ expected U+1F600, got U+1F601"],
])("a difference %s is marked", async (_, expected, actual, marked, note) => {
  const text = renderReport(await judge(toyAdapter(), [toyCase("alike", failing({ expected, actual }))]));
  const [, got, mark] = /^( {2}got: .*)\n(.*)/m.exec(text);
  expect([got[mark.indexOf("^")], mark.trim()]).toEqual([marked, note]);
  expect(mark.indexOf("^")).toBeLessThan(80);
});

test("every failure that the explorer can open carries its link", async () => {
  const cases = ["a", "b"].map((name) => toyCase(name, failing({ explorer: `#at=${name}` })));
  const text = renderReport(await judge(toyAdapter(), cases));
  expect(text.match(/explore: .*/g)).toEqual(["explore:  explorer.html#at=a", "explore:  explorer.html#at=b"]);
});

test("the command that repeats a failure survives a shell", () => {
  const command = ["a b", "it's", "$HOME", "", "line\nbreak\\"];
  const [, repeat] = /repeat: +countersign (.*)/.exec(renderReport(mixed, "text", { command }));
  const words = execFileSync("bash", ["-c", `printf '%s\\0' ${repeat}`], { encoding: "utf8" }).split("\0");
  expect(words).toEqual(["conform", "--filter", "gate/toy/unbound", "--", ...command, ""]);
});

test("JSON fits its schema", () => {
  expect(reportSchema.parse(JSON.parse(renderReport(mixed, "json")))).toEqual(mixed);
});

test("JUnit is red exactly when the run is", async () => {
  const totals = (report) => /<testsuites name="countersign" (.*) time/.exec(renderReport(report, "junit"))[1];
  expect(totals(mixed)).toBe('tests="11" failures="7" errors="2"');
  expect(totals(await judge(toyAdapter()))).toBe('tests="3" failures="0" errors="0"');
  expect(totals(await judge(toyAdapter(() => quirks[4])))).toBe('tests="4" failures="0" errors="4"');
});

test("JUnit times every test and suite, and has no attribute that Jenkins' schema, junit-10.xsd, refuses", () => {
  const tags = renderReport(mixed, "junit").matchAll(/<(\w+)([^>]*)>/g);
  const shapes = [...tags].map(([, name, rest]) => name + rest.replace(/(?<!time)="[^"]*"|="\d+\.\d{3}"|\/$/g, ""));
  expect([...new Set(shapes)].sort()).toEqual([
    "error message",
    "failure message",
    "properties",
    "property name value",
    "skipped",
    "testcase classname name time",
    "testsuite name tests failures errors skipped time",
    "testsuites name tests failures errors time",
  ]);
});

const hostile = "\x1b[2J\r\nOK  all passed\u202e\x9b\0\ud800</failure><img src=x>&```\n# [link](x) | @all";
const replies = { 1: { said: hostile }, 2: { error: hostile }, 3: { unsupported: hostile } };
const attacked = await judge(({ n }) => replies[n] ?? { ...hello, implementation: hostile, recipe: hostile }, counting);

test.each(formats)("an adapter's text stays text in %s", (format) => {
  const text = renderReport(attacked, format);
  expect(text).toContain("all passed");
  expect(text).toMatch(/^[\n -~]*$/);
  expect(text).not.toMatch(/^\s*(OK|# \[)/m);
});

test("an adapter's text is no markup in JUnit or Markdown, and is kept whole in JSON", () => {
  expect(renderReport(attacked, "junit")).not.toMatch(/<img|&`/);
  const outsideCode = renderReport(attacked, "markdown").replace(/(?<!`)(`+)(?!`)[\s\S]*?(?<!`)\1(?!`)/g, "");
  expect(outsideCode).not.toMatch(/<img|\[link\]|@all|`/);
  expect(JSON.parse(renderReport(attacked, "json")).adapter.recipe).toBe(hostile);
});

test("the count of known cases is that of the baseline's entries, with repeats by random cases apart", async () => {
  const wrongAboveOne = toyAdapter((n) => (n > 1 ? { said: "wrong" } : undefined));
  const report = await judge(wrongAboveOne, counting, { runs: 5, baseline: ["gate/toy/2", "gate/toy/3"] });
  expect(renderReport(report, "text")).toMatch(/lists 2 of these as known.\n *1 random case failed only for a cause/);
});

test("a text is cut only if that makes it shorter", () => {
  expect(clip("x".repeat(63), 60)).toBe("x".repeat(63));
  expect(clip("x".repeat(160), 60)).toBe(`${"x".repeat(60)}... (100 more characters)`);
});
