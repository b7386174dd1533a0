// One process of an application: the built gate on a real database, driven by messages from workers.ts.
// It is plain JavaScript, so that each of the many processes starts quickly.
import { AsyncLocalStorage } from "node:async_hooks";
import { appendFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { createGate } from "countersign-protocol";
import { z } from "zod";
import { misbehaviours } from "./misbehaviours.js";

const { location, effects, hasExtensions } = JSON.parse(process.argv[2]);
const { store, close } = await open();
const extensions = hasExtensions ? await builtIns() : [];

/** The request that is being served. */
const serving = new AsyncLocalStorage();
const releases = new Map();
const gates = new Map();

async function open() {
  if (!location.startsWith("postgres:")) {
    const store = (await import("countersign-protocol/stores/sqlite")).sqliteStore(location);
    return { store, close() {} };
  }
  const { default: pg } = await import("pg");
  const { postgresStore } = await import("countersign-protocol/stores/postgres");
  const pool = new pg.Pool({ connectionString: location, max: 4 });
  return { store: postgresStore(pool), close: () => pool.end() };
}

async function builtIns() {
  const { conflictQueue, nonInterference } = await import("countersign-protocol/extensions");
  return [conflictQueue(), nonInterference({ clearance: () => "SECRET" })];
}

/** A point between two steps, at which a request can be held. */
async function reach(point) {
  const { id, holdAt, points } = serving.getStore();
  points.push(point);
  if (holdAt !== point && holdAt !== points.length) return;
  process.send({ id, heldAt: point });
  await new Promise((resolve) => releases.set(id, resolve));
}

function watched(method) {
  return async (...given) => {
    const request = serving.getStore();
    const operation = method === "claim" ? `claim ${Object.keys(given[0].slots)[0]}` : method;
    await reach(`before ${operation}`);
    // Time between a read and the claim that rests on it lets other processes come between.
    if (method === "claim" && request.jitter) await setTimeout(Math.random() * request.jitter);
    const result = await store[method](...given);
    if (result.won === false) request.losses++;
    await reach(`after ${operation}`);
    return result;
  };
}

/** Application code that behaves unless the request says otherwise. */
function fallible(name, honest) {
  return (...given) => (misbehaviours[serving.getStore().faults?.[name]] ?? honest)(...given);
}

function tool(description, kind, ifc_label) {
  const finish = fallible("tool", async ({ invoice }) => {
    await reach("inside the tool, after its effect");
    return `done ${invoice}`;
  });
  return {
    description,
    schema: z.object({ invoice: z.string(), account: z.string().optional(), memo: z.string().default("") }),
    capabilities: [{ kind, ifc_label, resource_type: "ledger", risk: "High" }],
    resources: ({ account }) => (account ? [account] : []),
    preview: fallible("preview", ({ invoice }) => `Invoice ${invoice}`),
    async run(args) {
      await reach("inside the tool, before its effect");
      appendFileSync(effects, `${args.invoice}\n`);
      return finish(args);
    },
  };
}

function gateOf({ host = "billing", timeout, policyTimeout }) {
  const name = JSON.stringify([host, timeout, policyTimeout]);
  if (gates.has(name)) return gates.get(name);
  const gate = createGate({
    host,
    secret: "a secret for tests, and for nothing else",
    store: Object.fromEntries(Object.keys(store).map((method) => [method, watched(method)])),
    tools: {
      pay: tool("Pay an invoice", "WRITE", "INTERNAL"),
      audit: tool("Audit an invoice", "READ", "SECRET"),
      order: {
        ...tool("Order", "WRITE", "INTERNAL"),
        grant: { label: ({ invoice }) => invoice.split("/")[0], uses: 2 },
      },
    },
    risk: fallible("risk", () => serving.getStore().risk ?? "confirm"),
    extensions,
    timeout,
    policyTimeout,
    onEvent: fallible("listener", (event) => event.type === "fault" && serving.getStore().reported.push(event.message)),
    clock: () => serving.getStore().now,
  });
  return gates.set(name, gate).get(name);
}

process.on("message", async ({ id, side, method, given, settings, isRelease }) => {
  if (isRelease) return releases.get(id)();
  const request = { id, points: [], losses: 0, reported: [], ...settings };
  const value = await serving
    .run(request, () => gateOf(settings)[side][method](given))
    .catch(({ name, failure, message }) => ({ rejected: name, failure, message }));
  process.send({ id, value, points: request.points, losses: request.losses, reported: request.reported });
});
// Nothing calls `process.exit`: whatever the gate left running would keep this process alive.
process.on("disconnect", close);
process.send({ isReady: true });
