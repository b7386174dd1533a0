/** spec/refusals.md: each code, with the rules that give it. */
import { attacks, order } from "../../../models/language/rules.ts";
import type { Model } from "../../../models/model.ts";
import { refusals } from "../../protocol/refusals.ts";
import { code, codes, type GeneratedPage, page, table } from "../markdown.ts";

/** The page of refusal codes. */
export function refusalsPage(model: Model): GeneratedPage {
  const rules = [order, ...model.rules];
  const rows = Object.entries(refusals).map(([refusal, meaning]) => [
    code(refusal),
    meaning,
    codes(rules.filter((rule) => rule.refusal === refusal).map(({ id }) => id)),
  ]);
  const kinds = Object.entries(attacks).map(([attack, meaning]) => [
    code(attack),
    meaning,
    codes(rules.filter((rule) => rule.attack === attack).map(({ id }) => id)),
  ]);
  return page(
    "spec/refusals.md",
    "Refusals",
    "A refused step changes nothing. It MUST be reported with one code from this closed list, and MUST NOT reveal a secret. This page is normative.",
    "## Refusals of a step",
    "Each rule is stated with its step in [the lifecycle](lifecycle.md#steps).",
    table(
      ["Code", "Meaning", "Rules that give it"],
      rows.filter(([, , givers]) => givers),
    ),
    "## Refusals of a call",
    "No rule of the lifecycle gives these. They refuse a call as it comes in, or at a limit.",
    table(
      ["Code", "Meaning", ""],
      rows.filter(([, , givers]) => !givers),
    ),
    "## Kinds of attack",
    "Every rule stands against one kind of attack. Reports name it.",
    table(["Kind", "What is tried", "Rules that stand against it"], kinds),
  );
}
