// Compiled by types.system.test.ts, and never run.
import { createActor } from "xstate";
import { payment } from "../../models/fixtures.ts";
import { machine, type ProtocolEvent } from "../../models/index.ts";

declare const around: Pick<ProtocolEvent, "now" | "live" | "stored">;
const actor = createActor(machine, { input: payment });

actor.send({ type: "propose", submitted: { escalation: "allow", warnings: "[]" }, ...around });
// @ts-expect-error There is no such step.
actor.send({ type: "approve", submitted: {}, ...around });
// @ts-expect-error A field is missing.
actor.send({ type: "propose", submitted: { escalation: "allow" }, ...around });

const snapshot = actor.getSnapshot();
snapshot.matches({ open: { asking: "presented" } });
snapshot.matches("open");
// @ts-expect-error That state lies elsewhere.
snapshot.matches({ open: { approved: "presented" } });
// @ts-expect-error There is no such tag.
snapshot.hasTag("closed");

export const deadline: number | undefined = snapshot.context.challenge?.expiresAt;
// @ts-expect-error Nothing may have been retained yet.
export const early: number = snapshot.context.challenge.expiresAt;
