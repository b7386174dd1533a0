/** The model's values, short enough to read. */
import { pool } from "../../../models/attacker.ts";
import { equal, isComposite, namesIn, type Value } from "../../../models/values.ts";
import type { ExplorerSession } from "./session.ts";

/** What lies at the end of a path into a value, or `null`. */
export function inside(value: Value | undefined, ...path: readonly string[]): Value {
  return path.reduce<Value>((outer, field) => (isComposite(outer) ? (outer[field] ?? null) : null), value ?? null);
}

/** A value in a few words. Evidence goes by the worker that holds it, and the one in view comes first. */
export function valueText(session: ExplorerSession, value: Value): string {
  if (!isComposite(value)) return value === null ? "nothing" : String(value);
  if (value.kind === "Endorsement") return `the Endorsement of ${namesIn(value.signers).join(" and ")}`;
  const holders = pool(session.run.world, session.past.state).filter((held) => equal(held.value, value));
  const holder = holders.find(({ worker }) => worker === session.worker) ?? holders[0];
  if (holder) return `${session.nameOf(holder.worker)}'s ${value.kind}`;
  const { kind, ...fields } = value;
  if (`Sealed${kind}` in session.run.model.shapes) return `a forged ${kind}`;
  return Object.values(fields)
    .map((field) => valueText(session, field))
    .join(", ");
}
