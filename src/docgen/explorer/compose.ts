/** The attacker's own hands: any step with any evidence, the clock, deploys, forks and replays. */
import { options, worldMoves } from "../../../models/attacker.ts";
import { equal, isComposite, type Value } from "../../../models/values.ts";
import { at, type Move, type StepMove } from "../../../models/world.ts";
import { evidenceInWords, narrateNext, valueInWords } from "../../verify/trace/narrate.ts";
import { departures, isNamed } from "../../verify/trace/serialize.ts";
import { button, type Content, code, element, fill, sentence } from "./dom.ts";
import type { ExplorerSession } from "./session.ts";

/** What the reader has entered. It stands until the worker in view, or its state, is another. */
export interface FormDraft {
  key: string;
  step: string | undefined;
  values: Record<string, Value>;
}

/** A link holds only whole numbers that JSON can carry. */
const wholeNumber = { type: "number", required: true, min: "-1000000000000", max: "1000000000000" };

function keyOf({ past, worker }: ExplorerSession): string {
  return `${worker} ${past.stateOf(worker)}`;
}

/** The form for a step, and the moves of the world. */
export function compose(session: ExplorerSession, draft: FormDraft): Content {
  const { past, worker } = session;
  if (draft.key !== keyOf(session)) Object.assign(draft, { key: keyOf(session), step: undefined, values: {} });
  const taken = Object.keys(past.model.chart[past.stateOf(worker)]?.on ?? {});
  const others = Object.keys(past.model.steps).filter((step) => !taken.includes(step));
  const group = (label: string, steps: readonly string[]): Content =>
    element(
      "optgroup",
      { label },
      steps.map((step) => element("option", { value: step }, step)),
    );

  const fields = element("div", {});
  const show = (): void => fill(fields, stepForm(session, menu.value, draft));
  const onchange = (): void => {
    Object.assign(draft, { step: menu.value, values: {} });
    show();
  };
  const value = draft.step ?? past.nextStep(worker) ?? taken[0] ?? at(others, 0);
  const menu = element(
    "select",
    { id: "step", value, onchange },
    group("This state takes", taken),
    group("Out of order", others),
  );
  show();
  return [
    element(
      "p",
      { className: "quiet" },
      "You hold every piece of evidence that any worker has made. Walk another worker forward to get more.",
    ),
    field(`Send to worker ${session.nameOf(worker)}`, menu),
    fields,
    element("h3", {}, "Move the world"),
    clock(session),
    element("div", { className: "row" }, otherMoves(session)),
  ];
}

function field(label: Content, control: HTMLElement, hint?: Content): HTMLElement {
  return element(
    "div",
    { className: "field" },
    element("label", { htmlFor: (control.querySelector("select") ?? control).id }, label),
    control,
    hint && element("small", {}, hint),
  );
}

function stepForm(session: ExplorerSession, step: string, draft: FormDraft): HTMLElement {
  const { past, worker } = session;
  const offered = options(past.model, past.world, past.state, worker, step);
  const controls = Object.entries(past.model.steps[step]?.fields ?? {}).map(([name, { sort, meaning }]) => {
    const values = offered[name]?.length ? offered[name] : [null];
    const [id, { [name]: chosen = at(values, 0) }] = [`field-${name}`, draft.values];
    if (sort === "time" || sort === "integer") {
      const input = element("input", { id, ...wholeNumber, value: String(chosen ?? 0) });
      return { name, meaning, control: input, read: (): Value => input.valueAsNumber };
    }
    if (sort === "name") return { name, meaning, ...nameControl(id, values, chosen) };
    const move: StepMove = { move: "step", worker, step, submitted: {} };
    const listed = values.some((value) => equal(value, chosen)) ? values : [...values, chosen];
    const menu = element(
      "select",
      { id, selectedIndex: listed.findIndex((value) => equal(value, chosen)) },
      listed.map((value) => element("option", {}, label(session, move, name, value))),
    );
    return { name, meaning, control: menu, read: (): Value => listed[menu.selectedIndex] ?? null };
  });
  const oninput = ({ target }: Event): void => {
    const entered = controls.find(({ control }) => target instanceof Node && control.contains(target));
    if (entered) draft.values[entered.name] = entered.read();
  };
  const onsubmit = (event: Event): void => {
    event.preventDefault();
    const submitted = Object.fromEntries(controls.map(({ name, read }) => [name, read()]));
    const key = keyOf(session);
    session.make({ move: "step", worker, step, submitted });
    // The form now holds the next honest step, which a second Enter must not send.
    if (keyOf(session) !== key) document.getElementById("step")?.focus({ preventScroll: true });
  };
  return element(
    "form",
    { oninput, onsubmit },
    controls.map(({ name, meaning, control }) => field(code(name), control, sentence(meaning))),
    element("button", { id: "send", className: "primary" }, `Send ${step}`),
  );
}

/** A menu of the names on offer. Its last choice puts a box for any other beside it. */
function nameControl(id: string, values: readonly Value[], chosen: Value): { control: HTMLElement; read: () => Value } {
  const index = values.findIndex((value) => equal(value, chosen));
  const isOther = (): boolean => menu.selectedIndex === values.length;
  const typed = element("input", { id: `${id}-other`, ariaLabel: "Another name", hidden: index !== -1 });
  if (index === -1) typed.value = String(chosen);
  const onchange = (): void => {
    typed.hidden = !isOther();
    typed.focus();
  };
  const menu = element(
    "select",
    { id, onchange, selectedIndex: index === -1 ? values.length : index },
    [...values.map(valueInWords), "something else…"].map((words) => element("option", {}, words)),
  );
  const control = element("div", { className: "either" }, menu, typed);
  return { control, read: () => (isOther() ? typed.value : (values[menu.selectedIndex] ?? null)) };
}

function label({ past }: ExplorerSession, move: StepMove, name: string, value: Value): string {
  const given = departures(past, past.state, { ...move, submitted: { [name]: value } })[name];
  if (given !== undefined) return isNamed(given) ? evidenceInWords(given) : valueInWords(given);
  const isEvidence = isComposite(value) && Object.values(value).some(isComposite);
  return `${isEvidence ? "its own" : valueInWords(value)} (honest)`;
}

function clock(session: ExplorerSession): HTMLElement {
  const { now } = session.past.state;
  const later = session.run.world.times.find((time) => time > now) ?? now + 1;
  const input = element("input", { id: "time", ...wholeNumber, value: String(later) });
  const onsubmit = (event: Event): void => {
    event.preventDefault();
    session.make({ move: "tick", now: input.valueAsNumber });
  };
  return element(
    "form",
    { className: "row", onsubmit },
    element("label", { htmlFor: "time" }, "Set the clock to second"),
    input,
    element("button", { id: "tick" }, "Set"),
  );
}

function otherMoves(session: ExplorerSession): Content {
  const { past } = session;
  const offer = (id: string, verb: string, move: Move): Content => {
    const { op, detail } = narrateNext(past, move);
    return button(id, `${verb}${op} ${detail}`, () => session.make(move));
  };
  const last = past.played.findLast(({ move, broken }) => move.move === "step" && broken.length === 0)?.move;
  return [
    worldMoves(past.model, past.world, past.state).map((move) => {
      if (move.move === "deploy") return offer(`deploy-${move.deployment}`, "", move);
      return move.move === "fork" && offer(`fork-${move.from}-${move.to}`, "", move);
    }),
    last?.move === "step" && offer("replay", "replay ", { ...last, worker: session.worker }),
  ];
}
