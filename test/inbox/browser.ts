import { once } from "node:events";
import { createServer } from "node:http";
import { getRequestListener } from "@hono/node-server";
import { chromium } from "playwright-core";

export const launch = () => chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });

/** Serves a fetch handler on a free port of this machine. `handlerFor` is given the origin. */
export async function serving(handlerFor) {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const origin = `http://localhost:${server.address().port}`;
  server.on("request", getRequestListener(handlerFor(origin), { overrideGlobalObjects: false }));
  return { origin, close: () => server.close().closeAllConnections() };
}
