/** First come, first served, unless a person decides otherwise. */
import { setImmediate } from "node:timers/promises";
import { quote } from "../protocol/escape.ts";
import { type Extension, type ExtensionCall, pass } from "./extension.ts";
import type { Memory } from "./memory.ts";

/** Each resource costs a durable write, and the agent chooses how many a call names. */
const mostResources = 1000;
const mostListed = 10;
/** How many places are read at first. One rival is enough to demand confirmation. */
const frontOfQueue = 5;
/** How many queues one call joins at a time. */
const atOnce = 50;

/**
 * Demands confirmation of a call that would change a resource for which another principal's open call came first, and
 * tells the approver whose that is. The approver decides whether the later call goes ahead.
 *
 * - Another conversation or delegation of the same person is another principal. Calls of different tenants never
 *   conflict.
 * - A tool whose capabilities are all `READ` neither waits nor makes others wait.
 * - A call leaves its queues when it starts to run, or ends in any other way. If nobody comes back for the call, its
 *   places lapse at its deadline, and `prune` removes them.
 * - A call may name 1,000 resources at most. It costs one write for each, and a read of that resource's queue. In each
 *   process, a tenant's calls of more than 50 resources take turns, so that they hold up nobody else.
 */
export function conflictQueue(): Extension {
  const inTurn = oneAtATime();
  return {
    name: "conflict-queue",
    async check(call, { memory }) {
      const { capabilities, resources } = call.scope;
      if (capabilities.length > 0 && capabilities.every(({ kind }) => kind === "READ")) return pass;
      if (resources.length > mostResources) {
        return {
          verdict: "deny",
          reason: `it names ${resources.length} resources, and ${mostResources} is the limit.`,
        };
      }

      // However many large calls a tenant sends, they take no more of the store than one, and small calls pass them.
      const find = () => contestsOf(call, memory);
      const contests = await (resources.length > atOnce ? inTurn(call.principal.tenant, find) : find());
      if (contests.length === 0) return pass;
      const unlisted = contests.splice(mostListed).length;
      if (unlisted > 0) contests.push(`Earlier open calls also contest ${unlisted} more of this call's resources.`);
      return { verdict: "confirm", warnings: contests };
    },
  };
}

/** Gives a way to run work after all the earlier work under the same name. */
function oneAtATime(): <Value>(name: string, work: () => Promise<Value>) => Promise<Value> {
  const latest = new Map<string, Promise<unknown>>();
  return (name, work) => {
    const done = (latest.get(name) ?? Promise.resolve()).then(work, work);
    latest.set(name, done);
    return done.finally(() => latest.get(name) === done && latest.delete(name));
  };
}

/** Queues a call for each of its resources. Once its time is up its memory rejects, which ends this. */
async function contestsOf(call: ExtensionCall, memory: Memory): Promise<string[]> {
  const { resources } = call.scope;
  const contests: string[] = [];
  for (let start = 0; start < resources.length; start += atOnce) {
    if (start > 0) await setImmediate();
    const some = resources.slice(start, start + atOnce);
    const found = await Promise.all(some.map((resource) => contestOf(call, resource, memory)));
    contests.push(...found.filter((contest) => contest !== undefined));
  }
  return contests;
}

/** Queues a call for a resource, and describes the contest if there is one. */
async function contestOf(call: ExtensionCall, resource: string, memory: Memory): Promise<string | undefined> {
  const { tenant, subject, session, delegation } = call.principal;
  const mine = `${JSON.stringify([subject, session, delegation])}\n`;
  const description = `${cited(call.tool)} for ${cited(subject)}`;
  const isRival = (place: string): boolean => !place.startsWith(mine);
  const join = (limit?: number) => memory.join(JSON.stringify([tenant, resource]), mine + description, limit);
  const front = await join(frontOfQueue);
  const mayBeMore = front.length === frontOfQueue;
  const ahead = mayBeMore && !front.some(isRival) ? await join() : front;

  const [first, ...more] = ahead.filter(isRival);
  if (first === undefined) return undefined;
  const others = more.length > 0 ? `, and ${mayBeMore && ahead === front ? "at least " : ""}${more.length} more` : "";
  const theirs = first.slice(first.indexOf("\n") + 1);
  return `An earlier open call contests ${cited(resource)}: ${theirs}${others}. A yes lets this call go first.`;
}

/** Short enough that three fit in a warning, whatever escapes they need. The prompt lists each resource in full. */
function cited(name: string): string {
  return name.length > 64 ? `${quote(name.slice(0, 64).toWellFormed())}…` : quote(name);
}
