/**
 * The page on which people answer, as a fetch handler for your own server and login. Start at {@link createInbox}.
 *
 * @module inbox
 */

import { z } from "zod";
import { callback } from "../extensions/extension.ts";
import { required } from "../extensions/required.ts";
import { person } from "../host/gate/answers.ts";
import type { Person } from "../host/index.ts";
import type { Passkeys } from "../passkeys/index.ts";
import { answer, callPage, cardFragment } from "./call.ts";
import { edit, editPage } from "./edit.ts";
import { grantsPage, revoke } from "./grants.ts";
import { historyPage } from "./history.ts";
import { checkSource, Rejection } from "./http.ts";
import { notice, page, problemPage } from "./page.ts";
import { enrol, passkeysPage } from "./passkeys.ts";
import { openQuestions, questionsPage } from "./questions.ts";
import type { InboxGate, Visit } from "./visit.ts";

export type { InboxGate } from "./visit.ts";

/** A value, or a promise of it. */
export type Eventually<Value> = Value | PromiseLike<Value>;

/** The options of {@link createInbox}. */
export interface InboxOptions {
  /** A gate, or a function that gives several by name. That is called for each request, and each call shows its name. */
  readonly gate: InboxGate | (() => Eventually<Readonly<Record<string, InboxGate>>>);
  /** The exact origin at which people open the page, such as `https://approve.example.com`. */
  readonly origin: string;
  /** Where the inbox is mounted, such as `/approvals`. The root by default. */
  readonly path?: string | undefined;
  /** Who has sent this request, by your own login. For anyone else, give nothing, or a response such as a redirect. */
  readonly login: (request: Request) => Eventually<Person | Response | null | undefined>;
  /** Lets people enrol passkeys and sign with them. Give the gate the same. */
  readonly passkeys?: Passkeys | undefined;
  /** Gives an edit the `context` that the risk function and the tool's look-ups need. */
  readonly context?: ((request: Request, person: Person) => unknown) | undefined;
  /** Told of each failure of a gate or of these functions, which the page does not describe. `console.error` by default. */
  readonly onError?: ((error: unknown) => void) | undefined;
}

const inboxOptions = z.strictObject({
  gate: z.union([callback, z.object({ human: z.object({ calls: callback }) })], "expected a gate, or a function"),
  origin: z
    .string()
    .refine(
      (text) => /^https?:/.test(text) && URL.canParse(text) && new URL(text).origin === text,
      "expected an origin with no path, such as https://approve.example.com",
    ),
  path: z
    .string()
    .regex(/^(\/[\w~-][\w.~-]*)*\/?$/, "expected a path such as /approvals")
    .default(""),
  login: callback,
  passkeys: z.object({ origin: z.string() }).optional(),
  context: callback.optional(),
  onError: callback.optional(),
});

const routes = new Map<string, (visit: Visit) => Promise<Response>>([
  ["GET /", questionsPage],
  ["GET /open", openQuestions],
  ["GET /card", cardFragment],
  ["GET /call", callPage],
  ["POST /call", answer],
  ["GET /edit", editPage],
  ["POST /edit", edit],
  ["GET /history", historyPage],
  ["GET /grants", grantsPage],
  ["POST /grants", revoke],
  ["GET /passkeys", passkeysPage],
  ["POST /passkeys", enrol],
]);

/**
 * Makes the inbox. Give the handler every request for `path` and for what is below it. It never rejects.
 *
 * - The page asks for news every 1.5 seconds. A new question goes below the others, and one that closes keeps its place
 *   with its buttons off, so no button moves. Approve takes no click for 0.7 seconds after it appears or its window
 *   comes to the front. Without JavaScript, everything works but updates and passkeys.
 * - A page has 50 calls of each gate, or fewer if they are large, and links to the next. A prompt of more than 20,000
 *   characters is answered on its own page. Approve appears only where the whole prompt is shown.
 * - A yes with a reason typed beside it is refused, since "yes, but only half" is not a yes.
 * - Edit is offered where `gate.human.call` gives the call's `args`.
 *
 * @throws TypeError if an option is missing, misspelled or unfit.
 * @example
 * const inbox = createInbox({ gate, origin: "https://example.com", path: "/approvals", login: personOf });
 * app.all("/approvals/*", (context) => inbox(context.req.raw));
 */
export function createInbox(options: InboxOptions): (request: Request) => Promise<Response> {
  const { origin, path } = required("createInbox", inboxOptions, options);
  const { gate, login, passkeys, context, onError = console.error } = options;
  if (passkeys && passkeys.origin !== origin) {
    throw new TypeError(`createInbox.passkeys: expected the origin ${origin}, got ${passkeys.origin}`);
  }
  const base = path.replace(/\/$/, "");

  async function handle(request: Request): Promise<Response> {
    checkSource(request, origin);
    const { pathname, searchParams: query } = new URL(request.url);
    const method = request.method === "HEAD" ? "GET" : request.method;
    const route = pathname.startsWith(base) && routes.get(`${method} ${pathname.slice(base.length) || "/"}`);
    if (!route) throw new Rejection(404, "There is no such page.");

    const user = await login(request);
    if (!user) throw new Rejection(401, "You are not logged in. Log in, and then open this page again.");
    // A server may put a `Response` class of its own in the place of the global one.
    if ("headers" in user && "status" in user && !("subject" in user)) return user;
    const by = required("login", person, user);
    const gates = new Map(typeof gate === "function" ? Object.entries(await gate()) : [["", gate]]);
    const visit = { request, query, base, by, gates, passkeys, onError, context: () => context?.(request, by) };
    return route(visit).catch((error: unknown) => {
      if (!(error instanceof Rejection)) throw error;
      return page(visit, { title: "Inbox", status: error.status }, notice(error.message));
    });
  }

  return async (request) => {
    try {
      return await handle(request);
    } catch (error) {
      // The path can be a secret, so a stranger is not given a link to it.
      if (error instanceof Rejection) return problemPage(error.status, error.message);
      onError(error);
      const doubt = request.method === "POST" ? " What you sent may or may not be on record: see the history." : "";
      return problemPage(503, `The inbox cannot be used just now, and the server's log says why.${doubt}`);
    }
  };
}
