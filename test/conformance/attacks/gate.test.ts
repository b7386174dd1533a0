import { describe, expect, test } from "vitest";
import { referenceAdapter } from "../../../src/adapter/index.ts";
import { namedAttacks } from "../../../src/conformance/attacks/index.ts";
import { conform } from "../../../src/conformance/index.ts";

/** Gives the reference gate a fault of each kind, by changing what it is sent. `asked` is the last `call` request. */
const faults = {
  substitution: (request, asked) => ({ ...request, principal: asked.principal }),
  expiry: (request, asked) => ({ ...request, now: asked.now }),
  "non-affirmative": (request) => ({
    ...request,
    answers: request.answers.map((each) => (each === "no" ? each : "yes")),
  }),
  replay: (request) => request,
};

function faultyGate(name) {
  const reference = referenceAdapter();
  let [asked, ran] = [undefined, []];
  return async (request) => {
    if (request.op === "reset") ran = [];
    if (request.op === "call") asked = request;
    if (request.op !== "answer") return reference(request);
    const reply = await reference(faults[name](request, asked));
    if (name !== "replay") return reply;
    // Every yes runs what the first one did.
    ran = ran.length > 0 ? ran : reply.effects;
    return { ...reply, effects: ran };
  };
}

describe.each(namedAttacks)("$name", ({ name }) => {
  const options = { profiles: ["gate"], filter: `gate/${name}/random`, seed: 1, runs: 40 };

  test("the reference gate stops every attack, and most reach a question that it showed", async () => {
    const [result] = (await conform(referenceAdapter(), options)).results;
    expect(result.verdict).toBe("pass");
    expect(result.sequences.reached).toBeGreaterThan(options.runs / 2);
  });

  test("a gate with a fault of that kind fails, and the attack shrinks to four steps at most", async () => {
    const [result] = (await conform(faultyGate(name), options)).results;
    expect(result).toMatchObject({ verdict: "fail", actual: expect.stringContaining("pay_invoice") });
    expect(result.trace.length).toBeLessThanOrEqual(4);
  });
});
