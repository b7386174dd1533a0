/** What a passkey signs. Anyone can work it out again from a receipt. */
import { hash } from "node:crypto";
import { canonicalJson } from "../protocol/canonical.ts";
import type { Json } from "../protocol/json.ts";
import type { Shown } from "./format.ts";

/** The SHA-256, as base64url, of a label that keeps kinds apart and then a value's canonical text. */
export function publicDigest(kind: "Shown" | "Statement" | "Enrolment", value: unknown): string {
  // `canonicalJson` throws on whatever is not JSON.
  return hash("sha256", `countersign/v1/${kind}\n${canonicalJson(value as Json)}`, "base64url");
}

/** Gives, for each approver of a call, the WebAuthn challenge with which they say yes to it. */
export function challengesOf(host: string, id: string, shown: Shown): (approver: string) => string {
  const common = { host, id, shown: publicDigest("Shown", shown), expiresAt: shown.question?.expiresAt };
  const { tenant } = shown.principal;
  return (subject) => publicDigest("Statement", { ...common, approver: { tenant, subject }, response: "affirmative" });
}
