/** Asks each extension in turn. Only a verdict and some text come back, so no extension can touch the decision. */
import type { z } from "zod";
import { Arguments, type Escalation, type Secret, stricter } from "../kernel/index.ts";
import { canonicalScope } from "../kernel/scope.ts";
import type { EpochSeconds, Verdict, Warning } from "../protocol/values.ts";
import type { Store } from "../stores/store.ts";
import { attempt } from "./attempt.ts";
import { Entries } from "./entries.ts";
import { type Extension, type ExtensionCall, type ExtensionTool, finding, type Turn } from "./extension.ts";
import { Loan, type Memory } from "./memory.ts";
import { asExtension } from "./reentry.ts";

/** What a chain needs of its gate. */
export interface ChainSettings {
  readonly host: string;
  readonly secrets: readonly Secret[];
  readonly store: Store;
  readonly tools: readonly ExtensionTool[];
  /** For how many seconds each extension may take. */
  readonly timeout: number;
}

/** One call, put to a chain. */
export interface Consultation extends Omit<ExtensionCall, "policy"> {
  readonly policy: Omit<ExtensionCall["policy"], "verdict"> & { readonly verdict: Verdict };
  /** Ties places in queues to the call. No extension sees it. */
  readonly consumptionId: string;
  readonly now: EpochSeconds;
  /** When the call can no longer run. */
  readonly openUntil: EpochSeconds;
  /** Whether the call may never be proposed, as when an edit is judged. Extensions then remember nothing of it. */
  readonly isTrial?: boolean | undefined;
  /** Tells the application of an extension's fault. */
  reportFault(what: string, cause: unknown): void;
}

/** The extensions' verdict and warnings, and their reason if they deny. */
export interface Objections extends Escalation {
  readonly escalation: Verdict;
  readonly reason?: string | undefined;
  /** Whether the call now has a place in a queue, which only its end gives up. */
  readonly isQueued?: boolean;
}

/** An enforcing extension threw, hung or returned nonsense. Nothing may run now, and nothing is decided. */
export interface ExtensionFault {
  readonly fault: string;
}

/** What an empty chain says. */
export const noObjection: Objections = Object.freeze({ escalation: "allow", warnings: Object.freeze([]) });

type Hook = "check" | "beforeRun";
type Found = z.output<typeof finding>;

/** An extension as it was when the gate was made. It cannot rename itself, or turn advisory, later. */
interface Link extends Record<Hook, Extension["check"] | undefined> {
  readonly name: string;
  readonly advisory: boolean;
}

/** A gate's extensions, in order. */
export class ExtensionChain {
  readonly #links: readonly Link[];
  readonly #settings: ChainSettings;
  readonly #entries: Entries;

  /**
   * @param extensions - Already checked against `extensionList`.
   * @throws Whatever an extension's `start` throws.
   */
  constructor(extensions: readonly Extension[], settings: ChainSettings) {
    this.#links = extensions.map((extension) => ({
      name: extension.name,
      advisory: extension.advisory === true,
      check: extension.check.bind(extension),
      beforeRun: extension.beforeRun?.bind(extension),
    }));
    this.#settings = settings;
    for (const extension of extensions) extension.start?.(structuredClone(settings.tools));
    this.#entries = new Entries(settings.store, settings.host, settings.secrets);
  }

  /**
   * The strictest of what the extensions say. None is asked about a call that is already denied. A denial outranks a
   * fault, so that their order does not matter.
   *
   * @throws StoreError if the store fails under an enforcing extension. Nothing has then been decided.
   */
  async consult(hook: Hook, consultation: Consultation): Promise<Objections | ExtensionFault> {
    const links = this.#links.filter((link) => link[hook]);
    const call = links.length > 0 && shownOf(consultation);
    if (!call) return noObjection;

    let escalation: Verdict = "allow";
    let isQueued = false;
    let fault: ExtensionFault | undefined;
    const warnings: Warning[] = [];
    for (const link of links) {
      const said = await this.#hear(link, hook, call, consultation);
      if ("fault" in said) {
        fault ??= said;
        continue;
      }
      if (said.escalation === "deny") return said;
      escalation = stricter(escalation, said.escalation);
      isQueued ||= said.isQueued === true;
      warnings.push(...said.warnings);
    }
    return fault ?? { escalation, warnings, isQueued };
  }

  /** One extension's turn. */
  async #hear(
    link: Link,
    hook: Hook,
    call: ExtensionCall,
    consultation: Consultation,
  ): Promise<Objections | ExtensionFault> {
    const { host, timeout } = this.#settings;
    const { consumptionId, now, openUntil, isTrial, reportFault } = consultation;
    const who = `the extension ${link.name}`;
    const loan = new Loan(this.#entries, { host, extension: link.name, consumptionId, now, openUntil });
    const timeUp = new AbortController();
    const turn: Turn = Object.freeze({
      memory: isTrial ? withoutWrites(loan.memory) : loan.memory,
      // Most extensions never read it, and it takes time to make.
      get signal() {
        return timeUp.signal;
      },
    });

    const bar = { onReentry: () => reportFault(`${who} tried to call a gate`, undefined), until: Infinity };
    // Reading the result can run the extension's code too, through a getter or a `then`.
    const work = async (): Promise<Found | undefined> => {
      const found = finding.safeParse(await link[hook]?.(call, turn));
      await loan.end();
      return found.data;
    };
    const heard = await attempt(() => asExtension(bar, work), timeout);
    if (!heard.ok && heard.fault === "timed out") asExtension(bar, () => timeUp.abort());
    bar.until = performance.now() + timeout * 1000;
    if (heard.ok && heard.value) return objectionsOf(link, heard.value, loan.hasJoined);

    loan.end().catch(() => undefined);
    if (loan.storeError && !link.advisory) throw loan.storeError;
    const fault = heard.ok ? "returned something unexpected" : heard.fault;
    reportFault(`${who} ${fault}`, heard.ok ? undefined : heard.cause);
    if (!link.advisory) return { fault: `${who} ${fault}.` };
    return objectionsOf(link, { verdict: "deny", reason: `This check was not made: it ${fault}.` }, loan.hasJoined);
  }
}

/** A memory in which every claim seems to win and every queue seems empty. */
function withoutWrites({ entries }: Memory): Memory {
  return Object.freeze<Memory>({ entries, claim: async (_index, _key, value) => value, join: async () => [] });
}

/** The call as extensions see it, unless policy denies it. */
function shownOf({ id, principal, tool, args, scope, policy }: Consultation): ExtensionCall | undefined {
  if (policy.verdict === "deny") return undefined;
  return Object.freeze({
    id,
    principal: Object.freeze({ ...principal }),
    tool,
    // The kernel's arguments are frozen throughout. A copy with secrets withheld is not.
    args: Object.isFrozen(args) ? args : new Arguments(args).value,
    scope: canonicalScope(scope),
    policy: Object.freeze({ ...policy, verdict: policy.verdict }),
  });
}

function objectionsOf({ name, advisory }: Link, found: Found, isQueued: boolean): Objections {
  const { verdict, reason, warnings: texts = [] } = found;
  const marked = (all: readonly string[]): Warning[] => all.map((text) => ({ extension: name, text }));
  if (verdict === "pass") return { escalation: "allow", warnings: marked(texts), isQueued };
  if (advisory) {
    const objection = reason ?? (verdict === "deny" ? "It advises against this call." : "It advises a close look.");
    return { escalation: "allow", warnings: marked([...texts, objection]), isQueued };
  }
  if (verdict === "confirm") return { escalation: "confirm", warnings: marked(texts), isQueued };
  return {
    escalation: "deny",
    warnings: [],
    reason: `the extension ${name} stopped it${reason ? `: ${reason}` : "."}`,
  };
}
