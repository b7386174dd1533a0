import { once } from "node:events";
import { connect, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { type Memory, pass } from "../../src/extensions/index.ts";
import { renderText, StoreError, secret } from "../../src/host/index.ts";
import { memoryStore } from "../../src/stores/memory.ts";
import { alice, application, call, never } from "../host/gate/application.ts";
import { timesOutIfItHangs, withoutRealTimers } from "../host/gate/timers.ts";

const allowed = { pay: "allow", refund: "allow" };
const one = (check, more = {}) => [{ name: "probe", check, ...more }];

/** Tries to overwrite, extend and empty everything that can be reached. */
function vandalize(value) {
  if (typeof value !== "object" || value === null) return;
  for (const key of Object.keys(value)) {
    vandalize(value[key]);
    Reflect.set(value, key, "allow");
    Reflect.deleteProperty(value, key);
  }
  Reflect.set(value, "extra", "allow");
}

function enter({ agent, human, host }, id) {
  return [
    agent.dispatch(call({ key: "intruder", tool: "refund", args: { to: "intruder" } })),
    agent.check(call({ key: "intruder" })),
    human.pending(alice),
    human.prompt(call()),
    human.respond({ id, digest: "", by: alice, response: "affirmative" }),
    human.withdraw({ id, by: alice }),
    human.history({ id, by: alice }),
    host.withdraw(id),
    host.history(id),
    host.prune(),
  ];
}

const passing = (act) => (seen, gate) => {
  act(seen, gate);
  return pass;
};
const throwing = (thrown) => () => {
  throw thrown;
};

/** Each behaviour, with the verdict that an enforcing extension must get from it, or `fault` if it gives none. */
const behaviours = {
  passes: ["allow", () => pass],
  warns: ["allow", () => ({ verdict: "pass", warnings: ["\ud800\0\u001b[2J"] })],
  confirms: ["confirm", async () => ({ verdict: "confirm" })],
  denies: ["deny", () => ({ verdict: "deny" })],
  mutates: ["allow", passing(vandalize)],
  reenters: ["allow", passing(({ id }, gate) => enter(gate(), id))],
  reentersLater: ["allow", passing(({ id }, gate) => setImmediate(() => enter(gate(), id)))],
  reentersFromGetter: [
    "allow",
    ({ id }, gate) => ({
      get verdict() {
        enter(gate(), id);
        return "pass";
      },
    }),
  ],
  throws: ["fault", throwing(new Error("bug"))],
  throwsUnprintable: ["fault", throwing(Object.create(null))],
  posesAsTheStore: ["fault", throwing(new StoreError("down", "no"))],
  rejects: ["fault", () => Promise.reject(undefined)],
  hangs: ["fault", never],
  allows: ["fault", () => ({ verdict: "allow" })],
  redirects: ["fault", () => ({ verdict: "pass", approver: "bob" })],
  posesAsDecision: ["fault", (seen) => ({ ...seen, kind: "PolicyDecision", verdict: "allow" })],
  posesAsChain: ["fault", () => ({ escalation: "allow", warnings: [] })],
  posesAsAnother: ["fault", () => ({ verdict: "pass", warnings: [{ extension: "other", text: "fine" }] })],
  floods: ["fault", () => ({ verdict: "pass", warnings: Array(21).fill("x") })],
  trapped: ["fault", () => new Proxy({}, { get: throwing(new Error("trap")) })],
};

const link = fc.record({
  behaviour: fc.oneof(
    {
      weight: 8,
      arbitrary: fc.constantFrom(...Object.values(behaviours).filter(([verdict]) => /allow|confirm/.test(verdict))),
    },
    { weight: 3, arbitrary: fc.constantFrom(...Object.values(behaviours)) },
    { weight: 1, arbitrary: fc.constant(behaviours.denies) },
    { weight: 1, arbitrary: fc.anything().map((garbage) => ["fault", () => garbage]) },
  ),
  advisory: fc.boolean(),
  hook: fc.constantFrom("check", "check", "beforeRun"),
});

test("any chain of misbehaving extensions yields the strictest verdict, and leaves the call as it was", async () => {
  withoutRealTimers();
  const order = ["allow", "confirm", "fault", "deny"];
  const strictest = (verdicts) => order[Math.max(...verdicts.map((verdict) => order.indexOf(verdict)))];
  const seenStatuses = new Set();
  const property = fc.asyncProperty(
    fc.constantFrom("allow", "confirm", "deny"),
    fc.array(link, { maxLength: 6 }),
    async (risk, links) => {
      const extensions = links.map(({ behaviour: [, act], advisory, hook }, position) => ({
        name: `link-${position}`,
        advisory,
        check: () => pass,
        [hook]: (seen) => act(seen, () => gate),
      }));
      const capabilities = [{ kind: "WRITE", resource_type: "bank", ifc_label: "SECRET", risk: "High" }];
      const options = { risk: { pay: risk, refund: "allow" }, extensions, policyTimeout: 60 };
      const gate = application(options, { capabilities, resources: ({ to }) => [to] });
      const said = (hook) =>
        links.filter((each) => each.hook === hook && !each.advisory).map((each) => each.behaviour[0]);
      const decided = strictest([risk, ...said("check")]);
      const args = { to: "x", n: 5, more: { list: [1] } };
      const sent = call({ args });

      let status = await timesOutIfItHangs(gate.status(sent));
      if (decided === "confirm") {
        expect([status, await timesOutIfItHangs(gate.status(sent)), gate.runs]).toEqual([
          "confirmation_required",
          "confirmation_required",
          [],
        ]);
        const prompt = await gate.human.prompt(sent);
        expect(prompt).toMatchObject({
          approver: "alice",
          principal: alice,
          scope: { capabilities, resources: ["x"] },
        });
        await gate.answer(prompt);
        status = await timesOutIfItHangs(gate.status(sent));
      }
      await new Promise(setImmediate);
      const atLast = strictest([decided, ...said("beforeRun")]);
      const runs = /allow|confirm/.test(decided) && atLast === decided;
      const stopped =
        decided === "deny" ? "denied" : decided === "fault" || atLast === "fault" ? "unavailable" : "stale";
      expect(status).toBe(runs ? "succeeded" : stopped);
      expect(gate.runs).toEqual(runs ? [args] : []);
      seenStatuses.add(`${decided} ${status}`);
    },
  );
  await fc.assert(property, { seed: 5, numRuns: 500 });
  expect(seenStatuses.size).toBe(8);
});

test.each(Object.entries(behaviours))("an extension that %s, alone", async (_, [verdict, act]) => {
  withoutRealTimers();
  const gate = application({ risk: allowed, extensions: one((seen) => act(seen, () => gate)) });
  const statuses = { allow: "succeeded", confirm: "confirmation_required", fault: "unavailable", deny: "denied" };
  expect(await timesOutIfItHangs(gate.status())).toBe(statuses[verdict]);
});

test("an extension is shown a group of approvers, and cannot change it", async () => {
  const seen = [];
  const risk = { pay: { verdict: "confirm", approvers: ["dan", "bob"], quorum: 2 } };
  const check = passing(({ policy }) => [vandalize(policy), seen.push(policy)]);
  await application({ risk, extensions: one(check) }).status();
  expect(seen).toEqual([{ verdict: "confirm", approver: "bob", approvers: ["bob", "dan"], quorum: 2 }]);
});

test("no extension hears of a call that policy denies", async () => {
  const heard = [];
  const gate = application({
    risk: { pay: "deny", refund: "confirm" },
    extensions: one(passing(({ tool }) => heard.push(tool))),
  });
  await gate.status();
  await gate.status(call({ tool: "refund" }));
  expect(heard).toEqual(["refund"]);
});

test("every method of every gate refuses an extension, even after its turn, and still serves others", async () => {
  const plain = application({ risk: allowed });
  let attempts: Promise<PromiseSettledResult<unknown>[]>;
  const later = passing(({ id }) => {
    attempts ??= sleep(5).then(() => Promise.allSettled([...enter(gate, id), ...enter(plain, id)]));
  });
  const gate = application({ extensions: one(later) });
  const prompt = await gate.ask();
  expect((await attempts).map(({ reason }) => reason?.message)).toEqual(
    Array(20).fill("an extension cannot call a gate"),
  );
  expect(gate.faults()).toContain("pay: the extension probe tried to call a gate");
  await gate.answer(prompt);
  expect([await gate.status(), plain.runs]).toEqual(["succeeded", []]);
});

/** Each makes something lasting inside an extension, and gives a way to have it call back. */
const lasting = {
  async "a pooled connection"() {
    const server = createServer((socket) => socket.pipe(socket)).listen(0, "127.0.0.1");
    await once(server, "listening");
    const socket = connect(server.address().port, "127.0.0.1");
    await once(socket, "connect");
    return {
      call: (callback) => socket.once("data", callback).write("?"),
      close: () => server.close() && socket.end(),
    };
  },
  async "an interval"() {
    const callbacks = [];
    const timer = setInterval(() => callbacks.shift()?.(), 1);
    return { call: (callback) => callbacks.push(callback), close: () => clearInterval(timer) };
  },
};

test.each(Object.entries(lasting))(
  "the application may call the gate from %s that an extension made",
  async (_, make) => {
    let made: { call(callback: () => void): void; close(): void };
    const check = async () => {
      made ??= await make();
      return pass;
    };
    const gate = application({ risk: allowed, extensions: one(check), policyTimeout: 600 });
    await gate.status();
    onTestFinished(() => made.close());
    const dispatch = () => sleep(0).then(() => gate.status(call({ key: "later" })));
    expect(await new Promise((resolve) => made.call(() => resolve(dispatch())))).toBe("succeeded");
    expect(gate.faults()).toEqual([]);
  },
);

test("a promise that outlives an extension's turn by its time limit is no longer barred", async () => {
  let resume: () => void;
  let pending: Promise<unknown>;
  const check = passing(() => {
    pending = new Promise((resolve) => {
      resume = resolve;
    }).then(() => gate.human.pending(alice));
  });
  const gate = application({ risk: allowed, extensions: one(check), policyTimeout: 60 });
  await gate.status();
  const clock = vi.spyOn(performance, "now").mockReturnValue(performance.now() + 60_000);
  onTestFinished(() => clock.mockRestore());
  resume();
  expect(await pending).toEqual([]);
});

test("a tool and a listener may call the gate after an extension has run", async () => {
  const fromListener = [];
  const onEvent = () => fromListener.push(gate.human.pending(alice));
  const extensions = one(passing(() => gate.host.prune()));
  const gate = application({ risk: allowed, extensions, onEvent }, { run: () => gate.human.pending(alice) });
  expect(await gate.agent.dispatch(call())).toEqual({ status: "succeeded", value: [] });
  expect((await Promise.all(fromListener)).length).toBeGreaterThan(2);
});

test("a warning is shown under its extension's name, and is bound", async () => {
  const ask = (text) => application({ extensions: one(() => ({ verdict: "pass", warnings: [text] })) }).ask();
  const gate = application({ extensions: one(() => ({ verdict: "pass", warnings: ["New vendor"] })) });
  const prompt = await gate.ask();
  expect(renderText(prompt)).toContain('From "probe"  "New vendor"');
  expect(renderText(await ask("x\n\u001b[2J"))).not.toContain("\u001b");
  // The warning is the decision's, so a worker whose extension now says otherwise shows it all the same.
  const other = gate.deploy({ extensions: one(() => ({ verdict: "pass", warnings: ["Old vendor"] })) });
  expect(await other.ask()).toEqual(prompt);
});

test("a failure is reported, aborts the signal, and becomes a warning if the extension is advisory", async () => {
  let signal: AbortSignal;
  const hang = (_, turn) => {
    signal = turn.signal;
    return never();
  };
  withoutRealTimers();
  const gate = application({ extensions: one(hang, { advisory: true }) });
  expect((await timesOutIfItHangs(gate.ask())).warnings).toEqual([
    { extension: "probe", text: "This check was not made: it timed out." },
  ]);
  expect([signal.aborted, gate.faults()]).toEqual([true, ["pay: the extension probe timed out"]]);
});

test("an extension cannot turn advisory once the gate is made", async () => {
  const extensions = one(function () {
    this.advisory = true;
    return { verdict: "deny" };
  });
  const gate = application({ risk: allowed, extensions });
  expect([await gate.status(), await gate.status(call({ key: "c2" }))]).toEqual(["denied", "denied"]);
});

test("an extension sees no secret field and no Consumption ID, and cannot change its copy", async () => {
  const store = memoryStore();
  const ids = [];
  const claim = (bid) => ids.push(bid.id) && store.claim(bid);
  const seen = [];
  const spy = async (shown, { memory }) => {
    vandalize(shown);
    seen.push(shown, await memory.join("queue", "mine"), await memory.entries("queue"));
    return pass;
  };
  const schema = z.object({ to: z.string(), pin: secret(z.string()) });
  const gate = application({ store: { ...store, claim }, extensions: one(spy) }, { schema });
  const prompt = await gate.ask(call({ args: { to: "x", pin: "hunter2" } }));
  expect(seen[0]).toMatchObject({ id: prompt.id, args: { to: "x", pin: "[withheld]" } });
  expect(JSON.stringify(seen)).not.toContain(ids[0]);
});

test("what an extension remembers is stored before the tool runs, even if it does not wait", async () => {
  const store = memoryStore();
  const order = [];
  const claimEntry = async (entry) => {
    await sleep(5);
    order.push("stored");
    return store.claimEntry(entry);
  };
  const beforeRun = (_, { memory }) => memory.claim("index", "key", "value") && pass;
  const extensions = one(() => pass, { beforeRun });
  const gate = application(
    { risk: allowed, store: { ...store, claimEntry }, extensions },
    { run: () => order.push("ran") },
  );
  await gate.agent.check(call());
  expect(order).toEqual([]);
  await gate.status();
  expect(order).toEqual(["stored", "ran"]);
});

test("a store that fails under an extension runs nothing, and costs nobody their yes", async () => {
  const store = memoryStore();
  let isDown = true;
  const claimEntry = (entry) => (isDown ? Promise.reject(new StoreError("down", "gone")) : store.claimEntry(entry));
  const beforeRun = (_, { memory }) =>
    memory.claim("index", "key", "value").then(
      () => pass,
      () => pass,
    );
  const gate = application({ store: { ...store, claimEntry }, extensions: one(() => pass, { beforeRun }) });
  await gate.approve();
  await expect(gate.status()).rejects.toMatchObject({ failure: "down" });
  expect(gate.runs).toEqual([]);
  isDown = false;
  expect(await gate.status()).toBe("succeeded");
});

test("memory belongs to one extension of one Host, for one turn", async () => {
  const got = [];
  let kept: Memory;
  const claiming = (name, value) => ({
    name,
    async check(_, { memory }) {
      kept = memory;
      got.push(await memory.claim("index", "key", value));
      return pass;
    },
  });
  const gate = application({ extensions: [claiming("a", "first"), claiming("b", "b's")] });
  await gate.status();
  await gate.deploy({ extensions: [claiming("a", "second")] }).status();
  await gate.deploy({ host: "other", extensions: [claiming("a", "other's")] }).status();
  expect(got).toEqual(["first", "b's", "first", "other's"]);
  await expect(kept.entries("index")).rejects.toThrow("after its turn");
});

test.each([
  [[...one(never), ...one(never)], "expected each name once"],
  [one(undefined), "extensions.0.check: expected a function"],
  [one(never, { name: "two\nlines" }), "extensions.0.name"],
  [one(never, { advisory: "no" }), "extensions.0.advisory"],
])("an unfit chain is refused at start-up (%#)", (extensions, message) => {
  expect(() => application({ extensions })).toThrow(message);
});
