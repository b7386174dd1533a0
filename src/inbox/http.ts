/** What the inbox demands of a request, and what it sets on each response. */
import { hash } from "node:crypto";
import { z } from "zod";
import { script } from "./script.ts";
import { styles } from "./styles.ts";

/** A request that is turned away, with words for whoever sent it. */
export class Rejection extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

/** Turns away a request that was sent to another name, as after DNS rebinding, or that another site has caused. */
export function checkSource({ url, method, headers }: Request, origin: string): void {
  const host = headers.get("host") ?? new URL(url).host;
  if (host.toLowerCase() !== new URL(origin).host) throw new Rejection(421, `The inbox is served only at ${origin}.`);

  // Another site may link to a page, and nothing more. Another port of this host is another site.
  const isOurs = ["same-origin", "none", null].includes(headers.get("sec-fetch-site"));
  const isRead = method === "GET" || method === "HEAD";
  const isAllowed = isRead ? isOurs || headers.get("sec-fetch-dest") === "document" : headers.get("origin") === origin;
  if (!isAllowed) throw new Rejection(403, "This request came from another site, so nothing was done.");
}

/** Enough for the longest arguments that can be edited, with each character percent-encoded. */
const largestBody = 2 * 2 ** 20;

/** Reads a form in which no field is repeated. */
export async function readForm<Form>(request: Request, schema: z.ZodType<Form>): Promise<Form> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  const reader = request.body?.getReader();
  for (let read = await reader?.read(); read?.value; read = await reader?.read()) {
    size += read.value.length;
    if (size > largestBody) throw new Rejection(413, "The form is larger than 2 MiB, so nothing was done.");
    chunks.push(read.value);
  }
  const entries = [...new URLSearchParams(Buffer.concat(chunks).toString())];
  // A browser sends each line break as CRLF.
  const fields = Object.fromEntries(entries.map(([name, value]) => [name, value.replaceAll("\r\n", "\n")]));
  const form = schema.safeParse(fields);
  if (form.success && Object.keys(fields).length === entries.length) return form.data;
  throw new Rejection(400, "This is not a form of the inbox's, so nothing was done.");
}

/** A field that holds JSON. The gate or the passkeys judge what it says. */
export function jsonField<Value>(): z.ZodType<Value, string> {
  return z.string().transform((text, context): Value => {
    try {
      return JSON.parse(text);
    } catch {
      context.addIssue("expected JSON");
      return z.NEVER;
    }
  });
}

const allowed = (source: string): string => `'sha256-${hash("sha256", source, "base64")}'`;

const protections = {
  "Content-Security-Policy": [
    "default-src 'none'",
    `script-src ${allowed(script)}`,
    `style-src ${allowed(styles)}`,
    "img-src data:",
    "connect-src 'self'",
    "form-action 'self'",
    "base-uri 'none'",
    "frame-ancestors 'none'",
  ].join("; "),
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Resource-Policy": "same-origin",
  "X-Content-Type-Options": "nosniff",
  // With `no-referrer`, a browser would send our own forms with the origin `null`.
  "Referrer-Policy": "same-origin",
  "Cache-Control": "no-store",
};

export function htmlResponse(text: string, status = 200): Response {
  return new Response(text, { status, headers: { ...protections, "Content-Type": "text/html; charset=utf-8" } });
}

export function jsonResponse(value: unknown): Response {
  return Response.json(value, { headers: protections });
}

/** After a form, so that a reload sends nothing again. */
export function redirect(location: string): Response {
  return new Response(null, { status: 303, headers: { ...protections, Location: location } });
}
