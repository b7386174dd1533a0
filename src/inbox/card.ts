/** One call on a page: where it stands, what it would do, and what this person can do about it. */
import { type AskedCall, type AskedCallInFull, type History, longestReason, renderHtml } from "../host/index.ts";
import { htmlOfSections } from "../host/presentation/html.ts";
import { oneLine } from "../host/presentation/labels.ts";
import { callSections } from "../host/presentation/sections.ts";
import { escapeTerminal, quote } from "../protocol/escape.ts";
import { isJsonObject, type Json } from "../protocol/json.ts";
import { type Content, Html, html, time } from "./html.ts";
import { gateLabel } from "./page.ts";
import { awaits, type StatusText, stateOf, versionOf } from "./state.ts";
import { link, type Target, type Visit } from "./visit.ts";

/** The most characters of JSON that a prompt may have in a list. A larger one is answered on its own page. */
const largestInList = 20_000;

/** A call in the list of open questions. It has buttons only if all of it is shown. */
export async function listCard(visit: Visit, gate: string, call: AskedCallInFull): Promise<Html> {
  const isAwaited = awaits(call, visit.by.subject);
  if (isAwaited && JSON.stringify(call.prompt).length <= largestInList) return fullCard(visit, gate, call);
  const open = isAwaited ? "This call is long. Read all of it, and answer" : "See the call";
  const address = link(visit, "call", { gate, id: call.id });
  const content = html`<h2>${oneLine(call.title)}</h2>${preview(call.params)}
<p class="links"><a href="${address}">${open}</a></p>`;
  return card(visit, gate, call, content);
}

/** @param reason - What the person had typed, if their answer was refused. */
export async function fullCard(visit: Visit, gate: string, call: AskedCallInFull, reason = ""): Promise<Html> {
  const { prompt, status, id } = call;
  const target = { gate, id };
  if (awaits(call, visit.by.subject)) {
    return card(visit, gate, call, [new Html(renderHtml(prompt)), await answerForm(visit, target, call, reason)]);
  }
  const shown = new Html(htmlOfSections(prompt.title, callSections(prompt)));
  const stop = html`<p class="hint">Once it is approved, the call runs when its agent or the application takes it up again.</p>
${reasonField("Reason, if you take it back", reason)}
<p class="buttons"><button name="response" value="withdraw">Take the call back</button></p>`;
  const canStop = status === "confirmation_required" || status === "ready";
  return card(visit, gate, call, [shown, canStop && form(visit, target, "withdraw", stop)]);
}

/** A card's parts that can change, for the script to put into the card that is on the page. */
export function cardUpdate(visit: Visit, gate: string, call: AskedCallInFull): Promise<Html> {
  return fullCard(visit, gate, { ...call, prompt: { ...call.prompt, fields: [], warnings: [] } });
}

function card(visit: Visit, gate: string, call: AskedCall, content: Content): Html {
  const source = link(visit, "card", { gate, id: call.id });
  return html`<section class="card" aria-label="${oneLine(call.title)}" data-source="${source}" data-version="${versionOf(call)}">
${stateLine(stateOf(call, visit.by.subject))}${gateLabel(gate)}${content}</section>`;
}

export function stateLine({ tone, label, detail }: StatusText): Html {
  return html`<div class="state ${tone}"><strong>${label}</strong><span>${detail}</span></div>`;
}

async function answerForm(visit: Visit, target: Target, call: AskedCallInFull, reason: string): Promise<Html> {
  const { digest, grant, challenge } = call.prompt;
  const keys = challenge ? ((await visit.passkeys?.keysOf(visit.by)) ?? []).map(({ kid }) => kid) : [];
  const sign = html`<button class="yes" name="response" value="affirmative" data-challenge="${challenge}" data-keys="${keys.join(" ")}">Approve with passkey</button>`;
  const enrol = visit.passkeys
    ? html`<a class="button" href="${link(visit, "passkeys")}">Add a passkey to approve</a>`
    : html`<span>This inbox takes no passkeys, so you cannot approve here.</span>`;
  const approve = html`<button class="yes" name="response" value="affirmative">Approve</button>`;
  const offer =
    grant &&
    html`<label class="choice"><input type="checkbox" name="grant"><span>With my yes, also allow later calls like <bdi>${quote(grant.label)}</bdi></span></label>`;
  const edit = call.args !== undefined && html`<a class="button" href="${link(visit, "edit", target)}">Edit</a>`;
  const fields = html`<input type="hidden" name="digest" value="${digest}">${offer}
${reasonField("Reason, if you decline", reason)}
<p class="buttons"><button name="response" value="negative">Decline</button>${edit}${!challenge ? approve : keys.length > 0 ? sign : enrol}</p>`;
  return form(visit, target, "answer", fields);
}

/** Enter in a field presses a form's first button. Here that one sends nothing, so a stray Enter answers nothing. */
function form(visit: Visit, target: Target, kind: string, fields: Html): Html {
  return html`<form method="post" action="${link(visit, "call", target)}" data-kind="${kind}" autocomplete="off"><fieldset>
<button formmethod="dialog" hidden></button>${fields}</fieldset><p class="problem" role="alert"></p></form>`;
}

function reasonField(label: string, reason: string): Html {
  return html`<label>${label}<textarea name="reason" rows="1" placeholder="Optional. The agent reads it." maxlength="${longestReason}">${reason}</textarea></label>`;
}

const longestPreview = { members: 4, text: 60 };

/** Enough of the arguments to tell calls apart. Nothing can be approved beside it. */
export function preview(params: Json): Html {
  const members = isJsonObject(params) ? Object.entries(params) : [["arguments", params] as const];
  const shown = members.slice(0, longestPreview.members).map(([key, value]) => {
    return html`<span><bdi>${clipped(key)}</bdi> <code><bdi>${clipped(JSON.stringify(value))}</bdi></code></span> `;
  });
  return html`<p class="preview">${shown}${members.length > shown.length && "…"}</p>`;
}

function clipped(text: string): string {
  const { text: most } = longestPreview;
  return escapeTerminal(text.length > most ? `${text.slice(0, most).toWellFormed()}…` : text);
}

export function timeline({ entries }: History): Html {
  const items = entries.map(({ at, text }) => html`<li>${time(at)}<span>${text}</span></li>`);
  return html`<section class="timeline"><h2>What happened</h2><ol>${items}</ol></section>`;
}
