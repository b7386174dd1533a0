/** A run of the model in the making. */

import { honestValue } from "../../../models/honest.ts";
import { evaluate, type Values } from "../../../models/language/evaluate.ts";
import type { Broken } from "../../../models/machine.ts";
import { at, initialState, type WorldState } from "../../../models/world.ts";
import { oracle } from "../oracle.ts";
import { type Act, type Circumstances, type Fork, type Played, perform } from "./act.ts";
import type { Setting } from "./stage.ts";

/** What has happened so far, and where that has led. */
export interface Scene {
  readonly setting: Setting;
  readonly run: readonly Played[];
  readonly state: WorldState;
  /** By worker, the circumstances of its last accepted step. */
  readonly last: readonly Circumstances[];
  /** The rules by which the last act was refused, if it was. */
  readonly broken: readonly Broken[];
}

const secondsPerStep = 10;
const stepNames = Object.keys(oracle.steps);

/** The scene in which nothing has happened. */
export function opening(setting: Setting): Scene {
  const last = setting.world.workers.map(() => ({ now: 0, deployment: setting.deployment }));
  return { setting, run: [], state: initialState(setting.world), last, broken: [] };
}

/** The scene after one more act. */
export function play(scene: Scene, act: Act | Fork): Scene {
  const { setting, state, last } = scene;
  const { played, next } = perform(setting.world, state, act);
  const { broken } = played;
  const moved = act.move === "fork" ? last.with(act.to, at(last, act.from)) : last.with(act.worker, act);
  return { setting, run: [...scene.run, played], state: next, last: broken.length > 0 ? last : moved, broken };
}

/** The acts of a scene. */
export function actsOf({ run }: Scene): (Act | Fork)[] {
  return run.map(({ act }) => act);
}

/** The scene after more acts, unless one of them is refused. */
export function playAll(scene: Scene, acts: readonly (Act | Fork)[]): Scene | undefined {
  let played = scene;
  for (const act of acts) {
    played = play(played, act);
    if (played.broken.length > 0) return undefined;
  }
  return played;
}

/** A worker's state in the statechart. */
export function stateOf({ state }: Scene, worker: number): string {
  return at(state.workers, worker).state;
}

/** What a worker has retained. */
export function retainedBy({ state }: Scene, worker: number): Values {
  return at(state.workers, worker).context;
}

/** Whether another worker may take a copy of this one's lifecycle. */
export function isOpen(scene: Scene, worker: number): boolean {
  return oracle.openStates.includes(stateOf(scene, worker));
}

/** A step as an honest party takes it, by the setting's timetable. Its fields are read from `retained`. */
export function honest(scene: Scene, worker: number, step: string, retained = retainedBy(scene, worker)): Act {
  const { terms, waits } = scene.setting;
  const { now, deployment } = at(scene.last, worker);
  const submitted = Object.entries(oracle.steps[step]?.fields ?? {}).map(([field, { honest }]) => [
    field,
    terms[step]?.[field] ?? (honest ? evaluate(honest, { retained }) : null),
  ]);
  const due = waits?.[step] ?? secondsPerStep * (stepNames.indexOf(step) + 1);
  return { move: "step", worker, step, submitted: Object.fromEntries(submitted), now: Math.max(now, due), deployment };
}

/** Whether a worker has retained all that an honest party would submit to a step. */
export function isEquipped(scene: Scene, worker: number, step: string): boolean {
  const environment = { retained: retainedBy(scene, worker) };
  return Object.values(oracle.steps[step]?.fields ?? {}).every(
    (field) => !field.honest || honestValue(field, environment) !== undefined,
  );
}

/** The step that takes a worker on towards execution, if there is one. */
export function nextStep(scene: Scene, worker: number): string | undefined {
  const state = stateOf(scene, worker);
  return oracle.transitions.find(({ from, to }) => from === state && to !== state)?.event;
}

/** The scene once a worker has gone on honestly, as far as {@link onward} takes it. */
export function advanced(scene: Scene, worker: number, most?: number): Scene {
  return onward(scene, worker, most).at(-1) ?? scene;
}

/** Each scene that follows as a worker goes on honestly, to its end or up to and including a refusal. */
export function onward(scene: Scene, worker: number, most = Number.POSITIVE_INFINITY): Scene[] {
  const step = nextStep(scene, worker);
  if (!step || most === 0) return [];
  const next = play(scene, honest(scene, worker, step));
  return next.broken.length > 0 ? [next] : [next, ...onward(next, worker, most - 1)];
}
