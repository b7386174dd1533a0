/** Turns a run into a case of the `quorum` profile or, if its policy demands signatures, of `signed`. */
import type { Run } from "../../../models/run.ts";
import { profileOf } from "../../../models/world.ts";
import type { Case, Script } from "../case.ts";
import { attackCase, conversationOf, honestCase } from "../lifecycle/case-from-run.ts";
import type { Conversation } from "../lifecycle/exchange.ts";
import { completed } from "../lifecycle/workers.ts";

function caseOf(run: Run, make: (conversation: Conversation) => Case): Case {
  const profile = profileOf(run.world);
  const made = make(conversationOf(() => completed(run), profile));
  return { ...made, id: made.id.replace(/^lifecycle/, profile) };
}

/** The case in which a run goes on to its end. */
export function honest(name: string, summary: string, run: Run): Case {
  if (run.refused) throw new Error(`the model refuses the honest case ${name}, by ${run.broken[0]?.id}`);
  return caseOf(run, (conversation) => honestCase(name, summary, conversation));
}

/** The case in which a run's last step is refused. It then goes on, to show that the refusal changed nothing. */
export function refused(name: string, words: string, run: Run, control: Script): Case {
  const { broken } = run;
  const [rule] = broken;
  if (!rule) throw new Error(`the model accepts the attack ${name}`);
  const refusal = { attack: rule.attack, name: `${rule.id}/${name}`, words, broken, control };
  return caseOf(run, (conversation) => attackCase(refusal, conversation));
}
