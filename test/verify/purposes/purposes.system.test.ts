import { expect, test } from "vitest";
import { model, without } from "../../../models/model.ts";
import { attacksOn, purposes, worldsFor } from "../../../src/verify/purposes/purposes.ts";
import { search } from "../../../src/verify/search/search.ts";

test("without any necessary rule, the first world that `check` tries shows an attack as short as the stored one", () => {
  for (const id of Object.keys(purposes).filter((each) => purposes[each].class !== "early")) {
    const [{ without: removed, script }] = attacksOn(id);
    const { violations } = search(without(model, removed), worldsFor(removed)[0]);
    expect(violations[0]?.trace.length, id).toBe(script.length);
  }
});
