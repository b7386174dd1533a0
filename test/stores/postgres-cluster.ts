import { execFile } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import pg from "pg";

const run = promisify(execFile);

/** A real PostgreSQL on loopback, with its data in a temporary folder. */
export interface PostgresCluster {
  /** Creates an empty database and gives its connection string. Its tables are kept in `disk`, an empty folder. */
  createDatabase(disk?: string, encoding?: string): Promise<string>;
  /** `immediate` is a crash: the next start recovers from the write-ahead log. */
  stop(mode?: "fast" | "immediate"): Promise<void>;
  /** Starts it again, on the same port and data. */
  start(): Promise<void>;
  /** Stops it and deletes its data. */
  destroy(): Promise<void>;
}

/** Starts a throwaway cluster. PostgreSQL refuses to run as root, so root runs it as the user `postgres`. */
export async function startPostgres(): Promise<PostgresCluster> {
  const folder = mkdtempSync(join(tmpdir(), "countersign-postgres-"));
  const data = join(folder, "data");
  const owner = process.getuid?.() === 0 ? { uid: await postgresId("-u"), gid: await postgresId("-g") } : undefined;
  if (owner) chownSync(folder, owner.uid, owner.gid);
  const tool = async (name: string, ...args: string[]) => {
    await run(program(name), ["-D", data, ...args], { cwd: folder, ...owner });
  };

  const password = crypto.randomUUID();
  const passwordFile = join(folder, "password");
  writeFileSync(passwordFile, password, { mode: 0o600 });
  if (owner) chownSync(passwordFile, owner.uid, owner.gid);
  await tool("initdb", "-U", "postgres", "-A", "password", "--pwfile", passwordFile, "-E", "UTF8", "--no-locale", "-N");

  const port = await freePort();
  const url = (database: string) => `postgres://postgres:${password}@127.0.0.1:${port}/${database}`;
  const options = `-p ${port} -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c max_connections=250`;
  const start = () => tool("pg_ctl", "-w", "-l", join(folder, "log"), "-o", options, "start");
  const stop = (mode = "fast") => tool("pg_ctl", "-w", "-m", mode, "stop");
  await start();

  let databases = 0;
  return {
    start,
    stop,
    async createDatabase(disk, encoding = "UTF8") {
      const name = `test_${++databases}`;
      const client = new pg.Client(url("postgres"));
      await client.connect();
      try {
        await client.query(`CREATE DATABASE ${name} TEMPLATE template0 ENCODING ${encoding}`);
        if (disk) {
          if (owner) chownSync(disk, owner.uid, owner.gid);
          await client.query(`CREATE TABLESPACE ${name} LOCATION ${pg.escapeLiteral(disk)}`);
          await client.query(`ALTER DATABASE ${name} SET default_tablespace = ${name}`);
        }
      } finally {
        await client.end();
      }
      return url(name);
    },
    async destroy() {
      if (existsSync(join(data, "postmaster.pid"))) await stop("immediate");
      rmSync(folder, { recursive: true });
    },
  };
}

/** Debian keeps the server's programs off the PATH, in a folder for each version. */
function program(name: string): string {
  const debian = "/usr/lib/postgresql";
  const versions = existsSync(debian) ? readdirSync(debian).sort((a, b) => Number(b) - Number(a)) : [];
  return versions.map((version) => join(debian, version, "bin", name)).find(existsSync) ?? name;
}

async function postgresId(flag: string): Promise<number> {
  return Number((await run("id", [flag, "postgres"])).stdout);
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}
