/** The hard cases of reading and writing numbers. */
import fc from "fast-check";
import type { Case } from "../case.ts";
import type { Exchange } from "../lifecycle/exchange.ts";
import { canonicalOf, manyQuestions, refusalOf } from "./exchanges.ts";

/** The exact value of a written number, without its sign, in a form that does not depend on its spelling. */
function exactly(written: string): string {
  const [, whole = "", fraction = "", exponent = "0"] = /(\d+)(?:\.(\d+))?(?:e([+-]?\d+))?/i.exec(written) ?? [];
  const digits = (whole + fraction).replace(/^0+/, "");
  const significant = digits.replace(/0+$/, "");
  return (
    significant && `${significant}e${BigInt(exponent) + BigInt(digits.length - significant.length - fraction.length)}`
  );
}

/** The rule of spec/json.md. */
export function isSafe(written: string): boolean {
  const double = Math.abs(Number(written));
  if (double > 0 && double < 2 ** 53) return true;
  return Number.isFinite(double) && exactly(String(double)) === exactly(written);
}

const bits = new DataView(new ArrayBuffer(8));

/** A positive double, and the one to either side of it. */
function withNeighbours(double: number): number[] {
  return [-1n, 0n, 1n].map((step) => {
    bits.setFloat64(0, double);
    bits.setBigUint64(0, bits.getBigUint64(0) + step);
    return bits.getFloat64(0);
  });
}

function range(from: number, to: number, step = 1): number[] {
  return Array.from({ length: Math.floor((to - from) / step) + 1 }, (_, index) => from + index * step);
}

/** Where a printer changes its notation or its spacing, and doubles drawn from the whole range. */
function doubles(): number[] {
  const powers = [...range(-30, 30), ...range(-323, 308, 37), 308].map((power) => Number(`1e${power}`));
  const ofTwo = [...range(-70, 70), ...range(-1074, 1023, 41), -1022, 1023].map((power) => 2 ** power);
  const drawn = fc.sample(fc.double({ min: 0, noNaN: true, noDefaultInfinity: true }), {
    seed: 1,
    numRuns: 200,
    unbiased: true,
  });
  const everyday = range(-12, 24).flatMap((power) =>
    ["1.5", "2", "4.35", "1.2345678901234567", "9.999999999999998"].map((digits) => Number(`${digits}e${power}`)),
  );
  return [...[...powers, ...ofTwo].flatMap(withNeighbours), ...drawn, ...everyday, Number.MAX_VALUE];
}

/** Some ways to write one double. Those with more digits than it needs may be unsafe. */
export function spellingsOf(double: number): string[] {
  const isWhole = Number.isInteger(double) && Math.abs(double) < 1e30;
  return [
    String(double),
    double.toExponential().toUpperCase(),
    double.toPrecision(17),
    ...(isWhole ? [`${BigInt(double)}`, `${BigInt(double)}.0`] : []),
  ];
}

/** Texts on the edge of a rounding or of a rule. */
const edges = [
  // Halfway between two doubles, and a hair to either side.
  "1.00000000000000011102230246251565404236316680908203125",
  "1.00000000000000011102230246251565404236316680908203126",
  `1.00000000000000011102230246251565404236316680908203125${"0".repeat(800)}1`,
  "4503599627370496.5",
  "4503599627370497.5",
  // The smallest doubles, and what rounds to zero.
  "2.2250738585072011e-308",
  "2.2250738585072012e-308",
  "2.4703282292062328e-324",
  "2.4703282292062327e-324",
  "3e-324",
  "1E-400",
  "1e-0400",
  `0.${"0".repeat(323)}1`,
  `0.${"0".repeat(230)}1e-99`,
  `0.${"0".repeat(224)}1e-99`,
  "10e-325",
  "0.1e-323",
  `0.${"0".repeat(30)}1e-299`,
  `0.${"0".repeat(400)}1`,
  `0.${"0".repeat(400)}1e401`,
  // Around 2^53, 2^63 and 2^64.
  "9007199254740990.5",
  "9007199254740991.4",
  "9007199254740991.5",
  "9007199254740992.5",
  "9007199254740993.0",
  "90071992547409930e-1",
  "9007199254740995",
  "9223372036854775807",
  "18446744073709551617",
  "123456789012345678901234567890",
  // The largest, and what is infinite.
  "1.7976931348623158e308",
  "1.7976931348623159e308",
  `1${"0".repeat(308)}`,
  `1${"0".repeat(309)}`,
  `1${"0".repeat(400)}e-400`,
  // Exponents that are padded, or outgrow an integer.
  "1e000000000000000000002",
  "1e4294967296",
  "1e-4294967296",
  "1e99999999999999999999",
  "0e99999999999999999999",
  "0.000e-400",
  "0e-5",
];

function everyNumber(): string[] {
  const written = doubles().flatMap((double, index) => spellingsOf(index % 2 === 0 ? double : -double));
  return [...new Set([...written, ...edges, ...edges.map((edge) => `-${edge}`)])];
}

function inLists(numbers: readonly string[]): Exchange[] {
  const size = 8;
  const lists = range(0, numbers.length - 1, size).map((from) => `[${numbers.slice(from, from + size).join(",")}]`);
  // Keys that are out of order may send a writer down another path.
  return [...lists, `{"b":[${numbers.join(",")}],"a":0}`].map(canonicalOf);
}

/** The cases for numbers. */
export function numberCases(): Case[] {
  const places = [
    (text: string) => text,
    (text: string) => `[0,${text}]`,
    (text: string) => `{"a":{"b":${text} }}`,
    (text: string) => `[1e30,"1",${text},0]`,
  ];
  return [
    manyQuestions(
      "canonical/every-number",
      "Each number must be read as its nearest double, and written in that double's shortest form.",
      () => inLists(everyNumber().filter(isSafe)),
    ),
    manyQuestions(
      "intake/every-unsafe-number",
      "Each number that would be shown with other digits, as zero or as infinite must be refused.",
      () =>
        everyNumber()
          .filter((text) => !isSafe(text))
          .map((text, index) => refusalOf(places[index % places.length]?.(text) ?? text, "unsafe_number")),
      "unsafe_number",
    ),
  ];
}
