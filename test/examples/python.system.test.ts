/** The Python example conforms, and the suite notices the loss of any one of its checks. */
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { childProcess, conform, renderReport } from "countersign-protocol/conformance";
import { describe, expect, onTestFinished, test } from "vitest";

const example = "docs/examples/python";
const explain = ["dist/src/cli/main.js", "explain", "--format", "json"];
const model = JSON.parse(execFileSync(process.execPath, explain, { encoding: "utf8" }));
const shadowed = model.rules.filter((rule) => rule.shadowed).map((rule) => rule.id);

const linesOf = (file) => readFileSync(join(example, file), "utf8").split("\n");

const checks = readdirSync(example)
  .filter((file) => file.endsWith(".py"))
  .flatMap((file) =>
    linesOf(file).flatMap((line, index) => {
      if (!/(?<!def )\bcheck\(/.test(line)) return [];
      const [, rule, refusal] = /^ +check\("([\w.]+)", .+, "(\w+)"\)$/.exec(line) ?? [];
      if (!rule) throw new Error(`${file}:${index + 1}: expected a check on one line`);
      return [{ file, index, rule, refusal }];
    }),
  );

/** Without these, the next line looks up what is not there. The adapter then reports an error, not a wrong answer. */
const crashesWithout = ["unknown_tool", "unknown_call"];

// -S leaves out every installed package, and -B writes no bytecode into the checkout.
const adapterIn = (folder) => childProcess(["python3", "-S", "-B", join(folder, "lifecycle_adapter.py")]);

/** A copy of the example with one line changed. */
function copyWith(file, index, change) {
  const folder = mkdtempSync(join(tmpdir(), "countersign-python-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  cpSync(example, folder, { recursive: true });
  const lines = linesOf(file);
  writeFileSync(join(folder, file), lines.with(index, change(lines[index])).join("\n"));
  return folder;
}

/** A copy in which one condition is still evaluated, since it may make a claim, and is then ignored. */
const copyWithout = ({ file, index }) => copyWith(file, index, (line) => line.replace("check(", "("));

test("the Python example passes every case of its profiles", async () => {
  const report = await conform(adapterIn(example), { profiles: ["lifecycle", "encoding", "quorum", "signed"] });
  expect(report.ok, renderReport(report)).toBe(true);
  expect(report.summary).toEqual({ pass: report.results.length, fail: 0, error: 0, notApplicable: 0 });
});

test("it has the bindings of a quorum", () => {
  const vectors = JSON.parse(readFileSync("spec/vectors/quorum-bindings.json", "utf8"));
  const steps = vectors.flatMap((vector) => [{ request: { op: "reset" }, expect: {} }, ...vector.steps]);
  const input = steps.map(({ request }) => `${JSON.stringify({ id: 1, ...request })}\n`).join("");
  const output = execFileSync("python3", ["-S", "-B", join(example, "lifecycle_adapter.py")], {
    input,
    encoding: "utf8",
  });
  expect(
    output
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line)),
  ).toMatchObject(steps.map((step) => step.expect));
});

test("it has one check for each rule of the model and each refusal of intake, and no other", () => {
  const ofRules = model.rules.map((rule) => `${rule.id} ${rule.refusal}`);
  const ofIntake = model.refusals
    // The limit on open Challenges is a gate's, and no part of these profiles.
    .filter(({ code }) => code !== "too_many_challenges" && !model.rules.some((rule) => rule.refusal === code))
    .map(({ code }) => `intake ${code}`);
  expect(checks.map(({ rule, refusal }) => `${rule} ${refusal}`).sort()).toEqual([...ofRules, ...ofIntake].sort());
});

test("a Host that recomputes bindings passes if it does so at every depth, and only then", async () => {
  const index = linesOf("host.py").indexOf("        return value in self._made");
  async function failuresWith(condition) {
    const folder = copyWith("host.py", index, () => `        return ${condition}`);
    const { results } = await conform(adapterIn(folder), { profiles: ["lifecycle"], runs: 0 });
    return results.filter(({ verdict }) => verdict !== "pass").map(({ id }) => id);
  }
  const outermost = "self.make(value.kind, **value.fields).binding == value.binding";
  const within = "all(self.made(inner) for inner in value.fields.values() if isinstance(inner, Value))";
  expect(await failuresWith(`${outermost} and ${within}`)).toEqual([]);
  const failures = await failuresWith(outermost);
  expect(failures).toContain("lifecycle/forgery/qualify.artifactGenuine/edited-within-yes");
  expect(failures.filter((id) => !id.includes("edited-within"))).toEqual([]);
});

describe("the suite fails it, and names what is missing,", () => {
  test.for(checks.filter(({ rule }) => !shadowed.includes(rule)))("without $rule ($refusal)", async (check) => {
    // Intake is no rule of the model, so its cases name the refusal alone.
    const isIntake = check.rule === "intake";
    const filter = isIntake ? "lifecycle/intake/" : `/${check.rule}/`;
    const report = await conform(adapterIn(copyWithout(check)), {
      profiles: ["lifecycle", "quorum", "signed"],
      filter,
      runs: 0,
    });

    const verdict = crashesWithout.includes(check.refusal) ? "error" : "fail";
    const naming = report.results.filter(
      (result) =>
        result.verdict === verdict &&
        !result.inControl &&
        (isIntake || result.rules.includes(check.rule)) &&
        (result.expected ?? result.summary).includes(check.refusal),
    );
    expect(report.ok).toBe(false);
    expect(naming, renderReport(report)).not.toEqual([]);
    if (verdict === "fail") {
      const named = isIntake ? `expected: refused with ${check.refusal}` : `FAIL .*\\(rules? (.*, )?${check.rule}[,)]`;
      expect(renderReport(report)).toMatch(new RegExp(named));
    }
  });
});
