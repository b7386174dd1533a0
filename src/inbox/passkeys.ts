/** A person's passkeys, and the enrolment of one more. */
import { hash } from "node:crypto";
import { z } from "zod";
import type { Enrolment, NewCredential, Passkeys } from "../passkeys/index.ts";
import { html } from "./html.ts";
import { jsonField, Rejection, readForm, redirect } from "./http.ts";
import { notice, page } from "./page.ts";
import { link, type Visit } from "./visit.ts";

function passkeysOf({ passkeys }: Visit): Passkeys {
  if (!passkeys) throw new Rejection(404, "This inbox takes no passkeys.");
  return passkeys;
}

export async function passkeysPage(visit: Visit, problem?: string): Promise<Response> {
  const { tenant, subject } = visit.by;
  const keys = (await passkeysOf(visit).keysOf(visit.by)).map(({ kid }) => kid);
  const user = hash("sha256", JSON.stringify([tenant, subject]), "base64url");
  const count = keys.length === 1 ? "1 passkey" : `${keys.length || "no"} passkeys`;
  const content = html`${problem && notice(html`<strong>The passkey was not added.</strong> `, problem)}
<section class="card"><h2>You have ${count}</h2>
<p>Some calls need a yes that is signed with a passkey, so that your login alone cannot approve them.
${keys.length > 0 ? "To add another, you will also sign with one that you have." : "To add your first, ask an administrator for an invitation."}</p>
<ul>${keys.map((kid) => html`<li>The key whose id starts with <code>${kid.slice(0, 12)}</code></li>`)}</ul>
<form method="post" action="${link(visit, "passkeys")}">
<label>Invitation ${keys.length > 0 && html`<small>only if you have lost your passkeys</small>`}<textarea class="code" name="invitation" rows="1" spellcheck="false" autocapitalize="off" ${keys.length === 0 && "required"}></textarea></label>
<p class="buttons">
<button class="main" data-user="${user}" data-name="${subject}" data-keys="${keys.join(" ")}">Add a passkey</button></p>
<p class="problem" role="alert"></p></form></section>`;
  return page(visit, { title: "Passkeys", tab: "passkeys", status: problem ? 409 : 200 }, content);
}

const enrolmentForm = z.strictObject({
  credential: jsonField<NewCredential>(),
  invitation: z.string().optional(),
  expiresAt: z.coerce.number().optional(),
  signature: jsonField<NonNullable<Enrolment["proof"]>["signature"]>().optional(),
});

export async function enrol(visit: Visit): Promise<Response> {
  const passkeys = passkeysOf(visit);
  const { credential, invitation, expiresAt = 0, signature } = await readForm(visit.request, enrolmentForm);
  const proof = signature && { expiresAt, signature };
  const result = await passkeys.enrol({ by: visit.by, credential, invitation, proof });
  if (result.ok) return redirect(link(visit, "passkeys"));
  if (result.refusal !== "needs_proof") return passkeysPage(visit, result.message);

  const keys = (await passkeys.keysOf(visit.by)).map(({ kid }) => kid);
  if (invitation?.trim()) return passkeysPage(visit, "That invitation is not yours, has expired or has been used.");
  if (keys.length === 0) return passkeysPage(visit, "Your other keys are for another address. Ask for an invitation.");
  const content = html`${signature && notice("That signature did not count, or came too late. Try again.")}
<section class="card"><h2>The new passkey is not added yet</h2><p>${result.message}</p>
<form method="post" action="${link(visit, "passkeys")}">
<input type="hidden" name="credential" value="${JSON.stringify(credential)}">
<input type="hidden" name="expiresAt" value="${result.expiresAt}">
<p class="buttons"><a class="button" href="${link(visit, "passkeys")}">Cancel</a>
<button class="main" data-challenge="${result.challenge}" data-keys="${keys.join(" ")}">Sign with an earlier passkey</button></p>
<p class="problem" role="alert"></p></form></section>`;
  return page(visit, { title: "Confirm the new passkey", tab: "passkeys" }, content);
}
