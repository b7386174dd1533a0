/** One step's section of spec/lifecycle.md. */
import type { Rule } from "../../../models/language/rules.ts";
import type { Term } from "../../../models/language/terms.ts";
import type { Branch } from "../../../models/machine.ts";
import type { Model } from "../../../models/model.ts";
import { groupBy } from "../../conformance/group-by.ts";
import { classText } from "../../verify/purposes/purposes.ts";
import { blocks, code, codes, table } from "../markdown.ts";
import { type Abbreviate, conditionText, termText } from "../notation.ts";
import { leavesEveryOpenState, type StepOutline } from "../outline.ts";
import type { Purposes } from "../purpose.ts";
import { sortLink } from "./links.ts";

/** What a step takes, where it leads, what it makes, and its rules. */
export function stepSection(model: Model, step: StepOutline, purposes: Purposes): string {
  return blocks(
    `### ${step.title}`,
    step.summary,
    fieldTable(model, step) || "Nothing is submitted.",
    transitionTable(model, step),
    madeTables(model, step),
    copiedTable(step),
    table(
      ["Rule", "Requirement and exact condition", "Refusal"],
      step.rules.map((rule) => [
        `${code(rule.id)}<br>*${classText(purposes.get(rule.id))}*`,
        `${scopeOf(step, rule)}${rule.statement}<br>${code(conditionText(rule.holds))}`,
        code(rule.refusal),
      ]),
    ) || "Its only rule is `order`.",
  );
}

function fieldTable(model: Model, { fields }: StepOutline): string {
  const rows = Object.entries(fields).map(([name, { sort, meaning, honest, onlyIf }]) => {
    const carried = honest?.op === "record" && sort.startsWith("Sealed") ? honest.fields.value : undefined;
    const value = carried ?? honest;
    const otherwise = onlyIf ? ` if ${code(conditionText(onlyIf))}, and otherwise nothing` : "";
    return [
      code(name),
      sortLink(model, sort),
      meaning,
      value ? code(termText(value)) + otherwise : "The Host's choice",
    ];
  });
  return table(["Submitted", "Sort", "Meaning", "In an honest run"], rows);
}

function transitionTable(model: Model, { branches }: StepOutline): string {
  const rows = branches.map((branch) => {
    const when = conditionText(branch.when);
    const text = (term: Term): string => asMade(branch)(term) ?? termText(term, asMade(branch));
    return [
      leavesEveryOpenState(model, branch) ? "Every open state" : codes(branch.from),
      when === "always" ? "" : code(when),
      code(branch.to),
      codes(Object.keys(branch.retain)),
      Object.entries(branch.claim)
        .map(([slot, term]) => code(`stored.${slot} ← ${text(term)}`))
        .join("<br>"),
    ];
  });
  return table(["From", "When", "To", "Retains", "Claims"], rows);
}

/** Writes `made.PLACE` for a record that the same transition retains. */
function asMade({ retain }: Branch): Abbreviate {
  return (term) => {
    const text = termText(term);
    const place = Object.entries(retain).find(([, made]) => made.op === "record" && termText(made) === text)?.[0];
    return place && `made.${place}`;
  };
}

/** For each record that the step builds, one table of its fields. Branches that differ in a field are named there. */
function madeTables(model: Model, { branches }: StepOutline): string[] {
  const built = branches.flatMap((branch) => {
    const made = Object.entries(branch.retain).map(([place, term]) => [`made.${place}`, term] as const);
    return [...made, ["effect", branch.effect] as const].flatMap(([name, record]) =>
      record?.op === "record" ? [{ name, branch, record }] : [],
    );
  });
  return [...groupBy(built, ({ name }) => name)].map(([name, variants]) => {
    const { kind, fields } = variants[0].record;
    const rows = Object.keys(fields).map((field) => {
      const texts = variants.map(({ branch, record }) => {
        const term = record.fields[field] ?? { op: "constant", value: null };
        return { to: branch.to, text: code(asMade(branch)(term) ?? termText(term)) };
      });
      return [code(field), sources(texts)];
    });
    return table([`${code(name)}: ${sortLink(model, kind)}`, "Taken from"], rows);
  });
}

/** What the step retains as it finds it. Branches that take one place from different sources are named there. */
function copiedTable({ branches }: StepOutline): string {
  const copies = branches.flatMap(({ to, retain }) =>
    Object.entries(retain).flatMap(([place, term]) =>
      term.op === "record" ? [] : [{ place, to, text: code(termText(term)) }],
    ),
  );
  return table(
    ["Retained", "Taken from"],
    [...groupBy(copies, ({ place }) => place)].map(([place, variants]) => [code(place), sources(variants)]),
  );
}

/** One source, or if they differ, each with the state that it leads into. */
function sources(variants: readonly { readonly to: string; readonly text: string }[]): string {
  const [only = "", ...others] = new Set(variants.map(({ text }) => text));
  return others.length === 0 ? only : variants.map(({ to, text }) => `${text} into ${code(to)}`).join("<br>");
}

/** Says which of a step's transitions have a rule, unless all do. */
function scopeOf({ branches }: StepOutline, rule: Rule): string {
  const having = branches.filter(({ rules }) => rules.some(({ id }) => id === rule.id));
  if (having.length === branches.length) return "";
  const lacking = branches.filter((branch) => !having.includes(branch));
  const differInTarget = lacking.every(({ to }) => having.every((branch) => branch.to !== to));
  return differInTarget
    ? `*Only into ${codes([...new Set(having.map(({ to }) => to))])}.* `
    : `*Not from ${codes(lacking.flatMap(({ from }) => from))}.* `;
}
