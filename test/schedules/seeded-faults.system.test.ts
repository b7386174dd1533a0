import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { afterAll, expect, test } from "vitest";
import type { Exploration } from "./explore.ts";
import { type SeededFault, seededFaults } from "./seeded-faults.ts";

const here = fileURLToPath(new URL(".", import.meta.url));
const folder = mkdtempSync(join(tmpdir(), "countersign-seeded-"));
afterAll(() => rmSync(folder, { recursive: true }));

/** The check, bundled with a gate that has the fault. */
async function checkWith(fault: SeededFault) {
  const path = join(here, "../../src/host", fault.file);
  const source = readFileSync(path, "utf8");
  expect(source.split(fault.right), `the text to replace in ${fault.file}`).toHaveLength(2);
  const seed = (loaded) =>
    loaded.path === path ? { contents: source.replace(fault.right, fault.wrong), loader: "ts" } : undefined;
  const outfile = join(folder, `${seededFaults.indexOf(fault)}.cjs`);
  const contents = ["explore", "scenarios", "starts"].map((name) => `export * from "./${name}.ts";`).join("");
  await build({
    stdin: { contents, resolveDir: here },
    plugins: [{ name: "seed", setup: (bundler) => bundler.onLoad({ filter: /\.ts$/ }, seed) }],
    bundle: true,
    platform: "node",
    outfile,
  });
  return createRequire(import.meta.url)(outfile);
}

test.each(seededFaults)("the check finds it if $name", async (fault) => {
  const { explore, families, starts } = await checkWith(fault);
  const start = starts.find(({ name }) => name === fault.start);
  const followedUp = new Set();
  let violation: Exploration["violation"];
  for (const scenario of families.filter(({ isQuick }) => isQuick).flatMap((family) => family.scenarios(start))) {
    violation ??= (await explore(scenario, followedUp)).violation;
  }
  expect(violation?.rule).toBe(fault.violation);
});
