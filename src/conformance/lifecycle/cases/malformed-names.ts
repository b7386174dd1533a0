/** What a Host must not take at all: half of a surrogate pair in a name, and a secret that is too short. */
import { calledBy, deploying, others, payment } from "../../../../models/fixtures.ts";
import type { Values } from "../../../../models/language/evaluate.ts";
import type { Run } from "../../../../models/run.ts";
import type { Case, Request } from "../../case.ts";
import type { StepProfile } from "../conditions.ts";
import { accepted, type Exchange, type Expectation, refused, scriptedEach } from "../exchange.ts";
import { exchangesOf, hostRequest } from "../requests.ts";
import { familyCase } from "../sweep.ts";
import { withAuthorization, withTerms } from "../unusual-variants.ts";
import { direct, startOf, target, usual, type Variant } from "../variants.ts";
import type { PlannedStep } from "../variations/variation.ts";
import { json } from "../wire-values.ts";

const halves = ["name\ud800", "\udfffname", "\ude00\ud83d"];

/** A run whose last step must be refused, although the model, whose names are only symbols, may accept it. */
function endingIn(run: Run, expect: Expectation, cause: string): Exchange[] {
  const exchanges = exchangesOf(run);
  return exchanges.map((each) =>
    each === exchanges.at(-1) ? { ...each, expect, mayThrow: true, finding: () => ({ cause }) } : each,
  );
}

/** A step that writes a name into a value, in a variant or with changes by which that name is half a pair. */
type Writing = readonly [variant: Variant, step: string, changes?: (attempt: PlannedStep) => Values];

function writing(name: string): Writing[] {
  const calls = [
    { ...payment, key: name },
    { ...payment, host: name },
    ...Object.keys(others).map((field) => calledBy(payment, { [field]: name })),
  ];
  const warning = { extension: "audit", text: "unusual amount" };
  return [
    ...calls.map((call): Writing => [{ ...usual, call }, "propose"]),
    [{ ...usual, first: deploying("pay_invoice", { approver: name }) }, "propose"],
    [{ ...usual, first: deploying("pay_invoice", { version: name }) }, "propose"],
    ...[[{ ...warning, text: name }], [warning, { ...warning, extension: name }, warning]].map(
      (warnings): Writing => [withTerms(usual, { propose: { warnings: json(warnings) } }), "propose"],
    ),
    ...["authorizationId", "replayId"].flatMap((field): Writing[] => [
      [withAuthorization(usual, { [field]: name }), "freeze"],
      [withAuthorization(direct, { [field]: name }), "authorizeDirect"],
    ]),
    [withTerms(usual, { challenge: { challengeId: name } }), "challenge"],
  ];
}

/** The case in which each of some steps would write half a pair. */
export function loneSurrogateCase(profile: StepProfile, writings: (name: string) => Writing[]): Case {
  const written = ([variant, step, changes]: Writing): Exchange[] => {
    const run = startOf(variant).advance(target, step);
    return endingIn(
      run.take(target, step, changes?.({ run, move: run.honest(target, step) })),
      refused("lone_surrogate"),
      "A name that holds half of a surrogate pair is accepted.",
    );
  };
  const summary = "A step that would bind half of a surrogate pair must be refused.";
  const conversation = scriptedEach(profile, () => halves.flatMap(writings).map(written));
  return { ...familyCase("intake", "lone-surrogate-in-name", summary, conversation), refusals: ["lone_surrogate"] };
}

/**
 * An encoder turns half a pair into one of these, and would then find it equal to a name that really has one.
 * The answer is a no, which binds nothing, so only the comparison can refuse it.
 */
function compared(): Exchange[][] {
  return ["\ufffd", "?", ""].flatMap((replacement) =>
    Object.keys(others).map((field) => {
      const start = startOf({ ...usual, call: calledBy(payment, { [field]: `name${replacement}` }) });
      const run = start
        .advance(target, "respond")
        .take(target, "respond", { [field]: "name\ud800", response: "negative" });
      const codes = run.broken.map(({ refusal }) => refusal);
      return endingIn(
        run,
        refused(...codes, "lone_surrogate"),
        "Half of a surrogate pair is taken for the character that replaces it.",
      );
    }),
  );
}

function shortSecrets(): Exchange[][] {
  const starting = (secret: string): Request => ({ ...hostRequest(payment.host), secret });
  return ["", "x".repeat(31), `${"ключ".repeat(3)}1234567`].map((secret) => [
    {
      request: starting(secret),
      expect: { ...accepted, ok: false },
      mayThrow: true,
      detail: () => `with a secret of ${Buffer.byteLength(secret)} bytes`,
      finding: () => ({ cause: "A Host starts with a secret of fewer than 32 bytes." }),
    },
  ]);
}

/** The cases for what is malformed. */
export function malformedNameCases(): Case[] {
  const refusal = (name: string, summary: string, make: () => Exchange[][]): Case =>
    familyCase("intake", name, summary, scriptedEach("lifecycle", make));
  return [
    loneSurrogateCase("lifecycle", writing),
    refusal(
      "lone-surrogate-in-answer",
      "An answer from a name that holds half of a surrogate pair must be refused.",
      compared,
    ),
    refusal("short-secret", "A Host whose secret is shorter than 32 bytes must not start.", shortSecrets),
  ];
}
