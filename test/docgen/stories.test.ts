import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { attacks } from "../../models/language/rules.ts";
import { model } from "../../models/model.ts";
import { chapters } from "../../src/docgen/stories/chapters.ts";
import { stories, tell } from "../../src/docgen/stories/stories.ts";
import { linkedRun } from "../../src/docgen/stories/world.ts";
import { linkTo } from "../../src/verify/trace/link.ts";

const named = Object.entries(stories);
const refusedBy = (story) => tell(model, story).broken;

test.each(named)("%s is refused by a rule against its kind of attack, and breaks nothing", (_, story) => {
  expect(refusedBy(story).map(({ attack }) => attack)).toContain(story.attack);
  expect(tell(model, story).played.flatMap(({ violations }) => violations)).toEqual([]);
});

test.each(named.filter(([name]) => name !== "skip"))("%s runs the tool once those rules are off", (_, story) => {
  const { played } = tell(
    model,
    story,
    refusedBy(story).map(({ id }) => id),
  );
  expect(played.flatMap(({ violations }) => violations)).not.toEqual([]);
  expect(played.at(-1).effect).toMatchObject({ tool: "pay_invoice" });
});

test.each(named)("%s comes back whole from a link", (_, story) => {
  const run = tell(model, story);
  expect(linkedRun(model, linkTo(run)).moves).toEqual(run.moves);
});

test("every kind of attack has a story", () => {
  expect(new Set(named.map(([, { attack }]) => attack))).toEqual(new Set(Object.keys(attacks)));
});

test("the tour arrives at each of the twelve steps, under its own number", () => {
  const told = chapters.flatMap(({ cure }) => [...cure.matchAll(/step (\d+), `(\w+)`/gi)]);
  expect(told.map(([, number]) => Number(number))).toEqual([1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]);
  for (const [, number, step] of told) expect(model.steps[step].number).toBe(Number(number));
});

test("the naive gate prints what its comments say", () => {
  const file = "docs/examples/naive-gate.js";
  const said = [...readFileSync(file, "utf8").matchAll(/\/\/ (.*\n)/g)].map(([, line]) => line);
  expect(execFileSync(process.execPath, [file], { encoding: "utf8" })).toBe(said.join(""));
});
