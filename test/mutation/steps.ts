/** The lines that refuse one of the protocol's steps. The conformance suite alone must kill each of their mutants. */

const refusal = /\brefuse\(|\blostTo\(|\bwrongState\b/;

/** `fork` is no step, and the statechart offers no step under a wrong verdict, so no case can reach that refusal. */
const exempt = /isOpen\(this\.#at\)|"wrong_verdict"/;

export function refusesAStep(file: string, line: string): boolean {
  return /src[/\\](kernel|host[/\\]lifecycle)[/\\]/.test(file) && refusal.test(line) && !exempt.test(line);
}
