import { expect, test } from "vitest";
import { payment } from "../../../models/fixtures.ts";
import { model } from "../../../models/model.ts";
import { worldNamed } from "../../../models/worlds.ts";
import { exampleRun, linkedRun } from "../../../src/docgen/stories/world.ts";
import { linkTo } from "../../../src/verify/trace/link.ts";

const { workers, times, deployments } = worldNamed("small");
const link = (changes) =>
  `#at=${btoa(JSON.stringify({ workers, times, deployments, without: [], script: [], ...changes }))}`;

test("any text survives a link", () => {
  const world = { workers: [{ name: "Zoë \ud800 &#", call: payment }], times, deployments };
  const run = linkedRun(model, linkTo(exampleRun(model, ["respond.subject"], world).play({ move: "tick", now: 3 })));
  expect(run).toMatchObject({ world, without: ["respond.subject"], moves: [{ move: "tick", now: 3 }] });
});

test.each([
  ["#elsewhere", /expected a link with #at=/],
  [link({}).slice(0, 99), /cut short or damaged/],
  [link({ without: ["respond.nothing"] }), /no rule is named "respond.nothing"/],
  [link({ script: [{ step: "fly", on: "a" }] }), /step "fly"/],
  [link({ script: Array(1001).fill({ tick: 1 }) }), /1000/],
  [link({ workers: [workers[0], workers[0]] }), /same name/],
  [link({ workers: [{ name: "a", call: { ...payment, arguments: "null" } }] }), /names an invoice/],
])("bad link %# is refused with its cause", (fragment, cause) => {
  expect(() => linkedRun(model, fragment)).toThrow(cause);
});
