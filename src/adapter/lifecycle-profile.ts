/** The profiles of the twelve steps, on the host lifecycle. This file translates, and decides nothing. */
import { z } from "zod";
import { boundMessage } from "../kernel/index.ts";
import { canonicalJson } from "../protocol/canonical.ts";
import { quote } from "../protocol/escape.ts";
import { parseJson } from "../protocol/json.ts";
import {
  type EncodingRequest,
  encodingRequest,
  type LifecycleReply,
  type StepRequest,
  stepRequest,
  type WorldRequest,
  worldRequest,
} from "../protocol/lifecycle-wire.ts";
import { type Result, refuse } from "../protocol/refusals.ts";
import { asRefusal, LifecycleWorld, type OpenedCall } from "./lifecycle-world.ts";
import type { Handler } from "./serve.ts";

const anyRequest = z.discriminatedUnion("op", [worldRequest, stepRequest, encodingRequest]);

/** Starts a case, and returns what answers its requests. */
export function lifecycleProfile(): Handler {
  const world = new LifecycleWorld();
  return async (line): Promise<LifecycleReply> => {
    const request = anyRequest.parse(line);
    if (request.op === "canonical" || request.op === "quote" || request.op === "inspect") return encode(world, request);
    if (!("now" in request)) {
      return { ok: setsUp(world, request), effects: [] };
    }

    const worker = world.worker(request.worker);
    // A worker whose call fails intake never leaves `idle`.
    if (!worker.ok) return replyOf(request.op === "propose" || request.op === "adopt" ? worker : refuse("wrong_state"));
    if (request.op !== "execute") return replyOf(await taken(world, worker.value, request).catch(asRefusal));

    const run = worker.value.lifecycle.execute();
    if (!run.ok) return replyOf(run);
    const { tool, registry, arguments: args } = run.value;
    return { ok: true, effects: [{ tool, version: registry.slice(`${tool}@`.length), args: args.value }] };
  };
}

/** Only a Host whose secret the kernel will not take fails to be set up. */
function setsUp(world: LifecycleWorld, request: WorldRequest): boolean {
  try {
    world.apply(request);
    return true;
  } catch (thrown) {
    if (request.op === "host") return false;
    throw thrown;
  }
}

function replyOf(result: Result<unknown>): LifecycleReply {
  return result.ok ? { ok: true, effects: [] } : { ok: false, refusal: result.refusal, effects: [] };
}

async function taken(
  world: LifecycleWorld,
  worker: OpenedCall,
  request: Exclude<StepRequest, { op: "execute" }>,
): Promise<Result<unknown>> {
  const { lifecycle } = worker;
  const { now } = request;
  const live = world.snapshots(worker);
  switch (request.op) {
    case "propose": {
      const evaluation = world.evaluate(worker);
      return evaluation.ok ? lifecycle.propose(evaluation.value, request, now) : evaluation;
    }
    case "require":
      return lifecycle.require({ decision: world.value(request.decision) });
    case "freeze":
      return lifecycle.freeze({ ...request, requirement: world.value(request.requirement) });
    case "challenge":
      return lifecycle.challenge({ ...request, prospective: world.value(request.prospective) }, now);
    case "present":
      return lifecycle.present(
        { ...request, challenge: world.value(request.challenge), digest: world.value(request.facts).binding },
        now,
      );
    case "respond":
      return lifecycle.respond(
        {
          ...request,
          challenge: world.value(request.challenge),
          presentation: world.value(request.presentation),
          authority: world.authority(request.authority),
          signature: request.signature && {
            ...request.signature,
            digest: request.signature.facts === null ? "" : world.value(request.signature.facts).binding,
          },
        },
        now,
      );
    case "confirm":
      return lifecycle.confirm(
        { ...request, presentation: world.value(request.presentation), yes: world.value(request.yes) },
        now,
      );
    case "qualify":
      return lifecycle.qualify({ artifact: world.value(request.artifact) }, now);
    case "authorize":
      return lifecycle.authorize(
        { ...request, decision: world.value(request.decision), eligibility: world.value(request.eligibility) },
        live,
      );
    case "authorizeDirect":
      return lifecycle.authorizeDirect({ ...request, decision: world.value(request.decision) }, live, now);
    case "bind":
      return lifecycle.bind({ authorization: world.value(request.authorization) });
    case "validate":
      return lifecycle.validate(
        {
          ...request,
          authorization: world.value(request.authorization),
          consumptionBinding: world.value(request.consumptionBinding),
        },
        now,
      );
    case "consume":
      return lifecycle.consume({ ...request, reference: world.value(request.reference) }, live, now);
    case "settle":
      return lifecycle.settle(request, now);
    case "withdraw":
      return lifecycle.withdraw(request.party === "host" ? "host" : request, now);
    case "lapse":
      return lifecycle.lapse(now);
    case "expire":
      return lifecycle.expire(now);
    case "invalidate":
      return lifecycle.invalidate(request, live, now);
    case "adopt":
      return lifecycle.adopt();
  }
}

function encode(world: LifecycleWorld, request: EncodingRequest): LifecycleReply {
  switch (request.op) {
    case "canonical": {
      const parsed = parseJson(request.text);
      return parsed.ok ? { ok: true, effects: [], text: canonicalJson(parsed.value) } : replyOf(parsed);
    }
    case "quote":
      return { ok: true, effects: [], text: quote(request.text) };
    case "inspect": {
      const value = world.value(request.value);
      return { ok: true, effects: [], text: boundMessage(value), binding: value.binding };
    }
  }
}
