/** A WebAuthn authenticator in software, for vectors and tests. It shares no code with what checks its signatures. */
import { generateKeyPairSync, hash, type KeyObject, randomBytes, sign } from "node:crypto";

/** What a browser and an authenticator would put into an assertion, and a hostile one might not. */
export interface Tampering {
  readonly clientData?: Readonly<Record<string, unknown>>;
  /** In place of the client data's whole text. */
  readonly clientText?: (text: string) => string;
  readonly relyingParty?: string;
  readonly flags?: number;
}

/** One credential. */
export interface Authenticator {
  /** As an auditor is given it. */
  readonly passkey: Readonly<Record<string, unknown>>;
  /** As a browser gives it when the credential is made. */
  readonly credential: { readonly id: string; readonly publicKey: string };
  sign(
    challenge: string,
    tampering?: Tampering,
  ): Record<"credentialId" | "authenticatorData" | "clientDataJSON" | "signature", string>;
}

const keyPairs = {
  ES256: () => generateKeyPairSync("ec", { namedCurve: "P-256" }),
  EdDSA: () => generateKeyPairSync("ed25519"),
  RS256: () => generateKeyPairSync("rsa", { modulusLength: 2048 }),
};

/** A new key pair for an algorithm. */
export function keyPairFor(algorithm: keyof typeof keyPairs): { publicKey: KeyObject; privateKey: KeyObject } {
  return keyPairs[algorithm]();
}

const userPresentAndVerified = 0b101;

export function authenticator(
  holder: { readonly tenant: string; readonly subject: string; readonly origin: string },
  { publicKey, privateKey } = keyPairFor("ES256"),
): Authenticator {
  const id = randomBytes(16).toString("base64url");
  const { tenant, subject, origin } = holder;
  return {
    passkey: { ...publicKey.export({ format: "jwk" }), kid: id, tenant, subject, origin },
    credential: { id, publicKey: publicKey.export({ format: "der", type: "spki" }).toString("base64url") },
    sign(challenge, tampering = {}) {
      const {
        clientText = String,
        relyingParty = new URL(origin).hostname,
        flags = userPresentAndVerified,
      } = tampering;
      const client = { type: "webauthn.get", challenge, origin, crossOrigin: false, ...tampering.clientData };
      const clientData = Buffer.from(clientText(JSON.stringify(client)));
      const authenticatorData = Buffer.concat([
        hash("sha256", relyingParty, "buffer"),
        Buffer.from([flags, 0, 0, 0, 0]),
      ]);
      const signed = Buffer.concat([authenticatorData, hash("sha256", clientData, "buffer")]);
      return {
        credentialId: id,
        authenticatorData: authenticatorData.toString("base64url"),
        clientDataJSON: clientData.toString("base64url"),
        signature: sign(privateKey.asymmetricKeyType === "ed25519" ? null : "sha256", signed, privateKey).toString(
          "base64url",
        ),
      };
    },
  };
}
