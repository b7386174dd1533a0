/** What a receipt says, and the keys that it is checked against. See spec/receipts.md. */
import { z } from "zod";
import type { Field } from "../protocol/field.ts";
import { verdict } from "../protocol/values.ts";

const name = z.string().min(1);
const epochSeconds = z.int().min(-1e12).max(1e12);

/** Bytes as base64url, with no padding. Only the one spelling that encoding gives is taken. */
export const base64url = z.string().refine(bytesOf, "expected base64url with no padding");

/** The bytes that a text spells, if it is their one spelling. */
export function bytesOf(text: string): Buffer | undefined {
  const bytes = Buffer.from(text, "base64url");
  return bytes.toString("base64url") === text ? bytes : undefined;
}

const deepestField = 128;
const leastSaltBytes = 16;

/** Whether these are a prompt's fields. There can be thousands, and a schema would take several times as long. */
function areFields(fields: unknown, depth = 1): boolean {
  const isText = (value: unknown): boolean => typeof value === "string";
  return (
    Array.isArray(fields) &&
    fields.every((field) => {
      const { kind, label, help = "", lines = [], text, fields: inner, ...further } = field ?? {};
      if (!isText(label) || !isText(help) || !Array.isArray(lines) || !lines.every(isText)) return false;
      if (depth > deepestField || !Object.values(further).every((it) => isText(it) || typeof it === "boolean"))
        return false;
      if (kind === "value") return isText(text) && inner === undefined;
      if (kind === "withheld") return text === undefined && inner === undefined;
      return (kind === "object" || kind === "list") && text === undefined && areFields(inner, depth + 1);
    })
  );
}

const salt = base64url.refine(
  (text) => Buffer.byteLength(text, "base64url") >= leastSaltBytes,
  `expected at least ${leastSaltBytes} bytes`,
);

const question = z.strictObject({
  approvers: z.array(name),
  quorum: z.int().positive(),
  askedAt: epochSeconds,
  expiresAt: epochSeconds,
  yesTtl: z.int().positive(),
  grant: z.strictObject({ label: z.string(), ttl: z.int().positive(), uses: z.int().positive() }).optional(),
  signed: z.strictObject({ salt }).optional().describe("Present if each yes must be signed by a passkey."),
});

/** What a call's approvers were shown. For a call that nobody was asked about, what they would have been. */
const shown = z.strictObject({
  title: z.string(),
  tool: z.string(),
  principal: z.strictObject({ tenant: name, subject: name, session: name, delegation: name.nullable() }),
  scope: z.strictObject({
    capabilities: z.array(
      z.strictObject({
        schema: z.literal("freedom-capability/v1"),
        kind: name,
        resource_type: name,
        ifc_label: name,
        risk: name,
      }),
    ),
    resources: z.array(z.string()),
  }),
  fields: z.custom<readonly Field[]>(areFields, "expected the fields of a prompt"),
  warnings: z.array(z.strictObject({ extension: z.string(), text: z.string() })),
  editedBy: name.optional(),
  question: question.optional(),
});

/** What a call's approvers were shown. */
export type Shown = z.output<typeof shown>;

/** The parts of a WebAuthn assertion, exactly as the browser gave them. */
export const assertion = z.strictObject({
  credentialId: base64url.min(1).max(1400),
  authenticatorData: base64url.max(4096),
  clientDataJSON: base64url.max(4096),
  signature: base64url.max(1400),
});

/** The parts of a WebAuthn assertion, each as base64url. */
export type Assertion = z.output<typeof assertion>;

/** The payload of a receipt. */
export const receipt = z.strictObject({
  version: z.literal(1),
  host: name,
  id: name,
  proposedAt: epochSeconds,
  verdict,
  shown,
  grant: z
    .strictObject({ label: z.string(), by: z.array(name) })
    .optional()
    .describe("The standing grant that allowed it."),
  yeses: z.array(z.strictObject({ by: name, at: epochSeconds, signature: assertion.optional() })),
  end: z.strictObject({
    status: z.enum(["consumed", "denied", "declined", "dismissed", "withdrawn", "edited", "expired", "stale"]),
    at: epochSeconds,
    by: name.optional(),
  }),
  outcome: z
    .strictObject({ status: z.enum(["succeeded", "failed", "unknown"]), at: epochSeconds, resolvedBy: name.optional() })
    .optional(),
});

/** What a Host says of one call that has ended. */
export type Receipt = z.output<typeof receipt>;

/** The `typ` of a receipt's header. */
export const receiptType = "countersign-receipt";

export const header = z.strictObject({ alg: z.literal("EdDSA"), kid: name, typ: z.literal(receiptType) });

/** The most characters that a receipt may have. */
export const longestReceipt = 64 * 2 ** 20;

export const hostKey = z.looseObject({
  kty: z.literal("OKP"),
  crv: z.literal("Ed25519"),
  x: base64url,
  kid: name,
  host: name.describe("The one Host whose receipts it signs."),
});

/** A public key of a Host, as a JWK. */
export type HostKey = z.output<typeof hostKey>;

/** An origin that WebAuthn accepts: HTTPS or localhost, with a name and not an address. */
export const origin = z.string().refine((text) => {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.origin !== text || /^[\d.]+$|^\[/.test(url.hostname)) return false;
  return url.protocol === "https:" || (url.protocol === "http:" && /(^|\.)localhost$/.test(url.hostname));
}, "expected an origin such as https://approve.example.com or http://localhost:3000, with no path and no IP address");

export const passkey = z.looseObject({
  kty: z.enum(["EC", "OKP", "RSA"]),
  kid: base64url.min(1).describe("The credential's id."),
  tenant: name,
  subject: name,
  origin: origin.describe("The page on which it signs."),
});

/** A person's public key, as a JWK that also says whose it is and on which page it signs. */
export type Passkey = z.output<typeof passkey>;

/** A JSON Web Key Set. */
export interface KeySet<Key> {
  readonly keys: readonly Key[];
}
