/** Checks a WebAuthn assertion against one passkey, by section 7.2 of Web Authentication, Level 3. */
import { isUtf8 } from "node:buffer";
import { createPublicKey, hash, type KeyObject, verify } from "node:crypto";
import { z } from "zod";
import { parseJson } from "../protocol/json.ts";
import type { Assertion, Passkey } from "./format.ts";

/** A passkey, ready to check signatures. */
export interface PublicPasskey extends Pick<Passkey, "kid" | "tenant" | "subject" | "origin"> {
  readonly key: KeyObject;
  /** The same for one public key under any credential id. The seats of a quorum must differ in this. */
  readonly fingerprint: string;
  readonly rpIdHash: Buffer;
}

const leastModulusBits = 2048;

/** @throws TypeError unless it is a key for ES256, EdDSA with Ed25519, or RS256. */
export function importPasskey(passkey: Passkey): PublicPasskey {
  const { kid, tenant, subject, origin } = passkey;
  const key = createPublicKey({ key: passkey, format: "jwk" });
  const { namedCurve, modulusLength = 0 } = key.asymmetricKeyDetails ?? {};
  if (key.asymmetricKeyType !== "ed25519" && namedCurve !== "prime256v1" && modulusLength < leastModulusBits) {
    throw new TypeError("expected a P-256 key, an Ed25519 key, or an RSA key of at least 2048 bits");
  }
  const fingerprint = hash("sha256", key.export({ format: "der", type: "spki" }), "base64url");
  return {
    kid,
    tenant,
    subject,
    origin,
    key,
    fingerprint,
    rpIdHash: hash("sha256", new URL(origin).hostname, "buffer"),
  };
}

const clientData = z.object({
  type: z.literal("webauthn.get"),
  challenge: z.string(),
  origin: z.string(),
  crossOrigin: z.boolean().optional(),
  topOrigin: z.string().optional(),
});

/** Authenticator data begins with the SHA-256 of the relying party's id, a byte of flags and a counter. */
const flagsAt = 32;
const leastAuthenticatorBytes = 37;
const userPresentAndVerified = 0b101;

/** What is wrong with an assertion, if anything. The counter is not judged: a challenge counts only once anyway. */
export function faultOfAssertion(assertion: Assertion, passkey: PublicPasskey, challenge: string): string | undefined {
  const clientBytes = Buffer.from(assertion.clientDataJSON, "base64url");
  const authenticatorData = Buffer.from(assertion.authenticatorData, "base64url");
  const signed = Buffer.concat([authenticatorData, hash("sha256", clientBytes, "buffer")]);
  const digest = passkey.key.asymmetricKeyType === "ed25519" ? null : "sha256";
  if (!verify(digest, signed, passkey.key, Buffer.from(assertion.signature, "base64url")))
    return "it was not made by that key";

  const parsed = parseJson(clientBytes.toString());
  const client = clientData.safeParse(isUtf8(clientBytes) && parsed.ok && parsed.value).data;
  if (!client) return "its client data is not that of a WebAuthn assertion";
  if (client.challenge !== challenge) return "it signs another statement";
  if (client.origin !== passkey.origin) return "it was made on another origin";
  if (client.crossOrigin || client.topOrigin !== undefined) return "it was made inside another site's frame";
  if (
    authenticatorData.length < leastAuthenticatorBytes ||
    !authenticatorData.subarray(0, flagsAt).equals(passkey.rpIdHash)
  ) {
    return "it was made for another relying party";
  }
  const isVerified = (authenticatorData.readUInt8(flagsAt) & userPresentAndVerified) === userPresentAndVerified;
  return isVerified ? undefined : "the authenticator did not verify its user";
}
