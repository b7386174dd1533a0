import { functions } from "./postgres-functions.ts";
import {
  assertFormat,
  copyFormat1Slots,
  errorCode,
  extendEntries,
  formatVersion,
  lockWaitMs,
  storeError,
} from "./sql.ts";

/** What errors call the store. */
export const storeName = "the PostgreSQL store";

// Sealed values do not compress, so they are stored as they are.
const callTables = `
CREATE TABLE countersign_slots (
  id text COLLATE "C", slot text COLLATE "C", pruned boolean NOT NULL, value text NOT NULL, PRIMARY KEY (id, slot)
) WITH (toast_tuple_target = 8160);
ALTER TABLE countersign_slots ALTER value SET STORAGE EXTERNAL;

CREATE TABLE countersign_listings (
  at bigint, position bigint GENERATED ALWAYS AS IDENTITY, name text COLLATE "C", id text COLLATE "C" NOT NULL,
  CONSTRAINT countersign_listings_in_order PRIMARY KEY (name, at, position)
);
CREATE INDEX countersign_listings_by_call ON countersign_listings (id);

CREATE TABLE countersign_locks (bucket integer PRIMARY KEY, touched boolean) WITH (fillfactor = 50);`;

const entryExpiry = `
${extendEntries("bigint")}
CREATE INDEX countersign_entries_by_expiry ON countersign_entries (expiry_name, expiry_at) WHERE expiry_name IS NOT NULL;
CREATE INDEX countersign_entries_in_order ON countersign_entries (name, position);`;

const creation = `
CREATE TABLE countersign_format (version integer NOT NULL);
INSERT INTO countersign_format VALUES (${formatVersion});
${callTables}

CREATE TABLE countersign_entries (
  position bigint GENERATED ALWAYS AS IDENTITY, name text COLLATE "C", key_digest text COLLATE "C",
  ends_with text COLLATE "C", key text NOT NULL, value text NOT NULL, PRIMARY KEY (name, key_digest)
);
CREATE INDEX countersign_entries_by_call ON countersign_entries (ends_with) WHERE ends_with IS NOT NULL;
${entryExpiry}
${functions}`;

// A worker of format 1 that is waiting for these locks then finds no `countersign_calls`, and so wins nothing.
const fromFormat1 = `
LOCK countersign_calls, countersign_listings, countersign_entries;
DROP FUNCTION countersign_claim, countersign_read, countersign_list, countersign_count, countersign_prune,
  countersign_claim_entry, countersign_list_entries;
DROP TYPE countersign_call, countersign_entry;
ALTER TABLE countersign_listings RENAME TO countersign_old_listings;
${callTables}
${copyFormat1Slots}
INSERT INTO countersign_listings (name, at, id) SELECT name, at, id FROM countersign_old_listings ORDER BY name, at, random();

-- Whoever could use the old table of calls can use the new tables.
DO $$ DECLARE granted record; BEGIN
  FOR granted IN SELECT acl.* FROM pg_class, aclexplode(coalesce(relacl, acldefault('r', relowner))) AS acl
    WHERE oid = 'countersign_calls'::regclass
  LOOP
    EXECUTE format('GRANT %s ON countersign_slots, countersign_listings, countersign_locks TO %s',
      granted.privilege_type, CASE granted.grantee WHEN 0 THEN 'PUBLIC' ELSE granted.grantee::regrole::text END);
  END LOOP;
END $$;

DROP TABLE countersign_calls, countersign_old_listings;
UPDATE countersign_format SET version = ${formatVersion};
${entryExpiry}
${functions}`;

/** The schemas of this database that hold a store. Every role can read the catalog, whatever else it may not. */
const storeSchemas = `
  SELECT nspname::text FROM pg_catalog.pg_class JOIN pg_catalog.pg_namespace n ON n.oid = relnamespace
  WHERE relname = 'countersign_format' AND relkind = 'r' AND relpersistence <> 't' ORDER BY 1`;

type Query = (text: string, values?: unknown[]) => Promise<{ rows: unknown[] }>;

/**
 * Finds the store's schema, creates or migrates its tables if need be, and gives the schema's quoted name. It reads
 * before it writes, so that a role with no right to create anything can use the tables that are there.
 */
export async function prepareSchema(query: Query, named: string | undefined): Promise<string> {
  for (;;) {
    const { name, exists, hasStore } = await locate(query, named);
    const schema = `"${name.replaceAll('"', '""')}"`;
    if (!hasStore) {
      const isTaken =
        named === undefined ? `EXISTS (${storeSchemas})` : "to_regclass('countersign_format') IS NOT NULL";
      await change(query, schema, isTaken, (exists ? "" : `CREATE SCHEMA IF NOT EXISTS ${schema};`) + creation);
      continue;
    }
    const { version } = Object((await query(`SELECT version FROM ${schema}.countersign_format`)).rows[0]);
    if (version === 1) {
      await change(query, schema, "(SELECT version FROM countersign_format) <> 1", fromFormat1).catch((error) => {
        if (errorCode(error) !== insufficientPrivilege) throw error;
        throw storeError(
          storeName,
          "failed",
          "it has format 1; to migrate it, use it once as the role that owns its tables",
        );
      });
      continue;
    }
    assertFormat(storeName, version);
    return schema;
  }
}

/** Two stores in one database can each win the same call, so without a name only a lone store on the search path will do. */
async function locate(
  query: Query,
  named: string | undefined,
): Promise<{ name: string; exists: boolean; hasStore: boolean }> {
  const sql = `SELECT json_build_object(
    'stores', ARRAY(${storeSchemas}), 'path', current_schemas(FALSE),
    'exists', EXISTS (SELECT FROM pg_catalog.pg_namespace WHERE nspname = $1))::text AS found`;
  const { rows } = await query(sql, [named]);
  const { stores, path, exists }: { stores: string[]; path: string[]; exists: boolean } = JSON.parse(
    Object(rows[0]).found,
  );
  if (named !== undefined) return { name: named, exists, hasStore: stores.includes(named) };
  const name = stores[0] ?? path[0];
  if (name !== undefined && stores.length <= 1 && path.includes(name)) {
    return { name, exists: true, hasStore: stores.length === 1 };
  }
  const quoted = stores.map((store) => JSON.stringify(store)).join(" and ");
  const problem =
    stores.length > 1
      ? `this database has a store in each of the schemas ${quoted}`
      : `this role's search path has no ${stores.length === 0 ? "schema" : `${quoted}, where this database has a store`}`;
  throw storeError(storeName, "failed", `${problem}; name the one to use, with postgresStore(pool, { schema })`);
}

const insufficientPrivilege = "42501";

/** An SQLSTATE of our own, for a change that another worker has made first. */
const alreadyDone = "CS001";

/** Runs a script as one transaction, one worker of the database at a time, unless `isDone` holds by its turn. */
async function change(query: Query, schema: string, isDone: string, script: string): Promise<void> {
  await query(`
    SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
    SET LOCAL search_path = ${schema}, pg_temp;
    SET LOCAL lock_timeout = ${lockWaitMs};
    SET LOCAL statement_timeout = 0;
    SELECT pg_advisory_xact_lock(hashtextextended('countersign_format', 0));
    DO $$ BEGIN IF ${isDone} THEN RAISE SQLSTATE '${alreadyDone}'; END IF; END $$;
    ${script}`).catch((error) => {
    if (errorCode(error) !== alreadyDone) throw error;
  });
}
