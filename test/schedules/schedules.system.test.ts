import { expect, test } from "vitest";
import { print } from "../faults/setup.ts";
import { exploreFamily } from "./explore.ts";
import { families } from "./scenarios.ts";
import { starts } from "./starts.ts";

test.each(families.filter(({ isQuick }) => isQuick))("no schedule breaks a rule: $name", async (family) => {
  const { scenarios, schedules, violations } = await exploreFamily(family, starts);
  print(`${family.name}: ${schedules} schedules of ${scenarios} scenarios`);
  expect(violations.join("\n\n")).toBe("");
  expect(schedules).toBeGreaterThan(scenarios);
});
