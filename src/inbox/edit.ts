/** An edit. It starts from the arguments as the agent sent them, since the tool's schema parses them again. */
import { z } from "zod";
import type { AskedCallInFull } from "../host/index.ts";
import { oneLine } from "../host/presentation/labels.ts";
import { escapeTerminal, quote } from "../protocol/escape.ts";
import { isJsonObject, type Json } from "../protocol/json.ts";
import { withheld } from "../protocol/values.ts";
import { callPage, isLate } from "./call.ts";
import { html } from "./html.ts";
import { readForm, redirect } from "./http.ts";
import { gateLabel, notice, page } from "./page.ts";
import { link, targetOf, type Visit } from "./visit.ts";

/** One box of the form. Without a key it holds all the arguments. */
interface Box {
  readonly key?: string;
  readonly isJson: boolean;
  readonly text: string;
}

function boxesOf(args: Json, visit: Visit): Box[] {
  const asJson = (value: Json): Box => ({ isJson: true, text: JSON.stringify(value, null, 2) });
  if (!isJsonObject(args) || visit.query.get("as") === "json") return [asJson(args)];
  return Object.entries(args).map(([key, value]) => {
    // A browser would change a carriage return, and a person would miss what is invisible. JSON spells both out.
    const isPlain = typeof value === "string" && value.split(/[\n\t]/).every((part) => escapeTerminal(part) === part);
    return isPlain ? { key, isJson: false, text: value } : { key, ...asJson(value) };
  });
}

/** The arguments as JSON text, so that the gate can refuse what has two readings. */
function argumentsOf(boxes: readonly Box[]): string {
  if (boxes[0] && boxes[0].key === undefined) return boxes[0].text;
  const members = boxes.map(
    ({ key, isJson, text }) => `${JSON.stringify(key)}:${isJson ? text : JSON.stringify(text)}`,
  );
  return `{${members.join(",")}}`;
}

function isMalformed({ isJson, text }: Box): boolean {
  try {
    if (isJson) JSON.parse(text);
    return false;
  } catch {
    return true;
  }
}

export async function editPage(visit: Visit): Promise<Response> {
  const { target, human } = targetOf(visit);
  const call = await human.call({ id: target.id, by: visit.by });
  return call?.args === undefined
    ? redirect(link(visit, "call", target))
    : form(visit, call, boxesOf(call.args, visit));
}

const editForm = z.object({ digest: z.string() }).catchall(z.string());

export async function edit(visit: Visit): Promise<Response> {
  const { target, human } = targetOf(visit);
  const fields = await readForm(visit.request, editForm);
  const named = { id: target.id, by: visit.by };
  const what = "Your edit";
  const call = await human.call(named);
  if (call?.args === undefined) {
    const isClosed = call?.status !== "confirmation_required";
    const message = isClosed ? "The question is no longer open." : "This call cannot be edited here.";
    return callPage(visit, { what, message, isLate: isClosed });
  }

  const boxes = boxesOf(call.args, visit).map((box, index) => ({ ...box, text: fields[`box${index}`] ?? box.text }));
  const malformed = boxes.find(isMalformed);
  if (malformed) {
    const name = malformed.key === undefined ? "The text" : `The value of ${quote(malformed.key)}`;
    return form(visit, call, boxes, `${name} is not JSON. Write a number as 12.5, and text in double quotes.`);
  }
  const context = await visit.context();
  const result = await human.edit({ ...named, digest: fields.digest, args: argumentsOf(boxes), context });
  if (result.ok !== false) {
    // Policy may put the edit to other people.
    const id = result.approver === visit.by.subject ? result.id : target.id;
    return redirect(link(visit, "call", { ...target, id }));
  }
  if (isLate(result)) return callPage(visit, { what, message: result.message, isLate: true });
  return form(visit, call, boxes, result.message);
}

function form(visit: Visit, call: AskedCallInFull, boxes: readonly Box[], problem?: string): Response {
  const { target } = targetOf(visit);
  const as = visit.query.get("as") === "json" ? "json" : "";
  const inputs = boxes.map(({ key, isJson, text }, index) => {
    const name = html`<bdi>${key ?? "All the arguments"}</bdi>`;
    if (!isJson && text === withheld) return html`<p>${name} <small>is secret, and stays as it is.</small></p>`;
    const rows = Math.min(20, text.split("\n").length + Math.floor(text.length / 80));
    // A browser drops the first line break of a textarea.
    return html`<label>${name} ${isJson && html`<small>JSON</small>`}<textarea class="code" name="box${index}" rows="${rows}" spellcheck="false" autocapitalize="off">\n${text}</textarea></label>`;
  });
  const title = `Edit: ${oneLine(call.title)}`;
  const other = html`<a href="${link(visit, "edit", { ...target, as: as ? "" : "json" })}">${as ? "Start again, field by field" : "Start again as JSON, to add or remove an argument"}</a>`;
  const content = html`${problem && notice(html`<strong>The edit was refused.</strong> `, problem)}
<section class="card">${gateLabel(target.gate)}<h2>${title}</h2>
<p class="hint">These are the arguments as the agent sent them. The edit replaces this call, and then needs its own yes.</p>
<form method="post" action="${link(visit, "edit", { ...target, as })}"><input type="hidden" name="digest" value="${call.prompt.digest}">${inputs}
<p class="buttons"><a class="button" href="${link(visit, "call", target)}">Cancel</a><button class="main">Replace the call</button></p>
</form></section><p class="links">${other}</p>`;
  return page(visit, { title, status: problem ? 422 : 200 }, content);
}
