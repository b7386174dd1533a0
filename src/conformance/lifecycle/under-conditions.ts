/**
 * Every rule again, under conditions that should not matter to it. A fault that hides behind "only for a call without a
 * delegation" or "only in a no from a named approver" passes each case that changes one thing about the usual call.
 */
import type { Run, TimedStep } from "../../../models/run.ts";
import { namesIn } from "../../../models/values.ts";
import { type Picker, pickerFrom } from "../picker.ts";
import { type Conditions, deploysAfter, type StepProfile, variantUnder } from "./conditions.ts";
import { hasClaimed, probed, stepsOpenTo, untakenBy } from "./probing.ts";
import { neighbours, stranger, target } from "./variants.ts";
import {
  beyondLimits,
  type ChangesOfAKind,
  otherClocks,
  otherSignatures,
  otherSubmissions,
  signatureOn,
} from "./variations/kinds.ts";
import { type PlannedStep, reads, tried, withField } from "./variations/variation.ts";
import { completed, startWith } from "./workers.ts";

/** Enough for each yes, each handover and each probe that needs a copy of its worker. */
const spareWorkers = 80;

/** The choices that are made along one run. */
class Choices {
  readonly start: Run;
  readonly #conditions: Conditions;
  readonly #profile: StepProfile;
  readonly #pick: Picker;
  /** The places in the world of the deployments that may follow the first. That of another version comes first. */
  readonly #deploys: readonly number[];

  constructor(conditions: Conditions, profile: StepProfile, seed: number) {
    const variant = variantUnder(conditions, seed);
    const later = deploysAfter(variant, profile);
    this.start = startWith(variant, spareWorkers, later);
    this.#conditions = conditions;
    this.#profile = profile;
    this.#pick = pickerFrom(seed);
    this.#deploys = later.map((deployment) => this.start.world.deployments.indexOf(deployment));
  }

  /** The start, once another call has made evidence to swap in. Only the stranger's needs no quorum. */
  besideAnotherCall(): Run {
    const lender = this.#profile === "lifecycle" ? this.#pick([...neighbours.values()]) : stranger;
    // A trace describes each call by how it differs from the first, which should be the target's.
    return this.start.take(target, "adopt").advance(lender ?? stranger, "consume");
  }

  /** An honest step, often at another time, for another approver or with other terms, so long as the tool still runs. */
  readonly instead = (planned: PlannedStep): TimedStep => {
    const { run } = planned;
    const move = this.#signedFreely(planned);
    if (move.step === "propose") return move;
    const attempt = { run, move };
    const changed = this.#anyOf([() => otherClocks(attempt), ...otherSubmissions(attempt)]) ?? move;
    const after = run.play(changed);
    if (after.refused) return move;
    const { played } = completed(after, move.worker);
    return played.slice(run.played.length).some(({ effect }) => effect) ? changed : move;
  };

  /** The next step and one other, each changed in every kind of way, and a step that the state does not take. */
  readonly probes = (next: PlannedStep): TimedStep[] => {
    const { run, move } = next;
    // `lifecycle` has tried the steps that neither a group nor a signature bears on, so here they are tried less often.
    const isBorneOn = ["present", "respond", "confirm"].includes(move.step) || reads(next, "live");
    if (this.#profile !== "lifecycle" && !isBorneOn && this.#pick([true, true, false])) return [];
    const other = this.#pick(stepsOpenTo(next).slice(1));
    const no = move.step === "respond" && this.#pick(["negative", "dismissed"]);
    const forms = [next, ...(no ? [{ run, move: withField(move, "response", no) }] : [])];
    const untaken = this.#pick(untakenBy(run, move.worker));
    return [
      ...forms.flatMap((form) => this.#around(this.#bent(form))),
      ...(other ? this.#around(this.#bent(other), { isAside: true }) : []),
      ...(untaken ? [run.honest(move.worker, untaken)] : []),
    ];
  };

  #signedFreely(attempt: PlannedStep): TimedStep {
    const { run, move } = attempt;
    const earlier = namesIn(run.held(move.worker, "endorsement")?.signers).length;
    const isSigned = move.step === "respond" && this.#conditions.volunteers?.(earlier);
    return isSigned ? withField(move, "signature", signatureOn(attempt, `own key ${9 - earlier}`)) : move;
  }

  #under({ move }: PlannedStep, from: number, to?: number): ChangesOfAKind {
    return () => this.#deploys.slice(from, to).map((deployment) => ({ ...move, deployment }));
  }

  #kinds(attempt: PlannedStep): ChangesOfAKind[] {
    return [
      () => otherClocks(attempt),
      ...otherSubmissions(attempt),
      ...(this.#profile === "signed" ? otherSignatures(attempt) : []),
      ...(reads(attempt, "live") ? [this.#under(attempt, 0, 1), this.#under(attempt, 1), this.#under(attempt, 1)] : []),
    ];
  }

  #anyOf(kinds: readonly ChangesOfAKind[]): TimedStep | undefined {
    return this.#pick(this.#pick(kinds)?.() ?? []);
  }

  /** A step with one change that the model accepts, or as it is. The probes around it then differ in two ways. */
  #bent(attempt: PlannedStep): PlannedStep {
    const kinds = [...this.#kinds(attempt), this.#under(attempt, 0)];
    for (let tries = 0; tries < 3; tries++) {
      const changed = { run: attempt.run, move: this.#anyOf(kinds) ?? attempt.move };
      if (!tried(changed).refused) return changed;
    }
    return attempt;
  }

  /**
   * One change of each kind. Of those that are accepted, one is enough where each needs a worker of its own, and for a step
   * aside from the honest run, which many states take.
   */
  #around(attempt: PlannedStep, { isAside = false } = {}): TimedStep[] {
    const { run } = attempt;
    const changed = this.#kinds(attempt).flatMap((kind) => this.#pick(kind()) ?? []);
    const dispensable = changed.filter((move) => {
      const after = run.play(move);
      return !after.refused && (isAside || !hasClaimed(run, after));
    });
    const kept = this.#pick(dispensable);
    return [...beyondLimits(attempt), ...changed.filter((move) => move === kept || !dispensable.includes(move))];
  }
}

/** A call under some conditions, in which each rule is tried on the way. The seed decides what the conditions leave open. */
export function probedUnder(conditions: Conditions, profile: StepProfile, seed: number): Run {
  const choices = new Choices(conditions, profile, seed);
  const { probes, instead } = choices;
  return probed(choices.besideAnotherCall(), { probes, instead, handover: conditions.handover });
}

/** Such a call, with no probe. A copy of a worker makes nothing that the worker would not, so none is made. */
export function honestUnder(conditions: Conditions, profile: StepProfile, seed: number): Run {
  const { start, instead } = new Choices(conditions, profile, seed);
  return probed(start, { probes: () => [], instead, handover: conditions.handover === "none" ? "none" : "adopt" });
}
