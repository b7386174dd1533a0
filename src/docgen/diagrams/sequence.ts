/** A path through the lifecycle as a sequence diagram: who acts, what the Host makes, and what it claims. */

import { conditionsOf } from "../../../models/attacker.ts";
import { route } from "../../../models/honest.ts";
import { pathsIn } from "../../../models/language/terms.ts";
import type { Transition } from "../../../models/machine.ts";
import type { Model } from "../../../models/model.ts";
import { arrow, box, svg, text } from "./svg.ts";

const lanes = { Agent: 30, Approver: 96, Host: 316, Store: 536, Tool: 584 };
const [width, top, rowHeight, half] = [612, 56, 44, 96];

/** The diagram of the path that a verdict leads down. */
export function sequence(model: Model, verdict: "allow" | "confirm"): string {
  const path = route(model, verdict);
  const height = top + rowHeight * path.length + 8;
  const lifelines = Object.entries(lanes).flatMap(([party, x]) => [
    `<path class="rule" stroke-dasharray="3 4" d="M${x} 40V${height - 10}"/>`,
    text(x, 28, party, "strong", "middle"),
  ]);
  const rows = path.flatMap((transition, index) => row(model, transition, index));
  return svg(`The ${verdict === "allow" ? "direct" : "confirmed"} path`, width, height, [...lifelines, ...rows]);
}

function row(model: Model, transition: Transition, index: number): string[] {
  const { event, retain, claim, effect } = transition;
  const { number, fields = {} } = model.steps[event] ?? {};
  const y = top + rowHeight * index;
  const [middle, left, right] = [y + 19, lanes.Host - half, lanes.Host + half];
  const inward = (from: number, words: string, classes = ""): string[] => [
    arrow(from, left, middle, classes),
    text(left - 12, middle - 7, words, `small ${classes}`, "end"),
  ];
  const outward = (to: number, words: string, classes = ""): string[] => [
    arrow(right, to, middle, classes),
    text(right + 12, middle - 7, words, `small ${classes}`),
  ];
  const takes = (sort: string): boolean => Object.values(fields).some((field) => field.sort === sort);
  const made = Object.values(retain).flatMap((term) => (term.op === "record" ? [term.kind] : []));
  const read = conditionsOf(transition).flatMap(pathsIn);
  const slots = Object.keys(claim).join(", ");
  return [
    box(left, y, 2 * half, 38, effect ? "good" : "main"),
    text(lanes.Host, y + (made.length > 0 ? 16 : 24), `${number ?? ""} ${event}`.trim(), "strong", "middle"),
    text(lanes.Host, y + 31, made.join(", "), "small faint", "middle"),
    ...(index === 0 ? inward(lanes.Agent, "the call") : []),
    ...(takes("PresentationFacts")
      ? [arrow(left, lanes.Approver, middle), text(left - 12, middle - 7, "every fact, in full", "small", "end")]
      : []),
    ...(takes("Authority") ? inward(lanes.Approver, "an explicit yes", "good") : []),
    ...(index > 0 && read.some(({ root }) => root === "live")
      ? [text(left - 12, middle + 4, "reads policy again", "small faint", "end")]
      : []),
    ...(slots ? outward(lanes.Store, `claims ${slots}`) : []),
    ...(effect ? outward(lanes.Tool, "runs it, once", "good") : []),
  ];
}
