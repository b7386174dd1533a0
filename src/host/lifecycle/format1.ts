/** Reads what store format 1 wrote, so that it can be sealed. Those records were signed, and in clear. */
import { isSameMac, labelled, type Secret } from "../../kernel/secret.ts";
import type { Slot, Slots, StoredCall } from "../../stores/store.ts";
import { damaged, editedOrMoved, unknownSecret } from "./seal.ts";

const macLength = 64;

/** A record of format 1 begins with its MAC and its secret's id, as a JSON string. */
const heading = /^[0-9a-f]{64}"/;

/** The record that each one's MAC also covers. */
const follows: Slots = { challenge: "proposal", answer: "challenge" };

/** Whether any record of a call is still in format 1. */
export function isInFormat1({ slots }: StoredCall): boolean {
  return heading.test(slots.proposal ?? slots.end ?? "");
}

/** The indexes that listed all of a Host's calls that were not pruned. */
export function format1Indexes(host: string): string[] {
  return [JSON.stringify(["open", host]), JSON.stringify(["ended", host])];
}

/**
 * The content of each record, and the secret that signed the first.
 *
 * @throws StoreError if a record is not one that this Host wrote in that place.
 */
export function readFormat1(
  host: string,
  secrets: readonly Secret[],
  { id, slots }: StoredCall,
): { readonly secret: Secret; readonly contents: Slots } {
  const secretOf = (slot: Slot): Secret => {
    const secret = secrets.find((each) => slots[slot]?.startsWith(`${JSON.stringify(each.id)}\n`, macLength));
    if (!secret) throw damaged(slot, unknownSecret);
    return secret;
  };
  const contents = Object.entries(slots).map(([slot, text = ""]) => {
    const content = text.slice(text.indexOf("\n") + 1);
    const place = JSON.stringify([host, id, slot, slots[follows[slot] ?? ""]?.slice(0, macLength)]);
    const mac = secretOf(slot).mac(labelled("Record", `${place}\n${content}`));
    if (!isSameMac(text.slice(0, macLength), mac)) throw damaged(slot, editedOrMoved);
    return [slot, content];
  });
  return {
    secret: secretOf(slots.proposal === undefined ? "end" : "proposal"),
    contents: Object.fromEntries(contents),
  };
}
