/** An obligation as a whole SMT-LIB script: the very text that Z3 decides, and that `--emit` writes. */
import type { Obligation } from "./obligations.ts";
import { and, comment, not } from "./smt.ts";
import type { Satisfiability } from "./solver.ts";
import type { Vocabulary } from "./vocabulary.ts";

/** The answer that shows that an obligation holds. A claim follows when its negation cannot be satisfied. */
export function expectedOf({ claims }: Obligation): Satisfiability {
  return claims ? "unsat" : "sat";
}

/** The script of an obligation. It has no quantifier, and nothing that is particular to one solver. */
export function scriptOf(vocabulary: Vocabulary, obligation: Obligation): string {
  const { name, statement, given, claims } = obligation;
  const assertions = given.flatMap(({ says, formula }, index) => [
    ...(says === given[index - 1]?.says ? [] : [comment(says)]),
    `(assert ${formula})`,
  ]);
  if (claims) {
    const claimed = and(claims.map(({ formula }) => `\n  ${formula}`));
    assertions.push("", comment("Suppose that the claim were false."), `(assert ${not(claimed)})`);
  }
  const body = assertions.join("\n");
  return [
    comment(name),
    comment(statement),
    comment(`This holds if the answer is ${expectedOf(obligation)}.`),
    "(set-info :smt-lib-version 2.6)",
    "(set-logic ALL)",
    "",
    vocabulary.declarationsFor(body),
    "",
    body,
    "(check-sat)",
    "",
  ].join("\n");
}
