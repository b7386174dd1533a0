import type { Authority, Boundary, Challenge, Origin, Secret } from "../../kernel/index.ts";
import type { Claim, Slot, Slots, Store, StoredCall } from "../../stores/store.ts";
import { claimSealed } from "./claim.ts";
import { isInFormat1, readFormat1 } from "./format1.ts";
import { listingOf, personalIndexesOf, standingAfter } from "./indexes.ts";
import type { Notes } from "./notes.ts";
import { Recent } from "./recent.ts";
import type { AnswerRecord, Chain, End, Proposal, Seat, Settlement, Summary } from "./records.ts";
import * as records from "./records.ts";
import { damaged, Seal } from "./seal.ts";

/** A claim that was lost: to another's claim on the slot, to the call's end, or to the limit on open Challenges. */
export type Lost = { readonly lostTo: "slot" | "end" | "limit" };

/** A stored end. Only a call that was pruned in store format 1 has no summary. */
export type StoredEnd = End & { readonly summary?: Summary };

/** What goes with a claim of a call's end. */
export interface EndOptions {
  /** The content of further slots, to be claimed in the same commit. */
  readonly beside?: Slots | undefined;
  /** Whether the claim also loses to an answer that has been stored meanwhile. */
  readonly unlessAnswered?: boolean | undefined;
}

/** How many Challenges one subject's agents may have open, over all their sessions. */
const mostChallenges = 1000;

/** About how many bytes of rebuilt chains a worker keeps, and what one costs, and each of its seats, besides its text. */
const cache = { capacity: 32 * 2 ** 20, overhead: 4096 };

const chainSlot = /^(proposal|challenge|seat\d+|answer)$/;

/** Of a call's slots, those from which its chain is rebuilt. */
function chainSlotsIn(slots: Slots): Slot[] {
  return Object.keys(slots).filter((slot) => slots[slot] !== undefined && chainSlot.test(slot));
}

/**
 * A Host's view of its store: it seals each record that it writes, and opens and checks each that it reads.
 *
 * Controlled values never leave their process. A ledger writes their plain fields, and rebuilds the values by taking
 * the same public steps again. It keeps about 32 MiB of rebuilt chains, so that it need not open the same text twice.
 */
export class Ledger {
  readonly boundary: Boundary;
  readonly store: Store;
  /** The Host's Confirmation Authority. */
  readonly authority: Authority;
  readonly #secrets: readonly Secret[];
  readonly #notesOf: (proposal: Proposal) => Notes | undefined;
  readonly #rebuilt = new Recent<Chain>(cache.capacity);

  /**
   * @param secrets The first binds new calls. The others only keep earlier calls working.
   * @param notesOf Gives a call of store format 1 the notes that a gate would keep with it today.
   */
  constructor(
    boundary: Boundary,
    secrets: readonly Secret[],
    store: Store,
    notesOf: (proposal: Proposal) => Notes | undefined = () => undefined,
  ) {
    this.boundary = boundary;
    this.store = store;
    this.#secrets = secrets;
    this.#notesOf = notesOf;
    this.authority = boundary.establish("confirmation");
  }

  /** The origin of a call that begins now. */
  get origin(): Origin {
    const [secret] = this.#secrets;
    if (!secret) throw new TypeError("expected at least one secret");
    return { boundary: this.boundary, secret };
  }

  /** Claims a call's proposal and, in the same commit, its Challenge or the end that a denial is. */
  propose(secret: Secret, proposal: Proposal, also: { challenge?: Challenge; end?: End }): Promise<Chain | Lost> {
    const { host } = this.boundary;
    const proposed = this.#begin(secret, proposal);
    const chain = also.challenge ? withChallenge(proposed, also.challenge) : proposed;
    if (also.end) {
      const slots = { ...chain.slots, ...sealEnd(chain, also.end) };
      return this.#claim(chain, { slots, listing: listingOf(host, chain, standingAfter(also.end)) });
    }
    const limit = chain.personal && { index: chain.personal.askedBy, from: proposal.at + 1, most: mostChallenges };
    return this.#extend(chain, chain.slots, limit);
  }

  /** Claims a call's Challenge. */
  challenge(earlier: Chain, challenge: Challenge): Promise<Chain | Lost> {
    const chain = withChallenge(earlier, challenge);
    return this.#extend(chain, { challenge: chain.slots.challenge });
  }

  /** Claims a call's next seat. It leaves the listing alone, since another worker may have lapsed the call. */
  async seat(earlier: Chain, seat: Seat): Promise<Chain | Lost> {
    const { slot, follows } = nextSeat(earlier);
    const text = earlier.seal.close(slot, records.writeSeat(seat), follows);
    const claimed = await this.#claim(withSeat(earlier, text, seat), { slots: { [slot]: text } });
    return "lostTo" in claimed ? claimed : this.#remember(claimed);
  }

  /** Claims the place of a call's last yes. */
  answer(earlier: Chain, answer: AnswerRecord): Promise<Chain | Lost> {
    const chain = withAnswer(earlier, answer);
    return this.#extend(chain, { answer: chain.slots.answer });
  }

  /** Claims a call's end, and says whether that was the first claim. */
  async end(chain: Chain, end: End, { beside, unlessAnswered }: EndOptions = {}): Promise<boolean> {
    this.#rebuilt.delete(chain.seal.id);
    const slots = sealEnd(chain, end, beside);
    const listing = listingOf(this.boundary.host, chain, standingAfter(end));
    // The end's summary outlives pruning, so it must name every yes that was stored before it.
    const unlessFilled = ["challenge", nextSeat(chain).slot, "answer"].filter(
      (slot) => chain.slots[slot] === undefined,
    );
    // Each of these slots has just been given its text.
    const result = await claimSealed(this.store, { id: chain.seal.id, slots, listing, unlessFilled } as Claim);
    if (result.won) return true;
    const { call } = result;
    const hasGrown = call.slots.end === undefined && unlessFilled.some((slot) => call.slots[slot] !== undefined);
    const longer = hasGrown && this.chainOf(call);
    if (!longer || (unlessAnswered && longer.answer && !chain.answer)) return false;
    return this.end(longer, end, { beside, unlessAnswered });
  }

  /** Claims a call's outcome, or the resolution of an outcome that is unknown, and says whether that was the first. */
  async settle(chain: Chain, slot: "outcome" | "resolution", settlement: Settlement): Promise<boolean> {
    const slots = sealEach(chain.seal, { [slot]: JSON.stringify(settlement) });
    const listing = listingOf(this.boundary.host, chain, { status: settlement.outcome, at: settlement.at });
    return !("lostTo" in (await this.#claim(chain, { slots, listing })));
  }

  /** Claims a slot that no step reads, and says whether that was the first claim. */
  async mark(chain: Chain, slot: Slot, content = ""): Promise<boolean> {
    return !("lostTo" in (await this.#claim(chain, { slots: sealEach(chain.seal, { [slot]: content }) })));
  }

  /** Reads a call, and seals it first if it is of store format 1. It throws as {@link chainOf} does. */
  async read(id: string): Promise<StoredCall> {
    const stored = await this.store.read(id);
    if (!isInFormat1(stored)) return stored;
    await this.reseal(stored);
    // Whoever won the race to replace it, the store now has the one sealed text that later records must follow.
    return this.read(id);
  }

  /** The chain of an open call as this worker last saw it, if it has. */
  recall(id: string): Chain | undefined {
    return this.#rebuilt.get(id);
  }

  /**
   * Rebuilds a stored call's values by taking its steps again. A call that is unknown or pruned has none.
   *
   * @throws StoreError if a record is not one that this Host wrote in that place.
   */
  chainOf(stored: StoredCall): Chain | undefined {
    const { id, slots } = stored;
    const known = this.#rebuilt.get(id);
    if (known?.slots === slots) return known;
    const held = chainSlotsIn(slots);
    if (slots.proposal === undefined) {
      if (held.length > 0) throw damaged("proposal", "is missing");
      return undefined;
    }
    if (known && [...held, ...chainSlotsIn(known.slots)].every((slot) => known.slots[slot] === slots[slot]))
      return known;

    const seal = this.sealOf(stored, "proposal");
    const proposal = records.readProposal(seal.open("proposal", slots.proposal), this.#originOf(seal.secret));
    let chain = chainFrom(seal, slots.proposal, proposal);
    if (slots.challenge !== undefined) {
      const question = JSON.parse(seal.open("challenge", slots.challenge, slots.proposal));
      chain = withChallenge(chain, records.challengeOf(proposal.decision, question), slots.challenge);
    }
    for (const _ of held.filter((slot) => slot.startsWith("seat"))) {
      const { slot, follows } = nextSeat(chain);
      const text = slots[slot];
      if (text === undefined) throw damaged(slot, "is missing");
      chain = withSeat(chain, text, records.readSeat(seal.open(slot, text, follows), chain, this.authority));
    }
    if (slots.answer !== undefined) {
      const answer = records.readAnswer(seal.open("answer", slots.answer, slots.challenge), chain, this.authority);
      chain = withAnswer(chain, answer, slots.answer);
    }
    return slots.end === undefined ? this.#remember(chain) : chain;
  }

  /** How a stored call ended, if it has. It throws as {@link chainOf} does. */
  endOf(stored: StoredCall): StoredEnd | undefined {
    const end = this.contentOf(stored, "end");
    if (end === undefined) {
      if (stored.pruned || stored.slots.outcome !== undefined) throw damaged("end", "is missing");
      return undefined;
    }
    const reason = this.contentOf(stored, "reason");
    return reason === undefined ? JSON.parse(end) : { ...JSON.parse(end), reason };
  }

  /** What is recorded of a stored call's tool: its outcome, then any resolution. It throws as {@link chainOf} does. */
  settlementsOf(stored: StoredCall): Settlement[] {
    return ["outcome", "resolution"].flatMap((slot) => JSON.parse(this.contentOf(stored, slot) ?? "[]"));
  }

  /** The content of a record that follows no other. It throws as {@link chainOf} does. */
  contentOf(stored: StoredCall, slot: Slot): string | undefined {
    const text = stored.slots[slot];
    return text === undefined ? undefined : this.sealOf(stored, slot).open(slot, text);
  }

  /** The seal of one of a call's records. It throws as {@link chainOf} does. */
  sealOf({ id, slots }: StoredCall, slot: Slot): Seal {
    return Seal.of(this.boundary.host, this.#secrets, id, slot, slots[slot] ?? "");
  }

  /** Replaces a call of store format 1 with its sealed records, unless another worker is first. */
  async reseal(stored: StoredCall): Promise<void> {
    const { host } = this.boundary;
    const { secret, contents } = readFormat1(host, this.#secrets, stored);
    if (contents.proposal === undefined) {
      await this.store.replace(stored, { slots: sealEach(new Seal(host, secret, stored.id), contents) });
      return;
    }
    const proposal = records.readProposal(contents.proposal, this.#originOf(secret));
    let chain = this.#begin(secret, { ...proposal, notes: this.#notesOf(proposal) });
    if (contents.challenge) {
      chain = withChallenge(chain, records.challengeOf(proposal.decision, JSON.parse(contents.challenge)));
    }
    if (contents.answer) chain = withAnswer(chain, records.readAnswer(contents.answer, chain, this.authority));

    // That format wrote a denial and its end one after the other, and a worker could die in between.
    const denial: End | undefined =
      proposal.decision.verdict === "deny" ? { kind: "denied", at: proposal.at } : undefined;
    const end: End | undefined = contents.end ? JSON.parse(contents.end) : denial;
    const standing = end && standingAfter(end, contents.outcome ? JSON.parse(contents.outcome) : undefined);
    const slots = {
      ...chain.slots,
      ...(end && sealEnd(chain, end)),
      ...sealEach(chain.seal, { outcome: contents.outcome }),
    };
    await this.store.replace(stored, { slots, listing: listingOf(host, chain, standing) });
  }

  #begin(secret: Secret, proposal: Proposal): Chain {
    const seal = new Seal(this.boundary.host, secret, proposal.call.consumptionId);
    return chainFrom(seal, seal.close("proposal", records.writeProposal(proposal)), proposal);
  }

  #originOf(secret: Secret): Origin {
    return { boundary: this.boundary, secret };
  }

  /** Claims the newest records of a chain that stays open. */
  async #extend(chain: Chain, slots: Slots, limit?: Claim["limit"]): Promise<Chain | Lost> {
    const claimed = await this.#claim(chain, { slots, listing: listingOf(this.boundary.host, chain), limit });
    return "lostTo" in claimed ? claimed : this.#remember(chain);
  }

  async #claim(chain: Chain, bid: Omit<Claim, "id" | "slots"> & { readonly slots: Slots }): Promise<Chain | Lost> {
    // Each of these slots has just been given its text.
    const result = await claimSealed(this.store, { id: chain.seal.id, ...bid } as Claim);
    if (result.won) return chain;
    return { lostTo: result.isFull ? "limit" : result.call.slots.end === undefined ? "slot" : "end" };
  }

  #remember(chain: Chain): Chain {
    this.#rebuilt.set(
      chain.seal.id,
      chain,
      cache.overhead * (1 + chain.seats.length) + 3 * (chain.slots.proposal?.length ?? 0),
    );
    return chain;
  }
}

function chainFrom(seal: Seal, text: string, proposal: Proposal): Chain {
  const slots = { proposal: text };
  // Chains with the same members are quicker to copy and to read.
  return { seal, slots, proposal, challenge: undefined, personal: undefined, seats: [], answer: undefined };
}

/** @param text Its sealed record, if that is stored already. */
function withChallenge(
  chain: Chain,
  challenge: Challenge,
  text = chain.seal.close("challenge", records.writeChallenge(challenge), chain.slots.proposal),
): Chain {
  const { call, decision } = chain.proposal;
  const personal = personalIndexesOf(call.host, decision);
  return { ...chain, slots: { proposal: chain.slots.proposal, challenge: text }, challenge, personal };
}

/** The slot of a chain's next seat, and the record that its seal covers. */
function nextSeat({ slots, seats }: Chain): { readonly slot: Slot; readonly follows: string | undefined } {
  return { slot: `seat${seats.length + 1}`, follows: slots[`seat${seats.length}`] ?? slots.challenge };
}

function withSeat(chain: Chain, text: string, seat: Seat): Chain {
  return { ...chain, slots: { ...chain.slots, [nextSeat(chain).slot]: text }, seats: [...chain.seats, seat] };
}

/** @param text Its sealed record, if that is stored already. */
function withAnswer(
  chain: Chain,
  answer: AnswerRecord,
  text = chain.seal.close("answer", records.writeAnswer(answer), chain.slots.challenge),
): Chain {
  return { ...chain, slots: { answer: text, ...chain.slots }, answer };
}

function sealEnd(chain: Chain, { reason, ...end }: End, beside: Slots = {}): Slots {
  return sealEach(chain.seal, {
    end: JSON.stringify({ summary: records.summaryOf(chain), ...end }),
    reason,
    ...beside,
  });
}

function sealEach(seal: Seal, contents: Slots): Slots {
  const sealed: Record<Slot, string> = {};
  for (const slot in contents) {
    const content = contents[slot];
    if (content !== undefined) sealed[slot] = seal.close(slot, content);
  }
  return sealed;
}
