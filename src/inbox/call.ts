/** The page of one call, and the answers that are sent from its card. */
import { z } from "zod";
import type { AnswerResult, Refused } from "../host/index.ts";
import { oneLine } from "../host/presentation/labels.ts";
import { quote } from "../protocol/escape.ts";
import type { Assertion } from "../receipts/format.ts";
import { cardUpdate, fullCard, listCard, stateLine, timeline } from "./card.ts";
import { html } from "./html.ts";
import { htmlResponse, jsonField, Rejection, readForm, redirect } from "./http.ts";
import { gateLabel, notice, page } from "./page.ts";
import { stateByStatus, stateOf } from "./state.ts";
import { link, targetOf, type Visit } from "./visit.ts";

const unknownCall = "There is no such call, or it is not one of yours.";

/** Something that a person sent and that changed nothing. */
export interface NotDone extends Pick<Refused, "message"> {
  /** What they sent, such as "Your yes". */
  readonly what: string;
  readonly isLate?: boolean;
  readonly reason?: string | undefined;
}

export async function callPage(visit: Visit, notDone?: NotDone): Promise<Response> {
  const { target, human } = targetOf(visit);
  const { gate, id } = target;
  const { by } = visit;
  const call = await human.call({ id, by });
  const history = await human.history({ id, by });
  if (!history) throw new Rejection(404, unknownCall);

  const state = call ? stateOf(call, by.subject) : stateByStatus(history.status);
  const card = call
    ? await fullCard(visit, gate, call, notDone?.reason)
    : html`<section class="card">${stateLine(state)}${gateLabel(gate)}<h2>A call of ${quote(history.tool)}</h2></section>`;
  const refusal =
    notDone &&
    notice(
      html`<strong>${notDone.what} ${notDone.isLate ? "came too late" : "was not recorded"}.</strong> `,
      notDone.message,
    );
  const { editedTo } = history;
  const edit =
    editedTo &&
    ((await human.history({ id: editedTo, by }))
      ? html`<a href="${link(visit, "call", { gate, id: editedTo })}">See the edit</a>`
      : html`<span>The edit is for other people to answer.</span>`);
  const links = html`<p class="links"><a href="${link(visit, "")}">Back to the questions</a>${edit}</p>`;
  const title = `${state.label}: ${oneLine(call?.title ?? history.tool)}`;
  return page(visit, { title, status: notDone && 409 }, [refusal, links, card, timeline(history)]);
}

/** For the script: a card to add to the list or, `as=update`, what may have changed in one. */
export async function cardFragment(visit: Visit): Promise<Response> {
  const { target, human } = targetOf(visit);
  const request = { id: target.id, by: visit.by };
  const call = await human.call(request);
  if (!call) throw new Rejection(404, unknownCall);
  if (visit.query.get("as") !== "update") return htmlResponse((await listCard(visit, target.gate, call)).text);
  const history = await human.history(request);
  return htmlResponse(html`${await cardUpdate(visit, target.gate, call)}${history && timeline(history)}`.text);
}

const answerForm = z.strictObject({
  response: z.enum(["affirmative", "negative", "withdraw"]),
  digest: z.string().default(""),
  reason: z.string().default(""),
  grant: z.literal("on").optional(),
  signature: jsonField<Assertion>().optional(),
});

const names = { affirmative: "Your yes", negative: "Your no", withdraw: "Your request to take the call back" };

export async function answer(visit: Visit): Promise<Response> {
  const { target, human } = targetOf(visit);
  const { response, digest, reason, grant, signature } = await readForm(visit.request, answerForm);
  const what = names[response];
  // "Yes, but only half" must not count as a yes to the whole.
  if (response === "affirmative" && reason.trim()) {
    const message = "A reason goes only with a no. To approve the call as it is, clear the reason.";
    return callPage(visit, { what, message, reason });
  }

  // Who answers comes from the login, never from the form.
  const named = { id: target.id, by: visit.by };
  let result: AnswerResult;
  if (response === "withdraw") result = await human.withdraw({ ...named, reason });
  else if (response === "negative") result = await human.respond({ ...named, digest, response, reason });
  else result = await human.respond({ ...named, digest, response, signature, grant: grant === "on" });
  if (result.ok) return redirect(link(visit, "call", target));
  return callPage(visit, { what, reason, message: result.message, isLate: isLate(result) });
}

export function isLate({ refusal }: Refused): boolean {
  return refusal === "too_late" || refusal === "challenge_expired";
}
