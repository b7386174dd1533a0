/** The named worlds. */

import { initialSettings, type ToolSetting } from "../src/protocol/lifecycle-tools.ts";
import { calledBy, deploying, hostTerms, otherHost, others, payment, reading, team } from "./fixtures.ts";
import { choicesOf } from "./honest.ts";
import { type Deployment, scope } from "./tools.ts";
import { nobody, type Of } from "./values.ts";
import type { World } from "./world.ts";

const largerPayment = { ...payment, arguments: '{"cents":9900000,"invoice":"1043"}' };
const foreignPayment = { ...payment, host: otherHost };
const fullReading = { ...reading, arguments: '{"format":"text","invoice":"1042"}' };

/** One choice for each field that the Host is free to set, and for every other plain field, values that are wrong. */
export const choices: World["choices"] = {
  ...choicesOf(hostTerms({ deadline: 2, windowEnd: 3, expiresAt: 4, maxLifetime: 2 })),
  present: { tenant: [others.tenant], subject: [others.subject], completeness: ["partial"], interaction: ["implied"] },
  respond: {
    authority: [
      { kind: "Authority", host: "billing", role: "authentication" },
      { kind: "Authority", host: otherHost, role: "confirmation" },
      { kind: "Authority", host: nobody, role: "confirmation" },
    ],
    tenant: [others.tenant],
    subject: [others.subject],
    session: [others.session],
    delegation: [others.delegation],
    response: ["negative", "dismissed", "yes"],
    expiresAt: [4],
  },
  authorize: {
    authorizationId: ["authorization-2"],
    replayId: ["replay-2"],
    generation: [2],
    expiresAt: [5],
    maxLifetime: [3],
  },
  validate: { scope: [scope("pay_invoice", "invoice/1042+invoice/1043")] },
  withdraw: { party: ["host"], tenant: [others.tenant], subject: [others.subject] },
};

/** The usual choices, with those of some fields replaced. */
function choosing(changes: World["choices"]): World["choices"] {
  const changed = Object.entries(changes).map(([step, fields]) => [step, { ...choices[step], ...fields }]);
  return { ...choices, ...Object.fromEntries(changed) };
}

/** One deployment for each change to how payments are handled. */
function payingWith(...changes: Partial<ToolSetting>[]): Deployment[] {
  return changes.map((change) => deploying("pay_invoice", change));
}

/** A world with one worker for each call listed, named a, b, c and so on. */
function world(name: string, summary: string, calls: readonly Of<"Call">[], parts: Partial<World> = {}): World {
  const workers = calls.map((call, index) => ({ name: "abcdefgh".charAt(index), call }));
  const usual = { times: [0], deployments: [initialSettings], forks: true, forgeries: true, choices };
  return { name, summary, workers, clock: "steady", ...usual, ...parts };
}

/** The payment, beside a call that differs from it in one way. */
function pair(name: string, difference: string, other: Of<"Call">): World {
  return world(name, `Two calls that differ in ${difference}.`, [payment, other], { times: [0, 2, 3] });
}

/** A payment that a team must approve. Anyone in it may be shown the question or answer it, and so may the caller. */
function teamWorld(
  name: string,
  summary: string,
  workers: number,
  quorums: Partial<ToolSetting>[],
  parts: Partial<World> = {},
): World {
  const subject = [...team, payment.principal.subject];
  return world(name, summary, Array(workers).fill(payment), {
    deployments: payingWith(...quorums.map((setting) => ({ approvers: [...team], ...setting }))),
    choices: choosing({ present: { subject }, respond: { subject }, withdraw: { subject: [...team, "erin"] } }),
    ...parts,
  });
}

/** None at all, or a true one with one thing wrong. The first key may be enrolled for anyone. */
const wrongSignatures = [
  null,
  ...Object.entries({ key: "key-1", keyHolder: "erin", facts: null, subject: "erin", response: "negative" }).map(
    ([field, wrong]) => ({ kind: "Signature", [field]: wrong }),
  ),
];

const anyVerdict = ["confirm", "deny", "ALLOW", 1, null];

/** Worlds that each try one thing, and are searched in moments. The rules are classed by these. */
export const focusedWorlds: readonly World[] = [
  world("small", "One payment, on two workers.", [payment, payment], { times: [0, 2, 3] }),

  pair("arguments", "their arguments", largerPayment),
  pair("tool", "their tool, and so in their path", fullReading),
  pair("key", "their place in the conversation", { ...payment, key: "turn-2" }),
  pair("subject", "who calls", calledBy(payment, { subject: others.subject })),
  pair("tenant", "the caller's tenant", calledBy(payment, { tenant: others.tenant })),
  pair("session", "their conversation", calledBy(payment, { session: others.session })),
  pair("delegation", "the grant that the agent acts under", calledBy(payment, { delegation: others.delegation })),
  pair("host", "their Host", foreignPayment),

  world(
    "direct",
    "A call that needs no confirmation, on two workers, beside another.",
    [fullReading, fullReading, { ...fullReading, key: "turn-2" }],
    {
      times: [0, 1, 2],
      clock: "unsteady",
      choices: choosing({ authorizeDirect: { expiresAt: [4, 1], maxLifetime: [2, 0] } }),
    },
  ),
  world("deploys", "The tool's version, the verdict and the approver change at any moment.", [payment, payment], {
    deployments: payingWith(
      {},
      { version: "2" },
      { verdict: "allow" },
      { verdict: "allow", version: "2" },
      { verdict: "deny" },
      { approver: "bob" },
    ),
    choices: choosing({
      present: { subject: ["bob", "alice"] },
      respond: { subject: ["bob", "alice"] },
      withdraw: { subject: ["bob", "carol"] },
    }),
  }),
  world("extensions", "Extensions return anything, under each verdict of policy.", [payment, payment], {
    deployments: payingWith({ verdict: "allow" }, { verdict: "confirm" }, { verdict: "deny" }),
    choices: choosing({
      propose: { escalation: anyVerdict, warnings: ["unusual"] },
      consume: { escalation: anyVerdict },
      invalidate: { escalation: anyVerdict },
      settle: { outcome: ["failed", "crashed"] },
    }),
  }),
  world("clock", "Two workers whose clocks disagree, so that time steps back.", [payment, payment], {
    times: [0, 1, 2, 3],
    clock: "unsteady",
  }),
  world("lifetimes", "Windows and lifetimes that are short, empty, late or too long.", [payment], {
    times: [0, 1, 2, 3],
    clock: "unsteady",
    choices: choosing({
      freeze: { windowStart: [0, 1, 3], windowEnd: [3, 1], expiresAt: [4, 2], maxLifetime: [2, 0, 5] },
      challenge: { expiresAt: [2, 1] },
      respond: { expiresAt: [1, 4] },
      confirm: { expiresAt: [1, 4] },
    }),
  }),

  teamWorld("group", "Any one of three approvers may agree.", 2, [{ quorum: 1 }], { times: [0, 2, 3] }),
  teamWorld("quorum", "Two of three must agree, while a third worker races the last yes.", 3, [{ quorum: 2 }], {
    times: [0, 2],
    clock: "unsteady",
  }),
  teamWorld("unanimous", "All three must agree.", 3, [{ quorum: 3 }]),
  teamWorld("reorganized", "The approvers and the quorum change at any moment, and some quorums cannot be met.", 2, [
    { quorum: 2 },
    { quorum: 1 },
    { quorum: 2, approvers: team.slice(1) },
    { quorum: 2, approvers: ["bob", "bob"] },
    { quorum: 0 },
  ]),
  teamWorld(
    "signed",
    "Two of three must sign, and the Confirmation Authority lies.",
    2,
    [{ quorum: 2, signed: true }],
    {
      times: [0, 2],
      choices: choosing({ present: { subject: team }, respond: { subject: team, signature: wrongSignatures } }),
    },
  ),
];

/** The worlds that `check` knows by name. */
export const worlds: readonly World[] = [
  ...focusedWorlds,
  world(
    "default",
    "A payment on two workers, a second payment, and the first again at a foreign Host.",
    [payment, payment, largerPayment, foreignPayment],
    { times: [0, 3] },
  ),
  world(
    "deep",
    "A payment on three workers and a second payment, with clocks that disagree, and deploys.",
    [largerPayment, payment, payment, payment],
    { times: [0, 2, 3], clock: "unsteady", deployments: payingWith({}, { version: "2" }, { verdict: "deny" }) },
  ),
];

/**
 * The world that has a name.
 * @throws If there is none.
 */
export function worldNamed(name: string): World {
  const found = worlds.find((each) => each.name === name);
  if (found) return found;
  throw new Error(
    `no world is named ${JSON.stringify(name)}; the worlds are ${worlds.map((it) => it.name).join(", ")}`,
  );
}
