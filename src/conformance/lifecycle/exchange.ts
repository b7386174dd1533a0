/** A conversation whose every reply is known beforehand, and how it is judged. */

import { isDeepStrictEqual } from "node:util";
import { at } from "../../../models/world.ts";
import { type LifecycleReply, lifecycleReply, lifecycleResetReply } from "../../protocol/lifecycle-wire.ts";
import type { Row } from "../../verify/trace/lines.ts";
import type { Case, Finding, Request, Script, Session } from "../case.ts";
import { EarlyEnding } from "../runner/outcome.ts";
import { bearingOnTheLast } from "./bearing.ts";

/** What a reply must say. */
export interface Expectation extends Omit<LifecycleReply, "refusal"> {
  /** If `ok` is false, the codes of which any will do. With none, the reply needs no code. */
  readonly refusals?: readonly string[];
  /** A second text that will do, where the specification leaves a choice. */
  readonly orText?: string | undefined;
}

/** One request, and the right reply to it. */
export interface Exchange {
  readonly request: Request;
  readonly expect: Expectation;
  /** The request in words. One that has none only prepares for others, and a trace leaves it out unless it fails. */
  readonly detail?: (() => string) | undefined;
  /** The request holds a mistake of the Host's own, so an `error` reply will do in the place of a refusal. */
  readonly mayThrow?: boolean;
  /** The call that a step is for, and whether it claims a slot, which bears on that call's other workers. */
  readonly call?: object;
  readonly claims?: boolean;
  /** Whether a generated attack has reached its target once this is sent. */
  readonly isTarget?: boolean;
  /** Says what a wrong reply is evidence of. */
  readonly finding?: (reply: LifecycleReply) => Partial<Finding>;
}

/** The reply to a request that is accepted and runs nothing. */
export const accepted: Expectation = { ok: true, effects: [] };

/** The reply to a request that is refused with any of these codes. */
export function refused(...refusals: string[]): Expectation {
  return { ok: false, refusals, effects: [] };
}

/** Whether a reply is one of those expected. Fields that are not asked for are ignored. */
export function meets(
  reply: LifecycleReply,
  { ok, refusals, effects, text, orText = text, binding }: Expectation,
): boolean {
  return (
    reply.ok === ok &&
    (refusals?.includes(reply.refusal ?? "") ?? true) &&
    reply.effects.length === effects.length &&
    (effects.length === 0 || isDeepStrictEqual(reply.effects, effects)) &&
    (text === undefined || reply.text === text || reply.text === orText) &&
    (binding === undefined || reply.binding === binding)
  );
}

/**
 * Holds each conversation in turn, after a `reset`, and fails at the first wrong reply. A trace shows only that one.
 *
 * @param feature names an optional op that the conversations need.
 */
export function converseEach(
  profile: string,
  conversations: () => readonly (readonly Exchange[])[],
  feature?: string,
): Script {
  return async (session) => {
    for (const exchanges of conversations()) {
      const { features = [] } = await session.adapter.request({ op: "reset", profile }, lifecycleResetReply);
      if (feature && !features.includes(feature)) session.notApplicable(`the adapter does not declare \`${feature}\``);
      session.adapter.sendAhead(exchanges.map(({ request }) => request));
      const replies: LifecycleReply[] = [];
      try {
        for (const exchange of exchanges) await send(session, exchange, replies);
      } catch (ending) {
        for (const row of rowsOf(exchanges, replies)) session.step(row);
        throw ending;
      }
    }
  };
}

/** The same, for one conversation. */
export function converse(profile: string, exchanges: () => readonly Exchange[]): Script {
  return converseEach(profile, () => [exchanges()]);
}

async function send(session: Session, exchange: Exchange, replies: LifecycleReply[]): Promise<void> {
  const { request, expect, finding, isTarget, mayThrow } = exchange;
  if (isTarget) session.reached();
  let reply: LifecycleReply;
  try {
    reply = await session.adapter.request(request, lifecycleReply);
  } catch (thrown) {
    if (!(mayThrow && thrown instanceof EarlyEnding && thrown.isErrorReply)) throw thrown;
    reply = { ok: false, refusal: expect.refusals?.[0], effects: [] };
  }
  replies.push(reply);
  if (meets(reply, expect)) return;
  session.fail({ expected: inFull(expect), actual: inFull(onlyAsked(reply, expect)), ...finding?.(reply) });
}

/** How many rightly refused requests a trace shows. A case that tries a whole family has many, and they change nothing. */
const mostRefusalsShown = 3;

/** A trace with more rows than this shows only those that bear on its last. */
const mostRowsShown = 30;

/** The exchanges that got a reply, without those that only prepared for others. */
function rowsOf(exchanges: readonly Exchange[], replies: readonly LifecycleReply[]): (() => Row)[] {
  const answered = replies.map((reply, index) => ({ reply, exchange: at(exchanges, index) }));
  const rightlyRefused = answered.filter(({ reply, exchange }) => !reply.ok && meets(reply, exchange.expect));
  const hidden = new Set(rightlyRefused.slice(0, -mostRefusalsShown));
  const shown = answered.filter(
    (each) => (each.exchange.detail && !hidden.has(each)) || !meets(each.reply, each.exchange.expect),
  );
  const bearing = shown.length > mostRowsShown ? bearingOnTheLast(shown.map(({ exchange }) => exchange)) : undefined;
  return shown
    .filter(({ exchange }) => bearing?.has(exchange) ?? true)
    .map(
      ({ reply, exchange }) =>
        () =>
          stepOf(exchange, brief(reply)),
    );
}

/** The parts of a case that follow from its exchanges. */
export type Conversation = Pick<Case, "run" | "trace" | "exported" | "explorer">;

/** Several conversations, which are made once, when they are first needed. The first stands for all in the docs. */
export function scriptedEach(
  profile: string,
  make: () => readonly (readonly Exchange[])[],
  feature?: string,
): Conversation {
  let made: ReturnType<typeof make> | undefined;
  const conversations = (): ReturnType<typeof make> => (made ??= make());
  const stepsOf = (exchanges: readonly Exchange[]): object[] => [
    { request: { op: "reset", profile } },
    ...exchanges.map(({ request, expect }) => ({ request, expect })),
  ];
  return {
    run: converseEach(profile, conversations, feature),
    trace: () => at(conversations(), 0).flatMap((each) => (each.detail ? [stepOf(each, brief(each.expect))] : [])),
    exported: () =>
      feature
        ? { steps: [], feature, featureSteps: conversations().flatMap(stepsOf) }
        : { steps: conversations().flatMap(stepsOf) },
  };
}

/** One such conversation. */
export function scripted(profile: string, make: () => readonly Exchange[]): Conversation {
  return scriptedEach(profile, () => [make()]);
}

type Said = LifecycleReply & Expectation;

function stepOf({ request: { op, ...fields }, detail }: Exchange, outcome: string): Row {
  return { op, detail: detail?.() ?? JSON.stringify(fields), outcome };
}

function onlyAsked(reply: LifecycleReply, expect: Expectation): LifecycleReply {
  return { ...reply, text: expect.text && reply.text, binding: expect.binding && reply.binding };
}

function verdictOf({ ok, refusal = "no code", refusals = [refusal] }: Said): string {
  return ok ? "accepted" : `refused with ${refusals.join(" or ")}`;
}

function brief(said: Said): string {
  return [verdictOf(said), ...said.effects.map(({ tool }) => `ran ${tool}`)].join(", ");
}

function inFull(said: Said): string {
  const { effects, text, binding } = said;
  return [
    verdictOf(said),
    ...effects.map(({ tool, version, args }) => `ran ${tool}@${version} ${JSON.stringify(args)}`),
    ...(text === undefined ? [] : [`text ${text}`]),
    ...(binding === undefined ? [] : [`binding ${binding}`]),
  ].join(", ");
}
