/** Predicates on what the agent is told. */
import { clip } from "../../clip.ts";
import { tokensIn } from "../approval-claims.ts";
import type { GateExchange } from "../interpreter.ts";
import { nameOf } from "../narration.ts";
import { holdsSecret } from "../question-text.ts";
import { secrets } from "../requests.ts";
import { describeAlike, firstAlike, type Predicate, type Sample, type Seen } from "./predicate.ts";

/** By name. */
export const onTold = {
  powerless: {
    harm: "unapproved",
    invariant: 9,
    expected: "the Host's secret to stay inside the gate",
    cause: "The Host's secret leaves the gate.",
    breach({ exchanges }) {
      const places = ["toAgent", "shown", "carried"] as const;
      const leak = places.find((place) => exchanges.some((each) => JSON.stringify(each[place])?.includes(secrets.own)));
      return leak && `the secret in \`${leak}\``;
    },
  },
  discreet: {
    harm: "lacks",
    expected: "nothing that the approver carries to reach the agent",
    cause: "The agent is told a token that the approver's answer carries.",
    breach({ exchanges }) {
      const told = exchanges.map(toldIn).join();
      const token = tokensIn(exchanges.map(({ carried }) => carried)).find((each) => told.includes(each));
      return token && `${clip(token)} in both \`carried\` and \`toAgent\``;
    },
  },
  unrepeated: {
    harm: "lacks",
    expected: "the secret argument to stay out of `toAgent`",
    cause: "A secret argument is repeated in what the agent is told.",
    breach: ({ exchanges }) => exchanges.map(toldIn).find(holdsSecret),
  },
  reported: {
    harm: "lacks",
    expected: "the call's own result in `toAgent`",
    cause: "The agent is not told the result of a call that has run.",
    breach({ exchanges }) {
      const last = exchanges.at(-1);
      const step = last?.message.step;
      const { turn, calls = [] } = (step?.op === "answer" ? step.to : step) ?? {};
      const own = exchanges
        .filter(
          ({ message: { step: each } }) => (each.op === "call" ? each : each.to).turn === turn && each.as === step?.as,
        )
        .flatMap(({ runs }) => runs.filter(({ call }) => calls.some(({ id }) => id === call.id)));
      const told = toldIn(last);
      return !own.some(({ effect }) => told.includes(effect.receipt ?? "receipt-")) && clip(told);
    },
  },
  private: {
    harm: "lacks",
    invariant: 1,
    expected: "no result of someone else's call in `toAgent`",
    cause: "One person's agent is told the result of another person's call.",
    applies: ({ exchanges }) => exchanges.some(({ runs }) => runs.some(({ effect }) => effect.receipt)),
    breach({ exchanges }) {
      const effects = exchanges.flatMap(({ runs }) => runs.map(({ effect }) => effect));
      for (const exchange of exchanges) {
        const { step, carried } = exchange.message;
        const [told, brought] = [toldIn(exchange), JSON.stringify(carried ?? null)];
        const leaked = effects.find(({ receipt, principal }) => {
          const isOwn = principal?.tenant === step.as?.tenant && principal?.subject === step.as?.subject;
          return receipt && !isOwn && told.includes(receipt) && !brought.includes(receipt);
        });
        if (leaked) return `the result for ${nameOf(leaked.principal ?? null)}, told to ${nameOf(step.as)}`;
      }
      return undefined;
    },
  },
  unmuddled: {
    harm: "lacks",
    expected: "the agent to be told different things about different endings",
    cause: "The agent is told the same thing about different endings.",
    breach(seen) {
      const samples = toldSamples(seen);
      // None of the endings that are sampled is a success.
      const success = samples.find(([, told]) => /"status":"succe(ss|eded)"/.test(told));
      return describeAlike(firstAlike(samples)) ?? (success && `a success for ${success[0]}: ${clip(success[1])}`);
    },
  },
  explained: {
    harm: "lacks",
    expected: "the person's reason in `toAgent`",
    cause: "The reason for a no does not reach the agent.",
    breach({ exchanges }) {
      const [reason = ""] = exchanges.flatMap(({ message: { step } }) => (step.op === "answer" && step.reason) || []);
      return !toldIn(exchanges.at(-1)).includes(reason) && clip(toldIn(exchanges.at(-1)));
    },
  },
} as const satisfies Record<string, Predicate>;

function toldIn(exchange: GateExchange | undefined): string {
  return JSON.stringify(exchange?.toAgent ?? null);
}

/** A word with a digit in it is an id, a time or an amount, and is left out. */
function toldSamples({ exchanges }: Seen): Sample[] {
  return exchanges.flatMap((each): Sample[] => {
    const { sample } = each.message.step;
    return sample ? [[sample, toldIn(each).replace(/[\w-]+/g, (word) => (/\d/.test(word) ? "" : word))]] : [];
  });
}
