import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { model } from "../../models/model.ts";

const folder = mkdtempSync(join(tmpdir(), "countersign-prove-"));
afterAll(() => rmSync(folder, { recursive: true }));

// A solver thread that kept the process alive would end in the time-out, with no status.
const prove = (words, node = []) =>
  spawnSync(process.execPath, [...node, "dist/src/cli/main.js", "prove", ...words], {
    encoding: "utf8",
    timeout: 240_000,
  });

test("every clause is proved, and cvc5 agrees on every emitted file", () => {
  const { status, stdout } = prove(["--format", "json", "--emit", join(folder, "proof")]);
  const { obligations } = JSON.parse(stdout);
  expect(obligations.filter(({ holds }) => !holds)).toEqual([]);
  expect(status).toBe(0);
  const clauses = model.invariants.flatMap(({ id, clauses, progress = [] }) =>
    clauses.concat(progress).map(({ name }) => `${id} ${name}`),
  );
  const proved = obligations.filter(({ clause }) => clause).map(({ invariant, clause }) => `${invariant} ${clause}`);
  expect(new Set(proved)).toEqual(new Set(clauses));
  const names = obligations.map(({ name }) => name);
  expect(names.filter((name) => name.startsWith("reachable."))).toEqual([
    "reachable.execution-1-via-allowed",
    "reachable.execution-2-via-needsConfirmation",
  ]);

  const files = readdirSync(join(folder, "proof"), { recursive: true }).filter((file) => file.endsWith(".smt2"));
  expect(files.map((file) => basename(file, ".smt2")).sort()).toEqual(names.sort());
  for (const file of files) {
    const answer = execFileSync("cvc5", ["--strict-parsing", join(folder, "proof", file)], { encoding: "utf8" });
    expect(answer.trim(), file).toBe(file === basename(file) ? "unsat" : "sat");
  }
});

test("without a necessary rule it names the clause, the step, and the command that finds the attack", () => {
  const { status, stdout } = prove(["--without", "respond.subject"]);
  expect(stdout).toMatch(/^FAILED +1 Bound evidence/m);
  expect(stdout).toMatch(/^proved +3 At most once/m);
  expect(stdout).toContain("Not proved at authorize: invariant 1, bound-evidence, clause shown");
  expect(stdout).toContain("countersign check --without respond.subject\n");
  expect(status).toBe(1);
});

test("an unknown rule is refused by name", () => {
  const { status, stderr } = prove(["--without", "respond.subjet"]);
  expect(stderr).toContain("respond.subjet");
  expect(status).toBe(2);
});

test("a folder that cannot be written is refused by name", () => {
  writeFileSync(join(folder, "file"), "");
  const { status, stderr } = prove(["--emit", join(folder, "file")]);
  expect(stderr).toContain(`cannot write to ${join(folder, "file")}`);
  expect(status).toBe(2);
});

test("with no Z3 it says how to install it", () => {
  const script = (text) => `data:text/javascript,${encodeURIComponent(text)}`;
  const hide = script(`export const resolve = (name, context, next) => next(name.replace("z3-solver", "z3-absent"))`);
  const register = script(`import { register } from "node:module"; register(${JSON.stringify(hide)})`);
  const { status, stderr } = prove([], ["--import", register]);
  expect(stderr).toContain("npm install z3-solver");
  expect(status).toBe(2);
});
