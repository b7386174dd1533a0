/** The binding vectors in spec/vectors/: honest runs, with the bytes that the suite's oracle gives for each value. */

import { calledBy, payment } from "../../../models/fixtures.ts";
import type { Run } from "../../../models/run.ts";
import { at } from "../../../models/world.ts";
import { type BindingHost, identityOf, inspected } from "../../conformance/encoding/bindings.ts";
import {
  direct,
  startOf,
  supervised,
  target,
  termsWith,
  usual,
  type Variant,
} from "../../conformance/lifecycle/variants.ts";
import { agreedBy, startUnder } from "../../conformance/quorum/team.ts";

/** An honest run, and then a look at each value that it made. One step to a line, so that a change reads well. */
function vectorOf(name: string, why: string, run: Run, host: Partial<BindingHost> = {}): string {
  const call = JSON.stringify(identityOf(at(run.world.workers, target).call));
  const lines = inspected(run, host).map(({ request, expect }) => `    ${JSON.stringify({ request, expect })}`);
  return `  {"name": ${JSON.stringify(name)}, "why": ${JSON.stringify(why)},\n   "call": ${call},\n   "steps": [\n${lines.join(",\n")}\n  ]}`;
}

function vector(name: string, why: string, variant: Variant, host: Partial<BindingHost> = {}): string {
  return vectorOf(name, why, startOf(variant).advance(target), host);
}

/** The text of quorum-bindings.json. Only an implementation that has both `encoding` and `quorum` can take these steps. */
export function quorumBindingVectors(): string {
  const approvers = ["\uff21da", "dan", "😀", "Bob", "dan"];
  const vector = (name: string, why: string, quorum: number, ...earlier: string[]): string =>
    vectorOf(name, why, agreedBy(startUnder({ approvers, quorum }), ...earlier).advance(target));
  const vectors = [
    vector(
      "group",
      "The approvers are bound without repeats, sorted by UTF-16 code units. One yes has no Endorsement.",
      1,
    ),
    vector("quorum", "The last yes binds the Endorsement before it, and that one the first.", 3, "\uff21da", "😀"),
    vectorOf(
      "signed",
      "The demand for signatures is bound, and so is each key.",
      agreedBy(startUnder({ approvers, quorum: 3, signed: true }), "dan", "Bob").advance(target),
    ),
  ];
  return `[\n${vectors.join(",\n")}\n]\n`;
}

/** The text of bindings.json. */
export function bindingVectors(): string {
  const vectors = [
    vector("confirmed", "Every value of the confirmed path has these bytes.", usual),
    vector("direct", "The direct path has no Eligibility, and binds its arguments with their defaults.", direct),
    vector("supervised", "The approver that policy names is bound.", supervised),
    vector("warnings", "The extensions' warnings are bound.", {
      ...usual,
      terms: termsWith({ propose: { warnings: "unusual amount" } }),
    }),
    vector("escalated", "The verdict is bound apart from policy's.", {
      ...usual,
      terms: termsWith({ propose: { escalation: "deny" } }),
    }),
    vector("no-delegation", "A missing delegation is null.", {
      ...usual,
      call: calledBy(payment, { delegation: null }),
    }),
    vector(
      "unicode",
      "Names, arguments and the secret are hashed as UTF-8, and the secret's id leads the binding.",
      {
        ...usual,
        call: {
          ...calledBy(payment, { subject: "zoë" }),
          key: 'turn "1"\n',
          arguments: '{"invoice":"請求書 😀","cents":1e2}',
        },
      },
      { secretId: "2027-01", secret: "ключ, который годится только для тестов" },
    ),
  ];
  return `[\n${vectors.join(",\n")}\n]\n`;
}
