import { setTimeout } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { type Database, kinds } from "./databases.ts";
import { print, useDatabases } from "./setup.ts";
import { alice, Died, payment, runsAt, type Settings, start, Worker } from "./workers.ts";

const databases = useDatabases();
const [pastDeadline, pastYes, muchLater] = [start + 600, start + 900, start + 10_000];

type Step = (worker: Worker, settings: Settings, play: Play) => Promise<unknown>;
const dispatch =
  (more: Settings = {}): Step =>
  (worker, settings, { call }) =>
    worker.gate({ ...settings, ...more }).dispatch(call);
const show: Step = async (worker, settings, play) => (play.prompt = await worker.gate(settings).prompt(play.call));
const say =
  (response: string): Step =>
  (worker, settings, { prompt }) =>
    worker.gate(settings).answer(prompt, response);
const withdraw: Step = (worker, settings, { prompt }) => worker.gate(settings).withdraw(prompt);
const prune =
  (now: number): Step =>
  (worker, settings) =>
    worker.gate({ ...settings, now }).prune({ olderThan: 0 });
const asked = [dispatch(), show];
const approved = [...asked, say("affirmative")];

/** Every way in which a call can go, with the status in which it ends. */
const stories: Record<string, { steps: Step[]; ends: string; args?: object }> = {
  confirmed: { steps: [...approved, dispatch()], ends: "succeeded" },
  queued: { steps: [...approved, dispatch()], ends: "succeeded", args: { account: "main" } },
  allowed: { steps: [dispatch({ risk: "allow" })], ends: "succeeded" },
  denied: { steps: [dispatch({ risk: "deny" })], ends: "denied" },
  declined: { steps: [...asked, say("negative")], ends: "declined" },
  dismissed: { steps: [...asked, say("dismissed")], ends: "dismissed" },
  regretted: { steps: [...approved, say("negative")], ends: "withdrawn" },
  withdrawn: { steps: [...approved, withdraw], ends: "withdrawn" },
  unanswered: { steps: [...asked, dispatch({ now: pastDeadline })], ends: "expired" },
  unused: { steps: [...approved, dispatch({ now: pastYes })], ends: "expired" },
  stale: { steps: [...approved, dispatch({ risk: "deny" })], ends: "stale" },
  pruned: { steps: [...asked, prune(pastYes), prune(muchLater)], ends: "expired" },
};

/** One call going through a story, on a Host of its own so that pruning touches no other. */
class Play {
  readonly story;
  readonly call;
  readonly host: string;
  prompt;
  done = 0;

  constructor(story: string, name: string, host = name) {
    this.story = stories[story];
    this.call = payment(name, this.story.args);
    this.host = host;
  }

  /** Takes the steps that are left, the interrupted one first. With `point`, it stops there and names it. */
  advance(worker: Worker, point?: number): Promise<string | undefined> {
    return new Promise((resolve, reject) => {
      let holdAt = point;
      const onReply = ({ points }) => (holdAt &&= holdAt - points.length);
      const rest = async () => {
        for (; this.done < this.story.steps.length; this.done++) {
          const settings = { host: this.host, holdAt, onHold: resolve, onReply };
          const reply = await this.story.steps[this.done](worker, settings, this);
          expect([reply.rejected ?? reply.refusal, this.call.key]).toEqual([undefined, this.call.key]);
        }
      };
      rest().then(() => resolve(undefined), reject);
    });
  }

  status(worker: Worker, now = start): Promise<string> {
    return worker.gate({ host: this.host, now }).status(this.call);
  }
}

/** The points at which a consumed call has no outcome, and how often its tool has taken effect by then. */
const inDoubt = {
  "after claim end": 0,
  "inside the tool, before its effect": 0,
  "inside the tool, after its effect": 1,
  "before claim outcome": 1,
};

async function openCalls(database: Database) {
  return database.query(
    "SELECT id FROM countersign_slots WHERE slot = 'proposal' EXCEPT SELECT id FROM countersign_slots WHERE slot = 'end'",
  );
}

describe.each(kinds)("on %s", (kind) => {
  test("a kill at any point between steps leaves a call that is finished, ended, or reported as unknown", async () => {
    const database = await databases.create(kind);
    const startWorker = () => Worker.start(database, { hasExtensions: true });
    const survivor = await startWorker();
    const reached: string[] = [];
    let kills = 0;

    // Each victim takes every story as far as its nth point. Of two such calls, one is retried and one abandoned.
    // A story that has ended before its nth point has been run whole, and has no later one.
    let unfinished = Object.keys(stories);
    for (let point = 1, next = startWorker(); ; point++) {
      const victim = await next;
      next = startWorker();
      const held = await Promise.all(
        unfinished.map(async (story) => {
          const [retried, abandoned] = ["retried", "abandoned"].map(
            (fate) => new Play(story, `${story}-${point}-${fate}`),
          );
          const [at] = await Promise.all([retried.advance(victim, point), abandoned.advance(victim, point)]);
          return at ? [{ story, at, retried, abandoned }] : [];
        }),
      ).then((plays) => plays.flat());
      if (held.length === 0) {
        await next;
        break;
      }
      unfinished = held.map(({ story }) => story);
      await victim.kill();
      kills++;

      const recovering = held.map(async ({ at, retried, abandoned }) => {
        reached.push(at);
        await retried.advance(survivor);
        const mayRun = retried.story.ends === "succeeded";
        const expected =
          mayRun && at in inDoubt
            ? ["running", "unknown", inDoubt[at]]
            : [retried.story.ends, retried.story.ends, Number(mayRun)];
        const statuses = [await retried.status(survivor), await retried.status(survivor, muchLater)];
        expect([...statuses, runsAt(database)(retried.call.key)], `${retried.call.key}, ${at}`).toEqual(expected);

        const before = runsAt(database)(abandoned.call.key);
        await survivor.gate({ host: abandoned.host, now: muchLater }).prune();
        expect(runsAt(database)(abandoned.call.key)).toBe(before);
      });
      await Promise.all(recovering);
      expect(await openCalls(database)).toEqual([]);
    }

    print(`${kind}: ${kills} kills, at all ${reached.length} points of ${Object.keys(stories).length} kinds of call`);
    const claims = ["proposal", "answer", "end", "outcome"].map((slot) => `claim ${slot}`);
    const operations = [...claims, "read", "list", "prune", "claimEntry", "entries"];
    const points = operations.flatMap((operation) => [`before ${operation}`, `after ${operation}`]);
    expect(new Set(reached)).toEqual(new Set([...points, ...Object.keys(inDoubt)]));
  });

  test("kills at random moments never run a call twice, or lose an answer", async () => {
    const database = await databases.create(kind);
    const [victims, killsOfEach, inFlight] = [2, 15, 8];
    const unpruned = Object.keys(stories).filter((story) => story !== "pruned" && story !== "queued");
    const plays: Play[] = [];
    const interrupted: Play[] = [];
    let interruptions = 0;

    async function keepBusy(worker: Worker, onProgress: () => void) {
      for (;;) {
        const story = unpruned[plays.length % 2 ? plays.length % unpruned.length : 0];
        const play = interrupted.pop() ?? plays[plays.push(new Play(story, `${story}-${plays.length}`, "billing")) - 1];
        try {
          await play.advance(worker);
          onProgress();
        } catch (error) {
          if (!(error instanceof Died) || !worker.wasKilled) throw error;
          interruptions++;
          return interrupted.push(play);
        }
      }
    }
    async function liveAndDie() {
      for (let life = 0; life < killsOfEach; life++) {
        const worker = await Worker.start(database);
        // The fuse is lit once the process is at work.
        let fuse: Promise<void> | undefined;
        const light = () => (fuse ??= setTimeout(Math.random() * 60).then(() => worker.kill()));
        await Promise.all(Array.from({ length: inFlight }, () => keepBusy(worker, light)));
      }
    }
    await Promise.all(Array.from({ length: victims }, liveAndDie));

    const survivor = await Worker.start(database);
    await Promise.all(interrupted.map((play) => play.advance(survivor)));
    const statuses = await Promise.all(plays.map((play) => play.status(survivor, muchLater)));
    const runs = runsAt(database);
    for (const [position, { call, story }] of plays.entries()) {
      const possible = story.ends === "succeeded" ? ["succeeded 1", "unknown 0", "unknown 1"] : [`${story.ends} 0`];
      expect(possible, call.key).toContain(`${statuses[position]} ${runs(call.key)}`);
    }
    const unknown = statuses.filter((status) => status === "unknown").length;
    print(
      `${kind}: ${victims * killsOfEach} random kills cut ${interruptions} steps of ${plays.length} calls, and left ${unknown} unknown`,
    );
    expect([await openCalls(database), await survivor.gate().pending(alice)]).toEqual([[], []]);
  });
});
