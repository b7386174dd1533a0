/** The statechart of one lifecycle on one worker: which steps each state takes. Each step has its file in steps/. */

import { type Chart, compound, state } from "./language/states.ts";
import type { StepDeclaration } from "./language/steps.ts";
import { propose } from "./steps/01-propose.ts";
import { require } from "./steps/02-require.ts";
import { freeze } from "./steps/03-freeze.ts";
import { challenge } from "./steps/04-challenge.ts";
import { present } from "./steps/05-present.ts";
import { respond } from "./steps/06-respond.ts";
import { confirm } from "./steps/07-confirm.ts";
import { qualify } from "./steps/08-qualify.ts";
import { authorize } from "./steps/09-authorize.ts";
import { authorizeDirect } from "./steps/09-authorize-direct.ts";
import { bind } from "./steps/10-bind.ts";
import { validate } from "./steps/11-validate.ts";
import { consume } from "./steps/12-consume.ts";
import { adopt } from "./steps/adopt.ts";
import { execute, settle } from "./steps/execution.ts";
import { expire, expireAtOnce, lapse } from "./steps/expire.ts";
import { invalidate } from "./steps/invalidate.ts";
import { withdraw } from "./steps/withdraw.ts";

/** Every event of the machine: the twelve steps, execution, the other ways to end, and adoption. */
export const steps = {
  propose,
  require,
  freeze,
  challenge,
  present,
  respond,
  confirm,
  qualify,
  authorize,
  authorizeDirect,
  bind,
  validate,
  consume,
  execute,
  settle,
  withdraw,
  lapse,
  expire,
  invalidate,
  adopt,
} satisfies Record<string, StepDeclaration>;

/** The states, in the order in which an honest call passes through them. The first is the initial one. */
export const chart = {
  idle: state("The worker knows the call, and nothing more.", { propose, adopt }),

  ...compound(
    "open",
    { withdraw, invalidate },
    {
      allowed: state("The call needs no confirmation.", { authorizeDirect }),
      needsConfirmation: state("The call needs a person's yes.", { require }),
      required: state("The Host is obliged to ask.", { freeze }),
      frozen: state("The terms of the future Authorization are fixed.", { challenge }),

      ...compound(
        "asking",
        { lapse },
        {
          challenged: state("The question is stored.", { present }),
          presented: state("An approver has seen every fact.", { respond }),
        },
      ),

      ...compound(
        "approved",
        { expire },
        {
          affirmed: state("Enough approvers have said yes.", { confirm }),
          confirmed: state("The presentation and the yes are joined.", { qualify }),
          eligible: state("The evidence was found valid, inside the issue window.", { authorize }),
          authorized: state("An Authorization exists.", { bind }),
          bound: state("The Authorization is tied to its call's Consumption ID.", { validate }),
          validated: state("The Authorization is the one expected, and is valid.", { validate, consume }),
        },
      ),
    },
  ),

  consumed: state("This worker holds the one Permit.", { execute }),
  running: state("The tool has started.", { settle }),
  lapsed: state("The deadline passed before the call had its yes, and no yes can be accepted now.", {
    expire: expireAtOnce,
  }),

  ...compound(
    "ended",
    {},
    {
      succeeded: state("The tool ran and succeeded."),
      failed: state("The tool ran and failed."),
      unknown: state("The tool may have run. It is never run again."),
      endorsed: state(
        "A yes is stored, and the quorum needs more. The next yes goes to a worker that adopts the call.",
      ),
      denied: state("Policy or an extension denied the call."),
      declined: state("An approver said no."),
      dismissed: state("An approver closed the question without an answer."),
      withdrawn: state("The call was taken back."),
      expired: state("The call's time ran out."),
      stale: state("The tool, the policy or an extension's verdict has changed since the decision."),
    },
  ),
} satisfies Chart;
