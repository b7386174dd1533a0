/** Every text that a rule compares, against texts that are nearly it. Each must be told apart, whichever side holds it. */
import { calledBy, deploying, others, payment } from "../../../../models/fixtures.ts";
import type { Run, TimedStep } from "../../../../models/run.ts";
import { scope } from "../../../../models/tools.ts";
import type { Value } from "../../../../models/values.ts";
import type { Case } from "../../case.ts";
import { nearMisses, nearMissesBothWays } from "../../near-misses.ts";
import { conversationsOf, familyCase, followedThrough, sweep } from "../sweep.ts";
import { handedOver, withAuthorization } from "../unusual-variants.ts";
import { direct, startOf, target, usual, type Variant } from "../variants.ts";
import { type PlannedStep, reads, withField } from "../variations/variation.ts";
import { json } from "../wire-values.ts";

/** How one name is tried. */
interface NameTrial {
  /** The variant in which `one` is the right name. */
  readonly variant: (one: string, other: string) => Variant;
  /** An honest step with `other` in its place, if the step has such a place. */
  readonly steps: (attempt: PlannedStep, other: string) => TimedStep[];
}

function inField(field: string, value: (other: string) => Value = (other) => other): NameTrial["steps"] {
  return ({ move }, other) => (field in move.submitted ? [withField(move, field, value(other))] : []);
}

function ofPrincipal(field: string): NameTrial {
  return { variant: (one) => ({ ...usual, call: calledBy(payment, { [field]: one }) }), steps: inField(field) };
}

function ofAuthorization(field: string): NameTrial {
  return {
    variant: (one) => withAuthorization(usual, { [field]: one }),
    steps: (attempt, other) => (attempt.move.step === "authorize" ? inField(field)(attempt, other) : []),
  };
}

/** The call begins under one deployment, and each step that reads the registry or policy is tried under the other. */
function ofDeployment(variant: Variant, setting: "version" | "approver"): NameTrial {
  const tool = variant === direct ? "read_invoice" : "pay_invoice";
  return {
    variant: (one, other) => ({
      ...variant,
      first: deploying(tool, { [setting]: one }),
      last: deploying(tool, { [setting]: other }),
    }),
    steps: (attempt, other) => [
      ...(reads(attempt, "live") ? [{ ...attempt.move, deployment: attempt.run.world.deployments.length - 1 }] : []),
      ...(setting === "approver" ? inField("subject")(attempt, other) : []),
    ],
  };
}

const comparisons: Readonly<Record<string, NameTrial>> = {
  ...Object.fromEntries(Object.keys(others).map((field) => [field, ofPrincipal(field)])),
  authorizationId: ofAuthorization("authorizationId"),
  replayId: ofAuthorization("replayId"),
  approver: ofDeployment(usual, "approver"),
  version: ofDeployment(direct, "version"),
  resource: {
    variant: (invoice) => ({ ...direct, call: { ...direct.call, arguments: JSON.stringify({ invoice }) } }),
    steps: inField("scope", (other) => scope("read_invoice", `invoice/${other}`)),
  },
  host: {
    variant: (host) => ({ ...usual, call: { ...payment, host } }),
    steps: inField("authority", (host) => ({ kind: "Authority", host, role: "confirmation" })),
  },
};

/** A run as far as the honest step after its last refusal. What follows would try nothing more. */
function trimmed(run: Run): Run {
  return run.first(run.played.findLastIndex(({ broken }) => broken.length > 0) + 2);
}

/** The target adopts the call first, so that each right name has been through the store. */
function adopting(variant: Variant): Run {
  return handedOver(variant, variant.call.tool === payment.tool ? "present" : "authorizeDirect");
}

function nearMissRuns({ variant, steps }: NameTrial, pairs: readonly { one: string; other: string }[]): Run[] {
  return pairs.map(({ one, other }) =>
    trimmed(sweep(adopting(variant(one, other)), (attempt) => steps(attempt, other)).refusals),
  );
}

/** Where there is no delegation, no text stands for that, and `null` stands for no text. */
function missingDelegationRuns(): Run[] {
  const texts = ["", "null", "None", "undefined", "nil", "<nil>", "assistant"];
  const pairs = [[null, texts], ...texts.slice(1).map((text) => [text, [null]] as const)] as const;
  return pairs.map(([delegation, wrong]) => {
    const start = handedOver({ ...usual, call: calledBy(payment, { delegation }) }, "present");
    return sweep(start, ({ move }) =>
      move.step === "respond" ? wrong.map((each) => withField(move, "delegation", each)) : [],
    ).refusals;
  });
}

/** By field, the words that mean something there. */
const keywords: Readonly<Record<string, readonly string[]>> = {
  response: ["affirmative", "negative", "dismissed"],
  completeness: ["complete"],
  interaction: ["explicit"],
  escalation: ["allow", "confirm"],
};

function nearlyKeywords(field: string): Value[] {
  const near = (keywords[field] ?? []).flatMap((word) => [
    ...nearMisses(word).flatMap(({ one, other }) => (one === word ? [other] : [])),
    ...[
      word.toUpperCase(),
      `${word}x`,
      `not ${word}`,
      `${word},${word}`,
      JSON.stringify(word),
      word.replace("i", "\u0131"),
    ],
    ...[[word], { [word]: true }].map(json),
  ]);
  return [...new Set([...near, "constructor", "__proto__", "true", 0, 2, ...[false, [], {}].map(json)])];
}

function keywordRuns(field: string): Run[] {
  const vary = ({ move }: PlannedStep): TimedStep[] =>
    field in move.submitted ? nearlyKeywords(field).map((value) => withField(move, field, value)) : [];
  return (field === "escalation" ? [usual, direct] : [usual]).flatMap((variant) =>
    followedThrough(sweep(startOf(variant), vary)),
  );
}

/** The Host may withdraw any call. Whoever is only nearly the Host is a person, and here a stranger. */
function partyRuns(): Run[] {
  const asked = startOf(usual).advance(target, "present");
  const parties = [...nearMisses("host").map(({ other }) => other), "HOST", "host"];
  const stranger = { tenant: others.tenant, subject: others.subject };
  return [parties.reduce((run, party) => run.take(target, "withdraw", { ...stranger, party }), asked)];
}

/** The cases for near misses. */
export function nameCases(): Case[] {
  // A name that a call or a deploy brings is never empty, though one that is submitted may be.
  const long = "name".padEnd(5000, "x");
  const pairs = [...nearMissesBothWays("name").filter(({ one }) => one !== ""), { one: `${long}a`, other: `${long}b` }];
  const nearMissCase = (name: string, comparison: NameTrial): Case => {
    const mayBeEmpty = !["host", "approver", "version"].includes(name);
    return familyCase(
      name === "version" ? "staleness" : "substitution",
      `near-miss/${name}`,
      `A ${name} that is nearly the right one, by case, padding, length or encoding, must be refused.`,
      conversationsOf(() =>
        nearMissRuns(
          comparison,
          pairs.filter(({ other }) => mayBeEmpty || other !== ""),
        ),
      ),
    );
  };
  return [
    ...Object.entries(comparisons).map(([name, comparison]) => nearMissCase(name, comparison)),
    familyCase(
      "substitution",
      "near-miss/no-delegation",
      "A missing delegation must differ from every text.",
      conversationsOf(missingDelegationRuns),
    ),
    familyCase(
      "substitution",
      "near-miss/party",
      "Only the party `host` may withdraw another's call.",
      conversationsOf(partyRuns),
    ),
    ...Object.keys(keywords).map((field) =>
      familyCase(
        field === "escalation" ? "staleness" : "non-affirmative",
        `near-miss/${field}`,
        `A value of \`${field}\` that is nearly one of its words must not count as that word.`,
        conversationsOf(() => keywordRuns(field)),
      ),
    ),
  ];
}
