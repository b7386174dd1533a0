import { canWin, isSameCall, pageOf } from "./rules.ts";
import { digest, encodeKey, type PrunedBatch, pruneBatch, toEntry } from "./sql.ts";
import { type SqliteConnection, text } from "./sqlite-connection.ts";
import { type Bounds, filled, wholeBound } from "./storable.ts";
import type {
  Claim,
  ClaimResult,
  Cursor,
  Entry,
  EntryClaim,
  EntryClaimResult,
  Page,
  Replacement,
  StoredCall,
} from "./store.ts";

type SlotRow = { readonly slot: string; readonly pruned: number; readonly value: string };

/** How many places of an index are fetched at a time. */
const placesAtOnce = 256;

/** A store's operations, for the length of one transaction. */
export class SqliteTables {
  /** How many writes the store has ever had, with those of this transaction. */
  writes: number;
  readonly #sql: SqliteConnection;

  constructor(sql: SqliteConnection, writes: number) {
    this.#sql = sql;
    this.writes = writes;
  }

  claim(claim: Claim): ClaimResult {
    const { id, listing, limit } = claim;
    const rows = this.#sql.all<SlotRow>(`SELECT ${text("slot")}, pruned FROM countersign_slots WHERE id = ?`, id);
    const taken = rows.map(({ slot }) => slot);
    if (!canWin(claim, taken, isPruned(rows))) return { won: false, call: this.read(id) };
    if (limit && this.#isFull(limit)) return { won: false, call: this.read(id), isFull: true };
    if (listing && taken.length > 0) this.#unlist(id);
    this.#write(id, false, claim);
    return { won: true };
  }

  read(id: string): StoredCall {
    const sql = `SELECT pruned, ${text("slot", "value")} FROM countersign_slots WHERE id = ?`;
    const rows = this.#sql.all<SlotRow>(sql, id);
    return { id, pruned: isPruned(rows), slots: Object.fromEntries(rows.map(({ slot, value }) => [slot, value])) };
  }

  list(index: string, bounds: Bounds): Page {
    return pageOf(this.#places(digest(index), bounds), bounds.limit, ({ id }) => this.read(id));
  }

  prune(index: string, before: number): PrunedBatch {
    const sql = `SELECT ${text("id", "value")} FROM countersign_listings CROSS JOIN countersign_slots USING (id)
      WHERE name = ? AND at < ? AND slot = 'end' LIMIT ${pruneBatch}`;
    const finished = this.#sql.all<{ id: string; value: string }>(sql, digest(index), before);
    // The `end` is written anew, because a row that stays in place keeps the page that the others have left.
    for (const { id, value } of finished) this.#rewrite(id, true, { slots: { end: value } });
    const expired = this.#sql.all(
      `DELETE FROM countersign_entries WHERE position IN (
        SELECT position FROM countersign_entries WHERE expiry_name = ? AND expiry_at < ? LIMIT ${pruneBatch}
      ) RETURNING position`,
      digest(index),
      before,
    );
    return { found: Math.max(finished.length, expired.length), pruned: finished.length };
  }

  replace(from: StoredCall, to: Replacement): boolean {
    if (!isSameCall(this.read(from.id), from)) return false;
    this.#rewrite(from.id, from.pruned, to);
    return true;
  }

  claimEntry({ index, key, value, endsWith, expiry }: EntryClaim): EntryClaimResult {
    const place = [digest(index), digest(key)];
    const stored = this.#sql.get<Entry>(
      `SELECT ${text("value")} FROM countersign_entries WHERE name = ? AND key_digest = ?`,
      ...place,
    );
    const ended = this.#sql.get("SELECT 1 FROM countersign_slots WHERE id = ? AND slot = 'end'", endsWith ?? null);
    if (stored || ended) return { won: false, value: stored?.value };
    this.writes++;
    const sql = "INSERT INTO countersign_entries VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)";
    this.#sql.run(
      sql,
      ...place,
      endsWith ?? null,
      encodeKey(key),
      value,
      expiry ? digest(expiry.index) : null,
      expiry?.at ?? null,
    );
    return { won: true };
  }

  /** To SQLite, a negative limit is none. */
  entries(index: string, limit = -1): Entry[] {
    const sql = `SELECT ${text("key", "value")} FROM countersign_entries WHERE name = ? ORDER BY position LIMIT ?`;
    return this.#sql.all<Entry>(sql, digest(index), limit).map(toEntry);
  }

  #isFull({ index, from, most }: NonNullable<Claim["limit"]>): boolean {
    const sql = "SELECT count(*) AS calls FROM (SELECT 1 FROM countersign_listings WHERE name = ? AND at >= ? LIMIT ?)";
    return (
      Number(this.#sql.get<{ calls: number }>(sql, digest(index), wholeBound(from), wholeBound(most))?.calls) >= most
    );
  }

  *#places(name: string, bounds: Bounds): Generator<Cursor & { readonly id: string }> {
    const sql = `SELECT at, position, ${text("id")} FROM countersign_listings
      WHERE name = ? AND (at, position) > (?, ?) AND at < ? ORDER BY at, position LIMIT ?`;
    const count = Math.min(bounds.limit + 1, placesAtOnce);
    for (let after: Cursor | undefined = bounds; after; ) {
      const places: (Cursor & { id: string })[] = this.#sql.all(
        sql,
        name,
        after.at,
        after.position,
        bounds.before,
        count,
      );
      yield* places;
      after = places[count - 1];
    }
  }

  #rewrite(id: string, pruned: boolean, to: Replacement): void {
    this.#sql.run("DELETE FROM countersign_slots WHERE id = ?", id);
    this.#unlist(id);
    this.#write(id, pruned, to);
  }

  #write(id: string, pruned: boolean, { slots, listing }: Replacement): void {
    const position = ++this.writes;
    for (const [slot, value] of filled(slots)) {
      this.#sql.run("INSERT INTO countersign_slots VALUES (?, ?, ?, ?)", id, slot, Number(pruned), value);
    }
    if (slots.end !== undefined) this.#sql.run("DELETE FROM countersign_entries WHERE ends_with = ?", id);
    if (listing === undefined) return;
    for (const index of new Set(listing.indexes)) {
      this.#sql.run("INSERT INTO countersign_listings VALUES (?, ?, ?, ?)", digest(index), listing.at, position, id);
    }
  }

  #unlist(id: string): void {
    this.#sql.run("DELETE FROM countersign_listings WHERE id = ?", id);
  }
}

function isPruned(rows: readonly SlotRow[]): boolean {
  return rows.some(({ pruned }) => pruned);
}
