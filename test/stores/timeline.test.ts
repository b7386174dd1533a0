import fc from "fast-check";
import { expect, test } from "vitest";
import { Timeline } from "../../src/stores/timeline.ts";

test("a timeline lists what a scan of all its places would", () => {
  const times = fc.array(fc.nat(20), { minLength: 1500, maxLength: 1500 });
  const agrees = fc.property(times, fc.nat(20), fc.nat(20), fc.nat(1500), (listed, gone, at, position) => {
    const timeline = new Timeline();
    const places = listed.map((time, index) => ({ id: "", at: time, position: index + 1 }));
    const isGone = (place) => place.at < gone || place.position % 3 === 0;
    for (const place of places) timeline.add(place);
    for (const place of places.filter(isGone)) timeline.delete(place);
    const expected = places
      .filter((place) => !isGone(place) && (place.at - at || place.position - position) > 0 && place.at < 19)
      .sort((one, other) => one.at - other.at);
    expect([...timeline.between({ at, position }, 19)]).toEqual(expected);
  });
  fc.assert(agrees, { seed: 1, numRuns: 20 });
});
