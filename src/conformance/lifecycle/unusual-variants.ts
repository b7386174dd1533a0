/** Variants in which what the usual run keeps constant is not: the names, the epoch, the lifetimes and the warnings. */
import fc from "fast-check";
import { deploying, payment, reading } from "../../../models/fixtures.ts";
import type { TermsByStep } from "../../../models/honest.ts";
import type { Run } from "../../../models/run.ts";
import type { Value } from "../../../models/values.ts";
import { anyText } from "../hard-texts.ts";
import { oracle } from "../oracle.ts";
import { startOf, target, twin, usual, type Variant } from "./variants.ts";
import { epoch, json } from "./wire-values.ts";

/** A variant with some of its terms changed. */
export function withTerms(variant: Variant, changes: TermsByStep): Variant {
  const changed = Object.entries(changes).map(([step, fields]) => [step, { ...variant.terms[step], ...fields }]);
  return { ...variant, terms: { ...variant.terms, ...Object.fromEntries(changed) } };
}

/** The same, for fields of the Authorization, which either path may issue. */
export function withAuthorization(variant: Variant, fields: TermsByStep[string]): Variant {
  return withTerms(variant, { freeze: fields, authorizeDirect: fields });
}

/** A variant that begins at some second since 1970, and in which every interval is `factor` times as long. */
export function retimed(variant: Variant, start: number, factor = 1): Variant {
  const moved = (time: number): number => start - epoch + time * factor;
  const term = (step: string, field: string, value: Value): Value => {
    if (field === "maxLifetime") return Number(value) * factor;
    return oracle.steps[step]?.fields[field]?.sort === "time" ? moved(Number(value)) : value;
  };
  return {
    ...variant,
    timetable: mapValues(variant.timetable, moved),
    terms: mapValues(variant.terms, (fields, step) => mapValues(fields, (value, field) => term(step, field, value))),
  };
}

function mapValues<From, To>(
  table: Readonly<Record<string, From>>,
  change: (value: From, key: string) => To,
): Record<string, To> {
  return Object.fromEntries(Object.entries(table).map(([key, value]) => [key, change(value, key)]));
}

/** A variant with a name from `next` wherever it has one, but for its Host. */
export function renamed(variant: Variant, next: () => string): Variant {
  const pays = variant.call.tool === payment.tool;
  // The model joins the members of a scope with a plus sign.
  const invoice = next().replaceAll("+", "-");
  const call = {
    ...variant.call,
    principal: { ...variant.call.principal, tenant: next(), subject: next(), session: next(), delegation: next() },
    key: next(),
    arguments: JSON.stringify(pays ? { cents: 125000, invoice } : { format: next(), invoice }),
  };
  const [first, second] = [
    { extension: next(), text: next() },
    { extension: next(), text: next() },
  ];
  // Warnings are a list, so none may be dropped for repeating the extension or the text of another, or for having no text.
  const warnings = [first, second, first, { ...first, text: second.text }, { ...second, text: "" }];
  const named = withTerms(
    { ...variant, call, first: deploying(pays ? "pay_invoice" : "read_invoice", { version: next() }) },
    { propose: { warnings: json(warnings) }, challenge: { challengeId: next() } },
  );
  return withAuthorization(named, { authorizationId: next(), replayId: next() });
}

/** Gives the texts of a list in turn, from some place in it, and starts again at its end. */
export function inTurn(texts: readonly string[], from = 0): () => string {
  let index = from;
  return () => texts[index++ % texts.length] ?? "";
}

/** The reading, which policy allows and an extension sends to the approver. */
export const escalated: Variant = withTerms({ ...usual, call: reading }, { propose: { escalation: "confirm" } });

/** A run in which a second worker has gone as far as a step, and the target has then adopted the call. */
export function handedOver(variant: Variant, before: string): Run {
  return startOf(variant).advance(twin, before).take(target, "adopt");
}

const year = 365 * 86_400;

/** One of some variants, most often with other names, times and numbers. It shrinks towards the variant as it is. */
export function anyVariantOf(variants: readonly Variant[]): fc.Arbitrary<Variant> {
  const maybe = <Drawn>(arbitrary: fc.Arbitrary<Drawn>): fc.Arbitrary<Drawn | null> =>
    fc.option(arbitrary, { freq: 2 });
  return fc
    .record({
      variant: fc.constantFrom(...variants),
      names: maybe(fc.array(anyText, { minLength: 1, maxLength: 15, size: "max" })),
      start: maybe(fc.integer({ min: year, max: 200 * year })),
      factor: maybe(fc.integer({ min: 1, max: 10_000 })),
      generation: maybe(fc.integer({ min: 1, max: Number.MAX_SAFE_INTEGER - 1 })),
    })
    .map(({ variant, names, start, factor, generation }) => {
      const timed = retimed(variant, start ?? epoch, factor ?? 1);
      return withAuthorization(names ? renamed(timed, inTurn(names)) : timed, { generation: generation ?? 1 });
    });
}
