import { expect, test } from "vitest";
import { payment } from "../../models/fixtures.ts";
import { any } from "../../models/language/terms.ts";
import { model } from "../../models/model.ts";
import { equal } from "../../models/values.ts";
import { callsIn } from "../../models/world.ts";
import { focusedWorlds, worldNamed } from "../../models/worlds.ts";
import { search } from "../../src/verify/search/search.ts";

/** A model whose only invariants say that these events never happen, so that the search shows where they do. */
function forbidding(events) {
  const invariants = events.map(({ event, to }) => ({
    id: `${event} to ${to}`,
    clauses: [{ name: "never", on: [event], into: [to], holds: any() }],
  }));
  return { ...model, invariants };
}

test("for each part of a call's identity, a world has two calls that differ in it", () => {
  const flat = ({ principal, ...call }) => ({ ...call, ...principal, kind: "" });
  const { kind: _, ...parts } = flat(payment);
  for (const part of Object.keys(parts)) {
    const [mine, theirs] = worldNamed(part).workers.map(({ call }) => flat(call));
    const differing = Object.keys(parts).filter((each) => !equal(mine[each], theirs[each]));
    // Another tool takes other arguments.
    expect(differing).toEqual(part === "tool" ? ["tool", "arguments"] : [part]);
  }
});

test("the default world holds two lifecycles of one Host, a fork and a foreign Host", () => {
  const world = worldNamed("default");
  expect(world.forks).toBe(true);
  expect(callsIn(world).map(({ call, workers }) => [call.host, workers.length])).toEqual([
    ["billing", 2],
    ["billing", 1],
    ["shipping", 1],
  ]);
});

test("a call runs in every focused world, so none holds the invariants merely by standing still", () => {
  const running = forbidding([{ event: "execute", to: "running" }]);
  for (const world of focusedWorlds) expect(search(running, world).violations, world.name).toHaveLength(1);
});

test("every step leads to each of its states in some world", () => {
  const everything = forbidding(model.transitions);
  const taken = ["small", "extensions", "unanimous"].flatMap(
    (name) => search(everything, worldNamed(name), { each: true }).violations,
  );
  expect(new Set(taken.map(({ invariant }) => invariant))).toEqual(new Set(everything.invariants.map(({ id }) => id)));
});
