import { hash } from "node:crypto";
import { serve } from "@hono/node-server";
import type { Person } from "countersign-protocol";
import { createInbox } from "countersign-protocol/inbox";
import { Hono } from "hono";
import { bearerAuth } from "hono/bearer-auth";
import { bodyLimit } from "hono/body-limit";
import { z } from "zod";
import { gate } from "./billing.ts";

// No credential has a default.
const credential = z.string().min(16);
const settings = z
  .object({ PORT: z.coerce.number(), AGENT_TOKEN: credential, ALICE_PASSWORD: credential, BOB_PASSWORD: credential })
  .parse(process.env);
const origin = `http://localhost:${settings.PORT}`;

// Put your own login in the place of this one. It compares hashes, so that timing tells nothing of a password.
const passwords = Object.entries({ alice: settings.ALICE_PASSWORD, bob: settings.BOB_PASSWORD });
const accounts = new Map(passwords.map(([name, word]) => [hash("sha256", `Basic ${btoa(`${name}:${word}`)}`), name]));

function login(request: Request): Person | Response {
  const subject = accounts.get(hash("sha256", request.headers.get("authorization") ?? ""));
  if (subject) return { tenant: "acme", subject };
  return new Response("Log in.", { status: 401, headers: { "WWW-Authenticate": 'Basic realm="Approvals"' } });
}

const app = new Hono();

// #region mount
const inbox = createInbox({ gate, origin, path: "/approvals", login });
app.all("/approvals/*", (context) => inbox(context.req.raw));
// #endregion

// For the runtime of Alice's agent. Its token is no login, so it cannot approve.
app.use("/agent/*", bearerAuth({ token: settings.AGENT_TOKEN }), bodyLimit({ maxSize: 4 * 1024 * 1024 }));
app.post("/agent/:session/:key/:tool", async (context) => {
  // The runtime chooses the path, and the model only the tool and the body. Who calls follows from the token.
  const { session, key, tool } = context.req.param();
  const principal = { tenant: "acme", subject: "alice", session };
  // The arguments go in as text, so that the gate can refuse JSON that has two readings.
  return Response.json(await gate.agent.dispatch({ principal, key, tool, args: await context.req.text() }));
});

// Loopback only. To serve other machines, put a proxy with TLS in front, and change the origin.
serve({ fetch: app.fetch, hostname: "127.0.0.1", port: settings.PORT }, () => console.log(`${origin}/approvals`));

setInterval(() => gate.host.prune().catch(console.error), 60 * 60 * 1000).unref();
