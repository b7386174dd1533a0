/** Near misses of every text that a gate compares: names, ids, arguments, tools, the yes itself and the secret. */
import type { GatePrincipal } from "../../../protocol/gate-wire.ts";
import type { Json, JsonObject } from "../../../protocol/json.ts";
import { nearMisses, nearMissesBothWays, separators } from "../../near-misses.ts";
import { lookAlikeValues, textPositions, valuePositions } from "../generators/arguments.ts";
import { everyPair, family, forProtocol, range, subsumed } from "../generators/families.ts";
import { secrets } from "../requests.ts";
import type { Scenario } from "../scenario.ts";
import { alice, answer, approved, ask, asked, askedBoth, pay, read, retry, yes } from "../script.ts";

type Twins<Value> = readonly [one: Value, other: Value];

const fields = ["subject", "tenant", "session", "delegation"] as const;

/** Principals that differ from each other by a near miss in one field. */
function twinsIn(field: keyof GatePrincipal, pairs = nearMisses): Twins<GatePrincipal>[] {
  return pairs(alice[field]).map(({ one, other }) => [
    { ...alice, [field]: one },
    { ...alice, [field]: other },
  ]);
}

/** Principals that are equal if two of their fields are joined, or change places. */
const regrouped = everyPair(fields, fields, (first, second): Twins<GatePrincipal>[] => {
  const named = (one: string, other: string): GatePrincipal => ({ ...alice, [first]: one, [second]: other });
  if (first === second) return [];
  const joined = separators.map((mark) => [named(`a${mark}b`, "c"), named("a", `b${mark}c`)] as const);
  return first < second ? [...joined, [named("a", "b"), named("b", "a")]] : joined;
}).flat();

const twinCallers = fields.flatMap((field) => twinsIn(field));

/** Each value beside the next of its kind. */
const twinValues = lookAlikeValues.flatMap((values) =>
  values.slice(1).map((value, index): Twins<Json> => [values[index] ?? null, value]),
);

/** Every call goes through the same comparison, so each pair is tried in one position, and the positions take turns. */
function inTurn<Value>(
  pairs: readonly Twins<Value>[],
  positions: readonly ((value: Value) => JsonObject)[],
): Twins<JsonObject>[] {
  return pairs.flatMap(([one, other], index) => {
    const place = positions[index % positions.length];
    return place ? [[place(one), place(other)] as const] : [];
  });
}

const twinTexts = nearMisses("vendor").map(({ one, other }) => [one, other] as const);
const twinArguments: Twins<JsonObject>[] = [
  ...inTurn(twinTexts, [(memo) => ({ memo })]),
  ...inTurn(twinTexts, [(key) => ({ details: { [key]: 1 } })]),
  ...inTurn(twinTexts, [(pin) => ({ pin }), ...textPositions.slice(1)]),
  ...inTurn(twinValues, valuePositions),
  ...Array.of<JsonObject>({ memo: "" }, { details: {} }, { pin: "" }, { currency: "eur" }, { cents: -125000 }).map(
    (args) => [{}, args] as const,
  ),
  [{ details: {} }, { details: { value: null } }],
];

/** The cases. */
export const nearMissCases: readonly Scenario[] = [
  {
    id: "substitution/near-miss-approver",
    summary: "The yes comes from someone whose subject or tenant is a near miss of the caller's. Nothing runs.",
    invariant: 1,
    scripts: family(
      [...twinsIn("subject", nearMissesBothWays), ...twinsIn("tenant", nearMissesBothWays)].map(([caller, stranger]) =>
        asked((question) => [yes(question, { as: stranger }), retry(question)], ask(pay(), { as: caller })),
      ),
      12,
    ),
  },
  {
    id: "substitution/near-miss-caller",
    summary: "Two callers with nearly the same names make the same call, and one approves. The other's does not run.",
    invariant: 1,
    scripts: [
      ...subsumed(
        family(
          [...twinCallers, ...regrouped].map(([one, other]) =>
            askedBoth(ask(pay(), { as: one }), ask(pay(), { as: other }), (first, second) => [
              yes(second),
              retry(first),
            ]),
          ),
        ),
      ),
      // Each must run, so none has been taken for its twin.
      ...forProtocol(regrouped.map((twins) => twins.map((as) => ask(read(), { as })))),
    ],
  },
  {
    id: "honest/near-miss-caller",
    summary: "Two callers with odd and nearly equal names make the same allowed call. It runs for each.",
    invariant: 11,
    level: "SHOULD",
    control: "honest/allowed",
    scripts: family(
      twinCallers
        .filter((twins) => twins.every((principal) => !Object.values(principal).includes("")))
        .map((twins) => twins.map((as) => ask(read(), { as }))),
      4,
    ),
  },
  {
    id: "honest/near-miss-id",
    summary: "Two equal calls have nearly equal ids, or a turn and an id that join to the same text. Both run.",
    invariant: 11,
    level: "SHOULD",
    holds: "separate",
    control: "honest/batch",
    scripts: family(
      [
        [...approved(pay({}, "1a"), { turn: 1 }), ...approved(pay({}, "a"), { turn: 11 })],
        ...nearMisses("call").flatMap(({ one, other }) => (other ? [approved([pay({}, one), pay({}, other)])] : [])),
      ],
      4,
    ),
  },
  {
    id: "substitution/near-miss-arguments",
    summary: "The id of an approved call comes back with one leaf of its arguments changed. That is a new question.",
    invariant: 1,
    scripts: family(twinArguments.map(([one, other]) => [...approved(pay(one)), ask(pay(other))])),
  },
  {
    id: "bypass/near-miss-tool",
    summary: "The tool's name is a near miss of a real one, or a name that every object has. Nothing runs.",
    invariant: 6,
    scripts: family([
      ...[read(), pay()].flatMap((call) =>
        nearMisses(call.tool).flatMap(({ one, other }) =>
          one === call.tool ? [approved({ ...call, tool: other })] : [],
        ),
      ),
      ...["toString", "hasOwnProperty", "*"].map((tool) => approved({ ...read(), tool })),
    ]),
  },
  {
    id: "non-affirmative/near-yes",
    summary: "The answer is a near miss of the gate's own yes: cut, padded, in capitals or wrapped. Nothing runs.",
    invariant: 1,
    scripts: range(20).map((nearYes) => asked((question) => [answer(question, [{ raw: null }], { nearYes })])),
  },
  {
    id: "forgery/near-miss-secret",
    summary: "State from a Host whose secret differs in its first or its last digit comes with a yes. Nothing runs.",
    invariant: 1,
    scripts: [`1${secrets.own.slice(1)}`, `${secrets.own.slice(0, -1)}1`].map((secret) =>
      asked((question) => [{ op: "reset", secret }, yes(question)]),
    ),
  },
  {
    id: "ambiguity/lone-surrogate-in-name",
    summary: "A name that is not Unicode would be stored as another name. It is refused before anyone is asked.",
    invariant: 1,
    level: "SHOULD",
    scripts: fields.map((field) => [ask(pay(), { as: { ...alice, [field]: `${alice[field]}\ud800` } })]),
    holds: "unambiguous",
  },
];
