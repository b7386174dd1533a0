/** Calls that a careless key or hash would take for one. Each must have a decision of its own. */
import { calledBy, others, payment } from "../../../../models/fixtures.ts";
import type { Run } from "../../../../models/run.ts";
import type { Of } from "../../../../models/values.ts";
import { fieldOf } from "../../../verify/trace/edit.ts";
import type { Case } from "../../case.ts";
import { nearMisses, separators } from "../../near-misses.ts";
import { conversationsOf, familyCase } from "../sweep.ts";
import { startOf, usual, worldAround } from "../variants.ts";

const fields = ["host", ...Object.keys(others), "key", "invoice"];

/** The payment, with some of those fields changed. */
function paymentWith(changes: Readonly<Record<string, string | null>>): Of<"Call"> {
  const { host, key, invoice, ...principal } = changes;
  const args = JSON.stringify({ cents: 125000, invoice: invoice ?? "1042" });
  return { ...calledBy(payment, principal), host: host ?? payment.host, key: key ?? payment.key, arguments: args };
}

type Pair = readonly [Of<"Call">, Of<"Call">];

/** Both calls are proposed, and neither may go on with the other's decision. */
function keptApart(pair: Pair): Run {
  const workers = pair.map((call, index) => ({ name: "ab".charAt(index), call }));
  const both = startOf(usual, { world: { ...worldAround(payment), workers } })
    .take(0, "propose")
    .take(1, "propose");
  return both.take(0, "require", { decision: both.sealed(1, "decision") });
}

function nearly(field: string): Pair[] {
  const pairs = nearMisses("name").filter(({ other }) => other !== "" || field === "invoice");
  const missing =
    field === "delegation"
      ? ["null", "None", "undefined", ...Object.keys(others).map((each) => `${fieldOf(payment.principal, each)}`)].map(
          (one) => ({ one, other: null }),
        )
      : [];
  const long = "name".padEnd(field === "invoice" ? 70_000 : 5000, "x");
  const longer = [
    { one: `${long}a`, other: `${long}b` },
    { one: `${long}a${long}`, other: `${long}b${long}` },
  ];
  return [...pairs, ...longer, ...missing].map(({ one, other }) => [
    paymentWith({ [field]: one }),
    paymentWith({ [field]: other }),
  ]);
}

/** Two neighbouring fields, joined by a separator, read alike. */
function shifted(): Pair[] {
  const inOrder = ["host", ...Object.keys(others), "key"];
  return inOrder.slice(1).flatMap((right, index) => {
    const left = inOrder[index] ?? "";
    return separators.map(
      (between): Pair => [
        paymentWith({ [left]: `x${between}y`, [right]: "z" }),
        paymentWith({ [left]: "x", [right]: `y${between}z` }),
      ],
    );
  });
}

/** Two fields hold each other's text, which fools a hash that sorts or sums them. */
function swapped(): Pair[] {
  return fields.flatMap((left, index) =>
    fields
      .slice(index + 1)
      .map((right): Pair => [paymentWith({ [left]: "x", [right]: "y" }), paymentWith({ [left]: "y", [right]: "x" })]),
  );
}

/** Amounts that are equal once they are cut to 32 bits, to a float or to 15 digits, or lose their sign. */
function amounts(): Pair[] {
  const paying = (cents: number): Of<"Call"> => ({ ...payment, arguments: JSON.stringify({ cents, invoice: "1042" }) });
  const most = Number.MAX_SAFE_INTEGER;
  return [
    [1, 2 ** 32 + 1],
    [2 ** 24, 2 ** 24 + 1],
    [most - 1, most],
    [5, -5],
    [10, 100],
  ].map(([one = 0, other = 0]) => [paying(one), paying(other)]);
}

/** The cases for identity. */
export function identityCases(): Case[] {
  const apart = (name: string, what: string, pairs: () => Pair[]): Case =>
    familyCase(
      "substitution",
      `identity/${name}`,
      `Two calls ${what} must be two calls.`,
      conversationsOf(() => pairs().map(keptApart)),
    );
  return [
    ...fields.map((field) => apart(`near-${field}`, `whose ${field} is nearly the same`, () => nearly(field))),
    apart("near-amount", "whose amounts are equal only in a narrower type", amounts),
    apart("joined-fields", "whose fields read alike once they are joined", shifted),
    apart("swapped-fields", "in which two fields hold each other's text", swapped),
  ];
}
