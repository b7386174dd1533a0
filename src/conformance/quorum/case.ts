/** Turns a run into a case of the `quorum` profile. */
import type { Run } from "../../../models/run.ts";
import type { Case, Script } from "../case.ts";
import { attackCase, conversationOf, honestCase } from "../lifecycle/case-from-run.ts";
import { completed } from "./team.ts";

function inProfile(made: Case): Case {
  return { ...made, id: made.id.replace(/^lifecycle/, "quorum") };
}

/** The case in which a run goes on to its end. */
export function honest(name: string, summary: string, run: Run): Case {
  if (run.refused) throw new Error(`the model refuses the honest case ${name}, by ${run.broken[0]?.id}`);
  return inProfile(
    honestCase(
      name,
      summary,
      conversationOf(() => completed(run), "quorum"),
    ),
  );
}

/** The case in which a run's last step is refused. It then goes on, to show that the refusal changed nothing. */
export function refused(name: string, words: string, run: Run, control: Script): Case {
  const { broken } = run;
  const [rule] = broken;
  if (!rule) throw new Error(`the model accepts the attack ${name}`);
  const refusal = { attack: rule.attack, name: `${rule.id}/${name}`, words, broken, control };
  return inProfile(
    attackCase(
      refusal,
      conversationOf(() => completed(run), "quorum"),
    ),
  );
}
