/** Each event follows the write that it tells of, once, and no write goes untold unless its worker could not learn of it. */
import type { GateEvent } from "../../../src/host/index.ts";
import { amounts } from "../requests.ts";
import type { Attempt, Facts } from "./facts.ts";

export function judgeEvent(facts: Facts, attempt: Attempt, event: GateEvent): void {
  if (event.type === "refused") return;
  if (event.type === "fault") {
    attempt.reportedFault = true;
    const hasCause = attempt.faults.size > 0 || attempt.ran || attempt.request.on === "another secret";
    facts.demand(hasCause, `a fault was reported where there was none: ${event.message}`);
    return;
  }
  const call = facts.calls[event.call.key in amounts ? event.call.key : "edit"];
  call.id ??= event.call.id;
  facts.demand(event.call.id === call.id, `an event gave ${call.name} another id`);
  if (event.type === "granted" && facts.grants.length > 0) facts.grants.at(-1).id ??= event.grant;

  const { type, approver, by, response, outcome, status } = event as Record<string, never>;
  const told = [call.name, type, approver, by?.subject, response, outcome, status].filter(Boolean).join(" ");
  const place = attempt.owed.findIndex((owed) => owed.event === told);
  facts.demand(place >= 0, `the event "${told}" tells of no write`);
  if (place >= 0) attempt.owed.splice(place, 1);
}

/** Once a request has nothing left to do. */
export function judgeSilence(facts: Facts, attempt: Attempt): void {
  if (attempt.faults.has("death")) return;
  for (const { event, isOptional } of attempt.owed) facts.demand(isOptional, `the event "${event}" was never sent`);
  const isOwed = attempt.faults.has("application") && !attempt.faults.has("abort");
  facts.demand(attempt.reportedFault || !isOwed, "a fault was not reported");
}
