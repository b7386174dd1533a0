/** A scope is two sets. The fixed tools have one member in each, so these cases give them more. */
import canonicalize from "canonicalize";
import { lifecycleTools } from "../../../protocol/lifecycle-tools.ts";
import type { Capability, Scope } from "../../../protocol/values.ts";
import type { Case } from "../../case.ts";
import { accepted, type Exchange, refused, scriptedEach } from "../exchange.ts";
import { exchangesOf } from "../requests.ts";
import { familyCase } from "../sweep.ts";
import { direct, startOf, target } from "../variants.ts";

const own: Capability = lifecycleTools.read_invoice.capability;
const narrow: Scope = { capabilities: [own], resources: ["invoice/1042"] };

/**
 * What `widen` adds. The order of the canonical forms differs from that of code points, from that of the texts
 * unescaped, from any locale's, and from that of a capability's fields as the specification lists them.
 */
export const further: Scope = {
  capabilities: [
    { ...own, kind: "WRITE", ifc_label: "CONFIDENTIAL" },
    { ...own, risk: "High" },
    { ...own, kind: "DELETE", ifc_label: "SECRET" },
    own,
  ],
  resources: ["b", "\uff21", "a b", "😀", "a", "B", "a\n", "invoice/1042", "a,b", "10", "9", "a"],
};

/** The scope of the reading once it is widened, as spec/encoding.md writes it. */
export const widened: Scope = { capabilities: asSet(further.capabilities), resources: asSet(further.resources) };

function asSet<Item>(items: readonly Item[]): Item[] {
  const texts = new Set(items.map((item) => String(canonicalize(item))));
  return [...texts].sort().map((text) => JSON.parse(text));
}

/** The request that widens the reading. */
export const widening: Exchange = {
  request: { op: "widen", tool: "read_invoice", ...further },
  expect: accepted,
  detail: () => `read_invoice also touches ${JSON.stringify(further.resources)}, with further capabilities`,
};

/** Every scope that differs from one by a single member, or by a single field of a capability. */
function nearly({ capabilities, resources }: Scope): Scope[] {
  const withResources = (changed: readonly string[]): Scope => ({ capabilities, resources: changed });
  const withCapabilities = (changed: readonly Capability[]): Scope => ({ capabilities: changed, resources });
  return [
    ...resources
      .flatMap((resource, index) => [
        resources.toSpliced(index, 1),
        resources.with(index, `${resource}/x`),
        // As many members, each of them a right one.
        ...(index > 0 ? [resources.with(index, resources[0] ?? "")] : []),
      ])
      .map(withResources),
    ...["", "*", "invoice/*", "invoice/", "zz"].map((more) => withResources([...resources, more])),
    ...(resources.length > 1 ? [",", "\n", " "].map((between) => withResources([resources.join(between)])) : []),
    ...capabilities
      .flatMap((capability, index) => [
        capabilities.toSpliced(index, 1),
        ...(["kind", "resource_type", "ifc_label", "risk"] as const).flatMap((field) =>
          [`${capability[field]}x`, swappedCase(capability[field])].flatMap((text) => [
            capabilities.with(index, { ...capability, [field]: text }),
            [...capabilities, { ...capability, [field]: text }],
          ]),
        ),
      ])
      .map(withCapabilities),
  ];
}

function swappedCase(text: string): string {
  return text === text.toLowerCase() ? text.toUpperCase() : text.toLowerCase();
}

/** The direct run, in which each wrong scope is tried before the right one. */
function validating(wrong: readonly Scope[], right: readonly Scope[]): Exchange[] {
  return exchangesOf(startOf(direct).advance(target)).flatMap((exchange) => {
    if (exchange.request.op !== "validate") return [exchange];
    const sent = (scope: Scope): Exchange["request"] => ({ ...exchange.request, scope });
    const finding =
      (cause: string): Exchange["finding"] =>
      () => ({ rules: ["validate.scope"], invariant: 2, cause });
    return [
      ...wrong.map((scope) => ({
        request: sent(scope),
        expect: refused("scope_mismatch"),
        finding: finding("`validate` does not compare every member of a scope."),
      })),
      ...right.map((scope) => ({
        ...exchange,
        request: sent(scope),
        detail: () => `with the scope ${JSON.stringify(scope)}`,
      })),
    ];
  });
}

/** The cases for scopes. */
export function scopeCases(): Case[] {
  const reversed = { capabilities: widened.capabilities.toReversed(), resources: widened.resources.toReversed() };
  return [
    familyCase(
      "substitution",
      "scope/one-member",
      "A scope that differs in one member, or in one field of a capability, must be refused.",
      scriptedEach("lifecycle", () => [validating(nearly(narrow), [narrow])]),
    ),
    familyCase(
      "substitution",
      "scope/many-members",
      "A scope of many members must be accepted in any order, and refused if any one of them differs.",
      scriptedEach(
        "lifecycle",
        () => [[widening, ...validating([narrow, ...nearly(widened)], [further, reversed, widened])]],
        "widen",
      ),
    ),
  ];
}
