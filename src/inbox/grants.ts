/** The standing grants that are in force, each with a button that ends it. */
import type { Grant } from "../host/index.ts";
import { quote } from "../protocol/escape.ts";
import { type Content, type Html, html, time } from "./html.ts";
import { failures, gateLabel, notice, page } from "./page.ts";
import { fromGates, link, targetOf, type Visit } from "./visit.ts";

export async function grantsPage(visit: Visit, outcome?: Content, status?: number): Promise<Response> {
  const all = await fromGates(visit, async (human) => ({ grants: await human.grants(visit.by) }));
  const cards = all.found.flatMap(({ gate, grants }) => grants.map((grant) => card(visit, gate, grant)));
  const empty = html`<p class="empty"><strong>No standing grant is in force.</strong> Some questions offer one: it lets later calls of the same kind run without asking.</p>`;
  const content = [outcome, failures(all), cards.length > 0 ? cards : all.failed.length === 0 && empty];
  return page(visit, { title: "Standing grants", tab: "grants", status }, content);
}

function card(visit: Visit, gate: string, { id, tool, label, principal, by, usesLeft, expiresAt }: Grant): Html {
  return html`<section class="card">${gateLabel(gate)}<h2><bdi>${quote(label)}</bdi></h2>
<p>Allows ${usesLeft} more ${usesLeft === 1 ? "call" : "calls"} of ${quote(tool)} without asking.</p>
<p class="expiry">It ends ${time(expiresAt, "deadline")}.</p>
<p class="hint">For the agent of ${quote(principal.subject)}, in the conversation ${quote(principal.session)}. Granted by ${by.map(quote).join(", ")}.</p>
<form method="post" action="${link(visit, "grants", { gate, id })}"><p class="buttons"><button>Revoke</button></p></form></section>`;
}

export async function revoke(visit: Visit): Promise<Response> {
  const { target, human } = targetOf(visit);
  const grant = (await human.grants(visit.by)).find(({ id }) => id === target.id);
  const result = await human.revoke({ id: target.id, by: visit.by });
  if (!result.ok) return grantsPage(visit, notice(result.message), 409);
  const name = grant ? `The grant for ${quote(grant.label)}` : "The grant";
  return grantsPage(
    visit,
    html`<p class="notice good" role="status">${name} is revoked, and allows no more calls.</p>`,
  );
}
