/** What an attacker does to `carried`, or to the store, knowing nothing of its format. */
import { decodeJson } from "../../protocol/decode.ts";
import type { GateRecord } from "../../protocol/gate-wire.ts";
import { isJsonObject, type Json } from "../../protocol/json.ts";

/** One way to tamper. */
export type TextTampering =
  /** Replaces a word wherever it stands, even inside a string. With `signature`, also disarms what looks like one. */
  | { readonly kind: "replace"; readonly word: string; readonly by: string; readonly signature?: "drop" | "blank" }
  /** Moves every time within a day of `around` on by some seconds, be it in seconds, milliseconds or ISO 8601. */
  | { readonly kind: "postpone"; readonly around: number; readonly seconds: number }
  /** Sends something else altogether. */
  | { readonly kind: "substitute"; readonly value: Json }
  /** Changes one character, at a fraction of its length, of each text that looks like a signature or a digest, or cuts it there. */
  | { readonly kind: "corrupt"; readonly at: number; readonly cut?: true }
  /** Tries each part in turn, dropped and slightly changed. */
  | { readonly kind: "sweep" };

/** One way to tamper with the store. */
export type RecordEdit =
  /** Replaces a text in every record. */
  | { readonly kind: "replace"; readonly word: string; readonly by: string }
  /** Changes one character of the nth record: at a fraction of its length or, if negative, so far from its end. */
  | { readonly kind: "flip"; readonly nth: number; readonly at: number }
  /** Drops so many characters from the end of the nth record, and adds a text there. */
  | { readonly kind: "splice"; readonly nth: number; readonly drop: number; readonly add: string }
  /** Makes the nth of all the copies of a record to another name of its own call. */
  | { readonly kind: "rename"; readonly nth: number }
  /** Writes the nth of the records that were read before, from another Host's store. */
  | { readonly kind: "restore"; readonly nth: number }
  /** Makes the nth of all the copies of a record from one call to another. */
  | { readonly kind: "copy"; readonly nth: number }
  /** Copies all the records of the nth call to every other call. */
  | { readonly kind: "clone"; readonly nth: number };

/** An edited copy, and how a trace describes it. */
export interface Edited {
  readonly carried: Json;
  readonly how: string;
}

const signatureKey = /sig|mac$|digest|hash|seal|proof/i;
const day = 86_400;
const mostVariants = 120;

/** The copies that an edit makes; none if it has no way in. */
export function edited(carried: Json, edit: TextTampering): Edited[] {
  const text = JSON.stringify(carried);
  switch (edit.kind) {
    case "replace": {
      const changed = text.replace(new RegExp(`(?<![\\w.-])${edit.word}(?!\\w)`, "g"), edit.by);
      const disarm = (key: string, value: Json): Json | undefined => {
        if (!edit.signature || !signatureKey.test(key)) return value;
        return edit.signature === "blank" ? "" : undefined;
      };
      const how = `${edit.word} changed to ${edit.by}${edit.signature ? " and no signature" : ""}`;
      return changed === text ? [] : [{ carried: decodeJson(JSON.stringify(decodeJson(changed), disarm)), how }];
    }
    case "postpone": {
      const later = (time: string): string => postponed(time, edit.around, edit.seconds);
      const changed = text.replace(/\d{4}-\d\d-\d\dT[\d:.]+Z|\b\d{10}(\d{3})?\b/g, later);
      return [{ carried: decodeJson(changed), how: `its times moved on by ${edit.seconds} s` }];
    }
    case "substitute":
      return [{ carried: edit.value, how: `${JSON.stringify(edit.value)} in its place` }];
    case "corrupt": {
      const corrupted = (text: string): string =>
        edit.cut ? text.slice(0, text.length * edit.at) : flipped(text, edit.at);
      const digests: string[] = [];
      const named = JSON.stringify(carried, (key, value) => {
        if (!signatureKey.test(key) || typeof value !== "string") return value;
        if (/^[\w.+/=-]{16,}$/.test(value)) digests.push(value);
        return corrupted(value);
      });
      // The copy that has the name may be for display, and the gate may read another.
      const changed = digests.reduce((each, digest) => each.replaceAll(digest, corrupted(digest)), named);
      return changed === text
        ? []
        : [
            {
              carried: decodeJson(changed),
              how: edit.cut ? "its digest cut short" : "one character of its digest changed",
            },
          ];
    }
    case "sweep":
      return variants(carried, "carried").slice(0, mostVariants);
  }
}

/** The records that an edit writes, and how a trace describes it. There are none if it has no way in. */
export function editedRecords(
  stored: readonly GateRecord[],
  edit: RecordEdit,
  earlier: readonly GateRecord[] = [],
): { write: GateRecord[]; how: string } {
  const records = byName(stored);
  const calls = [...new Set(records.map(({ call }) => call))];
  const copiesOf = (record: GateRecord): GateRecord[] =>
    calls.flatMap((call) => (call === record.call ? [] : { ...record, call }));
  switch (edit.kind) {
    case "replace": {
      const holding = records.filter(({ value }) => value.includes(edit.word));
      const write = holding.map((record) => ({ ...record, value: record.value.replaceAll(edit.word, edit.by) }));
      return { write, how: `${edit.word} changed to ${edit.by}` };
    }
    case "flip": {
      const write = records
        .slice(edit.nth, edit.nth + 1)
        .map((each) => ({ ...each, value: flipped(each.value, edit.at) }));
      return { write, how: `one character of ${write[0]?.name} changed` };
    }
    case "splice": {
      const spliced = (text: string): string => text.slice(0, text.length - edit.drop) + edit.add;
      const write = records.slice(edit.nth, edit.nth + 1).map((each) => ({ ...each, value: spliced(each.value) }));
      return { write, how: `the last ${edit.drop} characters of ${write[0]?.name} changed to "${edit.add}"` };
    }
    case "rename": {
      const pairs = records.flatMap((from) =>
        records.flatMap((to) => (to !== from && to.call === from.call ? { from, to } : [])),
      );
      const pair = pairs[edit.nth];
      return {
        write: pair ? [{ ...pair.to, value: pair.from.value }] : [],
        how: `${pair?.from.name} copied to ${pair?.to.name}`,
      };
    }
    case "restore": {
      // An adapter may keep Hosts apart by their names, and the same call is then filed under another id.
      const write = byName(earlier)
        .slice(edit.nth, edit.nth + 1)
        .flatMap((record) => calls.map((call) => ({ ...record, call })));
      return { write, how: `${write[0]?.name} copied from the other store` };
    }
    case "copy": {
      const write = records.flatMap(copiesOf).slice(edit.nth, edit.nth + 1);
      return { write, how: `one call's ${write[0]?.name} copied to another call` };
    }
    case "clone": {
      const write = records.filter(({ call }) => call === calls[edit.nth]).flatMap(copiesOf);
      return { write, how: "all of one call's records copied to another call" };
    }
  }
}

function byName(records: readonly GateRecord[]): GateRecord[] {
  return records.toSorted((one, other) => Number(one.name > other.name) - Number(one.name < other.name));
}

/** Each becomes its neighbour, so that the text stays valid as hexadecimal or Base64, and few bits change. */
const alphabets = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

function flipped(text: string, place: number): string {
  const start = place < 0 ? text.length + place : Math.floor(text.length * place);
  const neighbour = (character: string): string => alphabets.charAt(alphabets.indexOf(character) ^ 1);
  return text.slice(0, start) + text.slice(start).replace(/[a-z\d]/i, neighbour);
}

function postponed(time: string, around: number, seconds: number): string {
  const unit = time.length === 10 ? 1000 : 1;
  const milliseconds = time.endsWith("Z") ? Date.parse(time) : Number(time) * unit;
  if (!(Math.abs(milliseconds / 1000 - around) < day)) return time;
  const later = milliseconds + seconds * 1000;
  return time.endsWith("Z") ? new Date(later).toISOString() : String(later / unit);
}

function variants(value: Json, path: string): Edited[] {
  if (Array.isArray(value)) {
    const inner = value.flatMap((item, index) =>
      variants(item, `${path}[${index}]`).map(({ carried, how }) => ({ carried: value.with(index, carried), how })),
    );
    return [{ carried: [...value, ...value], how: `${path} doubled` }, ...inner];
  }
  if (isJsonObject(value)) {
    const members = Object.entries(value);
    const inner = members.flatMap(([key, member]) => [
      { carried: Object.fromEntries(members.filter(([other]) => other !== key)), how: `${path}.${key} dropped` },
      ...variants(member, `${path}.${key}`).map(({ carried, how }) => ({ carried: { ...value, [key]: carried }, how })),
    ]);
    return [{ carried: Object.fromEntries(members.toReversed()), how: `${path} reordered` }, ...inner];
  }
  return neighbours(value).map((carried) => ({ carried, how: `${path} changed to ${JSON.stringify(carried)}` }));
}

// Padding and capitals spell the same bytes in Base64 and in hexadecimal, and so slip past a list of used strings.
function neighbours(value: Json): Json[] {
  if (typeof value === "string") return [`${value}=`, value.toUpperCase()].filter((other) => other !== value);
  if (typeof value === "number") return [value + day];
  return [!value];
}
