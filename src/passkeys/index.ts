/**
 * Yeses that a passkey signs, so that not even the Host could have made them up. Start at {@link passkeys}.
 *
 * @module passkeys
 */

import { createPublicKey } from "node:crypto";
import { z } from "zod";
import { callback } from "../extensions/extension.ts";
import { required } from "../extensions/required.ts";
import type { SignatureCheck } from "../host/gate/signatures.ts";
import type { Person } from "../host/lifecycle/indexes.ts";
import { isSameMac, labelled, Secret } from "../kernel/secret.ts";
import type { EpochSeconds } from "../protocol/values.ts";
import { faultOfAssertion, importPasskey } from "../receipts/assertion.ts";
import { type Assertion, assertion, base64url, origin, type Passkey, passkey } from "../receipts/format.ts";
import { publicDigest } from "../receipts/statement.ts";

export type { Assertion, Passkey } from "../receipts/format.ts";

/** The application's record of which keys belong to whom. Whoever can write to it can approve. */
export interface PasskeyDirectory {
  /** A person's keys. To revoke one, stop listing it. */
  keysOf(person: Person): readonly Passkey[] | PromiseLike<readonly Passkey[]>;
  /**
   * Adds a key, and says whether it did. With `onlyIfFirst` it must do so only if the person has none, in one atomic
   * step, or one invitation could enrol two keys.
   */
  add(key: Passkey, condition: { readonly onlyIfFirst: boolean }): boolean | PromiseLike<boolean>;
}

/** The options of {@link passkeys}. */
export interface PasskeyOptions {
  /**
   * The exact origin of the page on which people sign: HTTPS, such as `https://approve.example.com`, or
   * `http://localhost:PORT`. Browsers offer no passkey on `127.0.0.1`.
   */
  readonly origin: string;
  /** A random string of at least 32 bytes, which signs invitations. It may be the gate's. */
  readonly secret: string | undefined;
  readonly directory: PasskeyDirectory;
  /** The time in epoch seconds. The system's clock by default. */
  readonly clock?: () => EpochSeconds;
}

/** A credential that a browser has just made: its `id`, and its `response.getPublicKey()`, as base64url. */
export interface NewCredential {
  readonly id: string;
  readonly publicKey: string;
}

/** A request to enrol a key. */
export interface Enrolment {
  /** Whose key it is, from the application's own login. */
  readonly by: Person;
  readonly credential: NewCredential;
  /** For a further key: the signature, by one that the person has, of the challenge that `enrol` gave. */
  readonly proof?: { readonly expiresAt: EpochSeconds; readonly signature: Assertion } | undefined;
  /** For a first key, or for someone who has lost theirs: what `invite` gave. */
  readonly invitation?: string | undefined;
}

/** The key as it was added, or why it was not. */
export type EnrolmentResult =
  | { readonly ok: true; readonly key: Passkey }
  | {
      readonly ok: false;
      readonly refusal: "invalid_credential" | "already_enrolled" | "needs_invitation";
      readonly message: string;
    }
  | {
      readonly ok: false;
      /** Have one of the person's keys sign the `challenge`, and enrol again with that and `expiresAt` as the `proof`. */
      readonly refusal: "needs_proof";
      readonly message: string;
      readonly challenge: string;
      readonly expiresAt: EpochSeconds;
    };

/** Give this to `createGate`, and to the page on which people enrol. */
export interface Passkeys extends SignatureCheck {
  readonly origin: string;
  /** The keys with which a person can sign on this origin. */
  keysOf(person: Person): Promise<Passkey[]>;
  /**
   * A code with which this person can add one key: it is good for `ttl` seconds, a day by default, and only while their
   * keys are as they are now. Hand it over by a way that their login does not open.
   */
  invite(person: Person, options?: { readonly ttl?: number }): Promise<string>;
  /** Adds a key. A login alone is never enough: it takes an `invitation`, or a `proof` by an earlier key. */
  enrol(enrolment: Enrolment): Promise<EnrolmentResult>;
}

/** For how many seconds the proof for a further key is good. */
const proofLifetime = 300;

const options = z.strictObject({
  origin,
  secret: z.string().refine((text) => Buffer.byteLength(text) >= 32, "expected at least 32 bytes"),
  directory: z.object({ keysOf: callback, add: callback }),
  clock: callback.optional(),
});
const person = z.object({ tenant: z.string().min(1), subject: z.string().min(1) });
const inviting = z.strictObject({
  ttl: z
    .int()
    .positive()
    .default(24 * 60 * 60),
});
const newCredential = z.object({ id: assertion.shape.credentialId, publicKey: base64url.max(4096) });
const proof = z.object({ expiresAt: z.int(), signature: assertion });

/**
 * Checks the signatures of yeses, and enrols the keys that make them.
 *
 * The inbox does the browser's part. On a page of your own, where all bytes are base64url:
 *
 * - To enrol, call `navigator.credentials.create` with user verification, and give {@link Passkeys.enrol} its `id` and
 *   `response.getPublicKey()`. Keys may be ES256, EdDSA or RS256.
 * - To say yes, call `navigator.credentials.get` with the `challenge` of that person's prompt from `pending`, and give
 *   `respond` the `signature: { credentialId, authenticatorData, clientDataJSON, signature }`.
 *
 * A prompt that is to be signed may have up to 8 MiB.
 *
 * @throws TypeError if the origin is not one on which a browser offers passkeys, or the secret is missing or short.
 * @example
 * const gate = createGate({ ...options, passkeys: passkeys({ origin, secret, directory }) });
 */
export function passkeys(given: PasskeyOptions): Passkeys {
  const { origin, secret } = required("passkeys", options, given);
  const inviter = new Secret("invitations", secret);
  const { directory, clock = () => Date.now() / 1000 } = given;

  async function allKeysOf({ tenant, subject }: Person): Promise<Passkey[]> {
    const listed = required("directory.keysOf", z.array(passkey), await directory.keysOf({ tenant, subject }));
    return listed.filter((key) => key.tenant === tenant && key.subject === subject);
  }

  const keysOf: Passkeys["keysOf"] = async (by) => (await allKeysOf(by)).filter((key) => key.origin === origin);

  const check: Passkeys["check"] = async (by, challenge, submitted) => {
    const signature = assertion.safeParse(submitted).data;
    if (!signature) return { fault: "it is not a WebAuthn assertion" };
    const named = (await keysOf(by)).find(({ kid }) => kid === signature.credentialId);
    if (!named) return { fault: "its key is not one of this person's" };
    const key = importPasskey(named);
    const fault = faultOfAssertion(signature, key, challenge);
    return fault ? { fault } : { key: key.fingerprint, signature };
  };

  function invitationOf({ tenant, subject }: Person, known: readonly Passkey[], expiresAt: EpochSeconds): string {
    const terms = JSON.stringify([origin, tenant, subject, known.map(({ kid }) => kid).sort(), expiresAt]);
    return `${expiresAt}-${inviter.mac(labelled("Invitation", terms)).slice(0, 32)}`;
  }

  const invite: Passkeys["invite"] = async (invited, settings = {}) => {
    const by = required("invite", person, invited);
    const { ttl } = required("invite", inviting, settings);
    return invitationOf(by, await allKeysOf(by), Math.floor(clock()) + ttl);
  };

  function isInvited(by: Person, known: readonly Passkey[], submitted: unknown): boolean {
    const invitation = typeof submitted === "string" ? submitted.trim() : "";
    const expiresAt = Number.parseInt(invitation, 10);
    return clock() < expiresAt && isSameMac(invitation, invitationOf(by, known, expiresAt));
  }

  async function enrol(enrolment: Enrolment): Promise<EnrolmentResult> {
    const by = required("enrol.by", person, enrolment.by);
    const key = passkeyOf(enrolment.credential, { ...by, origin });
    if (!key)
      return { ok: false, refusal: "invalid_credential", message: "This is not a key for ES256, EdDSA or RS256." };
    const known = await allKeysOf(by);
    if (known.some(({ kid }) => kid === key.kid))
      return { ok: false, refusal: "already_enrolled", message: "This key is already enrolled." };

    const now = Math.floor(clock());
    const challengeUntil = (expiresAt: EpochSeconds): string => publicDigest("Enrolment", { key, expiresAt });
    const offered = proof.safeParse(enrolment.proof).data;
    // Workers' clocks differ a little, so the upper bound is loose.
    const isFresh = offered && now < offered.expiresAt && offered.expiresAt <= now + 2 * proofLifetime;
    const isProven =
      isInvited(by, known, enrolment.invitation) ||
      (isFresh && "key" in (await check(by, challengeUntil(offered.expiresAt), offered.signature)));
    const isFirst = known.length === 0;
    if (isProven && (await directory.add(key, { onlyIfFirst: isFirst }))) return { ok: true, key };
    if (isFirst && !isProven) {
      const message =
        "A first key needs an invitation that was made for you and has not expired. Ask an administrator.";
      return { ok: false, refusal: "needs_invitation", message };
    }

    const expiresAt = now + proofLifetime;
    const message = "To add a further key, sign with one that you already have.";
    return { ok: false, refusal: "needs_proof", message, challenge: challengeUntil(expiresAt), expiresAt };
  }

  return Object.freeze({ origin, keysOf, check, invite, enrol });
}

function passkeyOf(credential: unknown, owner: Person & { readonly origin: string }): Passkey | undefined {
  try {
    const { id, publicKey } = newCredential.parse(credential);
    const key = createPublicKey({ key: Buffer.from(publicKey, "base64url"), format: "der", type: "spki" });
    const made = passkey.parse({ ...key.export({ format: "jwk" }), kid: id, ...owner });
    importPasskey(made);
    return made;
  } catch {
    return undefined;
  }
}
