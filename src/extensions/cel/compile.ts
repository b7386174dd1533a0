/**
 * Evaluates CEL. The library parses and type-checks it, but its own evaluator departs from the specification in ways that
 * change a rule's verdict, and its operators and functions cannot be replaced.
 */
import type { ASTNode } from "@marcbachmann/cel-js";
import { RE2JS, RE2JSException } from "re2js";
import { apply, isDefined } from "./overloads.ts";
import { sourceOf } from "./syntax.ts";
import { type CelValue, equal, Failure, fail, int, lookUp, order, Type, typeOf } from "./values.ts";

/** What one evaluation works with. */
export interface CelScope {
  /** The value of a variable. */
  readonly read: (name: string) => CelValue | undefined;
  /** The patterns that came from variables, so that each is compiled once however many items it is tried on. */
  readonly patterns: Map<string, RE2JS>;
}

/** A compiled expression. It throws a {@link Failure} if it has no value. */
export type Expression = (scope: CelScope) => CelValue;

const typeNames = ["bool", "int", "uint", "double", "string", "bytes", "list", "map", "null_type", "type"];
const constants = new Map<string, CelValue>([
  ...typeNames.map((name) => [name, new Type(name)] as const),
  [
    "google",
    new Map([
      [
        "protobuf",
        new Map([
          ["Timestamp", new Type("timestamp")],
          ["Duration", new Type("duration")],
        ]),
      ],
    ]),
  ],
]);

/** What takes values of any type. The rest is in overloads.ts. */
const generic = new Map<string, (first: CelValue, second: CelValue) => CelValue>([
  ["==", equal],
  ["!=", (left, right) => !equal(left, right)],
  ["<", (left, right) => order(left, right) < 0],
  ["<=", (left, right) => order(left, right) <= 0],
  [">", (left, right) => order(left, right) > 0],
  [">=", (left, right) => order(left, right) >= 0],
  ["in", isIn],
  ["[]", itemOf],
  ["dyn", (value) => value],
  ["type", (value) => new Type(typeOf(value))],
]);

/**
 * Compiles a syntax tree.
 *
 * @throws Failure if it uses a function that is not supported, or holds a number, pattern, timestamp or duration that is invalid.
 */
export function compile(node: ASTNode): Expression {
  const located = (thrown: unknown): unknown => {
    if (thrown instanceof Failure) thrown.source ??= sourceOf(node);
    return thrown;
  };
  try {
    const expression = compileNode(node);
    return (scope) => {
      try {
        return expression(scope);
      } catch (thrown) {
        throw located(thrown);
      }
    };
  } catch (thrown) {
    throw located(thrown);
  }
}

function compileNode(node: ASTNode): Expression {
  switch (node.op) {
    case "value":
      return constant(typeof node.args === "bigint" ? int(node.args) : node.args);
    case "id":
      return ({ read }) => readable([read(node.args), constants.get(node.args)].find((value) => value !== undefined));
    case ".": {
      const map = compile(node.args[0]);
      return (scope) => readable(asMap(map(scope)).get(node.args[1]));
    }
    case "list": {
      const items = node.args.map(compile);
      return (scope) => items.map((item) => item(scope));
    }
    case "map": {
      const entries = node.args.map(([key, value]) => [compile(key), compile(value)] as const);
      return (scope) => mapOf(entries.map(([key, value]) => [key(scope), value(scope)]));
    }
    case "?:": {
      const [test, ifTrue, ifFalse] = [compile(node.args[0]), compile(node.args[1]), compile(node.args[2])];
      return (scope) => (asBool(test(scope)) ? ifTrue(scope) : ifFalse(scope));
    }
    case "&&":
    case "||": {
      const operands = node.args.map(compile);
      return (scope) => someGives(node.op === "||", operands, (operand) => operand(scope));
    }
    case "-_":
      // The least int is written as a sign, and a number that alone would be too large.
      if (node.args.op === "value" && typeof node.args.args === "bigint") return constant(int(-node.args.args));
      return compileCall(node.op, [node.args]);
    case "!_":
      return compileCall(node.op, [node.args]);
    case "call":
      return compileFunction(...node.args);
    case "rcall":
      return compileMethod(...node.args);
    case ".?":
    case "[?]":
      return fail("a part of CEL that is not supported");
    default:
      return compileCall(node.op, node.args);
  }
}

function compileFunction(name: string, operands: readonly ASTNode[]): Expression {
  const [first] = operands;
  if (name === "has" && first?.op === ".") {
    const map = compile(first.args[0]);
    return (scope) => asMap(map(scope)).has(first.args[1]);
  }
  const isTimeLiteral = (name === "timestamp" || name === "duration") && first?.op === "value";
  return isTimeLiteral ? constant(apply(name, [first.args])) : compileCall(name, operands);
}

function compileMethod(name: string, receiver: ASTNode, operands: readonly ASTNode[]): Expression {
  const [first, ...rest] = operands;
  if (name === "matches" && first) return compileMatches(receiver, first);
  const macro = macros.get(name);
  if (first?.op !== "id" || !(macro || name === "bind")) return compileCall(`.${name}`, [receiver, ...operands]);

  const variable = first.args;
  const [body = constant(null), last = body] = rest.map(compile);
  const binding = (scope: CelScope, value: CelValue): CelScope => ({
    read: (wanted) => (wanted === variable ? value : scope.read(wanted)),
    patterns: scope.patterns,
  });
  if (!macro) return (scope) => last(binding(scope, body(scope)));
  const range = compile(receiver);
  const test = name === "map" && rest.length === 1 ? constant(true) : body;
  return (scope) =>
    macro(
      membersOf(range(scope)),
      (item) => asBool(test(binding(scope, item))),
      (item) => last(binding(scope, item)),
    );
}

type Macro = (
  items: readonly CelValue[],
  test: (item: CelValue) => boolean,
  transform: (item: CelValue) => CelValue,
) => CelValue;

const macros = new Map<string, Macro>([
  ["all", (items, test) => someGives(false, items, test)],
  ["exists", (items, test) => someGives(true, items, test)],
  ["exists_one", (items, test) => items.filter(test).length === 1],
  ["filter", (items, test) => items.filter(test)],
  ["map", (items, test, transform) => items.filter(test).map(transform)],
]);

function compileCall(name: string, nodes: readonly ASTNode[]): Expression {
  const operands = nodes.map(compile);
  const [first = constant(null), second = constant(null)] = operands;
  const operation = generic.get(name);
  if (operation) return (scope) => operation(first(scope), second(scope));
  if (!isDefined(name)) fail("an unsupported function");
  return (scope) =>
    apply(
      name,
      operands.map((operand) => operand(scope)),
    );
}

/** RE2 runs in linear time, which matters on text that the agent chooses. */
function compileMatches(textNode: ASTNode, patternNode: ASTNode): Expression {
  const [text, pattern] = [compile(textNode), compile(patternNode)];
  const literal = patternNode.op === "value" ? compilePattern(asString(patternNode.args)) : undefined;
  return (scope) => {
    const source = asString(pattern(scope));
    const compiled = literal ?? scope.patterns.get(source) ?? compilePattern(source);
    if (!literal) scope.patterns.set(source, compiled);
    return compiled.test(asString(text(scope)));
  };
}

function compilePattern(source: string): RE2JS {
  try {
    return RE2JS.compile(source);
  } catch (error) {
    if (error instanceof RE2JSException) fail("invalid regular expression");
    throw error;
  }
}

/** Gives `decisive` if any item does, even if others fail. That is how CEL's `&&`, `||`, `all` and `exists` work. */
function someGives<Item>(decisive: boolean, items: readonly Item[], evaluate: (item: Item) => CelValue): boolean {
  let failure: Failure | undefined;
  for (const item of items) {
    try {
      if (asBool(evaluate(item)) === decisive) return decisive;
    } catch (thrown) {
      if (!(thrown instanceof Failure)) throw thrown;
      failure ??= thrown;
    }
  }
  if (failure) throw failure;
  return !decisive;
}

function isIn(value: CelValue, collection: CelValue): boolean {
  if (!Array.isArray(collection)) return lookUp(asMap(collection), value) !== undefined;
  return collection.map((item) => equal(value, item)).includes(true);
}

function itemOf(collection: CelValue, key: CelValue): CelValue {
  if (!Array.isArray(collection)) return readable(lookUp(asMap(collection), key));
  if (!["int", "uint", "double"].includes(typeOf(key))) fail("no such overload");
  return readable(collection[Number(key)], "index out of range");
}

function mapOf(entries: readonly (readonly [CelValue, CelValue])[]): CelValue {
  const map = new Map<CelValue, CelValue>();
  for (const [key, value] of entries) {
    if (!["string", "int", "uint", "bool"].includes(typeOf(key))) fail("unsupported key type");
    if (lookUp(map, key) !== undefined) fail("repeated key");
    map.set(key, value);
  }
  return map;
}

function membersOf(range: CelValue): readonly CelValue[] {
  return Array.isArray(range) ? range : [...asMap(range).keys()];
}

function constant(value: CelValue): Expression {
  return () => value;
}

function readable(value: CelValue | undefined, ifAbsent = "no such key"): CelValue {
  if (value === undefined) fail(ifAbsent);
  return typeof value === "symbol" ? fail("a secret field is read") : value;
}

function asBool(value: CelValue): boolean {
  return typeof value === "boolean" ? value : fail("no such overload");
}

function asString(value: CelValue): string {
  return typeof value === "string" ? value : fail("no such overload");
}

function asMap(value: CelValue): ReadonlyMap<CelValue, CelValue> {
  return value instanceof Map ? value : fail("no such overload");
}
