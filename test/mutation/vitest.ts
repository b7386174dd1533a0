/**
 * Stands in for `vitest`, by the `paths` of this folder's tsconfig.json, so that a file's tests are declared once and
 * can then be run against one mutant after another. The assertions and the mocks are Vitest's own.
 */
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

interface Declared {
  readonly name: string;
  run(): Promise<void>;
}

// Vitest's fake timers read their settings from the state of a worker.
Reflect.set(globalThis, "__vitest_worker__", { config: { fakeTimers: {} }, ctx: {} });
const manifest = pathToFileURL(createRequire(import.meta.url).resolve("vitest/package.json"));
export const { expect, vi } = await import(new URL("dist/index.js", manifest).href);

// Vitest's own `poll` works only within its own `test`.
expect.poll = (read) =>
  new Proxy(
    {},
    { get: (_, matcher) => (expected) => vi.waitFor(async () => expect(await read())[matcher](expected), 500) },
  );

// This module is loaded both from the project and from Stryker's copy of it.
const state: { declared: Declared[]; cleanUps: (() => unknown)[] } = Reflect.get(globalThis, "mutationTests") ?? {};
Reflect.set(globalThis, "mutationTests", state);

/** The tests that a file declares as it is loaded. */
export async function collect(load: () => Promise<unknown>): Promise<Declared[]> {
  state.declared = [];
  await load();
  return state.declared;
}

function withEach(declare: (name: string, body: () => unknown) => unknown) {
  const each = (rows: unknown[]) => (name: string, body) => {
    for (const row of rows) declare(name, () => (rows.every(Array.isArray) ? body(...row) : body(row)));
  };
  return Object.assign(declare, { each });
}

export const describe = withEach((_, body) => body());

export const test = withEach((name, body) => {
  async function run(): Promise<void> {
    const cleanUps = [];
    state.cleanUps = cleanUps;
    try {
      await body();
    } finally {
      for (const cleanUp of cleanUps.reverse()) await cleanUp();
    }
  }
  state.declared.push({ name, run });
});

export const onTestFinished = (cleanUp: () => unknown) => state.cleanUps.push(cleanUp);
export const afterAll = (cleanUp: () => unknown) => process.once("exit", cleanUp);
