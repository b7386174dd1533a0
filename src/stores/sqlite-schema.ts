import { copyFormat1Slots, extendEntries, formatVersion } from "./sql.ts";
import type { SqliteConnection } from "./sqlite-connection.ts";

/** Small pages waste little room on {@link padding}. */
const smallPages = "PRAGMA store.page_size = 1024";

/**
 * When SQLite moves rows between pages it can leave copies behind, which `secure_delete` does not reach. Overflow
 * pages never move, and are zeroed when freed. So a row is padded until its whole value lies in overflow pages, by the
 * rule under "B-tree Pages" in https://sqlite.org/fileformat2.html. A pruned row is for good.
 */
function padding(pageSize: number): string {
  const [leastOnLeaf, onOverflowPage] = [Math.floor(((pageSize - 12) * 32) / 255) - 23, pageSize - 4];
  const bytes = "length(CAST(id || slot || value AS BLOB))";
  return `zeroblob(iif(pruned, 0, ${leastOnLeaf + onOverflowPage} - ${bytes} % ${onOverflowPage}))`;
}

// `identity` tells one store from another. `writes` only ever rises, so it numbers the listings and shows a rollback.
// The short columns of a row come first: SQLite reaches a column by reading through those before it.
const callTables = (pageSize: number): string => `
  CREATE TABLE store.countersign_format (
    version INTEGER NOT NULL, identity INTEGER NOT NULL, writes INTEGER NOT NULL
  ) STRICT;
  INSERT INTO countersign_format VALUES (${formatVersion}, random() >> 11, 0);

  CREATE TABLE store.countersign_slots (
    id TEXT NOT NULL, slot TEXT NOT NULL, pruned INTEGER NOT NULL DEFAULT FALSE,
    padding BLOB AS (${padding(pageSize)}) STORED, value TEXT NOT NULL,
    PRIMARY KEY (id, slot)
  ) STRICT;

  CREATE TABLE store.countersign_listings (
    name TEXT NOT NULL, at INTEGER NOT NULL, position INTEGER NOT NULL, id TEXT NOT NULL,
    PRIMARY KEY (name, at, position)
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX store.countersign_listings_by_call ON countersign_listings (id);`;

const entryTable = `
  CREATE TABLE store.countersign_entries (
    position INTEGER PRIMARY KEY, name TEXT NOT NULL, key_digest TEXT NOT NULL, ends_with TEXT,
    key TEXT NOT NULL, value TEXT NOT NULL, UNIQUE (name, key_digest)
  ) STRICT;
  CREATE INDEX store.countersign_entries_by_call ON countersign_entries (ends_with) WHERE ends_with IS NOT NULL;`;

const entryExpiry = `
  ${extendEntries("INTEGER")}
  CREATE INDEX store.countersign_entries_by_expiry ON countersign_entries (expiry_name, expiry_at)
  WHERE expiry_name IS NOT NULL;
  CREATE INDEX store.countersign_entries_in_order ON countersign_entries (name, position);`;

// Every write of format 1 names `countersign_calls`, so once that is gone a worker of that release can win nothing.
const fromFormat1 = (pageSize: number): string => `
  DROP TABLE countersign_format;
  ALTER TABLE countersign_listings RENAME TO countersign_old_listings;
  ${callTables(pageSize)}
  ${copyFormat1Slots}
  INSERT INTO countersign_listings
  SELECT name, at, row_number() OVER (ORDER BY name, at, random()), id FROM countersign_old_listings;
  UPDATE countersign_format SET writes = (SELECT count(*) FROM countersign_listings);
  DROP TABLE countersign_old_listings;
  DROP TABLE countersign_calls;
  ${entryExpiry}`;

/** Creates the tables, or brings them up from an earlier format, and gives the format that they then have. */
export function prepareTables(sql: SqliteConnection): unknown {
  const exist = () => sql.get("SELECT 1 FROM store.sqlite_schema WHERE name = 'countersign_format'") !== undefined;
  const version = () => sql.get<{ version: unknown }>("SELECT version FROM countersign_format")?.version;
  if (exist() && version() !== 1) return version();
  sql.exec(smallPages);
  // A file that has pages takes a new size only by being rebuilt, which could renumber the rows of an application's tables.
  const isShared = sql.get("SELECT 1 FROM store.sqlite_schema WHERE tbl_name NOT GLOB 'countersign_*'") !== undefined;
  if (exist() && !isShared && sql.leaveWriteAheadLog()) sql.exec(`${smallPages}; VACUUM store`);
  sql.transaction("IMMEDIATE", () => {
    const pageSize = Number(sql.get<{ page_size: number }>("PRAGMA store.page_size")?.page_size);
    if (!exist()) sql.exec(callTables(pageSize) + entryTable + entryExpiry);
    else if (version() === 1) sql.exec(fromFormat1(pageSize));
  });
  return version();
}
