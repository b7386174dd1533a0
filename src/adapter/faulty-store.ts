/** A store that the runner can break, for the features `storeFaults` and `storeRecords`. */
import type { GateRecord } from "../protocol/gate-wire.ts";
import { canWin } from "../stores/rules.ts";
import { type Store, type StoredCall, StoreError } from "../stores/store.ts";
import type { Application } from "./kit/index.ts";

/** Makes each operation of a store fail when the application says so. */
export function withFaults(store: Store, storeFault: Application["storeFault"]): Store {
  return new Proxy(store, {
    get(target, name) {
      const operation: unknown = Reflect.get(target, name);
      if (typeof operation !== "function") return operation;
      return async (...args: unknown[]) => {
        const fault = storeFault();
        const result: unknown = fault === "before" ? undefined : await operation.apply(target, args);
        if (fault) throw new StoreError("down", "the connection to the store was lost");
        return result;
      };
    },
  });
}

/** A store whose records can be rewritten behind the gate's back. */
export interface EditableStore {
  readonly store: Store;
  /** Replaces or adds these records, and gives all that there now are. */
  records(write: readonly GateRecord[]): Promise<GateRecord[]>;
}

/** No store lets a slot be written twice, so the edits are kept here and laid over all that the store returns. */
export function editable(inner: Store): EditableStore {
  const editsOfCall = new Map<string, Record<string, string>>();
  const edited = (call: StoredCall): StoredCall => ({ ...call, slots: { ...call.slots, ...editsOfCall.get(call.id) } });
  const read = async (id: string): Promise<StoredCall> => edited(await inner.read(id));

  const store: Store = {
    replace: (from, to) => inner.replace(from, to),
    prune: (index, before) => inner.prune(index, before),
    claimEntry: (claim) => inner.claimEntry(claim),
    entries: (index, limit) => inner.entries(index, limit),
    read,
    async list(index, range) {
      const page = await inner.list(index, range);
      return { ...page, calls: page.calls.map(edited) };
    },
    async claim(claim) {
      const edits = editsOfCall.get(claim.id) ?? {};
      editsOfCall.set(claim.id, edits);
      if (!canWin(claim, Object.keys(edits), false)) return { won: false, call: await read(claim.id) };
      const result = await inner.claim(claim);
      return result.won ? result : { ...result, call: edited(result.call) };
    },
  };
  return {
    store,
    async records(write) {
      for (const { call, name, value } of write) editsOfCall.set(call, { ...editsOfCall.get(call), [name]: value });
      const calls = await Promise.all(Array.from(editsOfCall.keys(), read));
      return calls.flatMap((call) =>
        Object.entries(call.slots).map(([name, value = ""]) => ({ call: call.id, name, value })),
      );
    },
  };
}
