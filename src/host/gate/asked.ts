/** The calls that a person was asked about, open or closed, as a page such as the inbox shows them. */
import { z } from "zod";
import type { Json } from "../../protocol/json.ts";
import type { Cursor, StoredCall } from "../../stores/store.ts";
import { editableArguments } from "../edits/arguments.ts";
import { lastEdit } from "../edits/link.ts";
import { askedOf, formerlyAskedOf, type Person } from "../lifecycle/indexes.ts";
import { type Chain, summaryOf } from "../lifecycle/records.ts";
import { paramsOf, titleOf } from "../presentation/layout.ts";
import type { Prompt } from "../presentation/prompt.ts";
import { type ListedCall, listed } from "./calls.ts";
import { upToDate } from "./expiry.ts";
import type { Host } from "./host.ts";
import {
  allPages,
  type BackwardCursor,
  defaultPageSize,
  eachUsable,
  type Paging,
  paging,
  readCursor,
  readPage,
  readPageBackward,
  writeCursor,
} from "./pages.ts";
import { promptOf } from "./prompts.ts";

/** A call in the list of one of its approvers. */
export interface AskedCall extends ListedCall {
  readonly title: string;
  /** The arguments as they were shown. */
  readonly params: Json;
  /** How many different people must say yes, and those who have. */
  readonly quorum: number;
  readonly agreed: readonly string[];
}

/** One such call in full. */
export interface AskedCallInFull extends AskedCall {
  /** What its approvers are shown, or were. It can be answered only while the status is `confirmation_required`. */
  readonly prompt: Prompt;
  /**
   * The arguments as the agent sent them, with secret fields withheld. Start an edit from these, since the schema
   * parses it again. They are given if this process's gate has the tool, and they have at most 100,000 characters of
   * JSON. For a tool with a secret field, parsing must also have kept their shape, or nothing would say which parts to
   * withhold.
   */
  readonly args?: Json;
}

/** Which of an approver's calls to list. */
export interface AskedFilter extends Paging {
  /** Whether to list the open questions, the earliest deadline first, or else the closed ones, the latest first. */
  readonly open: boolean;
}

/** One page of an approver's calls. If there may be more, `next` gives them. */
export interface AskedPage {
  readonly calls: AskedCall[];
  readonly next?: string;
}

export const askedFilter = paging.extend({ open: z.boolean() });

export async function askedCalls(host: Host, person: Person, filter: AskedFilter): Promise<AskedPage> {
  const { open, limit = defaultPageSize, after } = filter;
  const index = (open ? askedOf : formerlyAskedOf)(host.name, person);
  const cursor = <Place>(): Place | undefined => (after === undefined ? undefined : readCursor(host, index, after));
  if (!open && after === undefined) await closeOverdue(host, person);
  const page = open
    ? await readPage(host, index, { from: host.now() + 1, after: cursor<Cursor>(), limit })
    : await readPageBackward(host, index, limit, cursor<BackwardCursor>());

  const found = await eachUsable(host, page.calls, (stored) => asked(host, stored, person));
  // An index is not sealed, so it only says where to look.
  const calls = found.flatMap((each) => (each && isOpen(each.call) === open ? each.call : []));
  return page.next ? { calls, next: writeCursor(host, index, page.next) } : { calls };
}

export async function askedCall(host: Host, id: string, person: Person): Promise<AskedCallInFull | undefined> {
  const stored = await host.find(id);
  const found = stored && (await asked(host, stored, person));
  const prompt = found && promptOf(host, found.chain, person.subject);
  if (!found || !prompt) return undefined;
  const { call, chain } = found;
  // An edit that has ended the call, and that a fault kept from being proposed, must be sent again.
  const isEditable = isOpen(call) || (call.status === "edited" && (await lastEdit(host, stored.id)).id === stored.id);
  const notes = isEditable && host.toolOf(chain.proposal) && host.notesOf(chain.proposal);
  const args = notes ? editableArguments(chain.proposal, notes) : undefined;
  return { ...call, prompt, ...(args !== undefined && { args }) };
}

/** A question whose deadline has passed is listed as open until someone ends it. */
async function closeOverdue(host: Host, person: Person): Promise<void> {
  for await (const page of allPages(host, askedOf(host.name, person), { before: host.now() + 1 })) {
    await eachUsable(host, page, (stored) => upToDate(host, stored));
  }
}

/** A call as it stands now, if this person is one of its approvers. */
async function asked(
  host: Host,
  found: StoredCall,
  { tenant, subject }: Person,
): Promise<{ readonly call: AskedCall; readonly chain: Chain } | undefined> {
  const before = host.ledger.chainOf(found);
  const parties = before?.challenge && summaryOf(before);
  if (parties?.principal.tenant !== tenant || !parties.approvers.includes(subject)) return undefined;

  const stored = await upToDate(host, found);
  const chain = stored === found ? before : host.ledger.chainOf(stored);
  const call = listed(host, stored);
  const layout = chain && host.notesOf(chain.proposal)?.layout;
  if (!chain || !call || layout === undefined) return undefined;
  const { quorum, yeses } = summaryOf(chain);
  const params = structuredClone(paramsOf(layout, chain.proposal.decision.arguments.value));
  return { chain, call: { ...call, title: titleOf(layout), params, quorum, agreed: yeses.map(({ by }) => by) } };
}

function isOpen({ status }: AskedCall): boolean {
  return status === "confirmation_required";
}
