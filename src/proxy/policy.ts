/** The proxy's policy: its file, and `--allow` and `--deny`. It becomes a gate's `risk` and a policy verifier. */
import { readFileSync } from "node:fs";
import { z } from "zod";
import { type PolicyRule, policyVerifier } from "../extensions/policy-verifier.ts";
import { required } from "../extensions/required.ts";
import { messageOf } from "../host/gate/events.ts";
import { name, ratingOf } from "../host/gate/risk.ts";
import type { Extension, Risk } from "../host/index.ts";
import { quote } from "../protocol/escape.ts";
import { type Json, parseJson } from "../protocol/json.ts";

/** What policy says of one tool. */
export interface ToolPolicy {
  readonly risk: Risk;
  /** The arguments that a standing grant fixes. With none, no grant is offered. */
  readonly grant: readonly string[];
  readonly extensions: readonly Extension[];
  /** Whether a person can ever be asked about a call. */
  readonly mayAsk: boolean;
}

export interface PolicyFile {
  readonly postgres?: string | undefined;
  /** Each tool that is named, and whether it would go less guarded if that name were misspelled. */
  readonly named: ReadonlyMap<string, { readonly isGuard: boolean }>;
  of(tool: string): ToolPolicy;
}

/** Where a policy comes from. */
export interface PolicySources {
  readonly file?: string | undefined;
  readonly allow?: readonly string[] | undefined;
  readonly deny?: readonly string[] | undefined;
}

type ToolEntry = Pick<ToolPolicy, "risk" | "grant">;

const policyFile = z.strictObject({
  tools: z.record(name, z.unknown()).default({}),
  otherwise: z.unknown().default("confirm"),
  rules: z.array(z.unknown()).default([]),
  postgres: z
    .string()
    .regex(/^postgres(ql)?:\/\//, "expected a URL that starts with postgres://")
    .optional(),
});

const withGrant = z.looseObject({ grant: z.array(name).default([]) });

/** @throws Error that names the file and the place, if the policy cannot be followed. */
export function readPolicy({ file, allow = [], deny = [] }: PolicySources): PolicyFile {
  try {
    return policyOf(file === undefined ? {} : readJson(file), { allow, deny });
  } catch (cause) {
    throw new Error(file === undefined ? messageOf(cause) : `${file}: ${messageOf(cause)}`, { cause });
  }
}

function readJson(file: string): Json {
  const read = parseJson(new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(file)));
  if (!read.ok) throw new Error(read.detail);
  return read.value;
}

function policyOf(json: Json, flags: Record<"allow" | "deny", readonly string[]>): PolicyFile {
  const { postgres, ...given } = required("policy", policyFile, json);
  const otherwise = entryOf("policy.otherwise", given.otherwise);
  const entries = new Map(
    Object.entries(given.tools).map(([tool, said]) => [tool, entryOf(`policy.tools.${tool}`, said)]),
  );
  for (const risk of ["allow", "deny"] as const) {
    for (const tool of flags[risk]) {
      if ((entries.get(tool)?.risk ?? risk) !== risk)
        throw new Error(`--${risk} ${quote(tool)} contradicts what is already said of that tool`);
      entries.set(tool, { risk, grant: [] });
    }
  }
  const rules = rulesOf(given.rules);

  const named = new Map(Array.from(entries, ([tool, { risk }]) => [tool, { isGuard: verdictOf(risk) !== "allow" }]));
  for (const tool of rules.flatMap(({ tools = [] }) => tools)) named.set(tool, { isGuard: true });
  return {
    postgres,
    named,
    of(tool) {
      const entry = entries.get(tool) ?? otherwise;
      const own = rules.filter(({ tools }) => tools?.includes(tool) ?? true).map(({ tools: _, ...rule }) => rule);
      return {
        ...entry,
        extensions: own.length > 0 ? [policyVerifier({ rules: own, otherwise: "pass" })] : [],
        mayAsk: [verdictOf(entry.risk), ...own.map(({ verdict }) => verdict)].includes("confirm"),
      };
    },
  };
}

/** A gate's risk, beside which `grant` may stand. */
function entryOf(what: string, said: unknown): ToolEntry {
  const { grant, ...terms } = required(what, withGrant, typeof said === "object" ? said : { verdict: said });
  const risk = Object.keys(terms).join() === "verdict" ? terms.verdict : terms;
  ratingOf(what, risk, "", 1);
  // `ratingOf` has checked it.
  return { risk: risk as Risk, grant };
}

function rulesOf(given: readonly unknown[]): readonly PolicyRule[] {
  // The verifier checks them, and compiles their conditions.
  const rules = given as readonly PolicyRule[];
  policyVerifier({ rules });
  const passing = rules.find(({ verdict }) => verdict === "pass");
  if (!passing) return rules;
  throw new Error(
    `the rule ${quote(passing.id)} says "pass", but a rule can only make a tool's verdict stricter. ` +
      'Allow the tool, and write a "confirm" rule for the calls that need a yes',
  );
}

function verdictOf(risk: Risk): string {
  return typeof risk === "string" ? risk : risk.verdict;
}
