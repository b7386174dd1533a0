/** The explorer: puts its parts on the page, and draws them again after each move. */
import { createModel, type ModelSource } from "../../../models/model.ts";
import { at } from "../../../models/world.ts";
import { attackMenu } from "./attacks.ts";
import { compose, type FormDraft } from "./compose.ts";
import { controls, timeline } from "./controls.ts";
import { button, type Content, centre, element, fill } from "./dom.ts";
import { isAsking, parties, personPanel } from "./parties.ts";
import { ExplorerSession } from "./session.ts";
import { openText, pasteBox, share } from "./share.ts";
import { Switches } from "./switches.ts";
import { verdict } from "./verdict.ts";

/** Starts the explorer on a model. The page already holds that model's statechart, inside `#board`. */
export function start(source: ModelSource, searchScript: string): void {
  const root = document.getElementById("board");
  const chart = root?.querySelector(".figure");
  if (!root || !chart) throw new Error("the page has no #board with a statechart in it");

  const session = new ExplorerSession(createModel(source), changed);
  const switches = new Switches(session, source, searchScript);
  const draft: FormDraft = { key: "", step: undefined, values: {} };
  const pasted = pasteBox();
  const tabs: Readonly<Record<string, () => Content>> = {
    Attacks: () => attackMenu(session),
    "By hand": () => compose(session, draft),
    Rules: () => {
      switches.update();
      return switches.content;
    },
    Moves: () => timeline(session),
    Link: () => share(session, pasted),
  };
  let tab = hasPosition() ? "Moves" : "Attacks";

  const top = element("div", { id: "controls" });
  const result = element("div", { id: "verdict", ariaLive: "polite" });
  const tabBar = element("div", { className: "tabs", role: "group", ariaLabel: "Tools" });
  const tool = element("div", { id: "tool" });
  const sides = element("div", { id: "parties" });
  const [aboveResult, belowResult] = [element("div", {}), element("div", {})];
  fill(root, element("div", { id: "play" }, top, aboveResult, result, belowResult, tabBar, tool), chart, sides);
  const hasThreeColumns = matchMedia("(min-width: 1250px)");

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
    // With no column of their own the parties are far down the page, so an open question comes up beside the buttons.
    const nearby = session.past.refused ? belowResult : aboveResult;
    const home = isAsking(session) && !hasThreeColumns.matches ? nearby : sides;
    for (const place of [aboveResult, belowResult, sides])
      fill(place, place === home && personPanel(session), place === sides && parties(session));
    drawTool();
    if (chart) light(chart, session);
  }

  let written = "";
  function changed(): void {
    // While the long list of rules is being replaced the page is short, and the browser would scroll up.
    const { scrollX, scrollY } = window;
    draw();
    scrollTo({ left: scrollX, top: scrollY, behavior: "instant" });
    // A run that is given up keeps its entry in the browser's history, unless the browser has just moved on by itself.
    if (session.left === written && location.hash === written) history.pushState(null, "", session.fragment);
    else history.replaceState(null, "", session.fragment);
    written = location.hash;
    if (tab !== "Rules" && aboveResult.getBoundingClientRect().top < 0) top.scrollIntoView();
  }

  addEventListener("hashchange", () => {
    if (hasPosition()) openText(session, location.hash);
    else if (written) history.replaceState(null, "", written);
  });
  hasThreeColumns.addEventListener("change", draw);
  // typedoc keeps the page hidden until its navigation is ready, and a hidden chart cannot be scrolled.
  new ResizeObserver(() => light(chart, session)).observe(chart);
  if (hasPosition()) openText(session, location.hash);
  else draw();
}

/** Any other fragment, such as a heading's, names a place on the page. */
function hasPosition(): boolean {
  return location.hash.startsWith("#at=");
}

/** Lights the state of the worker in view, and marks those that it has been through. */
function light(chart: Element, session: ExplorerSession): void {
  const current = `state-${session.past.stateOf(session.worker)}`;
  const visited = session.past.played.map(({ before }) => `state-${at(before.workers, session.worker).state}`);
  for (const node of chart.querySelectorAll(".node")) {
    node.classList.toggle("current", node.id === current);
    node.classList.toggle("visited", visited.includes(node.id));
    if (node.id === current) centre(chart, node);
  }
}
