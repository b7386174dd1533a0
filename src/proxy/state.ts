/** The state folder, which every proxy of one user shares with the inbox. */
import { hash, randomBytes, randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { homedir, userInfo } from "node:os";
import { join, resolve } from "node:path";
import { z } from "zod";
import { required } from "../extensions/required.ts";
import type { Store } from "../host/index.ts";
import { postgresAt } from "../stores/postgres-url.ts";
import { sqliteStore } from "../stores/sqlite.ts";
import type { Untold } from "./repeats.ts";

const server = z.object({ name: z.string(), postgres: z.string().optional() });

/** What the inbox needs to know of a server behind a proxy. Its name is that of its Host. */
export type KnownServer = z.output<typeof server>;

export function defaultStateFolder(): string {
  return join(process.env.XDG_STATE_HOME || join(homedir(), ".local", "state"), "countersign");
}

/** The tenant of every proxy's user, and of their approvers. */
export const localTenant = "local";

/** The subject on whose behalf a proxy calls, and as whom the inbox answers. */
export function localUser(): string {
  try {
    return userInfo().username;
  } catch {
    // A container's user often has a number and no name.
    return `uid-${process.getuid?.()}`;
  }
}

const [privateFolder, privateFile] = [{ recursive: true, mode: 0o700 }, { mode: 0o600 }];

export class StateFolder {
  readonly folder: string;
  /** One on each line of the file `secret`. The first binds new calls. */
  readonly secrets: readonly string[];
  readonly #stores = new Map<string | undefined, Promise<Store>>();

  /** Makes the folder and the secret, unless they are there. */
  constructor(folder: string) {
    this.folder = resolve(folder);
    fs.mkdirSync(join(this.folder, "servers"), privateFolder);
    this.secrets = this.#readSecrets();
  }

  /** Keys the digests in servers' names. It is not the secret, since a rotation must not rename a Host. */
  salt(): string {
    const file = join(this.folder, "servers", "salt");
    this.#makeRandom(file);
    return fs.readFileSync(file, "utf8").trim();
  }

  /** Lists a server for the inbox. */
  remember(known: KnownServer): void {
    const text = JSON.stringify(known);
    this.#writeWhole(join(this.folder, "servers", `${hash("sha256", known.name)}.json`), text, fs.renameSync);
  }

  servers(): KnownServer[] {
    const folder = join(this.folder, "servers");
    const files = fs.readdirSync(folder).filter((file) => file.endsWith(".json"));
    return files.map((file) => required(file, server, JSON.parse(fs.readFileSync(join(folder, file), "utf8"))));
  }

  storeOf({ postgres }: KnownServer): Promise<Store> {
    const store =
      this.#stores.get(postgres) ?? (postgres ? postgresAt(postgres) : Promise.resolve(sqliteStore(this.#database)));
    this.#stores.set(postgres, store);
    return store;
  }

  /** For a session that outlives the proxy: an empty file for each call whose ending the client has yet to be told. */
  untoldIn({ name }: KnownServer, session: string): Untold {
    const folder = join(this.folder, "sessions", hash("sha256", JSON.stringify([name, session])));
    fs.mkdirSync(folder, privateFolder);
    // In hexadecimal, since some file systems ignore case.
    const fileOf = (request: string, key = ""): string =>
      `${hash("sha256", request)}.${Buffer.from(key).toString("hex")}`;
    return {
      keys(request) {
        const start = fileOf(request);
        const files = fs.readdirSync(folder).filter((file) => file.startsWith(start));
        return files.map((file) => Buffer.from(file.slice(start.length), "hex").toString());
      },
      add: (request, key) => fs.writeFileSync(join(folder, fileOf(request, key)), "", privateFile),
      delete: (request, key) => fs.rmSync(join(folder, fileOf(request, key)), { force: true }),
    };
  }

  get #database(): string {
    return join(this.folder, "approvals.db");
  }

  #readSecrets(): string[] {
    const file = join(this.folder, "secret");
    // The store is looked at first: another proxy that starts now makes the secret before it.
    const hasStore = fs.existsSync(this.#database);
    if (hasStore && !fs.existsSync(file))
      throw new Error(`${file} is missing. Restore it, or delete ${this.#database} to start afresh`);
    this.#makeRandom(file);
    if (process.platform !== "win32" && fs.statSync(file).mode & 0o077)
      throw new Error(`other users have access to ${file}. Run chmod 600 on it`);
    const secrets = fs.readFileSync(file, "utf8").match(/\S+/g) ?? [""];
    if (secrets.some(({ length }) => length < 32))
      throw new Error(`${file}: expected a secret of at least 32 characters on each line`);
    return secrets;
  }

  /** Fills a file with random text, unless it is there. */
  #makeRandom(file: string): void {
    if (fs.existsSync(file)) return;
    try {
      this.#writeWhole(file, `${randomBytes(32).toString("hex")}\n`, fs.linkSync);
    } catch (error) {
      // A link fails if another proxy was first, and then its file counts.
      if (!fs.existsSync(file)) throw error;
    }
  }

  /** No reader sees half of the file. */
  #writeWhole(file: string, text: string, place: (from: string, to: string) => void): void {
    const draft = `${file}.${randomUUID()}`;
    try {
      fs.writeFileSync(draft, text, { ...privateFile, flush: true });
      place(draft, file);
    } finally {
      fs.rmSync(draft, { force: true });
    }
  }
}
