/** A scope is two sets. The fixed tools have one member in each, so these cases give them more. */
import canonicalize from "canonicalize";
import type { Run } from "../../../../models/run.ts";
import { lifecycleTools } from "../../../protocol/lifecycle-tools.ts";
import type { Capability, Scope } from "../../../protocol/values.ts";
import type { Case } from "../../case.ts";
import { clip } from "../../clip.ts";
import { nearMisses, separators } from "../../near-misses.ts";
import { accepted, type Exchange, refused, scriptedEach } from "../exchange.ts";
import { exchangesOf } from "../requests.ts";
import { familyCase } from "../sweep.ts";
import { escalated, handedOver } from "../unusual-variants.ts";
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
    { capabilities: [], resources: [] },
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

/** Scopes whose members a careless set, sort or comparison gets wrong, each with the wrong scopes that are near it. */
function hardScopes(): (readonly [decided: Scope, wrong: Scope[]])[] {
  const of = (resources: readonly string[], ...more: Partial<Capability>[]): Scope => ({
    capabilities: [own, ...more.map((change) => ({ ...own, ...change }))],
    resources: [...narrow.resources, ...resources],
  });
  const lackingOne = ({ capabilities, resources }: Scope): Scope[] => [
    ...resources.map((_, index) => ({ capabilities, resources: resources.toSpliced(index, 1) })),
    ...capabilities.map((_, index) => ({ capabilities: capabilities.toSpliced(index, 1), resources })),
  ];
  const near = [...new Set(nearMisses("name").flatMap(({ one, other }) => [one, other]))];
  const labelled = ["kind", "resource_type", "ifc_label", "risk"].map((field) => ({ [field]: "other" }));
  const many = Array.from({ length: 1100 }, (_, index) => `row/${index}`);
  const joined = (marks: readonly string[], moved?: string): Scope =>
    of(
      marks.flatMap((mark, index) =>
        mark === moved ? [`${index}a`, `${index}b${mark}${index}c`] : [`${index}a${mark}${index}b`, `${index}c`],
      ),
      ...marks.map((mark, index) =>
        mark === moved
          ? { kind: `${index}a`, resource_type: `b${mark}c` }
          : { kind: `${index}a${mark}b`, resource_type: "c" },
      ),
    );
  const shifted = separators.map((mark) => joined(separators, mark));
  return [
    ...[of(["a"], { kind: "DELETE" }), of(near, ...labelled)].map((scope) => [scope, lackingOne(scope)] as const),
    [of(narrow.resources, {}), [of(["a"])]],
    [of(many), [0, 999, 1099].map((index) => of(many.with(index, `${many[index]}x`)))],
    [
      joined(separators),
      shifted.flatMap((scope) => [
        { ...joined(separators), resources: scope.resources },
        { ...joined(separators), capabilities: scope.capabilities },
      ]),
    ],
  ];
}

/** A call of a hard scope. It is adopted once the tool has its own scope again, which must make no difference. */
function adoptedWith([decided, wrong]: readonly [Scope, Scope[]], turn: number): Exchange[] {
  const widen = (scope: Scope): Exchange => ({
    request: { op: "widen", tool: "read_invoice", ...scope },
    expect: accepted,
  });
  const run = turn % 2 === 0 ? handedOver(direct, "authorizeDirect") : handedOver(escalated, "confirm");
  const reversed = { capabilities: decided.capabilities.toReversed(), resources: decided.resources.toReversed() };
  const right = [decided, reversed, { capabilities: asSet(decided.capabilities), resources: asSet(decided.resources) }];
  const rest = validating(wrong, right, run);
  const adoption = rest.findIndex(({ request }) => request.op === "adopt");
  return [widen(decided), ...rest.toSpliced(adoption, 0, widen(narrow))];
}

/** A run, the direct one by default, in which each wrong scope is tried before the right one. */
function validating(wrong: readonly Scope[], right: readonly Scope[], start: Run = startOf(direct)): Exchange[] {
  return exchangesOf(start.advance(target)).flatMap((exchange) => {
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
        detail: () => `with the scope ${clip(JSON.stringify(scope), 400)}`,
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
    familyCase(
      "substitution",
      "scope/near-members",
      "Members that are nearly the same, or the same once joined, must be told apart, also by a worker that adopts the call.",
      scriptedEach("lifecycle", () => hardScopes().map(adoptedWith), "widen"),
    ),
  ];
}
