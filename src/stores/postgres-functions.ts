import { lockWaitMs, pruneBatch } from "./sql.ts";
import { pageBytes, slotsAfterEnd } from "./store.ts";

// Each operation is a function in the database. So it is one round trip on any connection of a pool, its plans are
// kept, and each of its statements sees what was committed while the one before waited for a lock.
// A plan that was made while a table was small must not scan it once it is large.
const settings = `
  SET search_path FROM CURRENT SET lock_timeout = ${lockWaitMs} SET plan_cache_mode = force_generic_plan SET jit = off
  SET enable_seqscan = off SET enable_bitmapscan = off`;

/** A function that takes a JSON array of requests, and gives a JSON text for each, in order. */
function operation(name: string, volatility: "STABLE" | "VOLATILE", body: string): string {
  return `
CREATE FUNCTION countersign_${name}(requests jsonb) RETURNS SETOF text LANGUAGE plpgsql ${volatility} ${settings}
AS $$ ${body} $$;`;
}

/**
 * Begins a write: makes its commit wait for the disk, and locks the calls and indexes that the query `names` gives.
 * A name is locked by updating one of 65,536 rows, which unlike an advisory lock holds at every isolation level.
 * Every write takes all of its locks here, in order, so none can deadlock with another.
 */
const lock = (names: string): string => `
  IF current_setting('synchronous_commit') = 'off' THEN PERFORM set_config('synchronous_commit', 'on', TRUE); END IF;
  INSERT INTO countersign_locks SELECT DISTINCT hashtext(name) & 65535 FROM (${names}) AS locked (name)
  WHERE name IS NOT NULL ORDER BY 1 ON CONFLICT (bucket) DO UPDATE SET touched = TRUE;`;

/** The call with that id, as a `StoredCall` in JSON. */
const storedCall = (id: string): string => `(
  SELECT json_build_object(
    'id', ${id}, 'pruned', coalesce(bool_or(s.pruned), FALSE), 'slots', coalesce(json_object_agg(s.slot, s.value), '{}')
  ) FROM countersign_slots s WHERE s.id = ${id})`;

/** Stores the slots and the listing of `request`. */
const write = (pruned: string): string => `
  INSERT INTO countersign_slots (id, slot, pruned, value)
  SELECT request.id, key, ${pruned}, value FROM jsonb_each_text(request.slots);
  IF request.slots ? 'end' THEN DELETE FROM countersign_entries WHERE ends_with = request.id; END IF;
  IF request.names IS NOT NULL THEN
    INSERT INTO countersign_listings (name, at, id) SELECT unnest(request.names), request.at, request.id;
  END IF;`;

const claim = `
DECLARE request record; taken text[]; is_pruned boolean; is_free boolean; is_full boolean;
BEGIN
  ${lock("SELECT unnest(ARRAY[r->>'id', r->>'limited']) FROM jsonb_array_elements(requests) r")}
  FOR request IN SELECT * FROM jsonb_to_recordset(requests)
    AS r (id text, slots jsonb, unless text[], names text[], at bigint, limited text, since bigint, most bigint)
  LOOP
    SELECT array_agg(slot), bool_or(pruned) INTO taken, is_pruned FROM countersign_slots WHERE id = request.id;
    is_free := taken IS NULL OR NOT (
      is_pruned OR request.slots ?| taken OR request.unless && taken
      OR 'end' = ANY (taken) AND request.slots - '{${slotsAfterEnd}}'::text[] <> '{}'
    );
    is_full := FALSE;
    IF is_free AND request.limited IS NOT NULL THEN
      SELECT count(*) >= request.most INTO is_full FROM (
        SELECT FROM countersign_listings WHERE name = request.limited AND at >= request.since LIMIT request.most
      ) AS listed;
    END IF;
    IF is_free AND NOT is_full THEN
      IF taken IS NOT NULL AND request.names IS NOT NULL THEN
        DELETE FROM countersign_listings WHERE id = request.id;
      END IF;
      ${write("FALSE")}
      RETURN NEXT '{"won":true}';
    ELSE
      RETURN NEXT json_strip_nulls(
        json_build_object('won', FALSE, 'call', ${storedCall("request.id")}, 'isFull', nullif(is_full, FALSE)));
    END IF;
  END LOOP;
END`;

const read = `
BEGIN
  RETURN QUERY SELECT ${storedCall("wanted")}::text FROM jsonb_array_elements_text(requests) AS wanted;
END`;

const list = `
DECLARE request record; place record; calls json[]; bytes bigint; last_place json; next_place json;
BEGIN
  FOR request IN SELECT * FROM jsonb_to_recordset(requests)
    AS r (name text, at bigint, "position" bigint, before bigint, "limit" bigint)
  LOOP
    calls := '{}'; bytes := 0; next_place := NULL;
    FOR place IN
      SELECT l.at, l.position, l.id,
        (SELECT sum(octet_length(value)) FROM countersign_slots s WHERE s.id = l.id) AS bytes
      FROM countersign_listings l
      WHERE l.name = request.name AND (l.at, l.position) > (request.at, request.position) AND l.at < request.before
      ORDER BY l.at, l.position LIMIT request.limit + 1
    LOOP
      IF cardinality(calls) >= request.limit OR bytes > ${pageBytes} THEN next_place := last_place; EXIT; END IF;
      calls[cardinality(calls) + 1] := ${storedCall("place.id")};
      bytes := bytes + place.bytes;
      last_place := json_build_object('at', place.at, 'position', place.position);
    END LOOP;
    RETURN NEXT '{"calls":' || array_to_json(calls)::text || coalesce(',"next":' || next_place::text, '') || '}';
  END LOOP;
END`;

/** Takes one request, and gives a `PrunedBatch`. */
const prune = `
DECLARE due text[]; expired bigint; finished text[] := ARRAY(
  SELECT l.id FROM countersign_listings l
  WHERE l.name = requests->0->>'name' AND l.at < (requests->0->>'before')::bigint
    AND (SELECT TRUE FROM countersign_slots s WHERE s.id = l.id AND s.slot = 'end')
  ORDER BY l.at LIMIT ${pruneBatch});
BEGIN
  ${lock("SELECT unnest(finished)")}
  -- While this waited for its locks, a call may have been pruned, or have moved to another index.
  due := ARRAY(SELECT wanted FROM unnest(finished) AS wanted WHERE (
    SELECT bool_or(name = requests->0->>'name' AND at < (requests->0->>'before')::bigint)
    FROM countersign_listings WHERE id = wanted));
  DELETE FROM countersign_slots WHERE id = ANY (due) AND slot <> 'end';
  UPDATE countersign_slots SET pruned = TRUE WHERE id = ANY (due);
  DELETE FROM countersign_listings WHERE id = ANY (due);
  -- An entry that another write has locked is being removed by it.
  DELETE FROM countersign_entries WHERE ctid = ANY (ARRAY(
    SELECT ctid FROM countersign_entries
    WHERE expiry_name = requests->0->>'name' AND expiry_at < (requests->0->>'before')::bigint
    LIMIT ${pruneBatch} FOR UPDATE SKIP LOCKED));
  GET DIAGNOSTICS expired = ROW_COUNT;
  RETURN NEXT json_build_object('found', greatest(cardinality(finished), expired), 'pruned', cardinality(due));
END`;

const replace = `
DECLARE request record;
BEGIN
  ${lock("SELECT r->>'id' FROM jsonb_array_elements(requests) r")}
  FOR request IN SELECT * FROM jsonb_to_recordset(requests) AS r (id text, was jsonb, slots jsonb, names text[], at bigint)
  LOOP
    IF ${storedCall("request.id")}::jsonb = request.was THEN
      DELETE FROM countersign_slots WHERE id = request.id;
      DELETE FROM countersign_listings WHERE id = request.id;
      ${write("(request.was->'pruned')::boolean")}
      RETURN NEXT 'true';
    ELSE
      RETURN NEXT 'false';
    END IF;
  END LOOP;
END`;

// The lock on its index makes entries visible in the order of their positions. The lock on its call puts an entry
// wholly before or wholly after that call's end.
const claimEntry = `
DECLARE request record; stored text;
BEGIN
  ${lock("SELECT unnest(ARRAY[r->>'name', r->>'id']) FROM jsonb_array_elements(requests) r")}
  FOR request IN SELECT * FROM jsonb_to_recordset(requests)
    AS r (name text, digest text, id text, key text, value text, expiry_name text, expiry_at bigint)
  LOOP
    SELECT value INTO stored FROM countersign_entries WHERE name = request.name AND key_digest = request.digest;
    IF FOUND OR EXISTS (SELECT FROM countersign_slots WHERE id = request.id AND slot = 'end') THEN
      RETURN NEXT json_build_object('won', FALSE, 'value', stored);
    ELSE
      INSERT INTO countersign_entries (name, key_digest, ends_with, key, value, expiry_name, expiry_at)
      VALUES (request.name, request.digest, request.id, request.key, request.value, request.expiry_name, request.expiry_at);
      RETURN NEXT '{"won":true}';
    END IF;
  END LOOP;
END`;

const entries = `
BEGIN
  RETURN QUERY SELECT (
    SELECT coalesce(json_agg(json_build_object('key', key, 'value', value) ORDER BY position), '[]')::text
    FROM (SELECT * FROM countersign_entries WHERE name = wanted.name ORDER BY position LIMIT wanted.most) AS e
  ) FROM jsonb_to_recordset(requests) AS wanted (name text, most bigint);
END`;

/** Creates the functions. None has a name that format 1 used, so a worker of that release finds none of its own. */
export const functions = [
  operation("claim_slots", "VOLATILE", claim),
  operation("read_calls", "STABLE", read),
  operation("list_calls", "STABLE", list),
  operation("prune_calls", "VOLATILE", prune),
  operation("replace_calls", "VOLATILE", replace),
  operation("claim_entries", "VOLATILE", claimEntry),
  operation("first_entries", "STABLE", entries),
].join("\n");
