import { expect, test } from "vitest";
import { Choices } from "./choices.ts";
import { explore } from "./explore.ts";
import type { Request } from "./requests.ts";
import { starts } from "./starts.ts";

function scenario(name: string, requests: Request[], more = {}) {
  const start = starts.find((each) => each.name === name);
  return { start, requests, faults: 0, isOneWorker: false, isReduced: false, cache: "empty", ...more } as const;
}

test("each path is taken once, even where a choice decides which come next", () => {
  const choices = new Choices();
  const paths = [];
  do {
    const first = choices.choose(["a", "b", "c"]);
    paths.push(first === "b" ? first + choices.choose([1, 2]) : first);
  } while (choices.advance());
  expect(paths).toEqual(["a", "b1", "b2", "c"]);
});

test("three reads have six orders, which are all alike", async () => {
  const reads: Request[] = [{ does: "history" }, { does: "find" }, { does: "check" }];
  expect(await explore(scenario("a yes", reads))).toEqual({ schedules: 6 });
  expect(await explore(scenario("a yes", reads, { isReduced: true }))).toEqual({ schedules: 1 });
});

test("a withdrawal has each of its two operations fail, or lose its worker, and its write do so afterwards too", async () => {
  expect(await explore(scenario("a yes", [{ does: "withdraw" }], { faults: 1 }))).toEqual({ schedules: 1 + 2 * 2 + 2 });
});

test.each([
  ["an open question", [{ does: "yes", by: "bob" }, { does: "no", by: "bob" }, { does: "dispatch" }], 0],
  [
    "a question in its last second",
    [
      { does: "yes", by: "bob" },
      { does: "prune", ahead: 1 },
    ],
    1,
  ],
  ["a yes", [{ does: "edit", by: "bob", cents: 10 }, { does: "resume" }], 0],
])(
  "from %s, leaving out orders of steps that commute leaves out nothing that is written",
  async (name, requests, faults) => {
    const [all, reduced] = [new Set<string>(), new Set<string>()];
    const whole = await explore(scenario(name, requests, { faults }), all);
    const part = await explore(scenario(name, requests, { faults, isReduced: true }), reduced);
    expect([whole.violation, part.violation]).toEqual([undefined, undefined]);
    expect(part.schedules).toBeLessThan(whole.schedules);
    expect(reduced).toEqual(all);
  },
);
