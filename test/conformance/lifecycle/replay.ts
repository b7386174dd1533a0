// Replays a whole world of the model on an implementation: every edge, and every distinct refusal in every state.

import { options, successors } from "../../../models/attacker.ts";
import { model } from "../../../models/model.ts";
import { Run } from "../../../models/run.ts";
import { apply, initialState, transitionsFor } from "../../../models/world.ts";
import { meets } from "../../../src/conformance/lifecycle/exchange.ts";
import { exchangesOf } from "../../../src/conformance/lifecycle/requests.ts";
import { oracle } from "../../../src/conformance/oracle.ts";
import { stateName } from "../../verify/search/plain-search.ts";

/** The world's states, each with its edges and a shortest run that leads to it. */
function graphOf(world) {
  const first = { state: initialState(world), moves: [], edges: [] };
  const nodes = new Map([[stateName(first.state), first]]);
  for (const node of nodes.values()) {
    for (const { move, next } of successors(model, world, node.state)) {
      const name = stateName(next);
      if (!nodes.has(name)) nodes.set(name, { state: next, moves: [...node.moves, move], edges: [] });
      node.edges.push({ move, to: nodes.get(name) });
    }
  }
  return [...nodes.values()];
}

/**
 * One refused step for each worker, step and set of broken rules. The submissions tried are those within one field of
 * the honest one or of an accepted one. A step that the state does not take is tried once, if its evidence exists.
 */
function refusalsIn(world, { state, edges }) {
  const found = new Map();
  for (const [worker, { state: current }] of state.workers.entries()) {
    for (const step of Object.keys(model.steps)) {
      const taken = transitionsFor(model, current, step).length > 0;
      const offered = Object.entries(
        options(model, taken ? world : { ...world, forgeries: false }, state, worker, step),
      );
      if (offered.some(([, values]) => values.length === 0)) continue;
      const accepted = edges.filter(({ move }) => move.worker === worker && move.step === step);
      const honest = Object.fromEntries(offered.map(([field, [value]]) => [field, value]));
      const near = [honest, ...accepted.map(({ move }) => move.submitted)].flatMap((submitted) =>
        offered.flatMap(([field, values]) => (taken ? values.map((value) => ({ ...submitted, [field]: value })) : [])),
      );
      for (const submitted of [honest, ...near]) {
        const move = { move: "step", worker, step, submitted };
        const { broken } = apply(oracle, world, state, move);
        if (broken.length > 0) found.set(`${worker} ${step} ${broken.map(({ id }) => id)}`, { move, broken });
      }
    }
  }
  return [...found.values()];
}

/** Counts what was replayed, and throws at the first reply that differs from the model's. */
export async function replayWorld(world, adapter) {
  const nodes = graphOf(world);
  const counts = { states: nodes.length, edges: 0, silentEdges: 0, refusals: 0, requests: 0 };
  const rules = new Set();
  const probed = new Set();
  const taken = new Map(nodes.map((node) => [node, 0]));

  // Each tour goes to a state that has work left, and walks on for as long as it finds edges that are still new.
  for (const start of nodes) {
    while (!probed.has(start) || taken.get(start) < start.edges.length) {
      const moves = [...start.moves];
      for (let node = start; node; ) {
        const refusals = probed.has(node) ? [] : refusalsIn(world, node);
        probed.add(node);
        for (const { broken } of refusals) for (const { id } of broken) rules.add(id);
        const edge = node.edges[taken.get(node)];
        moves.push(...refusals.map(({ move }) => move), ...(edge ? [edge.move] : []));
        counts.refusals += refusals.length;
        // The clock and the deployment have no request of their own: they travel with the next step.
        if (edge) counts[["tick", "deploy"].includes(edge.move.move) ? "silentEdges" : "edges"]++;
        if (edge) taken.set(node, taken.get(node) + 1);
        node = edge?.to;
      }
      const run = moves.reduce((sofar, move) => sofar.play(move), Run.start(oracle, world));
      counts.requests += await check(exchangesOf(run), adapter);
    }
  }
  return { ...counts, rules };
}

async function check(exchanges, adapter) {
  await adapter({ id: 1, op: "reset", profile: "lifecycle" });
  for (const [index, { request, expect }] of exchanges.entries()) {
    const reply = JSON.parse(JSON.stringify(await adapter({ id: 1, ...request })));
    if (reply.effects && meets(reply, expect)) continue;
    const before = exchanges.slice(0, index).filter((exchange) => exchange.expect.ok);
    const trace = [...before, exchanges[index]].map(({ request, detail }) => `${request.op} ${detail?.() ?? ""}`);
    throw new Error(`${trace.join("\n")}\nexpected ${JSON.stringify(expect)}\ngot ${JSON.stringify(reply)}`);
  }
  return exchanges.length;
}
