import { setTimeout } from "node:timers/promises";
import { expect, test } from "vitest";
import { kinds } from "./databases.ts";
import { processes, runRaces, startRacers, tally } from "./races.ts";
import { print, useDatabases } from "./setup.ts";
import { alice, Died, payment, runsAt, start, Worker } from "./workers.ts";

const databases = useDatabases();
/** CI runs a few of the thousand races for which docs/verification.md gives figures. */
const approvals = Number(process.env.APPROVALS ?? 40);
const approvers = ["bob", "carol", "dan"];
const risk = { verdict: "confirm", approvers, quorum: 2 };
/** As in worker.js. */
const grantUses = 2;

/** What the last two of the 16 processes do in a race. The rest say yes, so each approver's yes is sent several times. */
const lastMoves = [
  ["resume", "resume"],
  ["edit", "edit"],
  ["resume", "resume"],
  ["edit", "no"],
];

/** One call, with all that its racers were told. In every other race, each yes also asks for a standing grant. */
class Race {
  readonly call;
  readonly moves: string[];
  readonly wantsGrant: boolean;
  prompt;
  /** The yeses that were acknowledged, by the id of their call. */
  readonly yeses = new Map<string, Set<string>>();
  /** Each invoice that an edit could pay, and each that a grant could. */
  readonly edits: string[] = [];
  readonly alike: string[] = [];
  wasEdited = false;
  wasStopped = false;
  hadDeath = false;
  /** Whether a worker reported a fault: that the store stayed locked when it came to record an outcome. */
  hadFault = false;

  constructor(number: number) {
    // Calls that no grant allows stay open, and one subject may have only 1,000 of those.
    this.call = { ...payment(`${number}`, {}, { ...alice, subject: `caller-${number}` }), tool: "order" };
    this.moves = [...Array(processes - 2).fill("yes"), ...lastMoves[number % 4]];
    this.wantsGrant = number % 4 >= 2;
  }

  /** Makes a move, unless the process is killed first. */
  async play(worker: Worker, place: number): Promise<void> {
    const move = this.moves[place];
    // A no or an edit takes fewer claims than a run, so it often starts late.
    if (move !== "yes") await setTimeout(Math.random() * 400 * Math.round(Math.random()));
    const onReply = ({ reported }) => (this.hadFault ||= reported.length > 0);
    await this[move](worker.gate({ risk, jitter: 10, isPatient: true, onReply }), approvers[place % 3], place).catch(
      (error) => {
        if (!(error instanceof Died && worker.wasKilled)) throw error;
        this.hadDeath = true;
      },
    );
  }

  async yes(gate, by: string, place: number): Promise<void> {
    await this.#agree(gate, this.prompt, by);
    answered(await gate.dispatch(this.call));
    if (!this.wantsGrant || place % 2) return;
    const invoice = `${this.call.key}/alike-${place}`;
    this.alike.push(invoice);
    answered(await gate.dispatch({ ...this.call, key: invoice, args: { invoice } }));
  }

  async resume(gate): Promise<void> {
    answered(await gate.resume(this.prompt.id));
  }

  async no(gate, by: string): Promise<void> {
    this.wasStopped ||= answered(await gate.answer(as(by, this.prompt), "negative")).ok;
  }

  async edit(gate, by: string, place: number): Promise<void> {
    // Its label differs, so that the grant of an edit allows none of the calls that are like the original.
    const invoice = `${this.call.key} edited by ${place}`;
    this.edits.push(invoice);
    const prompt = answered(await gate.edit(as(by, this.prompt), { invoice }));
    if (prompt.ok === false) return;
    this.wasEdited = true;
    await Promise.all(approvers.map((approver) => this.#agree(gate, prompt, approver)));
    answered(await gate.dispatch(this.call));
  }

  async #agree(gate, prompt, by: string): Promise<void> {
    const { ok } = answered(await gate.answer(as(by, prompt), "affirmative", { grant: this.wantsGrant }));
    if (ok) this.yeses.set(prompt.id, (this.yeses.get(prompt.id) ?? new Set()).add(by));
  }
}

const as = (subject: string, prompt) => ({ ...prompt, principal: { tenant: alice.tenant, subject } });

/** A request may be refused, but never rejects. */
function answered(reply) {
  expect(reply.rejected, reply.message).toBeUndefined();
  return reply;
}

/** Checks that each acknowledged yes is on record, and that a call which ran has two, of different people. */
async function historiesOf(race: Race, gate) {
  const original = await gate.history(race.prompt.id);
  const histories = original.editedTo ? [original, await gate.history(original.editedTo)] : [original];
  expect(histories.map(({ id }) => id)).toEqual(expect.arrayContaining([...race.yeses.keys()]));
  for (const { id, entries } of histories) {
    const story = JSON.stringify(entries);
    const signers = entries.filter(({ step }) => step === "endorsed" || step === "affirmed").map(({ by }) => by);
    expect(new Set(signers).size, story).toBe(signers.length);
    expect(signers, story).toEqual(expect.arrayContaining([...(race.yeses.get(id) ?? [])]));
    if (entries.some(({ step }) => step === "consumed")) expect(signers, story).toHaveLength(2);
  }
  return histories;
}

test.each(kinds)(
  "on %s, two of three approvers agree once, through kills, edits and grants",
  async (kind) => {
    const database = await databases.create(kind);
    const [referee, workers] = await Promise.all([Worker.start(database), startRacers(database)]);
    const gate = referee.gate({ risk, isPatient: true });
    let kills = 0;

    async function run(number: number): Promise<Race> {
      const race = new Race(number);
      const racers = [...workers];
      race.prompt = await gate.ask(race.call);
      await Promise.all(racers.map((worker, place) => race.play(worker, (place + number) % processes)));
      return race;
    }
    /** In every other ten races, kills a process that is in the middle of them. */
    async function killOne(first: number): Promise<void> {
      if (first % 20) return;
      const place = kills++ % processes;
      await workers[place].hasAnswered(1 + Math.floor(Math.random() * 8));
      await workers[place].kill();
      workers[place] = await Worker.start(database);
    }
    const races = await runRaces(approvals, run, killOne);

    // The agent comes back once more, for a call whose racers died before any could run it.
    for (const { call } of races) answered(await gate.dispatch(call));
    const runs = runsAt(database);
    const total = (invoices: string[]) => invoices.reduce((sum, invoice) => sum + runs(invoice), 0);
    const happenings: string[] = [];
    for (const race of races) {
      const histories = await historiesOf(race, referee.gate({ now: start + 301 }));
      const { id, status } = histories.at(-1);
      const story = JSON.stringify({ ...race, histories });
      const mayBeUnknown = race.hadDeath || race.hadFault;
      const ran = total([race.call.key, ...race.edits]);

      expect(status === "unknown" && mayBeUnknown ? [0, 1] : [Number(status === "succeeded")], story).toContain(ran);
      if (race.wasEdited || race.wasStopped) expect(runs(race.call.key), story).toBe(0);
      const isApproved = race.yeses.get(id)?.size === 2 && histories.at(-1).entries.at(-1).by === undefined;
      if (isApproved) expect(mayBeUnknown ? ["succeeded", "unknown"] : ["succeeded"], story).toContain(status);
      if (!race.moves.includes("no") && !mayBeUnknown) expect(status, story).toBe("succeeded");
      expect(total(race.alike), story).toBeLessThanOrEqual(grantUses);

      happenings.push(`${histories.length > 1 ? "edited, then " : ""}${status}`);
      if (race.hadDeath) happenings.push("lost a racer to a kill");
      if (race.wantsGrant) happenings.push(`ran ${total(race.alike)} calls under a grant of ${grantUses}`);
    }
    print(`${kind}: ${races.length} races of ${processes} processes for two yeses of three, with ${kills} kills`);
    expect(tally(happenings)).toEqual(
      expect.arrayContaining([
        "succeeded",
        "edited, then succeeded",
        "lost a racer to a kill",
        "ran 2 calls under a grant of 2",
      ]),
    );
  },
  1_200_000,
);
