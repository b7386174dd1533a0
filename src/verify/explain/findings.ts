/** What `countersign check` says of its searches. */

import type { Model } from "../../../models/model.ts";
import { Run } from "../../../models/run.ts";
import { callsIn, type World } from "../../../models/world.ts";
import { purposes } from "../purposes/purposes.ts";
import type { Counts, SearchResult } from "../search/search.ts";
import { attackLines, attackRows, invariantNamed } from "../trace/attack.ts";
import { workersInWords } from "../trace/narrate.ts";
import { serialize } from "../trace/serialize.ts";
import { columns, counted, facts, paragraph, section } from "./layout.ts";

/** The search of one world. */
export type Searched = SearchResult & { readonly world: World };

/** What a world holds, in one line. */
export function contents(world: World): string {
  const calls = callsIn(world);
  const hosts = new Set(calls.map(({ call }) => call.host));
  return [
    counted(calls.length, "call"),
    counted(world.workers.length, "worker"),
    counted(hosts.size, "Host"),
    counted(world.deployments.length, "deployment"),
    world.times.length > 1 ? `${world.clock} clock at ${world.times.join(" ")}` : "still clock",
  ].join(", ");
}

function total(results: readonly Searched[]): Omit<Counts, "depth"> {
  const sum = (field: keyof Counts): number => results.reduce((all, result) => all + result[field], 0);
  return { states: sum("states"), transitions: sum("transitions"), seconds: sum("seconds") };
}

/** The report as JSON. `model` has all its rules. */
export function findingsJson(model: Model, removed: readonly string[], results: readonly Searched[]): object {
  return {
    ...total(results),
    complete: results.every(({ complete }) => complete),
    without: removed,
    worlds: results.map(({ world, violations: _, ...counts }) => ({ name: world.name, ...counts })),
    violations: results.flatMap(({ world, violations }) =>
      violations.map((found) => {
        const run = Run.start(model, world, { without: removed }).playAll(found.trace);
        return {
          invariant: found.invariant,
          number: invariantNamed(model, found.invariant).number,
          clause: found.clause,
          world: world.name,
          trace: attackRows(run, found),
          script: serialize(run),
        };
      }),
    ),
  };
}

/** The report as blocks of lines. `model` has all its rules. */
export function findingsText(model: Model, removed: readonly string[], results: readonly Searched[]): string[][] {
  const failures = results.flatMap(({ world, violations }) =>
    violations.map((found) => {
      const { number, title } = invariantNamed(model, found.invariant);
      const heading = `FAIL  Invariant ${number}: ${title}, after ${counted(found.trace.length, "move")}`;
      const run = Run.start(model, world, { without: removed }).playAll(found.trace);
      return section(`${heading} in world ${world.name}`, attackLines(run, found));
    }),
  );
  const [only, ...more] = results;
  const searched = only && more.length === 0 ? worldText(only) : worldsText(results);
  const { states, transitions, seconds } = total(results);
  const size = `${counted(states, "state")} and ${counted(transitions, "transition")}, in ${seconds.toFixed(1)} s.`;

  const opening = [removed.length > 0 ? paragraph(`Without ${removed.join(", ")}.`) : [], searched];
  if (failures.length > 0) return [...opening, ...failures, [`Stopped after ${size}`]];
  if (!results.every(({ complete }) => complete)) {
    return [...opening, [`Nothing broke, but the search is not finished: it gave up after ${size}`]];
  }
  return [...opening, heldText(model), removedText(removed), [`Nothing broke in ${size}`]];
}

function worldText({ world }: Searched): string[] {
  const canFork = callsIn(world).some(({ workers }) => workers.length > 1);
  const powers = ["swaps evidence", world.forgeries && "forges it", world.forks && canFork && "forks workers"].filter(
    Boolean,
  );
  const attacker = `The attacker ${powers.join(", ")}, and orders every move.`;
  return section(`World ${world.name}: ${world.summary}`, [...workersInWords(world), `${contents(world)}.`, attacker]);
}

function worldsText(results: readonly Searched[]): string[] {
  const cell = (count: number): string => count.toLocaleString("en-US").padStart(13);
  const rows = results.map(({ world, states, transitions }) => [
    world.name,
    cell(states),
    cell(transitions),
    world.summary,
  ]);
  return columns([["World", "states".padStart(13), "transitions".padStart(13), ""], ...rows]);
}

function heldText({ invariants }: Model): string[] {
  return columns(
    invariants.map(({ number, title, clauses, progress }) => {
      const isChecked = clauses.length > 0 || progress !== undefined;
      const note = isChecked ? "" : " (outside the model: `conform` judges it on a gate)";
      return [isChecked ? "held" : "-", String(number).padStart(2), title + note];
    }),
  );
}

/** A pass with a rule removed needs a word of explanation. */
function removedText(removed: readonly string[]): string[] {
  const notes = removed.map((id) => {
    const { reason, class: kind } = purposes[id] ?? {};
    if (kind === "early") return [id, `An early refusal, which no invariant needs. ${reason}`];
    return [id, "It is necessary, but its attack needs another world. Leave out --world to see it."];
  });
  return facts(Object.fromEntries(notes));
}
