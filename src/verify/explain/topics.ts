/** Everything in the model that has an id, each with its page of text and its JSON. */
import type { Invariant } from "../../../models/invariants.ts";
import { attacks as attackKinds, order } from "../../../models/language/rules.ts";
import type { Step } from "../../../models/language/steps.ts";
import type { Broken } from "../../../models/machine.ts";
import type { Model } from "../../../models/model.ts";
import { refusals } from "../../protocol/refusals.ts";
import type { RemovalAttack } from "../purposes/classify.ts";
import { attacks, attacksOn, classText, purposes, runOf } from "../purposes/purposes.ts";
import { attackLines, attackRows, invariantNamed } from "../trace/attack.ts";
import { columns, facts, paragraph, section } from "./layout.ts";

/** Something that can be explained. */
export interface Topic {
  /** The names that it answers to. */
  readonly ids: readonly string[];
  /** Its page, as blocks of lines. */
  readonly text: () => string[][];
  /** The rules that it is about. */
  readonly rules: readonly string[];
  /** What its JSON has besides those rules. */
  readonly json: () => object;
}

/** The whole list, then each invariant, rule, step and refusal. */
export function topics(model: Model): Topic[] {
  return [
    overview(model),
    ...model.invariants.map((invariant) => invariantTopic(model, invariant)),
    ...rulesOf(model).map((rule) => ruleTopic(model, rule)),
    ...Object.entries(model.steps).map(([name, step]) => stepTopic(model, name, step)),
    ...Object.entries(refusals).map(([code, meaning]) => refusalTopic(model, code, meaning)),
  ];
}

/** Some rules, as `--format json` gives them. */
export function rulesJson(model: Model, ids: readonly string[]): object[] {
  return rulesOf(model)
    .filter(({ id }) => ids.includes(id))
    .map(({ id, statement, refusal, attack }) => {
      const invariants = [...new Set(attacksOn(id).map(({ invariant }) => invariant))];
      return { id, statement, refusal, attack, shadowed: false, class: "necessary", ...purposes[id], invariants };
    });
}

/** Some rules, one to a line with its statement. */
export function ruleLines(model: Model, ids: readonly string[]): string[] {
  const chosen = rulesOf(model).filter(({ id }) => ids.includes(id));
  const width = Math.max(...chosen.map(({ id }) => id.length)) + 2;
  return chosen.flatMap(({ id, statement }) => paragraph(statement, id.padEnd(width)));
}

function rulesOf(model: Model): Broken[] {
  return [...model.rules, order];
}

function classOf(id: string): string {
  const purpose = purposes[id];
  return purpose ? classText(purpose) : "the shape of the statechart";
}

function overview(model: Model): Topic {
  const rules = rulesOf(model);
  const invariants = model.invariants.map(({ number, id, title }) => [String(number).padStart(2), id, title]);
  return {
    ids: [],
    rules: rules.map(({ id }) => id),
    json: () => ({
      invariants: model.invariants.map(invariantJson),
      refusals: Object.entries(refusals).map(([code, meaning]) => ({ code, meaning })),
    }),
    text: () => [
      section("Invariants", columns(invariants)),
      section("Rules", columns(rules.map(({ id, refusal }) => [id, refusal, classOf(id)]))),
      section("Refusals", columns(Object.entries(refusals))),
      [
        "`countersign explain ID` explains any of these, a step such as `respond`, or a case.",
        "`countersign conform --list` lists the cases.",
      ],
    ],
  };
}

function invariantJson({ number, id, title, statement, clauses, progress }: Invariant): object {
  const parts = [...clauses, ...(progress ? [progress] : [])];
  return { number, id, title, statement, clauses: parts.map(({ name, statement }) => ({ name, statement })) };
}

function invariantTopic(model: Model, invariant: Invariant): Topic {
  const { number, id, title, statement, clauses, progress } = invariant;
  const against = attacks.filter((attack) => attack.invariant === id);
  const shortest = against.toSorted((left, right) => left.script.length - right.script.length).slice(0, 1);
  const rules = [...new Set(against.flatMap((attack) => attack.without))];
  const checks = [
    ...clauses.map((clause) => `At ${clause.on.join(", ")}: ${clause.statement}`),
    ...(progress ? [`In every state: ${progress.statement}`] : []),
  ];
  const unguarded =
    checks.length > 0
      ? "No rule's removal breaks it: it follows from the shape of the statechart."
      : "The model gives the attacker all evidence, so this is judged on a gate: countersign conform --profile gate";
  return {
    ids: [id, String(number)],
    rules,
    json: () => ({ invariants: [invariantJson(invariant)], attacks: shortest.map((it) => attackJson(model, it)) }),
    text: () => [
      section(`Invariant ${number}: ${title} (${id})`, paragraph(statement)),
      section(
        "What is checked",
        checks.flatMap((check) => paragraph(check, "- ")),
      ),
      rules.length > 0 ? section("The rules that it needs", paragraph(rules.join(", "))) : paragraph(unguarded),
      ...shortest.map((attack) => attackText(model, attack)),
    ],
  };
}

function ruleTopic(model: Model, { id, statement, refusal, attack }: Broken): Topic {
  const [purpose, allowed] = [purposes[id], attacksOn(id)];
  const about = {
    refusal: `${refusal}. ${refusals[refusal]}`,
    against: `${attack}. ${attackKinds[attack]}`,
    class: classOf(id),
    "kept for": purpose?.reason,
  };
  const commands = {
    search: purpose && `countersign check --without ${id}`,
    test: purpose?.shadowed ? undefined : `countersign conform --filter ${id} -- ADAPTER`,
  };
  return {
    ids: [id],
    rules: [id],
    json: () => ({ attacks: allowed.map((each) => attackJson(model, each)) }),
    text: () => [
      section(`Rule ${id}`, [...paragraph(statement), "", ...facts(about)]),
      ...allowed.map((each) => attackText(model, each)),
      facts(commands),
    ],
  };
}

function stepTopic(model: Model, name: string, { number, summary, fields }: Step): Topic {
  const transitions = model.transitions.filter(({ event }) => event === name);
  const rules = transitions.flatMap((transition) => transition.rules.map(({ id }) => id));
  const from = [...new Set(transitions.map((transition) => transition.from))];
  const to = [...new Set(transitions.map((transition) => transition.to))];
  return {
    ids: [name],
    rules,
    json: () => ({ steps: [{ name, number, summary, from, to }] }),
    text: () => [
      section(number ? `Step ${number}: ${name}` : `Step ${name}`, [
        ...paragraph(summary),
        "",
        ...facts({ from: from.join(", "), to: to.join(", ") }),
      ]),
      section("What is submitted", columns(Object.entries(fields).map(([field, { meaning }]) => [field, meaning]))),
      section("Rules", ruleLines(model, rules)),
    ],
  };
}

function refusalTopic(model: Model, code: string, meaning: string): Topic {
  const rules = rulesOf(model).flatMap(({ id, refusal }) => (refusal === code ? [id] : []));
  return {
    ids: [code],
    rules,
    json: () => ({ refusals: [{ code, meaning }] }),
    text: () => [
      section(`Refusal ${code}`, paragraph(meaning)),
      rules.length > 0
        ? section("The rules that give it", ruleLines(model, rules))
        : ["No rule of the model gives it: it refuses a call's input, or a call past a limit."],
    ],
  };
}

function attackText(model: Model, attack: RemovalAttack): string[] {
  const { number, title } = invariantNamed(model, attack.invariant);
  return section(
    `Without ${attack.without[0]}, this breaks invariant ${number}: ${title} (world ${attack.world})`,
    attackLines(runOf(model, attack), attack),
  );
}

function attackJson(model: Model, attack: RemovalAttack): object {
  return { ...attack, trace: attackRows(runOf(model, attack), attack) };
}
