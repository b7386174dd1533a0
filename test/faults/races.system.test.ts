import { setTimeout } from "node:timers/promises";
import { expect, test } from "vitest";
import { kinds } from "./databases.ts";
import { processes, runRaces, startRacers, tally } from "./races.ts";
import { print, useDatabases } from "./setup.ts";
import { alice, payment, runsAt, type Worker } from "./workers.ts";

const databases = useDatabases();
const approvals = 1000;

const moves = {
  // As an application does, the process that takes the yes goes on to dispatch.
  yes: async (gate, call, prompt) => [await gate.answer(prompt, "affirmative"), await gate.dispatch(call)],
  no: async (gate, _, prompt) => [await gate.answer(prompt, "negative")],
  withdraw: async (gate, _, prompt) => [await gate.withdraw(prompt)],
  dispatch: async (gate, call) => [await gate.dispatch(call)],
};
const names = Object.keys(moves);

/** Four processes make each move. A run takes two claims and a no takes one, so some races give the run a start. */
async function race(workers: Worker[], number: number) {
  const call = payment(`invoice-${number}`);
  const referee = workers[number % processes].gate({ isPatient: true });
  const hadYes = number % 5 === 0;
  const prompt = await (hadYes ? referee.approve(call) : referee.ask(call));
  const handicap = number % 5 > 2 ? Math.random() * 100 : 0;

  let losses = 0;
  const replies = { yes: [], no: [], withdraw: [], dispatch: [] };
  const racing = workers.map(async (worker, place) => {
    const move = names[(place + number) % names.length];
    if (handicap && (move === "no" || move === "withdraw")) await setTimeout(handicap);
    const gate = worker.gate({ jitter: 10, isPatient: true, onReply: (reply) => (losses += reply.losses) });
    const [first, then] = await moves[move](gate, call, prompt);
    replies[move].push(first.status ?? first.refusal ?? first.message);
    if (then) replies.dispatch.push(then.status ?? then.message);
  });
  await Promise.all(racing);
  const steps = (await referee.history(prompt.id)).entries.map(({ step }) => step);
  return { call, hadYes, replies, losses, steps, status: await referee.status(call) };
}

/** All that a racer may be told, by how the call ended. So no no is acknowledged of a call that runs. */
const mayHear = {
  succeeded: {
    yes: ["affirmed"],
    no: ["too_late"],
    withdraw: ["too_late"],
    dispatch: ["confirmation_required", "running", "succeeded"],
  },
  declined: {
    yes: ["affirmed", "too_late"],
    no: ["declined"],
    withdraw: ["too_late"],
    dispatch: ["confirmation_required", "declined"],
  },
  withdrawn: {
    yes: ["affirmed", "too_late"],
    no: ["withdrawn"],
    withdraw: ["withdrawn"],
    dispatch: ["confirmation_required", "withdrawn"],
  },
};

test.each(kinds)("on %s, every race has one end, and all are told of that one", async (kind) => {
  const database = await databases.create(kind);
  const workers = await startRacers(database);
  const races = await runRaces(approvals, (number) => race(workers, number));

  const runs = runsAt(database);
  const winners = [];
  for (const { call, hadYes, replies, steps, status } of races) {
    const story = JSON.stringify({ call: call.key, status, steps, replies });
    expect(runs(call.key), story).toBe(status === "succeeded" ? 1 : 0);
    for (const move of names) expect(mayHear[status]?.[move], story).toEqual(expect.arrayContaining(replies[move]));
    expect(steps.includes("affirmed"), story).toBe(hadYes || replies.yes.includes("affirmed"));
    const winner = `${status} ${hadYes ? "after an earlier yes" : steps.includes("affirmed") ? "after a racing yes" : "with no yes"}`;
    winners.push(winner);
  }
  const contested = races.filter(({ losses }) => losses > 0).length;
  const losses = races.reduce((sum, race) => sum + race.losses, 0);
  print(`${kind}: ${races.length} races of ${processes} processes, with ${losses} claims lost in ${contested} of them`);

  expect(tally(winners)).toEqual(
    expect.arrayContaining([
      "declined with no yes",
      "declined after a racing yes",
      "withdrawn with no yes",
      "withdrawn after a racing yes",
      "withdrawn after an earlier yes",
      "succeeded after a racing yes",
      "succeeded after an earlier yes",
    ]),
  );
  expect(contested).toBeGreaterThan(approvals / 2);
  expect(await workers[0].gate().pending(alice)).toEqual([]);
});
