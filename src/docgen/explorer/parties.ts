/** The same moment from each side: the person's, the agent's, the Host's and the store's. */
import { isComposite, namesIn, places, type Value } from "../../../models/values.ts";
import { at } from "../../../models/world.ts";
import { parseJson } from "../../protocol/json.ts";
import { breakable, button, type Content, code, element, facts } from "./dom.ts";
import type { ExplorerSession } from "./session.ts";
import { inside, valueText } from "./values.ts";

/** Whether the worker in view waits for its person's answer. */
export function isAsking({ past, worker }: ExplorerSession): boolean {
  return "respond" in (past.model.chart[past.stateOf(worker)]?.on ?? {});
}

/** The person's panel. */
export function personPanel(session: ExplorerSession): HTMLElement {
  return panel("person", "The person sees", person(session));
}

/** One panel for each other party, about the worker in view. */
export function parties(session: ExplorerSession): Content {
  return [
    panel("agent", "The agent sees", agent(session)),
    panel("ran", "What has run", runs(session)),
    panel("retained", `The Host retains, on worker ${session.nameOf(session.worker)}`, retained(session)),
    panel("store", "The store holds, for this call", store(session)),
  ];
}

function panel(id: string, title: string, body: Content): HTMLElement {
  return element("section", { id, className: "panel" }, element("h2", {}, title), body);
}

function nothing(why: string): HTMLElement {
  return element("p", { className: "quiet" }, why);
}

function person(session: ExplorerSession): Content {
  const { past, worker } = session;
  const { context } = at(past.state.workers, worker);
  if (!context.presentation) return nothing(context.challenge ? "A question is waiting to be shown." : "Nothing yet.");
  // What was really shown, which an attack may make another call than the one asked about.
  const shown = inside(context.presentation, "facts");
  const decision = inside(shown, "prospective", "requirement", "decision");
  const text = (value: Value, ...path: string[]): string => valueText(session, inside(value, ...path));
  const honest = isAsking(session) && past.honest(worker, "respond");
  const answer = (id: string, label: string, response: string): Content =>
    honest &&
    button(id, label, () => {
      session.make({ ...honest, submitted: { ...honest.submitted, response } });
      document.getElementById("next")?.focus({ preventScroll: true });
    });
  const isSigned = inside(decision, "policy", "signed") === "yes";
  return element(
    "div",
    { className: "prompt" },
    element("p", {}, `${text(context.presentation, "subject")}, may the agent run `, code(text(decision, "tool")), "?"),
    facts([
      ...argumentRows(text(decision, "arguments")),
      ["Touches", text(decision, "scope", "resources")],
      ["For", `${text(decision, "principal", "subject")} of ${text(decision, "principal", "tenant")}`],
      ["Answer by", `second ${text(shown, "expiresAt")}`],
      ...quorumRows(inside(decision, "policy"), inside(context.endorsement, "signers")),
    ]),
    honest &&
      element(
        "div",
        { className: "row" },
        answer("yes", isSigned ? "Yes, and sign with a passkey" : "Yes", "affirmative"),
        answer("no", "No", "negative"),
        answer("dismiss", "Close", "dismissed"),
      ),
  );
}

/** Who may agree, and who had when this worker took up the call. A single approver needs no such rows. */
function quorumRows(policy: Value, signers: Value): [Content, Content][] {
  const approvers = namesIn(inside(policy, "approvers"));
  if (approvers.length < 2) return [];
  return [
    ["Needs", `${inside(policy, "quorum")} of ${approvers.join(", ")}`],
    ["Agreed so far", namesIn(signers).join(", ") || "nobody"],
  ];
}

function argumentRows(text: string): [Content, Content][] {
  const parsed = parseJson(text);
  if (!parsed.ok || typeof parsed.value !== "object" || parsed.value === null) return [["Arguments", code(text)]];
  return Object.entries(parsed.value).map(([name, value]) => [name, element("b", {}, JSON.stringify(value))]);
}

function agent({ past, worker }: ExplorerSession): Content {
  const { proposal, end, outcome } = at(past.state.store, worker);
  const { call } = at(past.world.workers, worker);
  const waiting = inside(proposal, "verdict") === "confirm" ? "confirmation_required" : undefined;
  const status = outcome ?? (end === "consumed" ? "running" : end) ?? waiting;
  return [
    facts([
      ["It sent", code(`${call.tool} ${call.arguments}`)],
      ["It is told", status ? code(String(status)) : "nothing yet"],
    ]),
    status === waiting && waiting && nothing("No token and no handle: nothing to approve with."),
  ];
}

function runs(session: ExplorerSession): Content {
  const effects = session.past.played.map(({ effect }) => effect).filter(isComposite);
  if (effects.length === 0) return nothing("Nothing.");
  const items = effects.map((run) =>
    element(
      "li",
      {},
      code(`${run.tool} ${run.arguments}`),
      ` on ${valueText(session, inside(run, "scope", "resources"))}`,
    ),
  );
  return element("ol", {}, items);
}

function retained(session: ExplorerSession): Content {
  const { context } = at(session.past.state.workers, session.worker);
  const values = Object.keys(places)
    .map((place) => context[place])
    .filter(isComposite);
  if (values.length === 0) return nothing("Only the call.");
  return values.map((value) => {
    const { kind, ...fields } = value;
    const rows = Object.entries(fields).map(([field, held]) => [field, breakable(valueText(session, held))] as const);
    return element("details", { open: value === values.at(-1) }, element("summary", {}, kind), facts(rows));
  });
}

function store(session: ExplorerSession): Content {
  const slots = Object.entries(at(session.past.state.store, session.worker));
  return facts(
    slots.map(([slot, value]) => [
      slot,
      value === null ? element("span", { className: "quiet" }, "unclaimed") : valueText(session, value),
    ]),
  );
}
