/** The keys with which a Host signs receipts. Each follows from one of its secrets, so there is nothing more to keep. */
import { createPrivateKey, createPublicKey, hash, type KeyObject } from "node:crypto";
import { labelled, type Secret } from "../../kernel/secret.ts";
import { canonicalJson } from "../../protocol/canonical.ts";
import type { HostKey } from "../../receipts/format.ts";

/** An Ed25519 key pair. */
export interface SigningKey {
  readonly privateKey: KeyObject;
  readonly jwk: HostKey;
}

/** What stands before the 32 bytes of an Ed25519 private key in PKCS #8 (RFC 8410). */
const pkcs8Prefix = "302e020100300506032b657004220420";

const keysBySecret = new WeakMap<Secret, SigningKey>();

/** @param secret One of this Host's own, which no other Host holds as an object. */
export function signingKey(host: string, secret: Secret): SigningKey {
  const known = keysBySecret.get(secret);
  if (known) return known;
  const der = Buffer.from(pkcs8Prefix + secret.mac(labelled("ReceiptKey", host)), "hex");
  const privateKey = createPrivateKey({ key: der, format: "der", type: "pkcs8" });
  const { x = "" } = createPublicKey(privateKey).export({ format: "jwk" });
  const members = { crv: "Ed25519", kty: "OKP", x } as const;
  // The thumbprint of RFC 7638.
  const kid = hash("sha256", canonicalJson(members), "base64url");
  const key = { privateKey, jwk: Object.freeze({ ...members, kid, alg: "EdDSA", use: "sig", host }) };
  keysBySecret.set(secret, key);
  return key;
}
