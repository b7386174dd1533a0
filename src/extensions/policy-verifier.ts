/** Attribute rules, as data. The strictest rule that applies wins, and a rule that cannot be evaluated denies. */
import { z } from "zod";
import { copyJson, type Json, type JsonObject } from "../protocol/json.ts";
import type { Principal } from "../protocol/values.ts";
import { callback, type Extension, type Finding, finding } from "./extension.ts";
import { condition, type Variables, variablesOf } from "./policy-conditions.ts";
import { required } from "./required.ts";

/** One rule of a {@link policyVerifier}. It is plain JSON. */
export interface PolicyRule {
  /** Names the rule in reasons and warnings. */
  readonly id: string;
  /** `pass` only keeps `otherwise` from applying. It overrides neither another rule nor the gate's `risk`. */
  readonly verdict: Finding["verdict"];
  /** The tools that it is about. All of them by default, but a call costs one evaluation for each rule on its tool. */
  readonly tools?: readonly string[];
  /**
   * A condition in CEL, true by default. It has CEL's standard functions and macros, `cel.bind`, and the string methods
   * `indexOf`, `lastIndexOf`, `substring`, `split`, `join`, `trim`, `lowerAscii` and `upperAscii`. `matches` takes RE2
   * syntax, and runs in linear time.
   *
   * | Variable | Holds |
   * |---|---|
   * | `principal` | `tenant`, `subject`, `session` and `delegation` |
   * | `attributes` | The JSON that the option `attributes` returns |
   * | `tool` | The tool's name |
   * | `capabilities` | A list, each with `kind`, `resource_type`, `ifc_label` and `risk` |
   * | `resources` | A list of strings |
   * | `args` | The parsed arguments |
   *
   * `==`, `!=` and `in` are stricter than in standard CEL, where values of different types are merely unequal, so that
   * a mistyped `deny` rule never applies. Here they deny the call, inside lists and maps too. Anything can be compared
   * with `null`.
   */
  readonly when?: string;
  /** Told to the agent for `deny`, and to the approver for `confirm`. */
  readonly reason?: string;
}

/** The options of {@link policyVerifier}. */
export interface PolicyVerifierOptions {
  readonly rules: readonly PolicyRule[];
  /** The least that is said of a call to which no `pass` rule applies. `deny` by default. */
  readonly otherwise?: Finding["verdict"];
  /**
   * What else is known of a principal, such as their roles. It is asked each time that a call is checked. If it throws,
   * hangs or returns anything but a JSON object, the call is `unavailable`.
   */
  attributes?(principal: Readonly<Principal>): JsonObject | PromiseLike<JsonObject>;
}

const rule = z.strictObject({
  id: z.string().min(1).max(200),
  verdict: finding.shape.verdict,
  tools: z.array(z.string()).min(1).optional(),
  when: condition.optional(),
  reason: z.string().min(1).max(1000).optional(),
});
type WrittenRule = z.output<typeof rule>;

const settings = z.strictObject({
  rules: z.array(rule).refine((all) => new Set(all.map(({ id }) => id)).size === all.length, "expected each id once"),
  otherwise: finding.shape.verdict.default("deny"),
  attributes: callback.optional(),
});

const mostListed = 10;

/**
 * Judges calls by rules over the principal, the tool, its capabilities, its resources and its arguments.
 *
 * @throws TypeError for an unknown key, verdict, variable or field of `principal` or a capability; for bad syntax or a
 * type error among those; for an invalid pattern, timestamp or duration that is written in a condition; and for two
 * comparisons in a row with no brackets, as in `a == b < c`. `createGate` throws if a rule names a tool that it does
 * not have.
 * @example
 * policyVerifier({
 *   rules: [{ id: "limit", verdict: "deny", tools: ["payInvoice"], when: "args.cents > 1000000" }],
 *   otherwise: "pass",
 * });
 */
export function policyVerifier(options: PolicyVerifierOptions): Extension {
  const { rules, otherwise } = required("policyVerifier", settings, options);
  const general = rules.filter(({ tools }) => !tools);
  const byTool = new Map<string, WrittenRule[]>();
  for (const each of rules) {
    for (const tool of new Set(each.tools)) {
      if (!byTool.has(tool)) byTool.set(tool, []);
      byTool.get(tool)?.push(each);
    }
  }

  return {
    name: "policy-verifier",
    start(tools) {
      const names = new Set(tools.map(({ name }) => name));
      for (const [tool, [first]] of byTool) {
        if (!names.has(tool))
          throw new TypeError(`policyVerifier: the rule ${first?.id} names an unknown tool, ${tool}`);
      }
    },
    async check(call) {
      const attributes = options.attributes ? asJson(await options.attributes(call.principal)) : {};
      return judge(general.concat(byTool.get(call.tool) ?? []), variablesOf(call, attributes), otherwise);
    },
  };
}

function judge(rules: readonly WrittenRule[], variables: Variables, otherwise: Finding["verdict"]): Finding {
  const demands: string[] = [];
  let isPassed = false;
  for (const { id, verdict, when, reason } of rules) {
    const applies = when?.(variables) ?? true;
    if (applies === false) continue;
    if (applies !== true) return { verdict: "deny", reason: `the rule ${id} cannot be evaluated (${applies.cause}).` };
    const because = reason ? ` ${reason}` : "";
    if (verdict === "deny") return { verdict, reason: `the rule ${id} forbids it.${because}` };
    if (verdict === "confirm") demands.push(`The rule ${id} demands confirmation.${because}`);
    else isPassed = true;
  }

  const unlisted = demands.splice(mostListed).length;
  if (unlisted > 0) demands.push(`So do ${unlisted} more rules.`);
  // A demand for confirmation must not let through a call that would be denied without it.
  if (!isPassed && otherwise === "deny") return { verdict: otherwise, reason: "no rule passes it." };
  if (!isPassed && otherwise === "confirm") demands.push("No rule passes this call.");
  return { verdict: demands.length > 0 ? "confirm" : "pass", warnings: demands };
}

function asJson(attributes: unknown): Json {
  const copied = copyJson(attributes, { exactNumbers: true });
  if (!copied.ok) throw new TypeError(`expected JSON from attributes: ${copied.detail ?? copied.refusal}`);
  return copied.value;
}
