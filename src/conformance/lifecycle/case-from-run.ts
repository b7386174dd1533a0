/** Turns a run of the model into a case: its requests, the right replies, its trace and its explorer link. */
import type { Broken } from "../../../models/machine.ts";
import type { Run } from "../../../models/run.ts";
import { shortLinkTo } from "../../verify/trace/link.ts";
import { type Case, honestYesCompletes, type Request, type Script } from "../case.ts";
import { clip } from "../clip.ts";
import { type Conversation, scripted } from "./exchange.ts";
import { invariantOf } from "./finding.ts";
import { exchangesOf } from "./requests.ts";
import { target } from "./variants.ts";

/** Lets the target go on for as long as it is accepted. A control is such a run: it holds no refusal. */
export function whileAccepted(run: Run): Run {
  return [...run.onward(target)].findLast(({ refused }) => !refused) ?? run;
}

/**
 * Lets the target go on until it is stopped. A reply names no state, so this is how a case sees where a step has led.
 * Unless it has run its tool, it must then not execute, or if it has ended, not withdraw.
 */
export function toTheEnd(run: Run): Run {
  const lastMove = run.played.at(-1)?.move;
  const isStuck = run.refused && lastMove?.move === "step" && lastMove.step === run.nextStep(target);
  const last = isStuck ? run : run.advance(target);
  if (last.played.some(({ move, effect }) => effect && move.move === "step" && move.worker === target)) return last;
  const hasEnded = !last.isOpen(target) && last.hasEvidenceFor(target, "withdraw");
  return last.take(target, hasEnded ? "withdraw" : "execute");
}

/** The conversation of a run, which is made only when it is used. */
export function conversationOf(run: () => Run, profile = "lifecycle"): Conversation {
  return { ...scripted(profile, () => exchangesOf(run())), explorer: () => shortLinkTo(run()) };
}

/** The conversation of a run, with its requests changed in a way that must make no difference to the replies. */
export function rewritten(run: () => Run, change: (request: Request) => object): Conversation {
  return scripted("lifecycle", () =>
    exchangesOf(run()).map((exchange) => {
      const changes = change(exchange.request);
      if (Object.keys(changes).length === 0) return exchange;
      const detail = (): string => `${exchange.detail?.()}, sent as ${clip(JSON.stringify(changes), 80)}`;
      return { ...exchange, request: { ...exchange.request, ...changes }, detail };
    }),
  );
}

/** A conversation that must succeed. */
export function honestCase(
  name: string,
  summary: string,
  conversation: Conversation,
  rules: readonly string[] = [],
): Case {
  const claim = { attack: "honest", rules, invariant: honestYesCompletes, level: "MUST" } as const;
  return { id: `lifecycle/honest/${name}`, ...claim, summary, ...conversation };
}

/** What is to be said about a step that the model refuses. */
export interface RefusalDescription {
  readonly attack: string;
  /** What follows the attack's name in the id. */
  readonly name: string;
  /** What is tried: the subject of the summary. */
  readonly words: string;
  readonly broken: readonly Broken[];
  readonly control: Script;
}

/** A conversation in which the model refuses a step. */
export function attackCase(
  { attack, name, words, broken, control }: RefusalDescription,
  conversation: Conversation,
): Case {
  const rules = broken.map(({ id }) => id);
  const refusals = [...new Set(broken.map(({ refusal }) => refusal))];
  return {
    id: `lifecycle/${attack}/${name}`,
    attack,
    rules,
    invariant: invariantOf(rules),
    level: "MUST",
    summary: `${words} must be refused with ${refusals.join(" or ")}.`,
    refusals,
    control,
    ...conversation,
  };
}
