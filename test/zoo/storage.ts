/** What the zoo's gates remember things in: a map, or a directory that several processes share. */
import { randomUUID } from "node:crypto";
import { existsSync, linkSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

export interface Storage {
  get<Value>(key: string): Promise<Value | undefined>;
  /** Stores the value unless the key exists, atomically, and says whether it did. */
  insert(key: string, value: unknown): Promise<boolean>;
  delete(key: string): Promise<void>;
}

export function memoryStorage(texts: Map<string, string>): Storage {
  return {
    get: async (key) => (texts.has(key) ? JSON.parse(texts.get(key) ?? "") : undefined),
    insert: async (key, value) => !texts.has(key) && texts.set(key, JSON.stringify(value)).has(key),
    delete: async (key) => void texts.delete(key),
  };
}

/** Makes an operation fail when the runner says so. */
export function withFaults(storage: Storage, fault: () => "before" | "after" | undefined): Storage {
  async function attempt<Result>(operation: () => Promise<Result>): Promise<Result> {
    const when = fault();
    if (when === undefined) return operation();
    if (when === "after") await operation();
    throw new Error("the store is down");
  }
  return {
    get: (key) => attempt(() => storage.get(key)),
    insert: (key, value) => attempt(() => storage.insert(key, value)),
    delete: (key) => attempt(() => storage.delete(key)),
  };
}

export function directoryStorage(directory: string): Storage {
  const pathOf = (key: string): string => join(directory, encodeURIComponent(key));
  return {
    get: async (key) => (existsSync(pathOf(key)) ? JSON.parse(readFileSync(pathOf(key), "utf8")) : undefined),
    async insert(key, value) {
      // A link appears whole, and fails if its name is taken.
      const draft = join(directory, randomUUID());
      writeFileSync(draft, JSON.stringify(value));
      try {
        linkSync(draft, pathOf(key));
        return true;
      } catch (error) {
        if (existsSync(pathOf(key))) return false;
        throw error;
      }
    },
    delete: async (key) => rmSync(pathOf(key), { force: true }),
  };
}
