/** Bell-LaPadula over the labels that tools declare: no read up, and no write down. */
import { z } from "zod";
import type { Principal } from "../protocol/values.ts";
import { callback, type Extension, type ExtensionCall, type ExtensionTool, type Finding, pass } from "./extension.ts";
import type { Memory } from "./memory.ts";
import { required } from "./required.ts";

/** The options of {@link nonInterference}. */
export interface NonInterferenceOptions {
  /** From the least secret to the most. `PUBLIC`, `INTERNAL` and `SECRET` by default. */
  readonly labels?: readonly string[];
  /** The highest label that a principal may read. With `undefined`, that is the lowest. */
  clearance(principal: Readonly<Principal>): string | undefined | PromiseLike<string | undefined>;
  /**
   * What becomes of a write down when only other subjects in its session have read the higher label. `confirm` by
   * default, so that users who share a session by mistake cannot lock each other out. Give `deny` for group chats.
   */
  readonly afterOthersRead?: "confirm" | "deny";
}

const settings = z.strictObject({
  labels: z
    .array(z.string().min(1))
    .min(1)
    .refine((labels) => new Set(labels).size === labels.length, "expected each label once")
    .default(["PUBLIC", "INTERNAL", "SECRET"]),
  clearance: callback,
  afterOthersRead: z.enum(["confirm", "deny"]).default("confirm"),
});

/**
 * Denies a read above the caller's clearance, and a write below anything that the caller has read in its conversation.
 * A write below what someone else has read there needs confirmation. A capability whose kind is neither `READ` nor `WRITE` counts as both.
 *
 * A conversation is a tenant and a session. A read is stored just before its tool starts, and counts for good, even if
 * the tool fails. It also voids any write to a lower label that is still waiting, with or without a yes. A write that
 * is sent in parallel with the read may run, since its arguments were fixed before anything was read.
 *
 * Every tool needs a capability: give one that touches nothing a `READ` of the lowest label.
 *
 * @throws TypeError if an option is unfit. `createGate` throws if a tool has no capability, or an unknown label.
 * @example
 * nonInterference({ clearance: ({ subject }) => (subject === "alice" ? "SECRET" : "INTERNAL") });
 */
export function nonInterference(options: NonInterferenceOptions): Extension {
  const { labels, afterOthersRead } = required("nonInterference", settings, options);
  // A label that was read and has since left the list is above all that remain.
  const rank = (label: string): number => (labels.includes(label) ? labels.indexOf(label) : labels.length);
  const ascending = (some: readonly string[]): string[] => some.toSorted((left, right) => rank(left) - rank(right));
  const labelsOf = ({ scope }: ExtensionCall, except: string): string[] =>
    ascending(scope.capabilities.filter(({ kind }) => kind !== except).map(({ ifc_label }) => ifc_label));
  const highestRead = (call: ExtensionCall): string | undefined => labelsOf(call, "WRITE").at(-1);
  const lowestWritten = (call: ExtensionCall): string | undefined => labelsOf(call, "READ").at(0);

  async function readUp(call: ExtensionCall): Promise<Finding | undefined> {
    const read = highestRead(call);
    if (read === undefined || rank(read) === 0) return undefined;
    const clearance = await options.clearance(call.principal);
    if (clearance !== undefined && !labels.includes(clearance)) {
      throw new TypeError(`expected a clearance among ${labels.join(", ")}, got ${clearance}`);
    }
    if (clearance !== undefined && rank(read) <= rank(clearance)) return undefined;
    return { verdict: "deny", reason: `it reads ${read} data, which is above the caller's clearance.` };
  }

  async function writeDown(call: ExtensionCall, memory: Memory): Promise<Finding | undefined> {
    const written = lowestWritten(call);
    if (written === undefined) return undefined;
    const isAbove = (label: string | undefined): label is string => label !== undefined && rank(label) > rank(written);
    const inSession = (await memory.entries(sessionOf(call))).filter(({ key }) => isAbove(key));
    const own = inSession.length > 0 ? await memory.entries(readerOf(call)) : [];
    // An entry of format 1 is empty. It does not say who read, so it counts as everyone's.
    const barring = inSession.filter(({ value }) => value === "" || afterOthersRead === "deny");
    const known = ascending([...[...own, ...barring].map(({ key }) => key), highestRead(call)].filter(isAbove)).at(-1);
    if (known !== undefined) {
      return {
        verdict: "deny",
        reason: `it writes to a ${written} place, from a conversation that reads ${known} data.`,
      };
    }
    const others = ascending(inSession.map(({ key }) => key)).at(-1);
    if (others === undefined) return undefined;
    const warning = `Someone else in this session has read ${others} data, and this call writes to a place that is only ${written}.`;
    return { verdict: "confirm", warnings: [warning] };
  }

  return {
    name: "non-interference",
    start(tools) {
      for (const tool of tools) assertLabelled(tool, labels);
    },
    check: async (call, { memory }) => (await readUp(call)) ?? (await writeDown(call, memory)) ?? pass,
    // A read is on record before its tool starts, and a write's arguments are fixed before it looks at the record.
    // So a write that misses a parallel read cannot hold anything that the read returned, and no lock is needed.
    async beforeRun(call, { memory }) {
      const objection = await writeDown(call, memory);
      const read = highestRead(call);
      if (objection?.verdict !== "deny" && read !== undefined) {
        await Promise.all([readerOf(call), sessionOf(call)].map((index) => memory.claim(index, read, "read")));
      }
      return objection ?? pass;
    },
  };
}

/** Holds the labels that anyone has read: in a shared conversation, they are there for the next person's call to write. */
function sessionOf({ principal }: ExtensionCall): string {
  return JSON.stringify([principal.tenant, principal.session]);
}

/** Holds the labels that this subject has read in the session. */
function readerOf({ principal }: ExtensionCall): string {
  return JSON.stringify([principal.tenant, principal.session, principal.subject]);
}

function assertLabelled({ name, capabilities }: ExtensionTool, labels: readonly string[]): void {
  const where = `nonInterference: tools.${name}.capabilities`;
  if (capabilities.length === 0) throw new TypeError(`${where}: expected what the tool reads and writes, got none`);
  const stray = capabilities.find(({ ifc_label }) => !labels.includes(ifc_label));
  if (stray) throw new TypeError(`${where}: expected a label among ${labels.join(", ")}, got ${stray.ifc_label}`);
}
