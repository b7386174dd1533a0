/** The open questions, as a page and as the list by which its script keeps it up to date. */
import type { AskedPage } from "../host/index.ts";
import { listCard } from "./card.ts";
import { html } from "./html.ts";
import { jsonResponse } from "./http.ts";
import { failures, nextPages, page } from "./page.ts";
import { awaits, versionOf } from "./state.ts";
import { type FromGates, fromGates, link, type Visit } from "./visit.ts";

/** How many questions of each gate a page has. */
const limit = 50;

function listOpen(visit: Visit): Promise<FromGates<AskedPage>> {
  return fromGates(visit, (human, after) => human.calls(visit.by, { open: true, limit, after }));
}

export async function questionsPage(visit: Visit): Promise<Response> {
  const { by } = visit;
  const pages = await listOpen(visit);
  const listed = pages.found
    .flatMap(({ gate, calls }) => calls.map((call) => ({ gate, ...call, isAwaited: awaits(call, by.subject) })))
    .sort((one, other) => Number(other.isAwaited) - Number(one.isAwaited) || one.at - other.at);
  const cards = await Promise.all(
    listed.map(async ({ gate, id }) => {
      const call = await visit.gates.get(gate)?.human.call({ id, by });
      return call && listCard(visit, gate, call);
    }),
  );
  const isFirstPage = !visit.query.has("after");
  const empty = html`<p class="empty"><strong>Nothing waits for your answer.</strong> New questions appear here.</p>`;
  const content = html`${failures(pages)}<div id="${isFirstPage ? "questions" : "later"}">${cards}</div>
${pages.failed.length === 0 && empty}${nextPages(visit, "", "More questions", pages)}`;
  return page(visit, { title: "Questions", tab: "" }, content);
}

export async function openQuestions(visit: Visit): Promise<Response> {
  const { found, failed } = await listOpen(visit);
  const calls = found.flatMap(({ gate, calls }) =>
    calls.map((call) => ({
      source: link(visit, "card", { gate, id: call.id }),
      version: versionOf(call),
      isAwaited: awaits(call, visit.by.subject),
    })),
  );
  return jsonResponse({ calls, hasMore: found.some(({ next }) => next), isComplete: failed.length === 0 });
}
