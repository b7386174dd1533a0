/** What came of the last move: which rule refused it and why, or which promise it broke. */

import { type Environment, evaluate, holds } from "../../../models/language/evaluate.ts";
import { order } from "../../../models/language/rules.ts";
import { pathsIn } from "../../../models/language/terms.ts";
import type { Broken } from "../../../models/machine.ts";
import type { Played } from "../../../models/run.ts";
import { isComposite } from "../../../models/values.ts";
import { at, environmentFor, type StepMove, transitionsFor } from "../../../models/world.ts";
import { brokenPromise, invariantNamed } from "../../verify/trace/attack.ts";
import { narrate } from "../../verify/trace/narrate.ts";
import { conditionText, termText } from "../notation.ts";
import { invariantUrl, ruleUrl } from "../site/addresses.ts";
import { type BrokenPromise, brokenPromises } from "./broken.ts";
import { button, type Content, code, element, facts, sentence } from "./dom.ts";
import type { ExplorerSession } from "./session.ts";
import { valueText } from "./values.ts";

/** The card about the last move, and one about each promise that is broken by now. */
export function verdict(session: ExplorerSession): Content {
  const { played } = session.past;
  const last = played.at(-1);
  const broken = brokenPromises(session.past);
  const refused = played.findLastIndex(({ broken }) => broken.length > 0);
  // A success in green, with nothing beside it, would read as if the attack had worked.
  const isAfterRefusal = refused !== -1 && !session.past.refused && broken.length === 0;
  return [
    session.notice && element("p", { className: "notice" }, session.notice),
    broken.map((promise) => brokenCard(session, promise)),
    isAfterRefusal && earlierRefusalCard(session, refused),
    last
      ? moveCard(session, last, isAfterRefusal || broken.length > 0 ? "" : "accepted")
      : card(
          "",
          "Nothing has happened yet",
          paragraph("The agent wants to call a tool. Take the honest steps one by one, or go straight to an attack."),
        ),
  ];
}

function earlierRefusalCard({ past }: ExplorerSession, index: number): HTMLElement {
  const { op, detail, outcome } = narrate(past, at(past.played, index));
  return card(
    "held",
    `Move ${index + 1} was refused, and changed nothing`,
    paragraph(code(op), ` ${detail}: ${outcome.replace("refused: ", "")}. No invariant is broken.`),
  );
}

function card(tone: string, title: Content, ...body: Content[]): HTMLElement {
  return element("div", { className: `card ${tone}` }, element("h2", {}, title), body);
}

function paragraph(...content: Content[]): HTMLElement {
  return element("p", {}, content);
}

function ruleLink({ id }: Broken): HTMLElement {
  return element("a", { href: ruleUrl(id) }, code(id));
}

function moveCard(session: ExplorerSession, played: Played, tone: string): HTMLElement {
  const { run } = session;
  const { move, before, broken } = played;
  const { op, detail, outcome } = narrate(run, played);
  const what = paragraph(code(op), ` ${detail}`);
  if (move.move !== "step") return card("", "The world moves", what);
  if (broken.length > 0) return refusalCard(session, played, move, what);
  const excused = run.excused(played);
  const environment = environmentFor(run.world, before, move);
  const transitions = transitionsFor(run.base, at(before.workers, move.worker).state, move.step);
  const taken = transitions.find(({ when }) => holds(when, environment));
  const kept = taken?.rules.filter((rule) => !excused.includes(rule)) ?? [];
  return card(
    excused.length > 0 ? "excused" : tone,
    ["Accepted: ", outcome],
    what,
    paragraph(run.model.steps[move.step]?.summary),
    excused.map((rule) => paragraph(ruleLink(rule), " would have refused this, but it is switched off.")),
    kept.length > 0 &&
      element(
        "details",
        {},
        element("summary", {}, kept.length === 1 ? "1 rule held" : `${kept.length} rules held`),
        kept.map((rule) => paragraph(ruleLink(rule), " ", sentence(rule.statement))),
      ),
  );
}

function refusalCard(session: ExplorerSession, { before, broken }: Played, move: StepMove, what: Content): HTMLElement {
  const { world, without } = session.run;
  const environment = environmentFor(world, before, move);
  const ids = broken.map(({ id }) => id).filter((id) => id !== order.id);
  const { state } = at(before.workers, move.worker);
  return card(
    "refused",
    ["Refused: ", [...new Set(broken.map(({ refusal }) => refusal))].join(", ")],
    what,
    broken.map((rule) => [
      paragraph(ruleLink(rule), " ", sentence(rule.statement)),
      reason(session, rule, environment),
    ]),
    ids.length === 0
      ? paragraph("The state ", code(state), " does not take ", code(move.step), ".")
      : button(
          "excuse",
          `Switch ${ids.length > 1 ? "these rules" : "this rule"} off, and see what gets through`,
          () => {
            session.switchOff([...without, ...ids]);
            document.getElementById("finish")?.focus();
          },
        ),
  );
}

/** A rule's condition, and the value of everything that it read. */
function reason(session: ExplorerSession, { id }: Broken, environment: Environment): Content {
  const condition = session.run.model.rules.find((rule) => rule.id === id)?.holds;
  if (!condition) return undefined;
  const read = new Map(pathsIn(condition).map((path) => [termText(path), evaluate(path, environment)]));
  return element(
    "div",
    { className: "reason" },
    paragraph("It needs ", code(conditionText(condition)), ", but"),
    facts(
      [...read].map(([path, value]) => [
        code(path),
        `is ${isComposite(value) ? valueText(session, value) : JSON.stringify(value)}`,
      ]),
    ),
  );
}

function brokenCard({ run }: ExplorerSession, promise: BrokenPromise): Content {
  const invariant = invariantNamed(run.model, promise.invariant);
  return card(
    "violated",
    ["Invariant broken: ", element("a", { href: invariantUrl(invariant) }, invariant.title)],
    paragraph(promise.how, element("q", {}, sentence(brokenPromise(run.model, promise)))),
  );
}
