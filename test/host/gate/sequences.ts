/** Random sequences through the gate's public API, judged by a history that the test keeps and the gate cannot read. */
import fc from "fast-check";
import { expect } from "vitest";
import { invariants } from "../../../models/invariants.ts";
import type { Prompt, Store } from "../../../src/host/index.ts";
import { alice, application, bob, call, secret } from "./application.ts";

const [ttl, grace, skew] = [600, 300, 5];
const calls = [call(), call({ args: { to: "y", n: 500 } }), call({ key: "c2", args: { to: "z", n: 5 } })];
const people = { alice, bob, stranger: { ...alice, tenant: "globex" } };
const risks = {
  confirm: "confirm",
  allow: "allow",
  deny: "deny",
  supervised: { verdict: "confirm", approver: "bob" },
} as const;

const mostly = <Value>(usual: Value, ...rare: Value[]) =>
  fc.oneof({ weight: 3, arbitrary: fc.constant(usual) }, { weight: 1, arbitrary: fc.constantFrom(...rare) });
const at = { worker: fc.nat(1), call: mostly(0, 1, 2) };
const by = mostly<keyof typeof people>("alice", "bob", "stranger");
const request = fc.oneof(
  { weight: 6, arbitrary: fc.record({ ...at, op: mostly("dispatch", "check") }) },
  {
    weight: 5,
    arbitrary: fc.record({
      ...at,
      op: fc.constant("respond"),
      by,
      digestOf: mostly(undefined, 0, 1),
      response: mostly("affirmative", "negative", "dismissed", "yes"),
    }),
  },
  { weight: 1, arbitrary: fc.record({ ...at, op: fc.constant("withdraw"), by }) },
);
const move = fc.oneof(
  { weight: 10, arbitrary: fc.record({ together: fc.array(request, { minLength: 1, maxLength: 3 }) }) },
  { weight: 2, arbitrary: fc.record({ tick: fc.constantFrom(1, 299, 300, 599, 600, -1, -600) }) },
  {
    weight: 2,
    arbitrary: fc.record({
      worker: at.worker,
      risk: mostly<keyof typeof risks>("confirm", "allow", "deny", "supervised"),
      version: mostly(1, 2),
    }),
  },
  { weight: 1, arbitrary: fc.record({ prune: fc.constantFrom(0, 600) }) },
);

/** What really happened to one call. */
interface Ghost {
  /** The deployments of the workers that took it in first, at the same moment. */
  proposedUnder?: string[];
  prompt?: Prompt;
  yesAt?: number;
  saidNo?: boolean;
  ran?: boolean;
  /** Whether something other than a no gave a worker the right to end it. */
  mayHaveEnded?: boolean;
}

/** Runs sequences against a store, and fails too if an invariant was seldom put to the test. */
export async function checkSequences(store: Store, numRuns: number): Promise<void> {
  const judged = new Map<string, number>();
  const holds = (invariant: string, claim: boolean) => {
    judged.set(invariant, (judged.get(invariant) ?? 0) + 1);
    if (!claim) throw new Error(`broken: ${invariant}`);
  };
  const sequence = fc.array(move, { minLength: 4, maxLength: 16, size: "max" });
  await fc.assert(
    fc.asyncProperty(sequence, (moves) => play(store, moves, holds)),
    { numRuns, seed: 1042 },
  );

  // Extensions have sequences of their own.
  const visible = invariants.map(({ id }) => id).filter((id) => id !== "extensions-only-escalate");
  expect(visible.filter((id) => (judged.get(id) ?? 0) < numRuns / 10)).toEqual([]);
}

async function play(store: Store, moves, holds: (invariant: string, claim: boolean) => void): Promise<void> {
  const app = application({ store, host: crypto.randomUUID(), ttl });
  const { clock } = app;
  const ghosts: Ghost[] = calls.map(() => ({}));
  const runs: { args: unknown; id: string; deployment: string; consumed: boolean }[] = [];
  const deploy = (risk: keyof typeof risks, version: number) => {
    const deployment = `${risk}@${version}`;
    const run = async (args, { id }) => {
      const history = await app.host.history(id);
      runs.push({ args, id, deployment, consumed: history?.entries.at(-1)?.step === "consumed" });
    };
    return { ...app.deploy({ risk: { pay: risks[risk] } }, { version, run }), deployment };
  };
  const workers = [deploy("confirm", 1), deploy("confirm", 1)];

  async function send({ op, worker, call: index, by, digestOf = index, response }) {
    const { agent, human } = workers[worker];
    const ghost = ghosts[index];
    if (op === "dispatch" || op === "check") {
      const told = JSON.stringify(await agent[op](calls[index]));
      holds("agent-holds-nothing", !/[0-9a-f]{16}/.test(told) && !told.includes(secret));
      return;
    }
    const { prompt } = ghost;
    if (!prompt) return;
    const digest = ghosts[digestOf].prompt?.digest ?? "";
    const result = await human[op]({ id: prompt.id, by: people[by], ...(op === "respond" && { digest, response }) });
    if (op === "respond" && response === "affirmative") {
      if (!result.ok) return;
      holds("bound-evidence", by === prompt.approver && digest === prompt.digest);
      if (ghost.yesAt === undefined)
        holds("nothing-expired", prompt.expiresAt - ttl - skew <= clock.now && clock.now < prompt.expiresAt);
      ghost.yesAt ??= Math.max(clock.now, prompt.expiresAt - ttl);
    } else if (result.ok) {
      holds(
        "honest-yes-completes",
        response !== "yes" && (by === prompt.approver || (op === "withdraw" && by === "alice")),
      );
      holds("no-is-final", !ghost.ran);
      ghost.saidNo = true;
    }
  }

  function judgeRuns() {
    for (const { args, id, deployment, consumed } of runs.splice(0)) {
      const ghost = ghosts[calls.findIndex((sent) => sent.args.to === args.to)];
      holds("at-most-once", !ghost.ran);
      holds("no-is-final", !ghost.saidNo);
      holds("consume-then-execute", consumed);
      // A call that has its yes may run under a policy that has come to allow it, with the same tool.
      const [risk, version] = deployment.split("@");
      const isRelaxed = (under) => risk === "allow" && ghost.yesAt !== undefined && under.endsWith(`@${version}`);
      holds("nothing-stale", ghost.proposedUnder?.some((under) => under === deployment || isRelaxed(under)) === true);
      holds("policy-holds", risk !== "deny" && (risk === "allow" || ghost.prompt !== undefined));
      ghost.ran = true;
      const { prompt, yesAt } = ghost;
      if (!prompt) continue;
      holds("bound-evidence", yesAt !== undefined && id === prompt.id);
      holds("nothing-expired", yesAt - skew <= clock.now && clock.now < prompt.expiresAt + grace);
      holds(
        "what-was-shown",
        prompt.fields.every(({ label, text }) => JSON.stringify(args[label]) === text) && prompt.fields.length === 2,
      );
    }
  }

  for (const { together = [], tick = 0, prune, worker, risk, version } of moves) {
    clock.now += tick;
    if (risk) workers[worker] = deploy(risk, version);
    if (prune !== undefined) await app.host.prune({ olderThan: prune });
    const visitors = ghosts.map((_, index) =>
      together
        .filter(({ op, call }) => call === index && (op === "dispatch" || op === "check"))
        .map(({ worker }) => workers[worker].deployment),
    );
    await Promise.all(together.map(send));

    for (const [index, ghost] of ghosts.entries()) {
      if (visitors[index].length > 0) ghost.proposedUnder ??= visitors[index];
      if (!ghost.proposedUnder) continue;
      for (const { human } of workers) ghost.prompt ??= await human.prompt(calls[index]);
      const isLate = ghost.prompt && clock.now >= ghost.prompt.expiresAt + (ghost.yesAt === undefined ? 0 : grace);
      ghost.mayHaveEnded ||= isLate || new Set([...ghost.proposedUnder, ...visitors[index]]).size > 1;
    }
    judgeRuns();
  }

  // Whatever was tried meanwhile, a question that nothing had the right to end can still be answered and run.
  for (const [index, ghost] of ghosts.entries()) {
    const { prompt, proposedUnder: [deployment] = [] } = ghost;
    if (!prompt || ghost.saidNo || ghost.ran || ghost.mayHaveEnded) continue;
    const [risk, version] = deployment.split("@");
    workers[0] = deploy(risk, Number(version));
    clock.now = ghost.yesAt ?? prompt.expiresAt - 1;
    await send({ op: "respond", worker: 0, call: index, by: prompt.approver, response: "affirmative" });
    await send({ op: "dispatch", worker: 0, call: index });
    judgeRuns();
    holds("honest-yes-completes", ghost.ran === true);
  }
}
