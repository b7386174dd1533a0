import * as kernel from "../../kernel/index.ts";
import { accept, type Refusal, type RefusalCode, type Result, refuse } from "../../protocol/refusals.ts";
import type { EpochSeconds } from "../../protocol/values.ts";
import type { Slots, StoredCall } from "../../stores/store.ts";
import type { EndOptions, Ledger, Lost } from "./ledger.ts";
import type { Notes } from "./notes.ts";
import {
  type Chain,
  challengeOf,
  type End,
  type KeptSignature,
  type QuestionTerms,
  type Settlement,
  type WithdrawalCause,
} from "./records.ts";
import {
  adopted,
  after,
  ended,
  isOpen,
  type Made,
  type Position,
  placesOf,
  type Retained,
  type State,
} from "./states.ts";

/** What is submitted to {@link Lifecycle.propose}, besides the extensions' verdict. */
export interface ProposeSubmission extends kernel.Escalation {
  /** Kept with a denial. */
  readonly reason?: string | undefined;
  readonly notes?: Notes | undefined;
  /** If the call needs confirmation, steps 2 to 4 follow in the same commit, within the limit on open Challenges. */
  readonly question?: QuestionTerms | undefined;
}

/** What is submitted to {@link Lifecycle.respond}. */
export interface AnswerSubmission extends kernel.RespondSubmission {
  /** Kept with a no. */
  readonly reason?: string | undefined;
  /** Kept with a yes, as is the signature's `assertion`. */
  readonly wantsGrant?: boolean | undefined;
  readonly signature?: (kernel.Signature & KeptSignature) | undefined;
}

/** What is kept with a withdrawal: its cause, the person's reason, and the content of slots that go with it. */
export type Withdrawal = WithdrawalCause & { readonly reason?: string | undefined; readonly beside?: Slots };

/**
 * One call on one worker. It retains what each step made, and hands that to the kernel as the next step's
 * expectation. It adds the rules that need memory: the order of the steps, and the claims in the store.
 *
 * A refused step changes nothing. While one step waits for the store, every other is refused as `wrong_state`.
 * A step rejects with a `StoreError` if the store fails, or holds a record that this Host did not write.
 *
 * Its methods are the kernel's steps, without their first parameter. A step out of order is refused as `wrong_state`.
 * After an Endorsement, and after `seat_taken`, make a new `Lifecycle` and `adopt` the call for the next yes. A Permit
 * exists only in the worker that won the claim: `adopt` never yields one, `fork` never copies one, and `execute` spends
 * it.
 */
export class Lifecycle {
  readonly #ledger: Ledger;
  readonly #call: kernel.Call;
  #at: Position = { state: "idle" };
  #isWaiting = false;

  constructor(ledger: Ledger, call: kernel.Call) {
    this.#ledger = ledger;
    this.#call = call;
  }

  /** Where the lifecycle stands in the statechart. */
  get state(): State {
    return this.#at.state;
  }

  /** The controlled values made so far. */
  get retained(): Retained {
    const endorsement = this.#at.state === "idle" ? undefined : this.#at.chain.seats.at(-1)?.endorsement;
    return { ...placesOf(this.#at.last), ...(endorsement && { endorsement }) };
  }

  /**
   * The stored records that this lifecycle has written or adopted.
   *
   * @throws TypeError while it is idle.
   */
  get chain(): Chain {
    if (this.#at.state === "idle") throw new TypeError("expected a lifecycle that has proposed or adopted its call");
    return this.#at.chain;
  }

  /** A second worker's copy of an open lifecycle. A Permit is never copied. */
  fork(): Result<Lifecycle> {
    if (!isOpen(this.#at)) return wrongState;
    const copy = new Lifecycle(this.#ledger, this.#call);
    copy.#at = this.#at;
    return accept(copy);
  }

  /** Starts from the stored record, whole. `stored` spares a read, if the caller has just made it. */
  async adopt(stored?: StoredCall): Promise<Result<State>> {
    if (!this.#in("idle")) return wrongState;
    const { consumptionId: id } = this.#call;
    const chain = this.#ledger.chainOf(stored?.id === id ? stored : await this.#wait(this.#ledger.read(id)));
    if (!chain) return refuse("unknown_call");
    this.#at = adopted(chain);
    return accept(this.#at.state);
  }

  /** Step 1. A denial is stored together with the call's end. */
  async propose(
    evaluation: kernel.Evaluation,
    submitted: ProposeSubmission,
    now: EpochSeconds,
  ): Promise<Result<kernel.PolicyDecision>> {
    if (!this.#in("idle")) return wrongState;
    if (!kernel.hasAttainableQuorum(evaluation.policy)) return refuse("invalid_quorum");
    const { origin } = this.#ledger;
    const { reason, notes, question } = submitted;
    const decision = kernel.propose(origin, this.#call, evaluation, submitted);
    const chain = await this.#wait(
      this.#ledger.propose(
        origin.secret,
        { at: now, call: this.#call, decision, notes },
        {
          end: decision.verdict === "deny" ? { kind: "denied", at: now, reason } : undefined,
          challenge: decision.verdict === "confirm" && question ? challengeOf(decision, question) : undefined,
        },
      ),
    );
    if ("lostTo" in chain) return refuse(chain.lostTo === "limit" ? "too_many_challenges" : "already_proposed");
    this.#at = adopted(chain);
    return accept(decision);
  }

  /** Step 2. */
  require(submitted: { readonly decision: kernel.PolicyDecision }): Result<kernel.Requirement> {
    const at = this.#in("needsConfirmation");
    return at ? this.#retain(at.chain, kernel.require(at.last, submitted)) : wrongState;
  }

  /** Step 3. */
  freeze(submitted: kernel.FreezeSubmission): Result<kernel.ProspectiveAuthorization> {
    const at = this.#in("required");
    return at ? this.#retain(at.chain, kernel.freeze(at.last, submitted)) : wrongState;
  }

  /** Step 4. */
  async challenge(submitted: kernel.ChallengeSubmission, now: EpochSeconds): Promise<Result<kernel.Challenge>> {
    const at = this.#in("frozen");
    if (!at) return wrongState;
    const made = kernel.challenge(at.last, submitted, now);
    if (!made.ok) return made;
    const chain = await this.#wait(this.#ledger.challenge(at.chain, made.value));
    return "lostTo" in chain ? lostTo(chain, "already_challenged") : this.#retain(chain, made);
  }

  /** Step 5. */
  present(submitted: kernel.PresentSubmission, now: EpochSeconds): Result<kernel.PresentationEvidence> {
    const at = this.#in("challenged");
    return at ? this.#retain(at.chain, kernel.present(at.last, submitted, now)) : wrongState;
  }

  /**
   * Step 6. A yes that falls short of the quorum yields an Endorsement, and leaves
   * the next to a lifecycle that adopts the call.
   */
  async respond(
    submitted: AnswerSubmission,
    now: EpochSeconds,
  ): Promise<Result<kernel.AuthorityEvidence | kernel.Endorsement | End>> {
    const at = this.#in("presented");
    if (!at) return wrongState;
    const made = kernel.respond(at.last, submitted, now, at.chain.seats.at(-1)?.endorsement);
    if (!made.ok) return made;
    const { subject: by, reason, wantsGrant } = submitted;
    if (typeof made.value === "string") return this.#end(at, { kind: made.value, at: now, by, reason });
    const signature = submitted.signature && { key: submitted.signature.key, assertion: submitted.signature.assertion };
    if (made.value.kind === "Endorsement") {
      const chain = await this.#wait(this.#ledger.seat(at.chain, { endorsement: made.value, wantsGrant, signature }));
      if ("lostTo" in chain) return lostTo(chain, "seat_taken");
      this.#at = { state: "endorsed", chain, last: at.last };
      return accept(made.value);
    }
    const chain = await this.#wait(this.#ledger.answer(at.chain, { at: now, yes: made.value, wantsGrant, signature }));
    return "lostTo" in chain ? lostTo(chain, "already_answered") : this.#retain(chain, accept(made.value));
  }

  /** Step 7. */
  confirm(submitted: kernel.ConfirmSubmission, now: EpochSeconds): Result<kernel.Artifact> {
    const at = this.#in("affirmed");
    return at ? this.#retain(at.chain, kernel.confirm(at.last, submitted, now)) : wrongState;
  }

  /** Step 8. */
  qualify(submitted: { readonly artifact: kernel.Artifact }, now: EpochSeconds): Result<kernel.Eligibility> {
    const at = this.#in("confirmed");
    return at ? this.#retain(at.chain, kernel.qualify(at.last, submitted, now)) : wrongState;
  }

  /** Step 9. */
  authorize(submitted: kernel.AuthorizeSubmission, live: kernel.Snapshots): Result<kernel.Authorization> {
    const at = this.#in("eligible");
    return at ? this.#retain(at.chain, kernel.authorize(at.last, submitted, live)) : wrongState;
  }

  /** Step 9, on the direct path. */
  authorizeDirect(
    submitted: kernel.DirectSubmission,
    live: kernel.Snapshots,
    now: EpochSeconds,
  ): Result<kernel.Authorization> {
    const at = this.#in("allowed");
    return at ? this.#retain(at.chain, kernel.authorizeDirect(at.last, submitted, live, now)) : wrongState;
  }

  /** Step 10. */
  bind(submitted: { readonly authorization: kernel.Authorization }): Result<kernel.ConsumptionBinding> {
    const at = this.#in("authorized");
    return at ? this.#retain(at.chain, kernel.bind(at.last, submitted)) : wrongState;
  }

  /** Step 11. */
  validate(submitted: kernel.ValidateSubmission, now: EpochSeconds): Result<kernel.Reference> {
    const at = this.#in("bound") ?? this.#in("validated");
    if (!at) return wrongState;
    const retained = at.state === "bound" ? at.last : at.last.consumptionBinding;
    return this.#retain(at.chain, kernel.validate(retained, submitted, now));
  }

  /** Step 12. `timeout` tells other workers for how many seconds the tool may run. */
  async consume(
    submitted: kernel.ConsumeSubmission & { readonly timeout?: number },
    live: kernel.Snapshots,
    now: EpochSeconds,
  ): Promise<Result<kernel.Permit>> {
    const at = this.#in("validated");
    if (!at) return wrongState;
    const made = kernel.consume(at.last, submitted, live, now);
    if (!made.ok) return made;
    // Claim first: a crash after this line must not run the tool twice.
    const won = await this.#wait(this.#ledger.end(at.chain, { kind: "consumed", at: now, timeout: submitted.timeout }));
    return won ? this.#retain(at.chain, made) : refuse("already_ended");
  }

  /** Spends the Permit, and says what to run. Nothing here waits, so no second caller can come between. */
  execute(): Result<kernel.Run> {
    const at = this.#in("consumed");
    if (!at) return wrongState;
    this.#at = { ...at, state: "running" };
    return accept(kernel.execute(at.last));
  }

  /**
   * Records how the tool ended, with its value or its error. It is refused as `too_late` if another worker has waited
   * for the tool's whole time, and has recorded the outcome as unknown.
   */
  async settle(
    submitted: Omit<Settlement, "at" | "outcome"> & { readonly outcome: unknown },
    now: EpochSeconds,
  ): Promise<Result<kernel.Outcome>> {
    const at = this.#in("running");
    if (!at) return wrongState;
    const outcome = kernel.settle(submitted.outcome);
    const { result, value, unrecorded } = submitted;
    const settlement = { at: now, outcome, result, value, unrecorded };
    if (!(await this.#wait(this.#ledger.settle(at.chain, "outcome", settlement)))) return refuse("too_late");
    this.#at = { ...at, state: outcome };
    return accept(outcome);
  }

  /** Takes the call back, even after a yes. */
  async withdraw(by: kernel.Withdrawer, now: EpochSeconds, { beside, ...why }: Withdrawal = {}): Promise<Result<End>> {
    const at = this.#at;
    if (this.#isWaiting || !isOpen(at)) return wrongState;
    const found = kernel.withdraw(at.chain.proposal.decision, by);
    if (!found.ok) return found;
    return this.#end(at, { kind: "withdrawn", at: now, by: by === "host" ? null : by.subject, ...why }, { beside });
  }

  /** Past the deadline, claims the place of the yes, so that no worker can accept one afterwards. */
  async lapse(now: EpochSeconds): Promise<Result<"lapsed">> {
    const at = this.#in("challenged") ?? this.#in("presented");
    if (!at) return wrongState;
    const found = kernel.lapse(at.state === "challenged" ? at.last : at.last.challenge, now);
    if (!found.ok) return found;
    const chain = await this.#wait(this.#ledger.answer(at.chain, { at: now, yes: null }));
    if ("lostTo" in chain) return lostTo(chain, "already_answered");
    this.#at = { state: "lapsed", chain, last: at.last };
    return found;
  }

  /** Ends a call that has lapsed, or whose issue window has closed. */
  async expire(now: EpochSeconds): Promise<Result<End>> {
    const at = this.#in("affirmed", "confirmed", "eligible", "authorized", "bound", "validated", "lapsed");
    if (!at) return wrongState;
    // Once a call has lapsed no yes can exist, so there is nothing to wait for.
    const found = at.state === "lapsed" ? undefined : kernel.expire(at.chain.challenge?.prospective, now);
    return found?.ok === false ? found : this.#end(at, { kind: "expired", at: now });
  }

  /**
   * Ends a call because what its decision rested on has changed. `reason` is kept with the end. With `unlessAnswered`
   * it is refused as `too_late` if another worker has stored an answer, which might have changed the snapshots.
   */
  async invalidate(
    submitted: { readonly escalation: unknown; readonly reason?: string | undefined } & Pick<
      EndOptions,
      "unlessAnswered"
    >,
    live: kernel.Snapshots,
    now: EpochSeconds,
  ): Promise<Result<End>> {
    const at = this.#at;
    if (this.#isWaiting || !isOpen(at)) return wrongState;
    const found = kernel.invalidate(at.chain.proposal.decision, submitted, live);
    if (!found.ok) return found;
    const { reason, unlessAnswered } = submitted;
    return this.#end(at, { kind: "stale", at: now, cause: found.value, reason }, { unlessAnswered });
  }

  #in<Among extends State>(...states: Among[]): Position<Among> | undefined {
    const among: State[] = states;
    // The compiler cannot follow a state's name through a list to its position's type.
    return !this.#isWaiting && among.includes(this.#at.state) ? (this.#at as Position<Among>) : undefined;
  }

  #retain<Value extends Made>(chain: Chain, made: Result<Value>): Result<Value> {
    if (made.ok) this.#at = after(chain, made.value);
    return made;
  }

  async #end(
    at: Exclude<Position, { state: "idle" }>,
    end: End & { kind: Exclude<End["kind"], "consumed"> },
    options?: EndOptions,
  ): Promise<Result<End>> {
    if (!(await this.#wait(this.#ledger.end(at.chain, end, options)))) return refuse("too_late");
    this.#at = ended(at, end.kind);
    return accept(end);
  }

  async #wait<Value>(onStore: Promise<Value>): Promise<Value> {
    this.#isWaiting = true;
    try {
      return await onStore;
    } finally {
      this.#isWaiting = false;
    }
  }
}

const wrongState = Object.freeze(refuse("wrong_state"));

function lostTo(lost: Lost, taken: RefusalCode): Refusal {
  return refuse(lost.lostTo === "end" ? "too_late" : taken);
}
