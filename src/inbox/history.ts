/** The questions that are closed, with what became of each call. */
import { oneLine } from "../host/presentation/labels.ts";
import { preview } from "./card.ts";
import { html, time } from "./html.ts";
import { failures, nextPages, page } from "./page.ts";
import { stateOf, versionOf } from "./state.ts";
import { fromGates, link, type Visit } from "./visit.ts";

export async function historyPage(visit: Visit): Promise<Response> {
  const pages = await fromGates(visit, (human, after) => human.calls(visit.by, { open: false, limit: 50, after }));
  const calls = pages.found.flatMap(({ gate, calls }) => calls.map((call) => ({ gate, ...call })));
  const rows = calls
    .sort((one, other) => other.at - one.at)
    .map((call) => {
      const { gate, id, title, params, at } = call;
      const { tone, label } = stateOf(call, visit.by.subject);
      return html`<li><a href="${link(visit, "call", { gate, id })}">${oneLine(title)}</a>
<span class="badge ${tone}">${label}</span>${preview(params)}
<p class="gate">${!versionOf(call) && time(at)}${gate && html`From <bdi>${gate}</bdi>`}</p></li>`;
    });
  const empty = html`<p class="empty">Questions that have been answered, or have expired, are listed here.</p>`;
  const list = rows.length > 0 ? html`<ol class="rows">${rows}</ol>` : pages.failed.length === 0 && empty;
  const content = [failures(pages), list, nextPages(visit, "history", "Older calls", pages)];
  return page(visit, { title: "History", tab: "history" }, content);
}
