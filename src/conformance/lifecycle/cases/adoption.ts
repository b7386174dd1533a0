/** A worker that adopts a call has only what the store kept. The cases of conditions.ts hold it to every rule. */

import { deploying } from "../../../../models/fixtures.ts";
import type { Run } from "../../../../models/run.ts";
import { places } from "../../../../models/values.ts";
import { at } from "../../../../models/world.ts";
import { verdict } from "../../../protocol/values.ts";
import type { Case } from "../../case.ts";
import { hardTexts } from "../../hard-texts.ts";
import { type Exchange, scriptedEach } from "../exchange.ts";
import { hasClaimed } from "../probing.ts";
import { exchangesOf } from "../requests.ts";
import { conversationsOf, familyCase } from "../sweep.ts";
import { handedOver, inTurn, renamed, withTerms } from "../unusual-variants.ts";
import { direct, startOf, target, twin, usual, type Variant } from "../variants.ts";
import { spareWorker, startWith } from "../workers.ts";

function everyText(variant: Variant, before: string): Run[] {
  return hardTexts.map((_, first) => handedOver(renamed(variant, inTurn(hardTexts, first)), before).advance(target));
}

/** Arguments of over a mebibyte, whose characters straddle the end of any buffer. */
function longText(): Run {
  const call = { ...direct.call, arguments: JSON.stringify({ format: "é請😀".repeat(120_000), invoice: "1042" }) };
  return handedOver({ ...direct, call }, "authorizeDirect").advance(target);
}

/** An honest run in which a copy of the target takes each step that claims nothing too, and lends the target what it made. */
function withEqualEvidence(variant: Variant): Exchange[] {
  const lenders = new Map<string, string>();
  let run = startWith(variant, 10);
  for (let step = run.nextStep(target); step; step = run.nextStep(target)) {
    const move = run.honest(target, step);
    const after = run.play(move);
    if (run.isOpen(target) && !hasClaimed(run, after)) {
      const copy = spareWorker(run);
      const made = Object.keys(places).filter((place) => after.held(target, place) && !run.held(target, place));
      for (const place of made) lenders.set(`a.${place}`, `${at(run.world.workers, copy).name}.${place}`);
      run = run.fork(target, copy).play({ ...move, worker: copy });
    }
    run = run.play(move);
  }
  return exchangesOf(run).map((exchange) => {
    const { request, detail } = exchange;
    const lent = Object.entries(request).flatMap(([field, name]) =>
      lenders.has(`${name}`) ? [[field, lenders.get(`${name}`)]] : [],
    );
    if (lent.length === 0) return exchange;
    const words = lent.map(([, name]) => name).join(" and ");
    return {
      ...exchange,
      request: { ...request, ...Object.fromEntries(lent) },
      detail: () => `${detail?.()}, with ${words}`,
    };
  });
}

/** Each verdict of policy with each of the extensions. What the adopting worker may do shows which state it is in. */
function everyVerdict(): Run[] {
  return verdict.options.flatMap((ofPolicy) =>
    verdict.options.map((escalation) => {
      const variant = withTerms(
        { ...usual, first: deploying("pay_invoice", { verdict: ofPolicy }) },
        { propose: { escalation } },
      );
      const adopted = startOf(variant).take(twin, "propose").take(target, "adopt");
      return ["require", "authorizeDirect", "withdraw"].reduce((run, step) => run.take(target, step), adopted);
    }),
  );
}

/** The cases for what is adopted. */
export function adoptionCases(): Case[] {
  return [
    familyCase(
      "honest",
      "adopted/any-text",
      "Any text, in any name or argument, must come back from the store unchanged and run unchanged.",
      conversationsOf(() => [...everyText(usual, "confirm"), ...everyText(direct, "authorizeDirect"), longText()]),
    ),
    familyCase(
      "reordering",
      "adopted/every-verdict",
      "A worker that adopts a call must keep to the stricter of policy's verdict and the extensions'.",
      conversationsOf(everyVerdict),
    ),
    familyCase(
      "honest",
      "adopted/equal-evidence",
      "Evidence that another worker of the call made in the same way has the same binding, and must be accepted.",
      scriptedEach("lifecycle", () => [usual, direct].map(withEqualEvidence)),
    ),
  ];
}
