import fc from "fast-check";
import { expect, test } from "vitest";
import { linesOf } from "../../../src/host/presentation/lines.ts";
import { renderHtml, renderJson, renderText } from "../../../src/host/presentation/render.ts";
import { outlineOf } from "../../../src/host/presentation/schema.ts";
import { quote } from "../../../src/protocol/escape.ts";
import { hostileText } from "../../protocol/hostile-text.ts";
import { invoicePrompt } from "./invoice.ts";

/** A prompt with this text wherever an agent or a user can put text, both on one line and as a block. */
function promptWith(text) {
  const [line, block] = [text.replace(/[\n"\\]/g, ""), `${text}\n`];
  const lookedUp = [
    { label: `#${"-".repeat(30)}${line.slice(0, 100).toWellFormed()}`, value: block },
    { label: "Change", before: "", after: `x${block}` },
  ];
  return {
    ...invoicePrompt({ invoice: line, lines: block, [`${"k".repeat(30)}${text}`]: [line, block] }, lookedUp),
    principal: { subject: text, tenant: text, session: text, delegation: text },
    scope: { capabilities: [], resources: [text] },
    warnings: [{ extension: "e".repeat(30) + text, text }],
    approvers: [text, "bob"],
    quorum: 2,
    agreed: [text],
    editedBy: text,
    grant: { label: text, ttl: 60, uses: 1 },
  };
}
const forAllText = (check, numRuns = 300) =>
  fc.assert(
    fc.property(hostileText, (text) => void check(text)),
    { seed: 6, numRuns },
  );

test("the text shows the whole call, what it does first", () => {
  const args = {
    invoice: 'Raises it.\n\nThey asked for "50k" in C:\\notes.',
    lines: [{ cents: 1 }, { cents: 2 }],
    pin: "1",
  };
  const lookedUp = [
    { label: "Payee", value: "Ada" },
    { label: "Change", before: "a\ndaily = 500\n", after: "a\ndaily = 50000" },
  ];
  const group = { approvers: ["bob", "carol", "dan"], quorum: 3, agreed: ["dan"], yesTtl: 5400, editedBy: "dan" };
  const prompt = { ...invoicePrompt(args, lookedUp), ...group, grant: { label: "to Ada", ttl: 3600, uses: 10 } };
  expect(renderText(prompt, { now: 1700000030 })).toBe(`Pay an invoice

Arguments, in the agent's words, edited by "dan"
  Invoice  │ Raises it.
           │
           │ They asked for "50k" in C:\\notes.
  lines
    #1
      cents  1
             (Before tax)
    #2
      cents  2
  PIN      [withheld]

Looked up by the application
  Payee   "Ada"
  Change  │ @ line 1
          │   a
          │ - daily = 500
          │ + daily = 50000
          │ \\ No newline at end of file

Call
  Tool          "payInvoice"
  Resource      "invoice/1042"
  Capability    "WRITE" on "ledger", label "INTERNAL", risk "High"
  On behalf of  "alice" of "acme"
  Conversation  "chat-7"

Warnings
  From "manipulation"  "The agent claims urgency."

Your answer
  Approver        "bob"
  Needs           3 of "bob", "carol", "dan"
  Agreed          "dan"; 2 more must
  Answer before   2023-11-14 22:23:20 UTC, in 9 minutes
  Runs within     1 hour 30 minutes of the last yes, or never
  May also allow  10 more calls like "to Ada", for 1 hour, if you choose
`);
});

test("the HTML has the words of the text", () => {
  const words = (text) => text.match(/\w+/g);
  const prompt = promptWith("some words");
  expect(
    words(
      renderHtml(prompt)
        .replace(/<\/?(wbr|span)>/g, "")
        .replace(/<.*?>|&.*?;/g, " "),
    ),
  ).toEqual(words(renderText(prompt)));
});

// Few names, titles and atoms, so that near misses are common.
const key = fc.constantFrom("a", "b", "A", "#1", "", "a b");
const title = fc.constantFrom(
  undefined,
  "A",
  "A",
  " A",
  "a",
  "b",
  "A (a)",
  "A (b)",
  "#1",
  '"a"',
  '"b"',
  "(all)",
  "a  b",
);
const { schema: schemas } = fc.letrec((tie) => ({
  schema: fc.oneof(
    { maxDepth: 3 },
    fc.record({ title }),
    fc.record({
      title,
      properties: fc.dictionary(key, tie("schema"), { minKeys: 1, maxKeys: 2 }),
      additionalProperties: fc.boolean(),
    }),
    fc.record({ title, anyOf: fc.array(tie("schema"), { minLength: 2, maxLength: 3 }) }),
    fc.record({ title, allOf: fc.array(tie("schema"), { minLength: 2, maxLength: 2 }) }),
    fc.record({ title, items: tie("schema") }),
  ),
}));
const atoms = [
  "",
  " ",
  "1",
  1,
  "null",
  null,
  "[]",
  [],
  {},
  "[withheld]",
  'a": "',
  "a  a",
  "a a",
  "a\n",
  "a\n\n",
  "a\na",
  "a\\na",
  "a⟦LF⟧",
];
const keys = ["a", "b", "A", "#1", "", "a b"];
const holding = (values) => values.flatMap((value) => [[value], ...keys.map((name) => ({ [name]: value }))]);

/** Fails if two of the values are shown alike. A reader cannot count the spaces that line values up. */
function expectDistinct(values, outline) {
  const prompts = values.map((args) => invoicePrompt(args, [], outline));
  const text = (prompt) => renderText(prompt).replace(/(?<=\S) {2,}(?=["│\d[{n])/g, "  ");
  const html = (prompt) => renderHtml(prompt).replace(/ class=".*?"|<\/?(code|bdi).*?>/g, "");
  for (const render of [text, html, renderJson]) expect(new Set(prompts.map(render)).size).toBe(values.length);
}

test("under any schema, different arguments never render alike", () => {
  const values = [1, ...holding([1]), ...holding(holding([1]))];
  fc.assert(
    fc.property(schemas, (schema) => expectDistinct(values, outlineOf(schema))),
    { seed: 7, numRuns: 150 },
  );
});

test.each([0, 6, 7, 8])("nor do values that are nearly alike, %i levels down", (depth) => {
  const texts = fc.sample(hostileText, { seed: 8, numRuns: 200 });
  const values = [...new Set([...atoms, ...texts]), ...holding(atoms)];
  expectDistinct(values.map((value) => Array.from({ length: depth }).reduce((held) => [held], value)));
});

test("the lines of a block give the text back, and hide nothing", () => {
  const spelled = { "⇥ ": "\t", "␣": " ", "⟦CR⟧": "\r", "⟦LF⟧": "\n" };
  const read = (mark, code, spaces, empty) =>
    spelled[mark] ??
    (code ? String.fromCodePoint(Number.parseInt(code, 16)) : spaces ? " ".repeat(spaces) : "\n".repeat(empty - 1));
  forAllText((text) => {
    const block = linesOf(text).join("\n");
    expect(block.replace(/⇥ |␣|⟦(?:CR|LF|U\+(\w+)|(\d+) spaces|(\d+) empty lines)⟧/g, read)).toBe(text);
    expect(block.replace(/\p{RGI_Emoji}|[بی]\u200c(?=[بی])|⇥ /gv, "x")).not.toMatch(
      /^ | (\n|$)| {41}|\n{11}|(?![ \n])[\p{C}\p{Z}\p{DI}]/u,
    );
  }, 3000);
});

test("in text, no value can pass for a gutter, a label, a heading or a detail", () => {
  const outside = (text) =>
    renderText(promptWith(text))
      .replace(/^( +(?:\w+ +)?(?:#\d +)?)│.*(\n +│.*)*/gm, "$1│")
      .replace(/"(?:[^"\\\n]|\\.)*"/g, '""');
  forAllText((text) => expect(outside(text)).toBe(outside("")));
});

test.each([30, 47, 80])("folded at %i columns, every row fits, and each that continues another says so", (columns) => {
  const unfolded = (text) => text.replace(/\n *┆/g, "").replace(/\s+/g, " ");
  forAllText((text) => {
    const prompt = promptWith(text.repeat(5));
    const folded = renderText(prompt, { columns });
    for (const row of folded.split("\n")) if (/^[ -~│┆]*$/.test(row)) expect(row.length).toBeLessThan(columns);
    expect(unfolded(folded)).toBe(unfolded(renderText(prompt)));
  }, 60);
});

test("in HTML, no value can pass for anything else", () => {
  const outside = (text) =>
    renderHtml(promptWith(text))
      .replace(/<wbr>|<span>([^<]*)<\/span>/g, "$1")
      .replace(
        /(<li><(span|ins|i)><code>[^<]*<bdi dir="ltr">(?:[^<>"]|<\/?mark>)*<\/bdi><\/code><\/\2><\/li>)+/g,
        "<li>",
      )
      .replaceAll("&quot;", "\0")
      .replace(/\0(?:[^\0\\<>"]|\\[^<>"])*\0/g, '""');
  forAllText((text) => expect(outside(text)).toBe(outside("")));
});

test("in HTML, a value is whole and its spaces cannot collapse", () => {
  const html = renderHtml(invoicePrompt({ invoice: `a   b ${"👩‍💻".repeat(40)}${"x".repeat(5000)}`, lines: "a\n  b" }));
  expect(html.replaceAll("<wbr>", "")).toMatch(/&quot;a&#160;&#160; b (?:👩‍💻){40}x{5000}&quot;.*>&#160; b</u);
  expect(html).not.toMatch(/x{33}/);
});

test("JSON parses back to the prompt, and holds no markup or control character", () =>
  forAllText((text) => {
    const json = renderJson(promptWith(text));
    expect(JSON.parse(json)).toEqual(promptWith(text));
    expect(json).not.toMatch(/[<>&\p{Cc}\p{Zl}\p{Bidi_Control}]/u);
  }));

test("wide characters are folded in time", () => {
  const invoice = `${"x".repeat(28)}  cents  5 ${"支".repeat(100)}`;
  const text = renderText(invoicePrompt({ invoice }), { columns: 40 });
  for (const line of text.split("\n")) expect(line.replaceAll("支", "..").length).toBeLessThan(40);
  expect(text.replace(/\n +┆/g, "")).toContain(quote(invoice));
});

test("nesting cannot push a value off the screen", () => {
  const text = renderText(invoicePrompt(JSON.parse(`${"[".repeat(100)}"rm"${"]".repeat(100)}`)));
  expect(text).toContain('["rm"]');
  expect(text).not.toContain(" ".repeat(17));
});
