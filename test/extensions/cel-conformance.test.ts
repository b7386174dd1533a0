// CEL's own conformance tests (github.com/google/cel-spec, Apache-2.0), as the package @bufbuild/cel-spec ships them.
import { isDeepStrictEqual } from "node:util";
import { tests } from "@bufbuild/cel-spec/testdata/conformance.js";
import { Environment } from "@marcbachmann/cel-js";
import { expect, test } from "vitest";
import { compile } from "../../src/extensions/cel/compile.ts";
import { apply } from "../../src/extensions/cel/overloads.ts";
import { checked } from "../../src/extensions/cel/syntax.ts";
import { Duration, Failure, Timestamp, Type, typeOf, uint } from "../../src/extensions/cel/values.ts";

const casesOf = ({ tests = [], suites = [] }) => [...tests.map(({ original }) => original), ...suites.flatMap(casesOf)];

/** The data's form of a value, as ours. */
function read(written) {
  const [[kind, value]] = Object.entries(written);
  return {
    nullValue: () => null,
    boolValue: () => value,
    stringValue: () => value,
    int64Value: () => BigInt(value),
    uint64Value: () => uint(BigInt(value)),
    doubleValue: () => Number(value),
    bytesValue: () => Buffer.from(value, "base64"),
    typeValue: () => new Type(value.replace("google.protobuf.", "").toLowerCase()),
    listValue: () => (value.values ?? []).map(read),
    mapValue: () => new Map((value.entries ?? []).map((entry) => [read(entry.key), read(entry.value)])),
    objectValue: () => apply(/\.(Duration|Timestamp)$/.exec(value["@type"])?.[1].toLowerCase(), [value.value]),
  }[kind]();
}

/** A form in which two values are deeply equal only if they have the same types throughout. */
function tagged(value) {
  if (Array.isArray(value)) return value.map(tagged);
  if (value instanceof Map) return new Map([...value].map((entry) => entry.map(tagged)));
  if (value instanceof Timestamp || value instanceof Duration || value instanceof Type) return value;
  return `${typeOf(value)} ${value instanceof Uint8Array ? [...value] : String(value)}`;
}

function compiled(expr, bindings) {
  const environment = new Environment();
  try {
    for (const name of Object.keys(bindings)) environment.registerVariable(name, "dyn");
    return compile(checked(environment, expr).tree);
  } catch {
    return undefined;
  }
}

function outcomeOf({
  expr,
  bindings = {},
  typedResult,
  value = typedResult?.result ?? { boolValue: true },
  evalError,
  anyEvalErrors,
}) {
  const expression = compiled(expr, bindings);
  if (!expression) return "refused";
  const variables = new Map(Object.entries(bindings).map(([name, bound]) => [name, read(bound.value)]));
  const mustFail = evalError || anyEvalErrors;
  try {
    const result = expression({ read: (name) => variables.get(name), patterns: new Map() });
    return !mustFail && isDeepStrictEqual(tagged(result), tagged(read(value))) ? "agrees" : "WRONG";
  } catch (thrown) {
    if (!(thrown instanceof Failure)) throw thrown;
    return mustFail ? "agrees" : "WRONG";
  }
}

test("each of CEL's conformance tests gives CEL's result, or is refused at start-up", () => {
  // A condition has no container, and its variables are JSON and never protocol buffers.
  const cases = casesOf(tests).filter(
    ({ checkOnly, container, bindings = {} }) =>
      !checkOnly && !container && !/enumValue|"@type":"(?![^"]*\.(Duration|Timestamp)")/.test(JSON.stringify(bindings)),
  );
  const outcomes = cases.map(outcomeOf);
  expect(cases.filter((_, index) => outcomes[index] === "WRONG").map(({ expr }) => expr)).toEqual([]);
  // The rest need protocol buffers, optionals, other extensions or literals of mixed types.
  expect(outcomes.filter((outcome) => outcome === "agrees").length).toBeGreaterThanOrEqual(1000);
});
