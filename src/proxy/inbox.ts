/** The inbox of every proxy that uses one state folder, on loopback, for the local user. */
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { messageOf } from "../host/gate/events.ts";
import { createGate, type Gate } from "../host/index.ts";
import { createInbox, type InboxGate } from "../inbox/index.ts";
import { quote } from "../protocol/escape.ts";
import { type KnownServer, localTenant, localUser, type StateFolder } from "./state.ts";

/**
 * Listens until the process ends.
 *
 * @returns The link. Whoever has it can answer, so it is kept nowhere.
 */
export async function serveInbox(state: StateFolder, port: number, log: (message: string) => void): Promise<string> {
  const server = createServer().listen(port, "127.0.0.1");
  await once(server, "listening").catch((error) => {
    throw new Error(`cannot listen on port ${port}: ${error.code === "EADDRINUSE" ? "it is in use" : error.message}`);
  });
  // A TCP server has this kind of address.
  const { origin } = new URL(`http://127.0.0.1:${(server.address() as AddressInfo).port}`);
  // Not a cookie, which the browser would also send to every other port of this machine.
  const path = `/${randomBytes(24).toString("hex")}`;
  const inbox = createInbox({
    gate: gatesOf(state, log),
    origin,
    path,
    login: () => ({ tenant: localTenant, subject: localUser() }),
    onError: (error) => log(messageOf(error)),
  });
  server.on("request", getRequestListener(inbox, { overrideGlobalObjects: false }));
  return `${origin}${path}/`;
}

/** A gate without tools for each server, even for one whose proxy first starts later. */
function gatesOf(state: StateFolder, log: (message: string) => void): () => Promise<Record<string, InboxGate>> {
  const opened = new Map<string, Promise<[string, Gate][]>>();
  async function open(server: KnownServer): Promise<[string, Gate][]> {
    try {
      const store = await state.storeOf(server);
      return [[server.name, createGate({ host: server.name, secret: state.secrets, store, tools: {}, risk: {} })]];
    } catch (error) {
      log(`the questions of ${quote(server.name)} cannot be shown: ${messageOf(error)}`);
      return [];
    }
  }
  return async () => {
    const gates = state.servers().map((server) => {
      const gate = opened.get(JSON.stringify(server)) ?? open(server);
      opened.set(JSON.stringify(server), gate);
      return gate;
    });
    return Object.fromEntries((await Promise.all(gates)).flat());
  };
}
