/** The model's terms and conditions, written as a person reads them. spec/lifecycle.md explains the notation. */
import type { Condition, Term } from "../../models/language/terms.ts";

/** Gives a term a shorter text of its own, or leaves it to the notation. */
export type Abbreviate = (term: Term) => string | undefined;

/** A term, such as `min(submitted.expiresAt, now + submitted.maxLifetime)`. */
export function termText(term: Term, abbreviate?: Abbreviate): string {
  const text = (part: Term): string => abbreviate?.(part) ?? termText(part, abbreviate);
  switch (term.op) {
    case "constant":
      return JSON.stringify(term.value);
    case "path":
      return [term.root, ...term.path].join(".");
    case "record": {
      const fields = Object.entries(term.fields).map(([name, value]) => `${name}: ${text(value)}`);
      return `${term.kind}(${fields.join(", ")})`;
    }
    case "plus":
      return `${text(term.left)} + ${text(term.right)}`;
    case "min":
      return `min(${text(term.left)}, ${text(term.right)})`;
    case "including":
      return `${text(term.left)} ∪ {${text(term.right)}}`;
    case "firstOutside":
      return `first(${text(term.left)} ∖ ${text(term.right)})`;
    case "count":
      return `count(${text(term.of)})`;
  }
}

const signs = { same: "=", before: "<", notAfter: "≤", among: "∈" } as const;

/** A condition, such as `now < retained.challenge.expiresAt`. */
export function conditionText(condition: Condition): string {
  switch (condition.op) {
    case "all":
    case "any": {
      const parts = partsOf(condition, condition.op);
      if (parts.length === 0) return condition.op === "all" ? "always" : "never";
      if (parts.length === 1) return parts.map(conditionText).join("");
      return membership(condition, "∈") ?? parts.map(grouped).join(condition.op === "all" ? " and " : " or ");
    }
    case "not": {
      const { of } = condition;
      if (of.op === "same") return `${termText(of.left)} ≠ ${termText(of.right)}`;
      if (of.op === "among") return `${termText(of.left)} ∉ ${termText(of.right)}`;
      return membership(of, "∉") ?? (of.op === "happened" ? `not ${conditionText(of)}` : `not (${conditionText(of)})`);
    }
    case "happened":
      return `happened ${termText(condition.fact)}`;
    default:
      return `${termText(condition.left)} ${signs[condition.op]} ${termText(condition.right)}`;
  }
}

/** The conditions that must all hold for this one to. */
export function conjuncts(condition: Condition): Condition[] {
  return partsOf(condition, "all");
}

function partsOf(condition: Condition, op: "all" | "any"): Condition[] {
  if ((condition.op !== "all" && condition.op !== "any") || condition.op !== op) return [condition];
  return condition.of.flatMap((part) => (membership(part, "∈") ? [part] : partsOf(part, op)));
}

function grouped(condition: Condition): string {
  const compound = (condition.op === "all" || condition.op === "any") && !membership(condition, "∈");
  return compound ? `(${conditionText(condition)})` : conditionText(condition);
}

/** `x ∈ {a, b}`, if the condition is a choice among values of one term. */
function membership(condition: Condition, sign: "∈" | "∉"): string | undefined {
  if (condition.op !== "any" || condition.of.length < 2) return undefined;
  const equations = condition.of.flatMap((part) => (part.op === "same" ? [part] : []));
  const [subject, ...others] = new Set(equations.map(({ left }) => termText(left)));
  if (equations.length < condition.of.length || others.length > 0) return undefined;
  return `${subject} ${sign} {${equations.map(({ right }) => termText(right)).join(", ")}}`;
}
