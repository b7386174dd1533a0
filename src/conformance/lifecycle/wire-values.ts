/** The model's symbolic values, as they stand on the wire. */

import { type Composite, isComposite, nobody, type Value } from "../../../models/values.ts";
import { decodeJson } from "../../protocol/decode.ts";
import { lifecycleTools, type ToolName } from "../../protocol/lifecycle-tools.ts";
import type { LifecycleReply } from "../../protocol/lifecycle-wire.ts";

/** The model's time 0. */
export const epoch = 1_700_000_000;

/** Stands in the model for a JSON value that is not a name, such as `true`. It equals no name. */
export function json(value: unknown): Composite {
  return { kind: "Json", text: JSON.stringify(value) };
}

/** A plain field of a step. */
export function plainOnWire(field: string, sort: string | undefined, value: Value): unknown {
  if (sort === "time") return epoch + Number(value);
  if (field === "warnings" && !isComposite(value)) return value === "[]" ? [] : [{ extension: "audit", text: value }];
  if (!isComposite(value)) return value;
  switch (value.kind) {
    case "Json":
      return decodeJson(String(value.text));
    case "Authority":
      return { host: value.host === nobody ? null : value.host, role: value.role };
    case "Scope":
      return {
        capabilities: members(value.capabilities).map((tool) => toolNamed(tool).capability),
        resources: members(value.resources),
      };
    default:
      throw new TypeError(`the ${value.kind} in the field ${field} has no form on the wire`);
  }
}

/** The effects that an adapter reports for the model's Run, or for none. */
export function effectsOnWire(run: Value): LifecycleReply["effects"] {
  if (!isComposite(run)) return [];
  const tool = String(run.tool);
  const version = String(run.registry).slice(`${tool}@`.length);
  return [{ tool, version, args: toolNamed(tool).schema.parse(decodeJson(String(run.arguments))) }];
}

function members(joined: Value | undefined): string[] {
  return joined ? String(joined).split("+") : [];
}

function toolNamed(name: string): (typeof lifecycleTools)[ToolName] {
  return lifecycleTools[name === "pay_invoice" ? name : "read_invoice"];
}
