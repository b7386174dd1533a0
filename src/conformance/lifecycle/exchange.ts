/** A conversation whose every reply is known beforehand, and how it is judged. */

import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { type LifecycleReply, lifecycleReply } from "../../protocol/lifecycle-wire.ts";
import type { Row } from "../../verify/trace/lines.ts";
import type { Case, Finding, Request, Script } from "../case.ts";

const anyReply = z.object({});

/** What a reply must say. */
export interface Expectation extends Omit<LifecycleReply, "refusal"> {
  /** If `ok` is false, the codes of which any will do. */
  readonly refusals?: readonly string[];
}

/** One request, and the right reply to it. */
export interface Exchange {
  readonly request: Request;
  readonly expect: Expectation;
  /** The request in words. One that has none only prepares for others, and a trace leaves it out unless it fails. */
  readonly detail?: (() => string) | undefined;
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
export function meets(reply: LifecycleReply, { ok, refusals, effects, text, binding }: Expectation): boolean {
  return (
    reply.ok === ok &&
    (ok || refusals?.includes(reply.refusal ?? "") === true) &&
    reply.effects.length === effects.length &&
    (effects.length === 0 || isDeepStrictEqual(reply.effects, effects)) &&
    (text === undefined || reply.text === text) &&
    (binding === undefined || reply.binding === binding)
  );
}

/** Starts a case of the profile, sends each request, and fails at the first wrong reply. */
export function converse(profile: string, exchanges: () => readonly Exchange[]): Script {
  return async ({ adapter, step, reached, fail }) => {
    await adapter.request({ op: "reset", profile }, anyReply);
    for (const exchange of exchanges()) {
      const { request, expect, detail, finding } = exchange;
      if (exchange.isTarget) reached();
      const reply = await adapter.request(request, lifecycleReply);
      const right = meets(reply, expect);
      if (detail || !right) step(() => stepOf(exchange, brief(reply)));
      if (!right) fail({ expected: inFull(expect), actual: inFull(onlyAsked(reply, expect)), ...finding?.(reply) });
    }
  };
}

/** The parts of a case that follow from its exchanges. */
export type Conversation = Pick<Case, "run" | "trace" | "exported" | "explorer">;

/** A conversation whose exchanges are made once, when they are first needed. */
export function scripted(profile: string, make: () => readonly Exchange[]): Conversation {
  let made: readonly Exchange[] | undefined;
  const exchanges = (): readonly Exchange[] => (made ??= make());
  return {
    run: converse(profile, exchanges),
    trace: () => exchanges().flatMap((exchange) => (exchange.detail ? [stepOf(exchange, brief(exchange.expect))] : [])),
    exported: () => ({
      steps: [
        { request: { op: "reset", profile } },
        ...exchanges().map(({ request, expect }) => ({ request, expect })),
      ],
    }),
  };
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
