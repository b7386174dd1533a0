/** A run as the fragment of a link to the explorer page. Reports of `conform` write these, and the page reads them. */
import { z } from "zod";
import type { Run } from "../../../models/run.ts";
import { at, type World } from "../../../models/world.ts";
import { parseJson } from "../../protocol/json.ts";
import { toolSetting } from "../../protocol/lifecycle-tools.ts";
import { deserialize, type SerializedMove, serialize, serializedMove } from "./serialize.ts";

/** The part of a world that a link holds. What the attacker may choose from is left out: the moves say what was chosen. */
export type LinkedWorld = Pick<World, "workers" | "times" | "deployments">;

const name = z.string();
const principal = z.object({
  kind: z.literal("Principal"),
  tenant: name,
  subject: name,
  session: name,
  // The model types every name as text, and lets `null` stand for a missing one.
  delegation: name.nullable().transform((given) => given as string),
});
const invoiceArguments = name.refine((text) => {
  const parsed = parseJson(text);
  return parsed.ok && z.object({ invoice: name }).safeParse(parsed.value).success;
}, "expected JSON that names an invoice");
const call = z.object({
  kind: z.literal("Call"),
  host: name,
  principal,
  key: name,
  tool: name,
  arguments: invoiceArguments,
});
const workers = z
  .array(z.object({ name, call }))
  .min(1)
  .max(128)
  .refine((all) => new Set(all.map((worker) => worker.name)).size === all.length, "two workers have the same name");
const link = z.object({
  workers,
  times: z.array(z.int()).min(1).max(100),
  deployments: z
    .array(z.object({ pay_invoice: toolSetting, read_invoice: toolSetting }))
    .min(1)
    .max(100),
  without: z.array(name),
  script: z.array(serializedMove).max(1000),
});

const prefix = "#at=";

/** The fragment, `#at=...`, that opens a run. */
export function linkTo(run: Run): string {
  return encode(run.world, run.without, serialize(run));
}

/** The same, without the workers and deployments that take no part in the run. */
export function shortLinkTo(run: Run): string {
  const script = serialize(run);
  const names = script.flatMap((line) => ("on" in line ? [line.on] : "fork" in line ? [line.fork, line.to] : []));
  const deployed = [...new Set([0, ...script.flatMap((line) => ("deploy" in line ? [line.deploy] : []))])];
  const world = {
    workers: run.world.workers.filter(({ name }) => names.includes(name)),
    times: run.world.times,
    deployments: deployed.map((index) => at(run.world.deployments, index)),
  };
  const renumbered = script.map((line) => ("deploy" in line ? { deploy: deployed.indexOf(line.deploy) } : line));
  return encode(world, run.without, renumbered);
}

/**
 * The run that a fragment holds.
 *
 * @param start gives the run in which nothing has happened, in the link's world and without the rules that it names.
 * @throws If it holds none, or names a rule, step, worker or deployment that does not exist.
 */
export function runInLink(fragment: string, start: (world: LinkedWorld, without: readonly string[]) => Run): Run {
  const parsed = link.safeParse(decode(fragment));
  if (!parsed.success) throw new Error(z.prettifyError(parsed.error));
  const { without, script, ...world } = parsed.data;
  return deserialize(start(world, without), script);
}

/** Whether a fragment has all of its link, good or bad, and was not cut short. */
export function isWholeLink(fragment: string): boolean {
  try {
    decode(fragment.replace(/&.*/, ""));
    return true;
  } catch {
    return false;
  }
}

function encode(
  { workers, times, deployments }: LinkedWorld,
  without: readonly string[],
  script: readonly SerializedMove[],
): string {
  const json = JSON.stringify({ workers, times, deployments, without, script });
  // Escaping all but ASCII lets btoa take any text.
  return prefix + btoa(json.replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`));
}

function decode(fragment: string): unknown {
  if (!fragment.startsWith(prefix)) throw new Error(`expected a link with ${prefix} in it`);
  try {
    return JSON.parse(atob(decodeURIComponent(fragment.slice(prefix.length))));
  } catch (cause) {
    throw new Error("the link is cut short or damaged", { cause });
  }
}
