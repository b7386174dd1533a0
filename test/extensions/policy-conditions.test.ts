// The ways in which the CEL library departs from the specification that CEL's conformance tests do not reach.
import { RE2JS } from "re2js";
import { afterEach, expect, test, vi } from "vitest";
import { condition, variablesOf } from "../../src/extensions/policy-conditions.ts";
import { withheld } from "../../src/protocol/values.ts";

const principal = { tenant: "acme", subject: "alice", session: "chat-1", delegation: null };
const scope = { capabilities: [], resources: [] };
const evaluate = (when, args) => condition.parse(when)(variablesOf({ principal, tool: "pay", scope, args }, {}));

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

test.each([
  ["args.lowerAscii() != 'k'", "\u212a"],
  ["args.upperAscii() != 'ADMIN'", "adm\u0131n"],
  ["args.trim() == '\\ufeffa'", "\u0085\ufeffa\u3000"],
  ["args.indexOf('b') == 1 && args.substring(1) == 'b' && args.split('') == ['😀', 'b']", "😀b"],
  ["args > '\\uffff'", "😀"],
  ["args == {'constructor': 1} && size({'__proto__': 1}) == 1", { constructor: 1 }],
  ["args[0] in [1u, 2u] && args == [1u] && {1: 'a'}[args[0]] == 'a'", [1]],
  ["args.map(x, type(x)) == [double, string] && args + args != args", [1, "a"]],
  ["timestamp(args) > timestamp('2024-01-01T00:00:00Z')", "2024-01-01T00:00:00.000000001Z"],
  ["timestamp(args) == timestamp('2024-01-01T00:00:00.123456789Z')", "2024-01-01T02:30:00.123456789+02:30"],
  ["timestamp(args).getSeconds() == 59 && timestamp(args).getFullYear() == 1969", "1969-12-31T23:59:59.9999Z"],
  ["duration(args) + duration('-0.7s') == duration('-1.4s')", "-0.7s"],
  ["duration(args) > duration('2000000h')", "2000000h1ns"],
  ["args.a == (args.b < 2) && (args.a == true) in [true]", { a: true, b: 1 }],
  ["'''a\r\nb''' == args && r'\\\\' == '\\\\\\\\'", "a\nb"],
  ["has(args.pin) && args.all(key, key == 'pin')", { pin: withheld }],
])("%s holds of %j", (when, args) => {
  expect(evaluate(when, args)).toBe(true);
});

test.each(["America/New_York", "Australia/Lord_Howe", "UTC"])("the calendar is the same on a machine in %s", (zone) => {
  vi.stubEnv("TZ", zone);
  // Half past two on this day exists in Berlin and in UTC, and not in New York.
  const moment = "2024-03-10T01:30:00Z";
  expect(evaluate("timestamp(args).getHours('Europe/Berlin') == 2", moment)).toBe(true);
  expect(evaluate("timestamp(args).getHours('-02:30') == 23", moment)).toBe(true);
  expect(evaluate("timestamp(args).getDayOfYear() == 182", "2024-07-01T00:00:00Z")).toBe(true);
  expect(evaluate("timestamp(args).getHours('America/New_York') == 3", "2024-03-10T07:00:00Z")).toBe(true);
});

test.each([
  ["int(args) == 0", ["", " 1", "0b1", "0o7", "0X1", "1.0", "1e3", "9223372036854775808", 1e19, -1e19]],
  ["uint(args) == 0u", ["", "-0", "0b1", -0.5]],
  ["double(args) < 100.0", ["", "0x10", "0b1", " 1", "1e999"]],
  ["timestamp(args) < timestamp('2030-01-01T00:00:00Z')", ["2024-02-31T00:00:00Z", "2024-01-01T24:00:00Z"]],
  ["timestamp(args) < timestamp('2030-01-01T00:00:00Z')", ["2024-01-01T00:00:00.000", "January 1, 2024 00:00:00"]],
  ["timestamp(args) < timestamp('2030-01-01T00:00:00Z')", ["2024-01-01T00:00:00+25:00", "2024-01-01 00:00:00Z"]],
  ["timestamp(0).getHours(args) == 0", ["", "Mars/Olympus", "+1"]],
  ["duration(args) < duration('1h')", ["", "s", ".s", "1", "1d", "1h 1m", "1h-1m", "9999999999h"]],
  ["args == {'id': 1042}", [{ id: "1042" }, { id: [1042] }, { id: withheld }, { id: "1042", more: 1 }]],
  ["args == {'a': [{'id': 1}]}", [{ a: [{ id: true }] }]],
  ["args in [{'id': 1042}]", [{ id: "1042" }]],
  ["args == {1042: 'a'}", [{ 1042: "a" }]],
  ["args in {'1042': 'a'}", [1042]],
  ["args in {1042: 'a'}", ["1042"]],
  ["args == timestamp(0)", ["1970-01-01T00:00:00Z"]],
  ["args == b'a'", ["a"]],
  ["has(args.length)", ["text", [1], null]],
  ["args['length'] == 1 || args['0'] == 1", [[1]]],
  ["{string(args): 1, 'a': 2}.size() == 1", ["a"]],
  ["args.exists(x, x == null)", [[withheld]]],
  ["args.join() == ''", [["a", withheld]]],
])("%s cannot be evaluated for any of %j", (when, all) => {
  for (const args of all) expect(evaluate(when, args), JSON.stringify(args)).toHaveProperty("cause");
});

test.each([
  ["args.a == args.b < 2", "which comparison comes first"],
  ["args.a != (args.b) in [1]", "which comparison comes first"],
  ["args == b'é'", "only ASCII"],
  ["args == r'a\\' || args == r\\'b'", "no backslash before a quote"],
  ["args == 9223372036854775808", "overflow"],
  ["bytes(args).json().a", "an unsupported function"],
  ["bytes(args).string() == ''", "an unsupported function"],
  ["timestamp(args) < timestamp('2024-02-31T00:00:00Z')", "invalid timestamp"],
  ["duration(args) < duration('1d')", "invalid duration"],
])("%s is refused at start-up", (when, message) => {
  expect(condition.safeParse(when).error?.issues[0].message).toContain(message);
});

test("a pattern is compiled once, however many items it is tried on", () => {
  const compiling = vi.spyOn(RE2JS, "compile");
  const args = { items: Array(100).fill("ab"), patterns: ["^a", "b$"] };
  expect(evaluate("args.items.all(i, i.matches('a') && args.patterns.all(p, i.matches(p)))", args)).toBe(true);
  expect(compiling).toHaveBeenCalledTimes(3);
});
