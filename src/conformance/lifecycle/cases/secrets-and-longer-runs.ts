/** What changing one thing about an honest step does not reach: the Host's secret, and a few longer runs. */
import { otherHost } from "../../../../models/fixtures.ts";
import type { Run } from "../../../../models/run.ts";
import type { Case, Request } from "../../case.ts";
import { attackCase, conversationOf, honestCase, rewritten, toTheEnd, whileAccepted } from "../case-from-run.ts";
import { neighbours, startOf, stranger, target, twin, usual } from "../variants.ts";

/** The cases for secrets, for outcomes that are not understood, and for adopting a call that lapsed and then ended. */
export function secretAndLongerCases(): Case[] {
  return [shortestSecret(), longerDigest(), ...["validated", "consumed"].map(settledAs), adoptedAfterExpiry()];
}

function shortestSecret(): Case {
  return honestCase(
    "host/shortest-secret",
    "A secret of exactly 32 bytes must do, though it has fewer characters.",
    rewritten(
      () => toTheEnd(startOf(usual)),
      ({ op }) => (op === "host" ? { secret: "ключдлятестовэто" } : {}),
    ),
  );
}

/** A comparison in constant time needs two texts of one length, and must still refuse any others. */
function longerDigest(): Case {
  const foreigner = neighbours.get("host") ?? stranger;
  const both = startOf(usual).advance(target, "present").advance(foreigner, "present");
  const attacked = both.take(target, "present", { facts: both.held(foreigner, "facts") ?? null });
  const longerId = ({ op, host }: Request): object =>
    op === "host" && host === otherHost ? { secretId: "2027-01" } : {};
  return attackCase(
    {
      attack: "substitution",
      name: "present.facts/other-length",
      words: "`present` with the PresentationFacts of a Host whose bindings are longer",
      broken: attacked.broken,
      control: rewritten(() => whileAccepted(both), longerId).run,
    },
    rewritten(() => whileAccepted(attacked), longerId),
  );
}

/** An outcome that is not understood is `unknown`, even one that is the name of a state. */
function settledAs(outcome: string): Case {
  const settled = startOf(usual).advance(target, "settle").take(target, "settle", { outcome });
  const step = outcome === "consumed" ? "execute" : "consume";
  const words = `\`${step}\`, after \`settle\` with the outcome "${outcome}",`;
  return replayCase(`order/${step}-after-outcome-${outcome}`, words, settled.take(target, step));
}

/** `adopt` does not read the end, so it must find the silence that came before it. */
function adoptedAfterExpiry(): Case {
  const late = (run: Run, worker: number, step: string): Run =>
    run.play({ ...run.honest(worker, step), now: Number(usual.terms.challenge?.expiresAt) });
  const expired = late(late(startOf(usual).advance(target, "present"), target, "lapse"), target, "expire");
  return replayCase(
    "expire.unclaimed/adopt-after-lapsed-and-expired",
    "`expire`, by a worker that adopts a call that has lapsed and expired,",
    late(late(expired, twin, "adopt"), twin, "expire"),
  );
}

/** A run whose last step is refused. The rest of it is the control. */
function replayCase(name: string, words: string, run: Run): Case {
  const control = conversationOf(() => run.first(-1)).run;
  return attackCase(
    { attack: "replay", name, words, broken: run.broken, control },
    conversationOf(() => run),
  );
}
