/** The world of the stories and the explorer, with times in seconds as a real Host would set them. */

import { applyOnActor } from "../../../models/actor.ts";
import { deploying, hostTerms, otherHost, others, payment, reading, team } from "../../../models/fixtures.ts";
import { choicesOf } from "../../../models/honest.ts";
import type { Model } from "../../../models/model.ts";
import { Run } from "../../../models/run.ts";
import { scope } from "../../../models/tools.ts";
import type { World } from "../../../models/world.ts";
import { choices } from "../../../models/worlds.ts";
import { initialSettings } from "../../protocol/lifecycle-tools.ts";
import { type LinkedWorld, runInLink } from "../../verify/trace/link.ts";

/** The index of each worker. */
export const workers = { payment: 0, twin: 1, fraud: 2, foreign: 3, reading: 4, third: 5 } as const;

/** Alice's payment on three workers, a payment that she would never approve, another Host, and a harmless call. */
export const exampleWorld: World = {
  name: "example",
  summary: "Alice's agent pays invoice 1042.",
  workers: [
    { name: "a", call: payment },
    { name: "b", call: payment },
    { name: "c", call: { ...payment, key: "turn-2", arguments: '{"cents":9900000,"invoice":"6666"}' } },
    { name: "d", call: { ...payment, host: otherHost } },
    { name: "e", call: { ...reading, key: "turn-3" } },
    { name: "f", call: payment },
  ],
  times: [0, 120, 600, 900],
  clock: "unsteady",
  deployments: [
    initialSettings,
    deploying("pay_invoice", { version: "2" }),
    deploying("pay_invoice", { verdict: "deny" }),
    deploying("pay_invoice", { approver: others.subject }),
    deploying("pay_invoice", { approvers: [...team], quorum: 2 }),
    deploying("pay_invoice", { signed: true }),
  ],
  forks: true,
  forgeries: true,
  choices: {
    ...choices,
    ...choicesOf(hostTerms({ deadline: 600, windowEnd: 900, expiresAt: 900, maxLifetime: 300 })),
    present: { ...choices.present, subject: [...team, payment.principal.subject] },
    respond: { ...choices.respond, signature: [null], subject: [...team, payment.principal.subject] },
    propose: { escalation: ["confirm", "deny"] },
    validate: { scope: [scope("pay_invoice", "invoice/1042+invoice/6666")] },
    consume: { escalation: ["confirm", "deny"] },
    settle: { outcome: ["failed", "unknown"] },
    invalidate: { escalation: ["confirm", "deny"] },
  },
};

/** The start of a run in that world, or one like it, with each step judged by an XState actor. */
export function exampleRun(
  model: Model,
  without: readonly string[] = [],
  { workers, times, deployments }: LinkedWorld = exampleWorld,
): Run {
  return Run.start(model, { ...exampleWorld, workers, times, deployments }, { without, apply: applyOnActor });
}

/**
 * The run that a link holds. The attacker's choices in it are those of the example world.
 * @throws If the link is damaged, or names what the model does not have.
 */
export function linkedRun(model: Model, fragment: string): Run {
  return runInLink(fragment, (world, without) => exampleRun(model, without, world));
}
