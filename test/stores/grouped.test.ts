import { expect, test } from "vitest";
import { grouped } from "../../src/stores/grouped.ts";

/** Makes so many requests in one turn, and gives the sizes of the groups, before the turn's end and after it. */
async function groupsOf(count: number, enough?: number) {
  const sizes: number[] = [];
  const request = grouped(
    async (requests: readonly number[]) => {
      sizes.push(requests.length);
      return requests.map((number) => -number);
    },
    { enough },
  );
  const numbers = Array.from({ length: count }, (_, index) => index + 1);
  const results = numbers.map(request);
  const atOnce = [...sizes];
  expect(await Promise.all(results)).toEqual(numbers.map((number) => -number));
  await new Promise(setImmediate);
  return { atOnce, later: sizes.slice(atOnce.length) };
}

test("the requests of one turn are served together, up to 256", async () => {
  expect(await groupsOf(300)).toEqual({ atOnce: [], later: [256, 44] });
});

test("a group that is large enough leaves at once, and only once", async () => {
  expect(await groupsOf(19, 8)).toEqual({ atOnce: [8, 8], later: [3] });
});

test("the groups of a burst grow, so that it takes few connections", async () => {
  expect(await groupsOf(1000, 8)).toEqual({ atOnce: [8, 8, 16, 32, 64, 128, 256], later: [256, 232] });
});
