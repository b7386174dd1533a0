import fc from "fast-check";
import { expect, test } from "vitest";
import { memoryStore } from "../../src/stores/memory.ts";
import { pageBytes, type Range, type Slot, type Store, slotsAfterEnd } from "../../src/stores/store.ts";

const slots = ["proposal", "challenge", "seat12", "constructor", "answer", "end", "outcome", "resolution"];
const fresh = () => crypto.randomUUID();
const range = (length: number) => Array.from({ length }, (_, index) => index);
const listed = async (store: Store, index: string, range?: Partial<Range>) =>
  (await store.list(index, { limit: 1000, ...range })).calls.map(({ id }) => id);
const claim = (store: Store, id: string, slot: Slot, index?: string, at = 1) =>
  store.claim({ id, slots: { [slot]: slot }, listing: index === undefined ? undefined : { indexes: [index], at } });

/** The ids on each page of a range. */
async function pages(store: Store, index: string, range: Range): Promise<string[][]> {
  const { calls, next } = await store.list(index, range);
  return [calls.map(({ id }) => id), ...(next ? await pages(store, index, { ...range, after: next }) : [])];
}

/** What every store must do. Each call of `worker` gives another worker's handle on the same data. */
export function storeContract(worker: () => Store) {
  test("the first claim of a slot wins, and a later one learns all that is stored", async () => {
    const [store, id] = [worker(), fresh()];
    expect(await store.read(id)).toStrictEqual({ id, pruned: false, slots: {} });
    for (const slot of slots) {
      expect(await claim(store, id, slot)).toEqual({ won: true });
      const lost = await worker().claim({ id, slots: { [slot]: "other" } });
      expect(lost).toEqual({ won: false, call: await store.read(id) });
    }
    expect(await worker().read(id)).toEqual({ id, pruned: false, slots: Object.fromEntries(slots.map((s) => [s, s])) });
  });

  test("a claim of several slots wins all of them or none", async () => {
    const [store, id] = [worker(), fresh()];
    expect(await store.claim({ id, slots: { proposal: "1", challenge: "1" } })).toEqual({ won: true });
    expect((await store.claim({ id, slots: { answer: "2", challenge: "2" } })).won).toBe(false);
    expect(await store.claim({ id, slots: { end: "3", reason: "3" } })).toEqual({ won: true });
    expect((await store.claim({ id, slots: { outcome: "4", answer: "4" } })).won).toBe(false);
    expect((await store.read(id)).slots).toEqual({ proposal: "1", challenge: "1", end: "3", reason: "3" });
  });

  test("a claim loses if a slot that it names in unlessFilled is filled", async () => {
    const [store, id] = [worker(), fresh()];
    await claim(store, id, "seat1");
    const end = (unlessFilled) => store.claim({ id, slots: { end: "" }, unlessFilled });
    expect(await end(["answer", "seat1"])).toEqual({ won: false, call: await store.read(id) });
    expect(await end(["answer", "seat2"])).toEqual({ won: true });
  });

  test("of racers with identical values exactly one wins", async () => {
    const workers = range(4).map(worker);
    const races = range(50).map(async () => {
      const id = fresh();
      const results = await Promise.all([...workers, ...workers].map((store) => claim(store, id, "end")));
      return results.filter(({ won }) => won).length;
    });
    expect(await Promise.all(races)).toEqual(range(50).map(() => 1));
  });

  test("after its end a call takes only what follows a run", async () => {
    const [store, id] = [worker(), fresh()];
    await claim(store, id, "end");
    for (const slot of slots) expect((await claim(store, id, slot)).won, slot).toBe(slotsAfterEnd.includes(slot));
  });

  test("an index lists calls by time, within a range", async () => {
    const [store, index, a, b, c] = [worker(), fresh(), fresh(), fresh(), fresh()];
    await claim(store, a, "challenge", index, 30);
    await claim(store, b, "challenge", index, -10);
    await claim(store, c, "challenge", index, Number.MAX_SAFE_INTEGER);
    const calls = [{ id: b, pruned: false, slots: { challenge: "challenge" } }];
    expect(await store.list(index, { before: 30, limit: 1 })).toStrictEqual({ calls });
    const ranges = [{}, { limit: 2 }, { from: 30 }, { from: 30.5 }, { from: -Infinity, before: 30.5 }, { before: -10 }];
    const atOnce = await Promise.all(ranges.map((range) => listed(store, index, range)));
    expect(atOnce).toEqual([[b, a, c], [b, a], [a, c], [c], [b, a], []]);
  });

  test("pages give calls of one time in the order of listing, and never in that of their ids", async () => {
    const [store, index, calls] = [worker(), fresh(), range(200).map(fresh)];
    await Promise.all(calls.map((id) => claim(store, id, "challenge", index)));
    expect(await pages(store, index, { limit: 100 })).toEqual([calls.slice(0, 100), calls.slice(100)]);
    const more = range(200).map(fresh);
    await Promise.all(more.map((id) => claim(store, id, "challenge", index)));
    expect(await pages(store, index, { limit: Number.MAX_SAFE_INTEGER })).toEqual([[...calls, ...more]]);
  });

  test("a cursor outlives its call, and finds a call that is listed later", async () => {
    const [store, index, a, b, c] = [worker(), fresh(), fresh(), fresh(), fresh()];
    for (const id of [a, b]) await claim(store, id, "challenge", index);
    const { next } = await store.list(index, { limit: 1 });
    for (const id of [b, a]) await store.claim({ id, slots: { end: "" }, listing: { indexes: [], at: 1 } });
    await claim(store, c, "challenge", index);
    expect(await listed(store, index, { after: next })).toEqual([c]);
  });

  test("a page ends with the call that takes it past its size", async () => {
    const [store, index, calls] = [worker(), fresh(), range(4).map(fresh)];
    const proposal = "é".repeat(pageBytes / 4);
    for (const id of calls) await store.claim({ id, slots: { proposal }, listing: { indexes: [index], at: 1 } });
    expect(await pages(store, index, { limit: 10 })).toEqual([calls.slice(0, 3), calls.slice(3)]);
  });

  test("a winning claim's listing replaces the call's listings, and any other claim leaves them", async () => {
    const [store, id, open, finished] = [worker(), fresh(), fresh(), fresh()];
    const places = async () => [await listed(store, open), await listed(store, finished)];
    await store.claim({ id, slots: { challenge: "" }, listing: { indexes: [open, open], at: 1 } });
    await claim(store, id, "challenge", finished);
    await claim(store, id, "end");
    expect(await places()).toEqual([[id], []]);
    await claim(store, id, "outcome", finished);
    expect(await places()).toEqual([[], [id]]);
  });

  const claimWithin = (store: Store, id: string, index: string, most: number) =>
    store.claim({ id, slots: { proposal: "" }, listing: { indexes: [index], at: 5 }, limit: { index, from: 5, most } });

  test("a limit counts the calls from its time on, and refuses only a claim that could otherwise win", async () => {
    const [store, index, a, b] = [worker(), fresh(), fresh(), fresh()];
    await claim(store, fresh(), "proposal", index, 4);
    expect(await claimWithin(store, a, index, 1)).toEqual({ won: true });
    expect(await claimWithin(store, a, index, 1)).toStrictEqual({ won: false, call: await store.read(a) });
    const call = { id: b, pruned: false, slots: {} };
    expect(await claimWithin(store, b, index, 1)).toStrictEqual({ won: false, call, isFull: true });
    await claim(store, a, "end", fresh());
    expect(await claimWithin(store, b, index, 1)).toEqual({ won: true });
  });

  test("workers that race never pass a limit", async () => {
    const workers = range(4).map(worker);
    for (const index of range(10).map(fresh)) {
      const results = await Promise.all(range(12).map((n) => claimWithin(workers[n % 4], fresh(), index, 5)));
      expect([results.filter(({ won }) => won).length, (await listed(workers[0], index)).length]).toEqual([5, 5]);
    }
  });

  test("no listing or entry outlives an end that raced with it", async () => {
    const [one, two, three, index] = [worker(), worker(), worker(), fresh()];
    await Promise.all([one, two, three].map((store) => listed(store, index)));
    for (const id of range(100).map(fresh)) {
      const entry = three.claimEntry({ index, key: id, value: "", endsWith: id });
      await Promise.all([entry, claim(one, id, "challenge", index), claim(two, id, "end", fresh())]);
    }
    expect([await listed(one, index), await one.entries(index)]).toEqual([[], []]);
  });

  test("pruning keeps the end for good, and nothing can be claimed after it", async () => {
    const [store, id, index] = [worker(), fresh(), fresh()];
    for (const slot of slots) await claim(store, id, slot, slot === "end" ? index : undefined, 10);
    expect([await store.prune(index, 10), await store.prune(index, 11), await store.prune(index, 11)]).toEqual([
      0, 1, 0,
    ]);
    const call = { id, pruned: true, slots: { end: "end" } };
    for (const slot of slots) expect(await claim(worker(), id, slot, index)).toStrictEqual({ won: false, call });
    expect(await listed(store, index)).toEqual([]);
  });

  test("pruning spares open calls, and the calls of other Hosts", async () => {
    const [store, mine, theirs, open, foreign] = [worker(), fresh(), fresh(), fresh(), fresh()];
    await claim(store, open, "proposal", mine);
    await claim(store, foreign, "end", theirs);
    expect(await store.prune(mine, Infinity)).toBe(0);
    expect(await listed(store, mine)).toEqual([open]);
    expect((await store.read(foreign)).pruned).toBe(false);
  });

  test("workers that race with two pruners reopen nothing", async () => {
    const [store, late, index, calls] = [worker(), worker(), fresh(), range(700).map(fresh)];
    await Promise.all(calls.map((id) => claim(store, id, "end", index)));
    const racing = calls.flatMap((id) => [claim(late, id, "outcome"), claim(late, id, "proposal", index)]);
    const [first, second] = await Promise.all([store.prune(index, 2), worker().prune(index, 2), ...racing]);
    expect(first + second).toBe(700);
    const stored = await Promise.all(calls.map((id) => store.read(id)));
    expect(stored).toEqual(calls.map((id) => ({ id, pruned: true, slots: { end: "end" } })));
  });

  test("a call is replaced whole, and only if it is still as it was read", async () => {
    const [store, id, old, index] = [worker(), fresh(), fresh(), fresh()];
    const to = { slots: { proposal: "new", worker: "new" }, listing: { indexes: [index], at: 7 } };
    await claim(store, id, "proposal", old);
    const early = await store.read(id);
    await claim(store, id, "challenge");
    const from = await store.read(id);
    const others = [early, { ...from, pruned: true }, { ...from, slots: { ...from.slots, challenge: "other" } }];
    for (const other of others) expect(await store.replace(other, to)).toBe(false);
    const racers = await Promise.all([store, worker(), worker()].map((racer) => racer.replace(from, to)));
    expect(racers.sort()).toEqual([false, false, true]);
    expect(await store.read(id)).toEqual({ id, pruned: false, slots: to.slots });
    expect([await listed(store, old), await listed(store, index)]).toEqual([[], [id]]);
  });

  test("a replacement never undoes an end that raced with it, and a pruned call stays pruned", async () => {
    const [one, two, index] = [worker(), worker(), fresh()];
    const calls = range(30).map(fresh);
    for (const id of calls) {
      await claim(one, id, "proposal");
      const from = await two.read(id);
      await Promise.all([claim(one, id, "end", index), two.replace(from, { slots: { proposal: "new" } })]);
    }
    expect(await one.prune(index, 2)).toBe(30);
    expect(await one.replace(await one.read(calls[0]), { slots: { end: "new" } })).toBe(true);
    expect(await one.read(calls[0])).toEqual({ id: calls[0], pruned: true, slots: { end: "new" } });
  });

  test("an entry is written once, and lasts unless it ends with a call", async () => {
    const [store, index, id] = [worker(), fresh(), fresh()];
    expect(await store.claimEntry({ index, key: "z", value: "1", endsWith: id })).toEqual({ won: true });
    expect(await store.claimEntry({ index, key: "a", value: "2" })).toEqual({ won: true });
    expect(await worker().claimEntry({ index, key: "a", value: "3" })).toEqual({ won: false, value: "2" });
    expect((await store.entries(index)).map(({ key }) => key)).toEqual(["z", "a"]);
    expect(await store.entries(index, 1)).toEqual([{ key: "z", value: "1" }]);
    await claim(store, id, "end", index);
    await store.prune(index, 2);
    expect(await store.claimEntry({ index, key: "z", value: "1", endsWith: id })).toEqual({ won: false });
    expect(await worker().entries(index)).toEqual([{ key: "a", value: "2" }]);
  });

  test("pruning removes the entries that have expired under its index, though their call was never stored", async () => {
    const [store, index, mine, theirs] = [worker(), fresh(), fresh(), fresh()];
    const add = (key, expiry) => store.claimEntry({ index, key, value: "", endsWith: fresh(), expiry });
    await Promise.all(range(600).map((key) => add(`${key}`, { index: mine, at: 1 })));
    await Promise.all([add("later", { index: mine, at: 2 }), add("theirs", { index: theirs, at: 1 }), add("lasting")]);
    expect(await worker().prune(mine, 2)).toBe(0);
    expect((await store.entries(index)).map(({ key }) => key)).toEqual(["later", "theirs", "lasting"]);
  });

  test("workers that each add an entry and then list agree on the order", async () => {
    const workers = range(4).map(worker);
    for (const index of range(20).map(fresh)) {
      const views = await Promise.all(
        workers.map(async (store, key) => {
          await store.claimEntry({ index, key: String(key), value: "" });
          return store.entries(index);
        }),
      );
      const final = await workers[0].entries(index);
      expect(final).toHaveLength(4);
      for (const view of views) expect(view).toEqual(final.slice(0, view.length));
    }
  });

  test("any text is a name, and any two names stay apart", async () => {
    const [store, prefix] = [worker(), fresh()];
    const long = range(500).map(fresh).join("");
    for (const odd of ["", "\0", "\0a", "\ud800", "\ud801", "\ufffd", "'; --", "%", "a", "A", long, `${long}.`]) {
      const [id, index] = [fresh(), prefix + odd];
      await claim(store, id, "proposal", index);
      await store.claimEntry({ index, key: odd, value: "" });
      expect(await store.claimEntry({ index: `${prefix}/keys`, key: odd, value: "" })).toEqual({ won: true });
      expect([await listed(store, index), await store.entries(index)]).toEqual([[id], [{ key: odd, value: "" }]]);
    }
  });

  test("a value comes back unchanged, or is refused", async () => {
    const store = worker();
    for (const value of ["", "null", "1e3", "\ufeff'\"\\u0000 $1 ?\r\n😀", "é".repeat(5_000_000)]) {
      const id = fresh();
      await store.claim({ id, slots: { proposal: value } });
      expect((await store.read(id)).slots.proposal === value).toBe(true);
      expect((await claim(store, id, "proposal")).call.slots.proposal === value).toBe(true);
    }
    for (const value of ["a\0b", "\ud800"]) {
      await expect(store.claim({ id: fresh(), slots: { end: value } })).rejects.toThrow("expected a value");
      await expect(store.claimEntry({ index: "", key: "", value })).rejects.toThrow("expected a value");
    }
  });

  test("a result of 270 MB is refused, and the claims made with it win", async () => {
    const store = worker();
    const outcomes = ["small", "x".repeat(270e6), "small"];
    const results = await Promise.allSettled(
      outcomes.map((outcome) => store.claim({ id: fresh(), slots: { outcome } })),
    );
    expect(results.map(({ value, reason }) => value?.won ?? reason.message)).toEqual([
      true,
      expect.stringContaining("at most"),
      true,
    ]);
  });

  test("a request that makes no sense is refused", async () => {
    const [store, id] = [worker(), fresh()];
    await expect(store.claim({ id, slots: {} })).rejects.toThrow("at least one slot");
    await expect(claim(store, id, "__proto__")).rejects.toThrow("expected a slot");
    await expect(claim(store, id, "end", id, 0.5)).rejects.toThrow("whole epoch seconds");
    await expect(claimWithin(store, id, id, Number.NaN)).rejects.toThrow("expected a limit");
    await expect(store.list(id, { limit: 0 })).rejects.toThrow("expected a limit");
    await expect(store.list(id, { limit: 1, after: { at: "1" } })).rejects.toThrow("expected a cursor");
    await expect(store.prune(id, Number.NaN)).rejects.toThrow("got NaN");
  });

  test("an id that no store could hold finds nothing", async () => {
    const [store, id] = [worker(), fresh()];
    await claim(store, `${id}\ufffd`, "end");
    await claim(store, id, "end");
    for (const odd of [`${id}\0`, `${id}\ud800`, id.repeat(1000)]) {
      expect(await store.read(odd)).toEqual({ id: odd, pruned: false, slots: {} });
    }
  });
}

/** Random operations give a database store and the memory store the same answers. */
export async function expectAgreementWithMemory(store: Store) {
  const name = fc.constantFrom("a", "b", "c");
  const step = fc.record({
    operation: fc.constantFrom("claim", "claim", "claim", "read", "list", "prune", "replace", "claimEntry", "entries"),
    call: name,
    index: name,
    other: name,
    wanted: fc.subarray(["proposal", "seat1", "answer", "end", "outcome", "resolution"], {
      minLength: 1,
      maxLength: 2,
    }),
    at: fc.nat(3),
    most: fc.option(fc.nat(2), { nil: undefined, freq: 2 }),
    flag: fc.boolean(),
  });
  const property = fc.asyncProperty(fc.array(step, { minLength: 40, maxLength: 40 }), async (steps) => {
    const [memory, run] = [memoryStore(), fresh()];
    for (const [position, { operation, wanted, at, most, flag, other, ...names }] of steps.entries()) {
      const [id, index, value] = [run + names.call, run + names.index, String(position)];
      const slots = Object.fromEntries(wanted.map((slot) => [slot, value]));
      const listing = flag ? { indexes: [index, run + other], at } : undefined;
      const perform = {
        claim: (on) => on.claim({ id, slots, listing, limit: most === undefined ? most : { index, from: 1, most } }),
        read: (on) => on.read(id),
        list: (on) => pages(on, index, flag ? { from: most, before: at, limit: 2 } : { limit: 1 }),
        prune: (on) => on.prune(index, at),
        replace: async (on) => on.replace(await on.read(id), { slots, listing }),
        claimEntry: (on) =>
          on.claimEntry({
            index,
            key: other,
            value,
            endsWith: flag ? id : undefined,
            expiry: most === undefined ? most : { index: run + other, at },
          }),
        entries: (on) => on.entries(index),
      }[operation];
      expect(await perform(store)).toStrictEqual(await perform(memory));
    }
  });
  await fc.assert(property, { seed: 4, numRuns: 40 });
}
