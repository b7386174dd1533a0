/** The explorer: puts its parts on the page, and draws them again after each move. */
import { createModel, type ModelSource } from "../../../models/model.ts";
import { at } from "../../../models/world.ts";
import { attackMenu } from "./attacks.ts";
import { compose } from "./compose.ts";
import { controls, timeline } from "./controls.ts";
import { button, type Content, centre, element, fill } from "./dom.ts";
import { parties } from "./parties.ts";
import { Session } from "./session.ts";
import { openLink, share } from "./share.ts";
import { Switches } from "./switches.ts";
import { verdict } from "./verdict.ts";

/** Starts the explorer on a model. The page already holds that model's statechart, inside `#board`. */
export function start(source: ModelSource, searchScript: string): void {
  const root = document.getElementById("board");
  const chart = root?.querySelector(".figure");
  if (!root || !chart) throw new Error("the page has no #board with a statechart in it");

  const session = new Session(createModel(source), changed);
  const switches = new Switches(session, source, searchScript);
  const tabs: Readonly<Record<string, () => Content>> = {
    Attacks: () => attackMenu(session),
    "By hand": () => compose(session),
    Rules: () => {
      switches.update();
      return switches.content;
    },
    Moves: () => timeline(session),
    Link: () => share(session),
  };
  let tab = location.hash ? "Moves" : "Attacks";

  const top = element("div", { id: "controls" });
  const result = element("div", { id: "verdict", ariaLive: "polite" });
  const tabBar = element("div", { className: "tabs", role: "group", ariaLabel: "Tools" });
  const tool = element("div", { id: "tool" });
  const sides = element("div", { id: "parties" });
  fill(root, element("div", { id: "play" }, top, result, tabBar, tool), chart, sides);

  function drawTool(): void {
    const choose = (name: string): void => {
      tab = name;
      drawTool();
      tool.scrollTo(0, 0);
    };
    const buttons = Object.keys(tabs).map((name) =>
      Object.assign(
        button(`tab-${name.replace(" ", "-")}`, name, () => choose(name)),
        { ariaPressed: String(name === tab) },
      ),
    );
    fill(tabBar, buttons);
    const { scrollTop } = tool;
    fill(tool, tabs[tab]?.());
    tool.scrollTop = scrollTop;
    const current = tool.querySelector("[aria-current]");
    if (current) centre(tool, current);
  }

  function draw(): void {
    fill(top, controls(session));
    fill(result, verdict(session));
    fill(sides, parties(session));
    drawTool();
    if (chart) light(chart, session);
  }

  function changed(): void {
    draw();
    history.replaceState(null, "", session.fragment);
    if (tab !== "Rules" && result.getBoundingClientRect().top < 0) top.scrollIntoView();
  }

  addEventListener("hashchange", () => openLink(session, location.hash));
  // typedoc keeps the page hidden until its navigation is ready, and a hidden chart cannot be scrolled.
  new ResizeObserver(() => light(chart, session)).observe(chart);
  if (location.hash) openLink(session, location.hash);
  else draw();
}

/** Lights the state of the worker in view, and marks those that it has been through. */
function light(chart: Element, session: Session): void {
  const current = `state-${session.past.stateOf(session.worker)}`;
  const visited = session.past.played.map(({ before }) => `state-${at(before.workers, session.worker).state}`);
  for (const node of chart.querySelectorAll(".node")) {
    node.classList.toggle("current", node.id === current);
    node.classList.toggle("visited", visited.includes(node.id));
    if (node.id === current) centre(chart, node);
  }
}
