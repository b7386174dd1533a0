/** Every rule about a time or a number again, with other epochs, lifetimes and generations than the usual run's. */
import { hostTerms } from "../../../../models/fixtures.ts";
import type { Run, TimedStep } from "../../../../models/run.ts";
import type { Case } from "../../case.ts";
import { conversationsOf, familyCase, sweep } from "../sweep.ts";
import { handedOver, retimed, withAuthorization } from "../unusual-variants.ts";
import { direct, late, startOf, usual, type Variant } from "../variants.ts";
import { aroundLimits } from "../variations/limits.ts";
import { type PlannedStep, withField } from "../variations/variation.ts";
import { epoch } from "../wire-values.ts";

/** Every step at one second, and every interval one second long. */
function atOnce(variant: Variant): Variant {
  const timetable = Object.fromEntries(Object.keys(variant.timetable).map((step) => [step, 0]));
  return { ...variant, timetable, terms: hostTerms({ deadline: 1, windowEnd: 1, expiresAt: 1, maxLifetime: 1 }) };
}

/** By the name of its case: what is unusual, and how a variant is made so. */
const unusual: Readonly<Record<string, readonly [string, (variant: Variant) => Variant]>> = {
  "second-zero": [
    "at second 0, with intervals of one second and generation 0",
    (each) => withAuthorization(retimed(atOnce(each), 0), { generation: 0 }),
  ],
  "tenth-digit": [
    "as the clock gains a digit",
    (each) => withAuthorization(retimed(each, 10 ** 9 - 205), { generation: 1000 }),
  ],
  "signed-32-bits": [
    "as the clock passes 2^31",
    (each) => withAuthorization(retimed(each, 2 ** 31 - 205), { generation: 2 ** 31 - 1 }),
  ],
  "far-future": [
    "in the year 8000, with a generation near 2^53",
    (each) => withAuthorization(retimed(each, 19 * 10 ** 10), { generation: 2 ** 53 - 2 }),
  ],
  days: ["with intervals of days", (each) => retimed(each, epoch + 7, 1009)],
  decades: ["with intervals of decades, across 2^32", (each) => retimed(each, epoch, 9_000_011)],
  "longest-lifetime": [
    "with a `maxLifetime` near 2^53",
    (each) => withAuthorization(each, { maxLifetime: 2 ** 53 - 2 }),
  ],
};

/** Differences that vanish in rounding, in arithmetic on a time of day, or in 32 bits. */
const distances = [1, -1, 86_400, 2 ** 32, -(2 ** 32)];

/** The clock, and each number of a step, at each of those distances from the honest value. */
function farOff({ run, move }: PlannedStep): TimedStep[] {
  const numbers = Object.entries(move.submitted).flatMap(([field, was]) =>
    typeof was === "number" ? distances.map((distance) => withField(move, field, was + distance)) : [],
  );
  const clocks = distances.map((distance) => ({ ...move, now: move.now + distance }));
  return [...numbers, ...clocks].filter((each) => run.play(each).refused);
}

/** Whether a step keeps to what the runner promises: no time before 1970, and only safe integers. */
function isInRange({ model }: Run, { step, now, submitted }: TimedStep): boolean {
  const isTime = (field: string): boolean => model.steps[step]?.fields[field]?.sort === "time";
  const numbers = Object.entries(submitted).flatMap(([field, value]) =>
    typeof value === "number" ? [{ field, value }] : [],
  );
  return (
    epoch + now >= 0 &&
    numbers.every(({ field, value }) => Number.isSafeInteger(value) && (!isTime(field) || epoch + value >= 0))
  );
}

function limitRuns(start: Run): Run[] {
  const { refusals, accepted } = sweep(start, (attempt) =>
    [...aroundLimits(attempt).map(({ move }) => move), ...farOff(attempt)].filter((move) => isInRange(start, move)),
  );
  return [refusals, ...accepted];
}

/** The cases for times and numbers. */
export function numberCases(): Case[] {
  return Object.entries(unusual).map(([name, [what, make]]) =>
    familyCase(
      "expiry",
      `limits/${name}`,
      `Every limit must hold exactly ${what}.`,
      conversationsOf(() => [
        ...limitRuns(startOf(make(usual))),
        // Only the refusals of these, which is enough to show that a stored time or a later window is kept exactly.
        ...[startOf(make(direct)), handedOver(make(late), "confirm")].flatMap((start) => limitRuns(start).slice(0, 1)),
      ]),
    ),
  );
}
