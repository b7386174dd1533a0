/** The statechart, laid out by Graphviz. Each state is a `g` whose id is `state-NAME`, so that the explorer can light it. */

import { instance } from "@viz-js/viz";
import { route } from "../../../models/honest.ts";
import { type Branch, nested, type StateNode } from "../../../models/machine.ts";
import type { Model } from "../../../models/model.ts";
import { outline } from "../outline.ts";
import { svg, text } from "./svg.ts";

const style = `
.diagram .node path{fill:var(--wash);stroke:var(--faint)}
.diagram .node.spine path{fill:var(--main-wash);stroke:var(--main)}
.diagram .node.ended path{fill:var(--ground);stroke:var(--faint);stroke-width:2.2}
.diagram .edge path{stroke:var(--faint)}.diagram .edge polygon{stroke:var(--faint);fill:var(--faint)}
.diagram .edge.spine path{stroke:var(--main);stroke-width:1.5}.diagram .edge.spine polygon{stroke:var(--main);fill:var(--main)}
.diagram .edge text,.diagram .cluster text{fill:var(--faint)}.diagram .edge.spine text{fill:var(--ink)}
.diagram .cluster path{stroke:var(--line);stroke-width:1.4}`;

/** The chart of a model, as an SVG document. */
export async function statechart(model: Model): Promise<string> {
  const drawn = (await instance()).renderString(dot(model), { format: "svg_inline" });
  const [, width = "0", height = "0"] = /viewBox="\S+ \S+ (\S+) ([^"]+)"/.exec(drawn) ?? [];
  const graph = drawn
    .slice(drawn.indexOf("<g "), drawn.lastIndexOf("</svg>"))
    .replace(/<!--.*?-->\n|<title>.*?<\/title>\n/g, "");
  const [across, down] = [Math.ceil(Number(width)), Math.ceil(Number(height))];
  const legend = [
    "A heavy outline is an end. An arrow from a frame leaves each state in it.",
    ...shortcuts(model).map(({ event }) => `A worker can also reach each state marked • by ${event}.`),
  ];
  const lines = [...new Set(legend)].map((line, index) => text(12, down + 12 + 17 * index, line, "faint small"));
  return svg("The statechart of one lifecycle", across, down + 8 + 17 * lines.length, [graph, ...lines], style);
}

/** Branches that jump from the start into the middle. Drawn as arrows, they would cross everything. */
function shortcuts(model: Model): Branch[] {
  const [initial] = Object.keys(model.chart);
  return outline(model)
    .filter(({ number }) => number === undefined)
    .flatMap(({ branches }) => branches.filter(({ from }) => from.join() === initial));
}

function dot(model: Model): string {
  const id = JSON.stringify;
  const titles = new Map(outline(model).map(({ name, title }) => [name, title.replace(". ", " ")]));
  const jumps = shortcuts(model);
  const spine = route(model, "confirm");
  const onSpine = (state: string): boolean => spine.some(({ from, to }) => from === state || to === state);

  const nodes = Object.entries(model.chart).map(([state, { tags }]) => {
    const label = jumps.some(({ to }) => to === state) ? `${state} •` : state;
    const classes = [...tags, onSpine(state) ? "spine" : ""].join(" ");
    return `${id(state)} [id=${id(`state-${state}`)} label=${id(label)} class=${id(classes)} ${onSpine(state) ? "group=spine" : ""}]`;
  });

  // A compound state that takes no step, such as `ended`, needs no frame.
  const frames = (states: Readonly<Record<string, StateNode>>): string[] =>
    Object.entries(states).flatMap(([name, { on, states: inner }]) => {
      if (!inner) return [id(name)];
      const isFramed = Object.keys(on).length > 0;
      return isFramed ? [`subgraph cluster_${name} { label=${id(name)}`, ...frames(inner), "}"] : frames(inner);
    });

  // Graphviz starts the arrow from a frame at a node within it.
  const lastLeaf = ([name, { states }]: [string, StateNode]): string =>
    Object.entries(states ?? {})
      .map(lastLeaf)
      .at(-1) ?? name;
  const edges = (states: Readonly<Record<string, StateNode>>): string[] =>
    Object.entries(states).flatMap(([name, node]) => {
      const tail = lastLeaf([name, node]);
      const taken = Object.entries(node.on).filter(([event]) => !jumps.some((jump) => jump.event === event));
      const arrows = taken.flatMap(([event, transitions]) =>
        transitions.map(({ target }) => {
          const main = spine.some((step) => step.from === name && step.to === target && step.event === event);
          // An arrow that joins the main path part way must not pull its own state down beside that point.
          const joins = !main && onSpine(target) && target !== name;
          const more = [
            joins && "constraint=false",
            main && "class=spine weight=50",
            node.states && `ltail=cluster_${name}`,
          ].filter(Boolean);
          return `${id(tail)} -> ${id(target)} [label=${id(` ${titles.get(event)} `)} ${more.join(" ")}]`;
        }),
      );
      return [...edges(node.states ?? {}), ...arrows];
    });

  const tree = nested(model.chart);
  return `digraph {
    graph [compound=true bgcolor=transparent ranksep=0.1 nodesep=0.14 pad=0.15 fontname=Helvetica fontsize=13 labeljust=r style="rounded,dashed"]
    node [shape=box style=rounded fontname=Helvetica fontsize=14 height=0.34 width=0.6 margin="0.1,0.03"]
    edge [fontname=Helvetica fontsize=13 arrowsize=0.6]
    ${[...nodes, ...frames(tree), ...edges(tree)].join("\n")}
  }`;
}
