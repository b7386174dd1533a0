/** Switches rules off, and asks the search for an attack on what is left. */

import type { ModelSource } from "../../../models/model.ts";
import { invariantNamed } from "../../verify/trace/attack.ts";
import { outline } from "../outline.ts";
import { exampleRun } from "../stories/world.ts";
import { button, type Content, code, element, fill, sentence } from "./dom.ts";
import type { SearchReport, SearchRequest } from "./search-worker.ts";
import type { ExplorerSession } from "./session.ts";

/** The panel outlives each move, because a search may be running and a filter typed. */
export class Switches {
  readonly content: Content;
  readonly #session: ExplorerSession;
  readonly #source: ModelSource;
  readonly #script: string;
  readonly #actions = element("div", { className: "row" });
  readonly #status = element("div", { id: "search-status", role: "status" });
  readonly #list = element("div", { className: "switches" });
  readonly #filter = element("input", {
    id: "filter",
    type: "search",
    placeholder: "Filter the rules",
    ariaLabel: "Filter the rules",
    oninput: () => this.update(),
  });
  #search: Worker | undefined;
  /** The rules that are off. What a search says holds for those alone. */
  #off = "";

  constructor(session: ExplorerSession, source: ModelSource, searchScript: string) {
    this.#session = session;
    this.#source = source;
    // A page opened from a file may start a worker only from a Blob.
    this.#script = URL.createObjectURL(new Blob([searchScript], { type: "text/javascript" }));
    this.content = [element("div", { className: "pinned" }, this.#actions, this.#status, this.#filter), this.#list];
  }

  update(): void {
    const session = this.#session;
    const { base, without } = session.run;
    if (this.#off !== without.join()) {
      this.#off = without.join();
      this.#stop(this.#search && "The rules changed, so the search was stopped.");
      return;
    }
    fill(
      this.#actions,
      this.#search
        ? button("find", "Stop the search", () => this.#stop("Stopped."))
        : button("find", "Find an attack", () => this.#start(), "primary"),
      button("all-on", "Switch all on", without.length > 0 && (() => session.switchOff([]))),
    );
    const wanted = this.#filter.value.trim().toLowerCase();
    const toggle = (id: string): void =>
      session.switchOff(without.includes(id) ? without.filter((other) => other !== id) : [...without, id]);
    const groups = outline(base).map(({ title, rules }) => {
      const rows = rules
        .filter(({ id, statement }) => `${id} ${statement}`.toLowerCase().includes(wanted))
        .map(({ id, statement }) =>
          element(
            "label",
            {},
            element("input", {
              id: `rule-${id}`,
              type: "checkbox",
              checked: !without.includes(id),
              onchange: () => toggle(id),
            }),
            element("span", {}, code(id), " ", sentence(statement)),
          ),
        );
      return rows.length > 0 && [element("h3", {}, title), rows];
    });
    fill(this.#list, groups.some(Boolean) ? groups : element("p", { className: "quiet" }, "No rule matches."));
  }

  #start(): void {
    const off = this.#session.run.without;
    const worker = new Worker(this.#script);
    this.#search = worker;
    worker.onmessage = ({ data }: MessageEvent<SearchReport>) => this.#hear(data, off);
    worker.onerror = ({ message }) => this.#stop(`The search failed: ${message}`);
    worker.postMessage({ source: this.#source, off } satisfies SearchRequest);
    fill(this.#status, "Searching…");
    this.update();
  }

  #stop(status: Content): void {
    this.#search?.terminate();
    this.#search = undefined;
    fill(this.#status, status);
    this.update();
  }

  #hear(report: SearchReport, without: readonly string[]): void {
    if (!("results" in report)) {
      fill(this.#status, `Searching the world “${report.world}”: ${report.states.toLocaleString("en")} states…`);
      return;
    }
    const { results } = report;
    const states = results.reduce((sum, result) => sum + result.states, 0).toLocaleString("en");
    const last = results.at(-1);
    if (!last?.violations.length) {
      const cut = results.filter(({ complete }) => !complete).length;
      const unfinished = cut > 0 ? `, ${cut} of which were too large to finish here` : "";
      this.#stop(
        `No attack in ${states} states of ${results.length} worlds${unfinished}. A bounded search is not a proof.`,
      );
      return;
    }
    const offers = last.violations.map(({ invariant, trace }) => {
      const { title } = invariantNamed(this.#session.run.base, invariant);
      const open = (): void => {
        const notice = `${trace.length} moves break “${title}”. Step through them with Next.`;
        this.#session.open(exampleRun(this.#session.run.base, without, last.world).playAll(trace), notice, 0);
        document.getElementById("next")?.focus();
      };
      return button(`found-${invariant}`, `“${title}” in ${trace.length} moves`, open);
    });
    this.#stop([`Found after ${states} states. The attacker can break:`, element("div", { className: "row" }, offers)]);
    offers[0]?.click();
  }
}
