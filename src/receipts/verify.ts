import { createPublicKey, type KeyObject, verify } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { required } from "../extensions/required.ts";
import { canonicalJson } from "../protocol/canonical.ts";
import { decodeJson } from "../protocol/decode.ts";
import { quote } from "../protocol/escape.ts";
import { faultOfAssertion, importPasskey, type PublicPasskey } from "./assertion.ts";
import { contradictionIn } from "./consistency.ts";
import * as format from "./format.ts";
import { challengesOf } from "./statement.ts";

/** The public keys that an auditor trusts. */
export interface TrustedKeys {
  /** The Hosts' keys, from `gate.host.keys()`. */
  readonly keys: format.KeySet<format.HostKey>;
  /** The approvers' passkeys. Without them, no passkey's signature is checked. */
  readonly approvers?: format.KeySet<format.Passkey> | undefined;
}

/** The ways in which a receipt can be wrong, in the order in which they are looked for. */
export type ReceiptFault =
  | "too_large"
  | "malformed"
  | "unknown_key"
  | "bad_signature"
  | "wrong_host"
  | "inconsistent"
  | "unknown_passkey"
  | "bad_passkey_signature"
  | "same_passkey";

/** What a receipt says, or exactly what is wrong with it. */
export type Verification =
  | {
      readonly ok: true;
      readonly receipt: format.Receipt;
      /** `verified` if its yeses are signed and each signature holds. Otherwise they rest on the Host's word. */
      readonly passkeys: "verified" | "not checked" | "none";
    }
  | Invalid;

type Invalid = { readonly ok: false; readonly fault: ReceiptFault; readonly message: string };

const trustedKeys = z.strictObject({
  keys: z.looseObject({ keys: z.array(format.hostKey) }),
  approvers: z.looseObject({ keys: z.array(format.passkey) }).optional(),
});

/**
 * Makes a function that checks receipts. It needs no store, no secret and no clock.
 *
 * @throws TypeError if a key is unfit, or one name stands for two keys.
 * @example
 * const verify = receiptVerifier({ keys: gate.host.keys() });
 * const { ok } = verify(await gate.host.receipt(id));
 */
export function receiptVerifier(trusted: TrustedKeys): (receipt: string) => Verification {
  const { keys, approvers } = required("receiptVerifier", trustedKeys, trusted);
  const hostKeys = byName(keys.keys, (jwk) => [
    jwk.kid,
    { host: jwk.host, key: createPublicKey({ key: jwk, format: "jwk" }) },
  ]);
  const passkeys =
    approvers && byName(approvers.keys, (jwk) => [placeOf(jwk.tenant, jwk.subject, jwk.kid), importPasskey(jwk)]);

  return (text) => {
    const receipt = open(text, hostKeys);
    if ("fault" in receipt) return receipt;
    const contradiction = contradictionIn(receipt);
    if (contradiction) return invalid("inconsistent", `The Host signed it, but ${contradiction}.`);
    if (!receipt.yeses[0]?.signature) return { ok: true, receipt, passkeys: "none" };
    if (!passkeys) return { ok: true, receipt, passkeys: "not checked" };
    return checkYeses(receipt, passkeys) ?? { ok: true, receipt, passkeys: "verified" };
  };
}

/** A key may be listed twice. If one name stood for two, a receipt's verdict would depend on the order of the list. */
function byName<Jwk extends { kid: string }, Key>(
  jwks: readonly Jwk[],
  entryOf: (jwk: Jwk) => [name: string, key: Key],
): Map<string, Key> {
  const keys = new Map<string, Key>();
  for (const jwk of jwks) {
    const [name, key] = entryOf(jwk);
    if (keys.has(name) && !isDeepStrictEqual(keys.get(name), key))
      throw new TypeError(`two different keys have the kid ${quote(jwk.kid)}`);
    keys.set(name, key);
  }
  return keys;
}

const mostHeaderBytes = 768;

/** Checks the Host's signature. The payload is parsed only after that. */
function open(text: string, hostKeys: ReadonlyMap<string, { host: string; key: KeyObject }>): format.Receipt | Invalid {
  if (typeof text === "string" && text.length > format.longestReceipt)
    return invalid("too_large", "It is longer than 64 MiB.");
  const parts = typeof text === "string" ? text.split(".", 4) : [];
  const [head, payload, signature] = parts.map(format.bytesOf);
  if (!head || !payload || !signature || parts.length !== 3 || head.length > mostHeaderBytes) {
    return invalid("malformed", "It is not a compact JWS: three parts of base64url, joined by dots.");
  }
  const header = read(format.header, head, "header");
  if ("fault" in header) return header;

  const signer = hostKeys.get(header.kid);
  if (!signer)
    return invalid("unknown_key", `It names the key ${quote(header.kid)}, which is not among the Host's keys.`);
  const signed = Buffer.from(text.slice(0, text.lastIndexOf(".")), "latin1");
  if (!verify(null, signed, signer.key, signature)) {
    return invalid(
      "bad_signature",
      "The Host's signature does not match: the receipt was changed, or another key signed it.",
    );
  }
  const receipt = read(format.receipt, payload, "payload");
  if ("fault" in receipt || receipt.host === signer.host) return receipt;
  return invalid(
    "wrong_host",
    `It speaks for the Host ${quote(receipt.host)}, but its key is that of ${quote(signer.host)}.`,
  );
}

/** Only canonical JSON is taken, so that no two readers can disagree about what it says. */
function read<Schema extends z.ZodType<object>>(
  schema: Schema,
  bytes: Buffer,
  part: string,
): z.output<Schema> | Invalid {
  try {
    const value = decodeJson(bytes.toString());
    if (!bytes.equals(Buffer.from(canonicalJson(value))))
      return invalid("malformed", `Its ${part} is not canonical JSON.`);
    const [issue] = schema.safeParse(value).error?.issues ?? [];
    // The value itself is given on, and not the schema's copy, since digests are made of it.
    return issue
      ? invalid(
          "malformed",
          `Its ${part} is unfit at ${quote(issue.path.join("."))}: ${quote(issue.message.slice(0, 200))}`,
        )
      : value;
  } catch {
    return invalid("malformed", `Its ${part} is not JSON, or is nested too deeply.`);
  }
}

function checkYeses(
  { host, id, shown, yeses }: format.Receipt,
  passkeys: ReadonlyMap<string, PublicPasskey>,
): Invalid | undefined {
  const challengeOf = challengesOf(host, id, shown);
  const used = new Set<string>();
  for (const { by, signature } of yeses) {
    const passkey = signature && passkeys.get(placeOf(shown.principal.tenant, by, signature.credentialId));
    if (!passkey)
      return invalid("unknown_passkey", `The yes of ${quote(by)} names a passkey that is not among theirs.`);
    const fault = faultOfAssertion(signature, passkey, challengeOf(by));
    if (fault) return invalid("bad_passkey_signature", `The signature of ${quote(by)} does not count: ${fault}.`);
    if (used.has(passkey.fingerprint))
      return invalid("same_passkey", `The yes of ${quote(by)} is signed by the key of an earlier yes.`);
    used.add(passkey.fingerprint);
  }
  return undefined;
}

function placeOf(tenant: string, subject: string, credentialId: string): string {
  return JSON.stringify([tenant, subject, credentialId]);
}

function invalid(fault: ReceiptFault, message: string): Invalid {
  return { ok: false, fault, message };
}
