// A call that uses each feature, from its first dispatch to its outcome, beside a plain confirmed call. All in memory.
import { application, principal, small } from "./application.ts";
import { compare, cpuTime } from "./measure.ts";

const person = (subject: string) => ({ tenant: principal.tenant, subject });

async function agree({ human }, call, by = call.principal, more = {}) {
  const { id, digest } = await human.prompt(call);
  const result = await human.respond({ id, digest, by, response: "affirmative", ...more });
  if (!result.ok) throw new Error(`expected the yes to count, got ${result.refusal}`);
  return id;
}

/** Takes a call to its end. `between` does what people do while it waits. */
function whole(app, args, between = (call) => agree(app, call)) {
  return async () => {
    const call = app.callOf("pay", args);
    await app.agent.dispatch(call);
    const id = await between(call);
    await app.succeed(call);
    return id;
  };
}

function quorumOf(quorum: number, size: number) {
  const approvers = Array.from({ length: size }, (_, number) => `approver-${number}`);
  return (args) => {
    const app = application(undefined, { risk: { verdict: "confirm", approvers, quorum } });
    return whole(app, args, async (call) => {
      for (const approver of approvers.slice(0, quorum)) await agree(app, call, person(approver));
    });
  };
}

/** Reads one finished call over and over. */
function reading(read) {
  return async (args) => {
    const app = application();
    const id = await whole(app, args)();
    if (!(await read(app, id))) throw new Error("expected the call to be found");
    return () => read(app, id);
  };
}

const features = {
  "two yeses of three": quorumOf(2, 3),
  "ten yeses of a hundred": quorumOf(10, 100),
  "an edit, and a yes to it"(args) {
    const app = application();
    return whole(app, args, async (call) => {
      const { id, digest } = await app.human.prompt(call);
      const edited = await app.human.edit({ id, digest, by: principal, args: { ...args, cents: 1 } });
      if (edited.ok === false) throw new Error(`expected the edit to be taken, got ${edited.refusal}`);
      await agree(app, call);
    });
  },
  // Each grant is made by one yes, and used up.
  "a call under a standing grant of 1,000 uses"(args) {
    const app = application(undefined, { grant: { label: ({ invoice }) => invoice, uses: 1000 } });
    return async () => {
      const call = app.callOf("pay", args);
      if ((await app.agent.dispatch(call)).status === "succeeded") return;
      await agree(app, call, principal, { grant: true });
      await app.succeed(call);
    };
  },
  "a call that is resumed by its id"(args) {
    const app = application();
    return async () => {
      const call = app.callOf("pay", args);
      await app.agent.dispatch({ background: true, ...call });
      if ((await app.host.resume(await agree(app, call))).status !== "succeeded") throw new Error("expected a run");
    };
  },
  "a finished call's history": reading(({ host }, id) => host.history(id)),
  "a finished call's receipt": reading(({ host }, id) => host.receipt(id)),
};

const sizes = { "550 bytes": small, "64 KB": { ...small, memo: "One line of a long file.\n".repeat(2500) } };
for (const [size, args] of Object.entries(sizes)) {
  await cpuTime(whole(application(), args), 1000);
  for (const [name, prepare] of Object.entries(features)) {
    const [ours, plain] = [await prepare(args), whole(application(), args)];
    await compare(`${size}: ${name}`, undefined, "µs", async () => [await cpuTime(ours, 60), await cpuTime(plain, 60)]);
  }
}
