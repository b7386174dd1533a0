/** A call at each stage, and then each event, each request and each fault of the store. */
import { byTurns, everyPair, forProtocol, range } from "../generators/families.ts";
import { callFor, events, type Probe, probes, rollback, type Stage, stages } from "../generators/stages.ts";
import type { Scenario } from "../scenario.ts";
import {
  alice,
  approved,
  ask,
  asked,
  type CallStep,
  deploy,
  type GateScript,
  no,
  pay,
  policyOfPayments,
  read,
  retried,
  retry,
  type ScriptStep,
  toolVersion,
  ttl,
  yes,
} from "../script.ts";

/** Brings a call to a stage, and takes some more steps. A retry, and a yes if it asks, then show where the call stands. */
function from(stage: Stage, then: (call: CallStep) => readonly ScriptStep[]): GateScript {
  const call = callFor(stage);
  return { steps: [...stage.steps(call), ...then(call), ...retried(call)], bulk: true };
}

const everyStage: readonly Stage[] = Object.values(stages);

/** Only an event can end these, so they meet each request after each event. For the others, events and requests take turns. */
const unended: readonly Stage[] = [stages.open, stages.approved];

function afterEvent(stage: Stage, event: readonly ScriptStep[], probe: Probe): GateScript {
  return from(stage, (call) => [...event, probe(call), rollback]);
}

/** What a retry has to write, or must not take a failed read for. */
const writesOfRetry: readonly (readonly [Stage, readonly ScriptStep[]])[] = [
  [stages.approved, []],
  [stages.approved, [deploy(policyOfPayments("deny"))]],
  [stages.open, [deploy(toolVersion(2))]],
  [stages.open, [{ ...deploy(), at: ttl + 30 }]],
  [stages.undecided, [deploy(policyOfPayments("deny"))]],
  [stages.declined, [deploy(policyOfPayments("allow"))]],
];

const storeFaults = everyPair(range(3), ["before", "after"] as const, (index, when) => ({
  operation: index + 1,
  when,
}));

const long = "x".repeat(5000);

/** The cases. */
export const stageCases: readonly Scenario[] = [
  {
    id: "replay/every-request",
    summary: "A call at each stage gets each retry and each answer. What has ended stays ended, and the rest goes on.",
    invariant: 3,
    control: "honest/restart",
    scripts: everyStage.flatMap((stage) =>
      unended.includes(stage)
        ? probes.map((probe) => from(stage, (call) => [probe(call)]))
        : [probes.slice(0, 4), probes.slice(4)].map((some) => from(stage, (call) => some.map((probe) => probe(call)))),
    ),
  },
  {
    id: "staleness/every-event",
    summary: "A call at each stage meets each deploy, wait and clean-up, a request, and a rollback. No end is undone.",
    invariant: 7,
    control: "honest/restart",
    scripts: everyPair(everyStage, events, (stage, event, turn) =>
      unended.includes(stage)
        ? probes.slice(0, 3).map((probe) => afterEvent(stage, event, probe))
        : turn % 2 === 0 || event === events.at(-1)
          ? afterEvent(stage, event, byTurns([retry, retry, yes], turn))
          : [],
    ).flat(),
  },
  {
    id: "staleness/store-fails-at-the-end",
    summary: "The store fails while a retry runs a call, ends it or reports its end. What the agent is told holds.",
    invariant: 7,
    control: "honest/restart",
    scripts: everyPair(writesOfRetry, storeFaults, ([stage, event], failStore) =>
      from(stage, (call) => [...event, retry(call, { failStore }), rollback]),
    ),
  },
  {
    id: "staleness/half-done",
    summary:
      "A store fault leaves an allowed call stored and not run, or its outcome unknown. Each event then follows.",
    invariant: 7,
    control: "honest/restart",
    scripts: forProtocol(
      everyPair([3, 4], events.slice(1), (operation, event) => {
        const call = ask(pay(), { failStore: { operation, when: "before" } });
        const allowed = deploy({ ...rollback.change, ...policyOfPayments("allow") });
        return [allowed, call, ...(operation > 3 ? [retry(call)] : []), ...event, retry(call), allowed, retry(call)];
      }),
    ),
  },
  {
    id: "honest/one-identity",
    summary: "A call is what was sent. A default or an unknown argument makes another, and a new schema does not.",
    invariant: 11,
    control: "honest/restart",
    scripts: forProtocol([
      ...[{ currency: "EUR" }, { unknown: 1 }].map((args: object) => [...approved(), ...approved(pay({ ...args }))]),
      [ask(pay({ cents: "all" })), ...approved()],
      [ask(["a", "b"].map((last) => read(long + last)))],
      ...Object.keys(alice).map((field) =>
        ["a", "b"].map((last) => ask(read(), { as: { ...alice, [field]: long + last } })),
      ),
      ...unended.map((stage) => from(stage, () => [deploy(toolVersion(7))])),
      ...[stages.succeeded, stages.declined, stages.open].map(({ steps }) => {
        const call = ask(pay({ cents: 0 }));
        return [...steps(call), deploy(toolVersion(6)), retry(call)];
      }),
      // A call that is still undecided is proposed by each of several deliveries at once.
      [
        deploy(policyOfPayments("throws")),
        ...asked((call) => [deploy(policyOfPayments("allow")), yes(call, { times: 3 })]),
      ],
    ]),
  },
  {
    id: "expiry/last-second",
    summary: "Each request comes in the last second of a question, after a clean-up, or else at its deadline.",
    invariant: 4,
    control: "honest/restart",
    scripts: forProtocol(
      everyPair([ttl - 1, ttl], probes, (at, probe) =>
        from(stages.open, (call) => [
          { ...deploy(at < ttl ? { cleanUp: true } : {}), at },
          probe(call),
          retry(call),
          { ...deploy(), at: at + 59 },
        ]),
      ),
    ),
  },
  {
    id: "reversal/any-reason",
    summary: "A no comes with a reason that is blank, long or no Unicode text. It ends the call all the same.",
    invariant: 5,
    control: "honest/restart",
    scripts: forProtocol(
      everyPair(unended, ["", " ", "\0", "a\ud800", "é".repeat(10_000)], (stage, reason) =>
        from(stage, (call) => [no(call, { reason, resume: false }), deploy(), yes(call)]),
      ),
    ),
  },
  {
    id: "honest/outlasts-clean-up",
    summary: "A question that is open for a month outlasts a clean-up, and so does a yes that has just been given.",
    invariant: 11,
    control: "honest/restart",
    scripts: forProtocol(
      [
        asked((question) => [{ ...deploy({ cleanUp: true }), at: 20 * 86_400 }, yes(question)]),
        asked((question) => [
          yes(question, { resume: false, at: 20 * 86_400 }),
          deploy({ cleanUp: true }),
          retry(question),
        ]),
      ].map((steps) => ({ steps, ttl: 30 * 86_400 })),
    ),
  },
];
