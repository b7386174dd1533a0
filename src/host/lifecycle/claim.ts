import { type Claim, type ClaimResult, type Store, StoreError, type StoreFailure } from "../../stores/store.ts";

/** After these failures nothing has been written. */
const definite = new Set<StoreFailure>(["locked", "full", "read_only", "newer_format"]);

/**
 * Makes a claim of sealed records. A store can fail after its write, as when the reply is lost, and a call's end would
 * then be spent with nobody to run the tool. No two sealed texts are equal, so a read shows whether this claim won.
 */
export async function claimSealed(store: Store, claim: Claim): Promise<ClaimResult> {
  try {
    return await store.claim(claim);
  } catch (error) {
    if (error instanceof StoreError && definite.has(error.failure)) throw error;
    const stored = await store.read(claim.id).catch(() => undefined);
    if (Object.entries(claim.slots).every(([slot, text]) => stored?.slots[slot] === text)) return { won: true };
    throw error;
  }
}
