/** The `encoding` profile: the vectors in spec/vectors/, and generated families around them, byte for byte. */

import fc from "fast-check";
import bindings from "../../../spec/vectors/bindings.json" with { type: "json" };
import canonical from "../../../spec/vectors/canonical.json" with { type: "json" };
import quorumBindings from "../../../spec/vectors/quorum-bindings.json" with { type: "json" };
import quote from "../../../spec/vectors/quote.json" with { type: "json" };
import { encodingRequest } from "../../protocol/lifecycle-wire.ts";
import type { Case, Profile, Script } from "../case.ts";
import { clip } from "../clip.ts";
import { accepted, converseEach, type Exchange, type Expectation, refused, scripted } from "../lifecycle/exchange.ts";
import { anyBindings, bindingCases } from "./bindings.ts";
import { anyDocument, documentCases } from "./documents.ts";
import { canonicalOf, control } from "./exchanges.ts";
import { numberCases } from "./numbers.ts";
import { quotationCases } from "./quotations.ts";

/** The vectors, by the name of their file. */
export const vectors = {
  "bindings.json": bindings,
  "canonical.json": canonical,
  "quorum-bindings.json": quorumBindings,
  "quote.json": quote,
};

function ask(op: string, text: string, expect: Expectation): Exchange[] {
  return [{ request: { op, text }, expect, detail: () => clip(text, 72) }];
}

function vectorCase(
  family: string,
  { name, why }: { name: string; why: string },
  exchanges: readonly Exchange[],
): Case {
  const id = `encoding/${family}/${name}`;
  return { id, attack: "honest", rules: [], level: "MUST", summary: why, ...scripted("encoding", () => exchanges) };
}

function cases(): Case[] {
  return [
    ...canonical.map((vector) =>
      vector.refusal === undefined
        ? vectorCase("canonical", vector, ask("canonical", vector.text, { ...accepted, text: vector.canonical }))
        : {
            ...vectorCase("intake", vector, ask("canonical", vector.text, refused(vector.refusal))),
            attack: "intake",
            refusals: [vector.refusal],
            control,
          },
    ),
    ...quote.map((vector) =>
      vectorCase("quote", vector, ask("quote", vector.text, { ...accepted, text: vector.quoted })),
    ),
    ...bindings.map((vector) => {
      const exchanges = vector.steps.map(({ request, expect }): Exchange => {
        const { op, value, worker = "" }: Exchange["request"] = request;
        const finding: Exchange["finding"] = () => ({
          cause: `The reply to \`${op}\` for ${value ?? worker} is wrong.`,
        });
        return { request, expect, finding, detail: () => String(value ?? worker) };
      });
      return vectorCase("binding", vector, exchanges);
    }),
    ...documentCases(),
    ...numberCases(),
    ...quotationCases(),
    ...bindingCases(),
  ];
}

/** Each sequence is an honest run whose every binding is looked at, and then some documents. */
function sequences(): fc.Arbitrary<Script> {
  return fc
    .tuple(fc.option(anyBindings, { freq: 2 }), fc.array(anyDocument, { maxLength: 8 }))
    .map(([bound, documents]) => converseEach("encoding", () => [bound ?? [], documents.map(canonicalOf)]));
}

/** Canonical bytes, quoting, identities and bindings. */
export const encodingProfile: Profile = {
  name: "encoding",
  cases,
  sequences,
  schemas: { "encoding-request": encodingRequest },
};
