/** What every rendering shows, in order: what the call does, then whom and what it concerns, and last the answer. */
import { quote } from "../../protocol/escape.ts";
import type { Capability, EpochSeconds } from "../../protocol/values.ts";
import type { Field, Prompt } from "./prompt.ts";

/** A heading of the Host's, and the lines under it. */
export interface Section {
  readonly name: "arguments" | "details" | "call" | "warnings" | "answer";
  readonly heading: string;
  readonly fields: readonly Field[];
}

/** @param now - If given, the deadline is also told as the time that is left. */
export function sectionsOf(prompt: Prompt, now?: EpochSeconds): Section[] {
  return [...callSections(prompt), { name: "answer", heading: "Your answer", fields: aboutTheAnswer(prompt, now) }];
}

/** The part of a prompt that describes the call. */
type ShownCall = Pick<Prompt, "tool" | "principal" | "scope" | "fields" | "warnings" | "editedBy">;

/** Every section but the one about the answer. */
export function callSections(prompt: ShownCall): Section[] {
  const args = prompt.fields.filter((field) => !field.isLookedUp);
  const details = prompt.fields.flatMap((field) => (field.isLookedUp && "fields" in field ? field.fields : []));
  const warnings = prompt.warnings.map(({ extension, text }) => line(`From ${quote(extension)}`, quote(text)));
  const edited = prompt.editedBy === undefined ? "" : `, edited by ${quote(prompt.editedBy)}`;
  const sections: Section[] = [
    {
      name: "arguments",
      heading: (args.length > 0 ? "Arguments, in the agent's words" : "No arguments") + edited,
      fields: args,
    },
    { name: "details", heading: "Looked up by the application", fields: details },
    { name: "call", heading: "Call", fields: aboutTheCall(prompt) },
    // Warnings stand where the person is about to answer.
    { name: "warnings", heading: "Warnings", fields: warnings },
  ];
  return sections.filter(({ name, fields }) => name === "arguments" || fields.length > 0);
}

function aboutTheCall({ tool, principal, scope }: ShownCall): Field[] {
  return [
    line("Tool", quote(tool)),
    ...scope.resources.map((resource) => line("Resource", quote(resource))),
    ...scope.capabilities.map((capability) => line("Capability", describeCapability(capability))),
    line("On behalf of", `${quote(principal.subject)} of ${quote(principal.tenant)}`),
    line("Conversation", quote(principal.session)),
    ...(typeof principal.delegation === "string" ? [line("Delegation", quote(principal.delegation))] : []),
  ];
}

function aboutTheAnswer(prompt: Prompt, now: EpochSeconds | undefined): Field[] {
  const { approver, approvers, quorum = 1, agreed = [], expiresAt, yesTtl, grant } = prompt;
  const lines = [line("Approver", quote(approver))];
  if (approvers) {
    const missing = quorum - agreed.length;
    lines.push(
      line("Needs", `${quorum} of ${approvers.map(quote).join(", ")}`),
      line("Agreed", `${agreed.map(quote).join(", ") || "nobody yet"}; ${missing} more must`),
    );
  }
  const left = now === undefined ? "" : now < expiresAt ? `, in ${roughly(expiresAt - now)}` : ", which has passed";
  lines.push(line("Answer before", timeOf(expiresAt) + left));
  if (yesTtl !== undefined)
    lines.push(line("Runs within", `${exactly(yesTtl)} of ${quorum > 1 ? "the last" : "a"} yes, or never`));
  if (prompt.challenge) lines.push(line("Sign with", "your passkey"));
  if (grant) {
    lines.push(
      line(
        "May also allow",
        `${counted(grant.uses, "more call")} like ${quote(grant.label)}, for ${exactly(grant.ttl)}, if you choose`,
      ),
    );
  }
  return lines;
}

/** A time, to the second. */
export function timeOf(time: EpochSeconds): string {
  return `${new Date(time * 1000).toISOString().slice(0, -5).replace("T", " ")} UTC`;
}

/** A line of the Host's own. */
export function line(label: string, text: string): Field {
  return { label, labelledBy: "developer", kind: "value", text };
}

function describeCapability({ kind, resource_type, ifc_label, risk }: Capability): string {
  return `${quote(kind)} on ${quote(resource_type)}, label ${quote(ifc_label)}, risk ${quote(risk)}`;
}

const units = Object.entries({ day: 86_400, hour: 3600, minute: 60, second: 1 });

/** A duration that a person agrees to, and which therefore is not rounded. */
export function exactly(seconds: number): string {
  let rest = seconds;
  const parts = units.flatMap(([unit, size]) => {
    const count = Math.floor(rest / size);
    rest -= count * size;
    return count > 0 ? counted(count, unit) : [];
  });
  return parts.join(" ") || "0 seconds";
}

function roughly(seconds: number): string {
  const [unit, size] = units.find(([, size]) => seconds >= 2 * size) ?? ["second", 1];
  return counted(Math.floor(seconds / size), unit);
}

function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
