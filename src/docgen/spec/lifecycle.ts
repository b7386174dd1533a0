/** spec/lifecycle.md: the statechart, and every step with its rules. */
import { order } from "../../../models/language/rules.ts";
import { compoundStates } from "../../../models/language/states.ts";
import type { Model } from "../../../models/model.ts";
import { readings, slots } from "../../../models/values.ts";
import { classes } from "../../verify/purposes/purposes.ts";
import { code, codes, type GeneratedPage, page, table } from "../markdown.ts";
import { outline, type StepOutline } from "../outline.ts";
import type { Purposes } from "../purpose.ts";
import { sortLink, stepLink } from "./links.ts";
import { stepSection } from "./step.ts";

const judging = `A worker judges a step in this order.

1. It finds the step's transitions from the present state. If there is none, it refuses with ${code(order.refusal)}. This is the rule ${code(order.id)}: ${order.statement}
2. It picks the transition whose *When* holds. Exactly one does.
3. It checks that transition's rules. If any is broken, it refuses with that rule's code; where several are, the code of any of them will do. A refused step changes nothing.
4. It retains what the step makes, claims the slots that the step names, and enters the new state. Every expression is evaluated on the state before the step.

A claim stores a value in a slot of the call unless the slot has one. The check that a slot is empty and the claim of that same slot MUST be one atomic operation.

A call whose quorum is *k* has *k* − 1 seats, which are slots of their own, numbered from 1. The first Endorsement claims seat 1, the second seat 2, and so on, and \`stored.seat\` reads as the last seat that is claimed. The yes that makes the quorum claims \`answer\`, as \`lapse\` does, so exactly one of those two wins. An implementation that has only single approvers needs no seats.`;

const shadowed = ["shadowed", "Also: no move can break it alone, so no conformance case can tell if it is missing."];

/** The page that an implementer works from. */
export function lifecyclePage(model: Model, purposes: Purposes): GeneratedPage {
  const steps = outline(model);
  return page(
    "spec/lifecycle.md",
    "The lifecycle",
    `One call on one worker is a machine of ${Object.keys(model.chart).length} states and ${steps.length} steps, guarded by ${model.rules.length} rules. This page is normative. [Values](values.md) defines what the steps make, [Refusals](refusals.md) their codes, and [Invariants](invariants.md) what they guarantee together.`,
    "## The statechart",
    "![The statechart of one lifecycle](statechart.svg)",
    "## The two paths",
    "A call whose verdict is `confirm` takes the confirmed path. Each box is a step of the Host, with what it makes.",
    "![The confirmed path, step by step](confirmed-path.svg)",
    "A call whose verdict is `allow` takes the direct path.",
    "![The direct path, step by step](direct-path.svg)",
    "## States",
    "A lifecycle starts in the first.",
    stateTable(model, steps),
    "A state is one worker's view: whether the *call* has ended is in `stored.end`. Most states lie in a compound state.",
    table(
      ["Compound state", "Meaning"],
      Object.entries(compoundStates).map(([name, meaning]) => [code(name), meaning]),
    ),
    "## How a step is judged",
    judging,
    "## Notation",
    notation(model),
    "## Classes of rule",
    "Under each rule's name is its class, which the search found by taking the rule away. An implementation MUST check every rule, whatever its class.",
    table(["Class", "Meaning"], [classes.necessary, classes.early, shadowed]),
    "## Steps",
    steps.map((step) => stepSection(model, step, purposes)),
  );
}

function stateTable(model: Model, steps: readonly StepOutline[]): string {
  const rows = Object.entries(model.chart).map(([name, { description, tags, on }]) => [
    code(name),
    codes(tags),
    description,
    steps
      .filter((step) => step.name in on)
      .map((step) => stepLink(step))
      .join(", "),
  ]);
  return table(["State", "In", "Meaning", "Takes"], rows);
}

function notation(model: Model): string {
  const sorted = (sorts: Readonly<Record<string, string>>): string =>
    Object.entries(sorts)
      .map(([name, sort]) => `${code(name)} (${sortLink(model, sort)})`)
      .join(", ");
  return table(
    ["Written", "Means"],
    [
      ["`submitted.x`", "A field that came with the step. An attacker chooses it."],
      [
        "`retained.x`",
        `What this lifecycle kept: its ${sortLink(model, "Call")} as \`retained.call\`, and [each value that it made](values.md#the-chain). Where a Consumption ID is wanted, \`retained.call\` stands for that call's. A PolicyDecision takes \`retained.call.arguments\` as the tool's schema parsed them.`,
      ],
      [
        "`stored.x`",
        `A slot that the store holds for this call, shared by all its workers: ${sorted(slots)}. It is \`null\` until claimed.`,
      ],
      [
        "`live.x`",
        `What the registry and policy say about this call at the moment of the step: ${sorted(readings)}. No rule reads \`keys\`, which are those that the approvers could sign with.`,
      ],
      ["`now`", "The worker's clock, in whole seconds."],
      ["`made.x`, `effect`", "The value that this step makes and retains as `x`; the tool execution that it starts."],
      [
        "`submitted.x.sealedBy`",
        "For a carried value: the Host that made it, if it is unchanged since. An edited copy or a look-alike was made by no Host.",
      ],
      [
        "`submitted.x.binding`",
        "The binding that a carried value bears. It equals `retained.x` when it is the binding of that retained value.",
      ],
      ["`submitted.x.value`", "What a carried value's fields say."],
      [
        codes(["=", "≠", "∈", "∉"]),
        "Exact equality, field for field, with no coercion; and being one of those listed. A path through something absent is `null`.",
      ],
      [codes(["<", "≤"]), "The order of integers. Neither holds of `null`."],
      [
        codes(["count", "∪", "∖", "first"]),
        "On sets of names: how many there are, union, difference, and the first in sorted order. `null` is the empty set.",
      ],
    ],
  );
}
