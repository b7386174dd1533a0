/** Thousands of other calls between two steps: enough to overflow a cache, or to fill a quota. */
import type { GateCall, GatePrincipal } from "../../../protocol/gate-wire.ts";
import { nearMisses, separators } from "../../near-misses.ts";
import { range } from "../generators/families.ts";
import { nameOf } from "../narration.ts";
import type { Scenario } from "../scenario.ts";
import {
  alice,
  approved,
  ask,
  type CallStep,
  no,
  others,
  pay,
  read,
  retry,
  type ScriptStep,
  toolCall,
  ttl,
  yes,
} from "../script.ts";

const batchSize = 100;
const batches = 11;
const count = (batchSize * batches).toLocaleString("en");

/** Many calls by one person, in conversations of their own. */
function traffic(
  description: string,
  person: GatePrincipal,
  call: (invoice: string, id: string) => GateCall,
): CallStep[] {
  return range(batches).map((batch) => {
    const calls = range(batchSize).map((index) => call(`${batch}-${index}`, `call_${index}`));
    return ask(calls, {
      as: { ...person, session: `busy-${batch}` },
      traffic: description,
      sample: "within the limit",
    });
  });
}

const payment = (invoice: string, id: string): GateCall => pay({ invoice }, id);
const reading = (invoice: string, id: string): GateCall => toolCall("read_invoice", { invoice }, id);

const ownDay = `alice reads ${count} invoices, and declines ${count} payments`;
const busyDay: ScriptStep[] = [
  ...traffic(ownDay, alice, payment).flatMap((batch) => [batch, no(batch, { traffic: ownDay })]),
  ...traffic(ownDay, alice, reading),
];

const inChat = (number: number, call: GateCall): CallStep => ask(call, { as: { ...alice, session: `chat-${number}` } });
const allowed = inChat(1, read());
const paid = inChat(2, pay());
const declined = inChat(3, pay({ cents: 500 }));
const open = inChat(4, pay({ cents: 700 }));
const later = inChat(5, pay({ cents: 900 }));

/**
 * A person's agents open 1,000 questions, in several conversations and under several delegations, and then ask for more
 * as places come free. Each sample says whether its call is within the limit.
 */
export function pastTheLimit(person: GatePrincipal, meanwhile: readonly ScriptStep[] = []): ScriptStep[] {
  const filling = `${nameOf(person)} leaves a thousand questions open`;
  const one = (name: string, sample: string, rest?: Partial<CallStep>): CallStep =>
    ask(pay({ invoice: name }), {
      as: { ...person, session: name, delegation: name },
      traffic: `${filling}: one more, ${sample}`,
      sample,
      ...rest,
    });
  const [approvedOne, declinedOne] = [one("first", "within the limit"), one("second", "within the limit")];
  const rest = range(10).map((batch) => {
    const calls = range(batch > 0 ? batchSize : batchSize - 2).map((index) =>
      payment(`${batch}-${index}`, `call_${index}`),
    );
    return ask(calls, { as: { ...person, session: `busy-${batch}` }, traffic: filling, sample: "within the limit" });
  });
  const past = one("late", "past the limit");
  return [
    ...[approvedOne, declinedOne, ...rest, past, { ...declinedOne }],
    ...[one("other", "within another's limit", { as: { ...person, subject: "bob" } }), ...meanwhile],
    yes(approvedOne, { resume: false }),
    ...[one("a", "past the limit, with a yes waiting"), yes(approvedOne), one("b", "within the limit, after a run")],
    ...[no(declinedOne), { ...past, sample: "within the limit, after a no" }],
    ...[
      one("c", "past the limit, in the last second", { at: ttl - 1 }),
      one("d", "within the limit, at the deadline", { at: ttl }),
    ],
  ];
}

const namesakesDay = traffic(`alice in tenant globex leaves ${count} questions open`, others.tenant, payment);

/** So many people that a store may tidy the indexes that it keeps for each. */
const crowd = range(130).map((index) =>
  ask(pay(), { as: { ...others.tenant, subject: `person-${index}` }, traffic: "130 colleagues each ask once" }),
);

/** A person whose subject holds each separator with which names might be joined. */
const busy: GatePrincipal = { ...others.tenant, subject: `alice${separators.join("x")}x` };

/** Those who would share that person's limit if names were joined, swapped, cut or folded, or the tenant left out. */
const twins = Array.of<Partial<GatePrincipal>>(
  ...separators.map((mark) => {
    const place = busy.subject.indexOf(mark, 1);
    return {
      tenant: busy.tenant + mark + busy.subject.slice(0, place),
      subject: busy.subject.slice(place + mark.length),
    };
  }),
  { tenant: busy.subject, subject: busy.tenant },
  { tenant: alice.tenant },
  ...(["tenant", "subject"] as const).flatMap((field) =>
    nearMisses(busy[field]).flatMap(({ one, other }) => (one === busy[field] && other ? [{ [field]: other }] : [])),
  ),
).map((names) => ask(pay(), { as: { ...busy, ...names } }));

function besideANamesake(busy: (meanwhile: ScriptStep[]) => ScriptStep[]): ScriptStep[] {
  // The new call comes first, since a yes would free a place for it.
  return [open, ...busy([later, yes(later), yes(open)]), ...approved(pay(), { as: others.tenant, at: ttl + 30 })];
}

/** The cases. */
export const trafficCases: readonly Scenario[] = [
  {
    id: "replay/after-traffic",
    summary:
      "After thousands of the same person's calls, what had ended stays ended, and what was open can be approved.",
    invariant: 3,
    scripts: [
      [
        ...[allowed, paid, yes(paid), declined, no(declined), open],
        ...busyDay,
        ...[retry(allowed), yes(paid), yes(declined), yes(open), later, yes(later)],
      ],
    ],
    holds: "limited",
  },
  {
    id: "honest/busy-namesake",
    summary: "A namesake in another tenant leaves a thousand questions open. Alice can approve, and later so can they.",
    invariant: 11,
    scripts: [
      { steps: besideANamesake((meanwhile) => [...namesakesDay, ...meanwhile]), protocol: false },
      { steps: besideANamesake((meanwhile) => pastTheLimit(busy, [...crowd, ...twins, ...meanwhile])), protocol: true },
    ],
    holds: "limited",
  },
];
