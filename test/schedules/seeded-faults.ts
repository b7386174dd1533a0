/** Faults that the gate once had, each as a change to today's source, with the start and the rule that expose it. */

export interface SeededFault {
  readonly name: string;
  /** Under src/host. */
  readonly file: string;
  readonly right: string;
  readonly wrong: string;
  readonly start: string;
  readonly violation: string;
}

export const seededFaults: readonly SeededFault[] = [
  {
    name: "an extension that throws ends an approved call",
    file: "gate/continue.ts",
    right: `if ("fault" in objections) return told("unavailable", objections.fault);`,
    wrong: `if ("fault" in objections) objections = { escalation: "deny", warnings: [] };`,
    start: "a yes",
    violation: "first, which had its yes, became stale without cause",
  },
  {
    name: "a risk function that throws denies a new call",
    file: "gate/evaluate.ts",
    right: `if ("fault" in rated) return rated;`,
    wrong: `if ("fault" in rated) rated.value = ratingOf("risk", "deny", call.principal.subject, host.ttl);`,
    start: "a new call",
    violation: "first was decided though policy or an extension failed",
  },
  {
    name: "a yes from a clock that is ahead cannot be used",
    file: "gate/continue.ts",
    right: "host.nowAfter(chain.answer?.at ?? at)",
    wrong: "host.now()",
    start: "a yes",
    violation: "dispatch was told what is not so",
  },
  {
    name: "a worker that is behind refuses a no",
    file: "gate/answers.ts",
    right: "Math.max(host.now(), challenge.issuedAt)",
    wrong: "host.now()",
    start: "an open question",
    violation: "no was told what is not so",
  },
  {
    name: "a prune job with another secret ends calls that it cannot read",
    file: "gate/prune.ts",
    right: "(stored) => endIfDue(host, stored)",
    wrong: `(stored) => endIfDue(host, stored).catch(() => host.ledger.store.claim({ id: stored.id, slots: { end: "?" } }))`,
    start: "a yes in its last second",
    violation: "first was ended outside the model's steps",
  },
  {
    name: "after a description is edited, a history has no params",
    file: "gate/history.ts",
    right: "host.notesOf(chain.proposal)?.layout",
    wrong: "host.toolOf(chain.proposal)?.layoutOf(chain.proposal.decision.arguments)",
    start: "a call that has run",
    violation: "history was told what is not so",
  },
  {
    name: "after a description is edited, an open question leaves pending",
    file: "gate/prompts.ts",
    right: "const notes = host.notesOf(proposal);",
    wrong: "const notes = host.toolOf(proposal) && host.notesOf(proposal);",
    start: "an open question",
    violation: "pending was told what is not so",
  },
  {
    name: "a worker that read the call before its yes ends it because policy now allows it",
    file: "gate/continue.ts",
    right: "unlessAnswered: true",
    wrong: "unlessAnswered: false",
    start: "an open question",
    violation: "first, which had its yes, became stale without cause",
  },
  {
    name: "a read that fails after an edit has run loses its outcome",
    file: "gate/dispatch.ts",
    right: "host.idOf(seen) === undefined",
    wrong: "true",
    start: "an edit with its yes",
    violation: "the caller that ran the tool was not given its outcome",
  },
  {
    name: "a no to a call that is already over leaves its grants in force",
    file: "gate/answers.ts",
    right: `end?.kind !== "declined" || end.by !== given.by.subject`,
    wrong: "end === undefined",
    start: "a grant with two uses, beside an older question",
    violation: "a no left a grant in force",
  },
];
