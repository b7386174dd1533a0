import { describe, expect, test } from "vitest";
import { z } from "zod";
import { renderHtml, renderText, secret } from "../../../src/host/index.ts";
import { application } from "../tools/application.ts";

test("two branches of a union whose fields share a title are told apart", async () => {
  const account = z.string().meta({ title: "Account" });
  const app = application({ schema: z.union([z.object({ freeze: account }), z.object({ close: account })]) });
  for (const key of ["freeze", "close"]) {
    const prompt = await app.ask({ [key]: "1042" });
    for (const shown of [prompt.fields[0].label, renderText(prompt), renderHtml(prompt)]) {
      expect(shown).toContain(`Account (${key})`);
    }
  }
});

describe("details", () => {
  const schema = z.object({ order: z.string(), pin: secret(z.string()) });
  const args = { order: "a\nb", pin: "hunter2" };

  test("are looked up once, with no secret field, and any worker shows the same", async () => {
    const given = [];
    const app = application({
      schema,
      details: (shown) => [{ label: "Seen", value: { times: given.push(shown), at: new Date(0) } }],
    });
    const prompt = await app.ask(args);
    expect(await app.deploy().ask(args)).toEqual(prompt);
    expect(given).toEqual([{ order: "a\nb", pin: "[withheld]" }]);
    expect(renderText(prompt)).toMatch(/Looked up by the application\n {2}Seen\n +"times" +1\n +"at" +"1970-01-01T/);
  });

  test("are shown by a renderer that knows only labels, kinds and texts", async () => {
    const details = () => [
      { label: "Customer", value: "Ada" },
      { label: "Change", before: "500\n", after: "50000\n" },
    ];
    const show = ({ label, labelledBy, kind, text, fields }) => {
      expect(["developer", "position", "agent"]).toContain(labelledBy);
      return `${label}: ${{ value: text, withheld: "-", object: `{${fields?.map(show)}}` }[kind]}`;
    };
    expect((await application({ schema, details }).ask(args)).fields.map(show)).toEqual([
      'order: "a\\nb"',
      "pin: -",
      'Looked up by the application: {Customer: "Ada",Change: "@ line 1\\n-500\\n+50000"}',
    ]);
  });

  test("a diff shows the lines around a change, and one that is too hard to find shows both texts", async () => {
    const file = (length, mark = "") => Array.from({ length }, (_, index) => `line ${index + 1}${mark}\n`).join("");
    const linesOf = async (before, after) => {
      const prompt = await application({ schema, details: () => [{ label: "Change", before, after }] }).ask(args);
      return prompt.fields.at(-1).fields[0].lines;
    };
    const around = (numbers) => numbers.map((number) => `  line ${number}`);
    expect(await linesOf(file(40), file(40).replace("line 20", "line 20 "))).toEqual([
      "@ line 17",
      ...around([17, 18, 19]),
      "- line 20",
      "+ line 20␣",
      ...around([21, 22, 23]),
    ]);
    expect(await linesOf("same", "same")).toEqual(["@ no change"]);
    const whole = await linesOf(file(1500), file(1500, "!"));
    expect([whole.length, whole[0], whole.at(-1)]).toEqual([3000, "- line 1", "+ line 1500!"]);
  });

  test.each([
    ["no list", { Customer: "Ada" }],
    ["no value", [{ label: "Customer" }]],
    ["a value that is not JSON", [{ label: "Customer", value: new Map() }]],
    ["more than 4 MiB", Array(3).fill({ label: "File", value: "x".repeat(2 ** 21) })],
  ])("with %s, nobody is asked", async (_, lookedUp) => {
    expect((await application({ schema, details: () => lookedUp }).send(args)).status).toBe("unavailable");
  });
});

describe("the Host's warning", () => {
  const warningsOf = async (args, schema = {}) =>
    (await application({ schema }).ask(args)).warnings.map(({ text }) => text);

  test.each([
    ["gօօgle", "The word “gօօgle” imitates “google” with other letters (U+0585)."],
    ["Привет, см. аррӏе.com", "“аррӏе” imitates “app"],
    ["сору", "imitates “copy”"],
    ["https://gıthub.com", "imitates “github”"],
    ["ɡoogle", "imitates “google”"],
    ["𝐩𝐚𝐲", "imitates “pay”"],
    ["ｐａｙ", "imitates “pay”"],
    ["g০০gle", "imitates “gOOgle”"],
    ["Жenya", "The word “Жenya” mixes scripts."],
  ])("is given for %s", async (text, warning) => {
    expect(await warningsOf({ list: [text] })).toEqual([expect.stringContaining(warning)]);
    expect(await warningsOf({ [text]: 1 })).toHaveLength(1);
  });

  test.each([
    "Zoë paid for crème brûlée, de tout cœur, nº 5",
    "Kapı açık, ılık su",
    "Привет, это сор, а не IT-отдел",
    "Καλημέρα, ο Νίκος",
    "请用iPhone付款。iPhone을 ありがとう",
    "5μm, 10 kΩ, m², ½",
    "שלום ו תודה مرحبا ا ٥ नमस्ते ०",
    "Tiếng Việt 👍🏽",
  ])("is not given for %s", async (text) => {
    expect(await warningsOf({ text })).toEqual([]);
  });

  test("repeats no secret, and names five words at most", async () => {
    expect(await warningsOf({ pin: "gօօgle" }, { properties: { pin: { secret: true } } })).toEqual([]);
    const warnings = await warningsOf(Array.from({ length: 50 }, (_, index) => `gօօgle${index}`));
    expect([warnings.length, warnings[5]]).toEqual([6, "More words imitate others, or mix scripts."]);
  });
});

test("past 2,000 fields the rest is JSON, whole, and with its secrets withheld", async () => {
  const schema = z.object({ rows: z.array(z.object({ n: z.int(), pin: secret(z.string()) })), last: z.string() });
  for (const length of [1500, 2500]) {
    const rows = Array.from({ length }, (_, n) => ({ n, pin: "hunter2" }));
    const prompt = await application({ schema }).ask({ rows, last: "rm" });
    expect(JSON.stringify(prompt).match(/"label"/g).length).toBeLessThanOrEqual(2000);
    expect(renderText(prompt)).toMatch(
      new RegExp(`\\{"n": ${length - 1}, "pin": \\[withheld\\]\\}.*\\n {2}last +"rm"`),
    );
    expect(JSON.stringify(prompt)).not.toContain("hunter2");
  }
});

test("past 50,000 lines a text is quoted, whole", async () => {
  const [fits, rest] = ["a\n".repeat(49_998), "b\nb\n"];
  const { fields } = await application({ schema: {} }).ask({ fits, rest });
  expect(fields.map(({ text, lines }) => [JSON.parse(text), lines?.length])).toEqual([
    [fits, 49_998],
    [rest, undefined],
  ]);
});
