/** Moving through a run: the buttons, the choice of worker, and the list of moves. */
import { liveFor } from "../../../models/tools.ts";
import { equal } from "../../../models/values.ts";
import { at } from "../../../models/world.ts";
import { narrate, narrateNext, workersInWords } from "../../verify/trace/narrate.ts";
import { exampleRun } from "../stories/world.ts";
import { button, type Content, code, element } from "./dom.ts";
import type { ExplorerSession } from "./session.ts";

/** The workers, the clock, and the buttons that go back and forth. */
export function controls(session: ExplorerSession): Content {
  const { past, cursor, next } = session;
  const workers = past.world.workers.map(({ name, call }, index) => {
    const twin = past.world.workers.slice(0, index).some((other) => equal(other.call, call));
    const { resources } = liveFor(call, at(past.world.deployments, 0)).scope;
    const about = twin ? `another worker on ${resources}` : `${call.tool} on ${resources}, at ${call.host}`;
    return element("option", { value: String(index) }, `${name}: ${about} (${past.stateOf(index)})`);
  });
  const onchange = (): void => session.look(menu.selectedIndex);
  const menu = element("select", { id: "worker", value: String(session.worker), onchange }, workers);
  const nextName = next && narrateNext(past, next).op;
  const isAfterAttack = past.refused && cursor === session.run.played.length;
  const { left } = session;
  const restart = (): void => session.open(exampleRun(past.base, past.without));
  return [
    element(
      "div",
      { className: "row viewpoint" },
      element("label", { htmlFor: "worker" }, "Worker"),
      menu,
      element("span", { id: "clock" }, `second ${past.state.now}`),
    ),
    element(
      "div",
      { className: "row" },
      button("back", "Back", cursor > 0 && (() => session.go(cursor - 1))),
      button("next", nextName ? `Next: ${nextName}` : "No step left", next && (() => session.advance()), "primary"),
      button("finish", isAfterAttack ? "Finish honestly" : "To the end", next && (() => session.finish())),
      button("restart", "Restart", restart),
      left && button("return", "Earlier run", () => session.restore(left)),
    ),
    past.without.length > 0 &&
      element(
        "div",
        { className: "row off" },
        "Switched off:",
        past.without.map((id) =>
          Object.assign(
            button(`on-${id}`, `${id} ×`, () => session.switchOff(past.without.filter((other) => other !== id))),
            { ariaLabel: `Switch ${id} on` },
          ),
        ),
      ),
  ];
}

/** The run's moves, each a button that goes there. */
export function timeline(session: ExplorerSession): Content {
  const { run } = session;
  const items = run.played.map((played, index) => {
    const { broken, violations } = played;
    const { op, detail, outcome } = narrate(run, played);
    const tones = [
      broken.length > 0 && "refused",
      run.excused(played).length > 0 && "excused",
      violations.length > 0 && "violated",
      index >= session.cursor && "ahead",
    ];
    const label = [
      element("span", {}, String(index + 1)),
      element("span", {}, code(op), ` ${detail}`),
      element("span", {}, violations.length > 0 ? `${outcome}; invariant broken` : outcome),
    ];
    const go = button(`move-${index + 1}`, label, () => session.go(index + 1), tones.filter(Boolean).join(" "));
    return element("li", {}, Object.assign(go, { ariaCurrent: index + 1 === session.cursor ? "step" : null }));
  });
  return [
    items.length > 0
      ? element("ol", { className: "moves" }, items)
      : element("p", { className: "quiet" }, "No moves yet."),
    element("h3", {}, "The workers and their calls"),
    element(
      "ul",
      { className: "quiet" },
      workersInWords(run.world).map((line) => element("li", {}, line)),
    ),
  ];
}
