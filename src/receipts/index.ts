/**
 * Checks a Host's receipts with public keys alone. Start at {@link receiptVerifier}.
 *
 * @module receipts
 */
export type { Assertion, HostKey, KeySet, Passkey, Receipt, Shown } from "./format.ts";
export { type ReceiptFault, receiptVerifier, type TrustedKeys, type Verification } from "./verify.ts";
