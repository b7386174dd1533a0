/** What the explorer does, but for drawing it. site.system.test.ts has the page itself. */
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { options, worldMoves } from "../../models/attacker.ts";
import { model } from "../../models/model.ts";
import { brokenPromises } from "../../src/docgen/explorer/broken.ts";
import { ExplorerSession } from "../../src/docgen/explorer/session.ts";
import { openText } from "../../src/docgen/explorer/share.ts";
import { stories, tell } from "../../src/docgen/stories/stories.ts";
import { exampleRun, linkedRun } from "../../src/docgen/stories/world.ts";
import { attacks, runOf } from "../../src/verify/purposes/purposes.ts";
import { linkTo } from "../../src/verify/trace/link.ts";
import released from "./released-links.json" with { type: "json" };

function opened(text) {
  const session = new ExplorerSession(model, () => {});
  if (text !== undefined) openText(session, text);
  return session;
}

const positionOf = ({ run, past, cursor, worker }) => ({
  worker,
  cursor,
  without: run.without,
  outcomes: run.played.map(({ broken }) => broken.map(({ id }) => id)),
  states: JSON.stringify([past.state, run.state]),
});

const pick = (list, number) => list[number % list.length];

/** All that a reader can do. Each takes a number, by which it chooses among what the page offers. */
const actions = {
  next: (session, number) => {
    for (let presses = number % 6; presses >= 0; presses--) session.advance();
  },
  finish: (session) => session.finish(),
  look: (session, number) => session.look(number % session.run.world.workers.length),
  go: (session, number) => session.go(number % (session.run.played.length + 1)),
  clock: (session, number) => session.make({ move: "tick", now: number - 100 }),
  world: (session, number) => session.make(pick([...worldMoves(model, session.run.world, session.past.state)], number)),
  story: (session, number) => session.open(tell(model, pick(Object.values(stories), number), session.run.without)),
  switchOff: (session, number) => session.switchOff([pick(model.rules, number).id]),
  send: (session, number) => {
    const { past, worker } = session;
    const step = past.nextStep(worker) ?? pick(Object.keys(model.steps), number);
    const offered = Object.entries(options(past.model, past.world, past.state, worker, step));
    const choose = ([name, values], index) => [
      name,
      pick(values, index === number % offered.length ? number : 0) ?? null,
    ];
    session.make({ move: "step", worker, step, submitted: Object.fromEntries(offered.map(choose)) });
  },
};

test("whatever a reader has done, the link opens the same run, at the same move, on the same worker", () => {
  const action = fc.tuple(fc.constantFrom(...Object.keys(actions)), fc.nat(1000));
  fc.assert(
    fc.property(fc.array(action, { minLength: 1, maxLength: 8 }), (done) => {
      const session = opened(undefined);
      for (const [name, number] of done) actions[name](session, number);
      const reopened = opened(`https://example.com/explorer.html${session.fragment}`);
      if (session.run.without.length === 0) expect(brokenPromises(session.past)).toEqual([]);
      expect(reopened.notice).toBe("");
      expect(positionOf(reopened)).toEqual(positionOf(session));
      expect(reopened.fragment).toBe(session.fragment);
    }),
    { seed: 1, numRuns: 40 },
  );
});

test.each(released)("a link that an earlier release wrote opens as it did: $name", ({ fragment, moves, refusals }) => {
  const { run, cursor } = opened(fragment);
  expect([cursor, run.broken.map(({ refusal }) => refusal)]).toEqual([moves, refusals]);
  expect(opened(`${fragment}&move=1`).cursor).toBe(1);
});

describe("pasted text", () => {
  const block = `FAIL  lifecycle/a/b  (rule respond.subject)\n  explore:  explorer.html${linkTo(tell(model, stories.impostor))}\n  also:     x`;

  test.each([
    ["as printed", block],
    ["with CRLF", block.replaceAll("\n", "\r\n")],
    ["broken into lines", block.replace(/.{80}/g, "$&\n")],
    ["with a word after the link", block.replace("also:     x", "Thanks")],
    ["as JSON", JSON.stringify({ block })],
    ["with no link, but a rule", "FAIL  gate/substitution/other-person  (rule respond.subject)"],
  ])("a failure opens at its refused move: %s", (_, text) => {
    expect(opened(text).past.broken.map(({ id }) => id)).toEqual(["respond.subject"]);
  });

  test("a failure with no link opens at a move that its rule refuses, for each rule of `respond` and `consume`", () => {
    const named = model.rules.map(({ id }) => id).filter((id) => /^(respond|consume)\./.test(id));
    expect(named).toContain("consume.registry");
    const unopened = named.filter(
      (rule) => !opened(`FAIL  gate/a/b  (rule ${rule})`).past.broken.some(({ id }) => id === rule),
    );
    expect(unopened).toEqual([]);
  });
});

test("every recorded attack, opened from its link, ends with its invariant marked as broken", () => {
  const unmarked = attacks.filter(
    (attack) =>
      !brokenPromises(linkedRun(model, linkTo(runOf(model, attack)))).some(
        ({ invariant }) => invariant === attack.invariant,
      ),
  );
  expect(unmarked.map(({ without }) => without)).toEqual([]);
});

test("with every rule on, no invariant is marked at any move of a ready attack", () => {
  for (const story of Object.values(stories)) {
    const run = tell(model, story);
    for (let moves = 0; moves <= run.played.length; moves++)
      expect(brokenPromises(run.first(moves)), `${story.title}, move ${moves}`).toEqual([]);
  }
});

test("a call is marked as stuck where lifetimes are minutes long, too", () => {
  const stuck = exampleRun(model, ["challenge.lifetime"])
    .advance(0, "challenge")
    .play({ move: "tick", now: 600 })
    .take(0, "challenge", { expiresAt: 600 })
    .play({ move: "tick", now: 0 });
  expect(brokenPromises(stuck)).toMatchObject([{ how: expect.stringContaining("past present") }]);
});
