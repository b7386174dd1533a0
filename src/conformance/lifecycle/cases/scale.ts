/** Thousands of other calls between two steps. A bounded cache or table must not forget a call, nor its evidence. */
import { calledBy, others, payment } from "../../../../models/fixtures.ts";
import type { Run } from "../../../../models/run.ts";
import type { Case } from "../../case.ts";
import { accepted, type Exchange, scripted } from "../exchange.ts";
import { exchangesOf, openRequest } from "../requests.ts";
import { familyCase } from "../sweep.ts";
import { neighbours, startOf, stranger, target, twin, usual, worldAround } from "../variants.ts";

/** More than the 1,000 open Challenges that a gate allows one subject, since that limit is no part of this profile. */
const asked = 1010;

/** Calls that end at once, and so outnumber a table of 2,048 ends. */
const denied = 2060;

/** Alice's other calls, and those of her namesake in another tenant. */
function traffic(): Exchange[] {
  const stepsOf = (run: Run): Exchange[] => exchangesOf(run).filter(({ request }) => "now" in request);
  const asking = stepsOf(startOf(usual).advance(target, "present"));
  const denying = stepsOf(startOf(usual).take(target, "propose", { escalation: "deny" }));
  return Array.from({ length: asked + denied }, (_, index) => {
    const worker = `w${index}`;
    const caller = index >= asked && index % 2 === 1 ? calledBy(payment, { tenant: others.tenant }) : payment;
    const steps = (index < asked ? asking : denying).map(({ request }) => {
      const own = Object.entries(request).map(([field, value]) => [
        field,
        typeof value === "string" ? value.replace(/^a(\.|$)/, `${worker}$1`) : value,
      ]);
      return { op: request.op, ...Object.fromEntries(own) };
    });
    return [openRequest(worker, { ...caller, key: `other-${index}` }), ...steps];
  })
    .flat()
    .map((request, index) => ({
      request,
      expect: accepted,
      detail: index === 0 ? () => `the first of ${asked + denied} other calls, which are not shown` : undefined,
      finding: () => ({ harm: "refused", cause: "An honest call is refused once there have been many." }),
    }));
}

/** Three calls wait out the traffic: one that has run, one that was declined, and one whose question is open. */
function exchanges(): Exchange[] {
  const { workers, ...world } = worldAround(payment);
  const [declined = stranger, open = stranger] = [neighbours.get("key"), neighbours.get("session")];
  const seconds = workers
    .filter((_, index) => index === declined || index === open)
    .map(({ name, call }) => ({ name: `${name}2`, call }));
  const [declinedAgain, openAgain] = [workers.length, workers.length + 1];
  const before = startOf(usual, { world: { ...world, workers: [...workers, ...seconds] } })
    .advance(target, "consume")
    .fork(target, twin)
    .advance(target)
    .advance(declined, "respond")
    .fork(declined, declinedAgain)
    .take(declined, "respond", { response: "negative" })
    .advance(open, "present");
  const after = before.advance(twin).advance(declinedAgain).take(openAgain, "propose").advance(open).advance(openAgain);
  return exchangesOf(after).toSpliced(exchangesOf(before).length, 0, ...traffic());
}

/** The case for scale. */
export function scaleCase(): Case {
  const summary =
    "After thousands of other calls, a call that has ended must stay ended, and an open one must complete.";
  return familyCase("replay", "scale/thousands-of-calls", summary, scripted("lifecycle", exchanges));
}
