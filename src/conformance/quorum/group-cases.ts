/** The cases about who may agree, how many must, and what happens when their answers race. */
import { seal } from "../../../models/attacker.ts";
import { team } from "../../../models/fixtures.ts";
import type { Run } from "../../../models/run.ts";
import { nobody } from "../../../models/values.ts";
import { edited, fieldOf } from "../../verify/trace/edit.ts";
import type { Case, Script } from "../case.ts";
import { inEachForm } from "../lifecycle/cases/order.ts";
import { untakenBy } from "../lifecycle/probing.ts";
import { neighbours, target, twin } from "../lifecycle/variants.ts";
import { withField } from "../lifecycle/variations/variation.ts";
import { spareWorker } from "../lifecycle/workers.ts";
import { honest, refused } from "./case.ts";
import { agreedBy, answeredBy, type Group, ofTheTeam, redeployed, shownTo, startUnder } from "./team.ts";

const [one, two, three] = [startUnder(ofTheTeam(1)), startUnder(ofTheTeam(2)), startUnder(ofTheTeam(3))];

/** Bob has agreed, and one more must. */
const halfway = agreedBy(two, "bob");

const otherCall = neighbours.get("key") ?? twin;

const alike = ["bob", "Bob", "bob ", "bob,carol", "bob+carol", "bøb", "__proto__"];

function honestCases(): Case[] {
  const pairs = team.flatMap((first) => team.filter((other) => other !== first).map((last) => [first, last] as const));
  const under = (approvers: readonly string[], quorum: number): Run => startUnder({ approvers, quorum });
  const reordered = startUnder(ofTheTeam(2), [{ approvers: ["dan", "bob", "carol", "bob"], quorum: 2 }]);
  return [
    ...pairs.map(([first, last]) =>
      honest(
        `respond/${first}-then-${last}`,
        `With two of three, ${first} and then ${last} must be enough.`,
        agreedBy(two, first, last),
      ),
    ),
    ...team.map((subject) =>
      honest(`respond/${subject}-alone`, `With one of three, ${subject} alone must be enough.`, agreedBy(one, subject)),
    ),
    honest(
      "respond/all-three",
      "With three of three, the third yes must be needed, and be enough.",
      agreedBy(three, "dan", "bob"),
    ),
    honest(
      "respond/names-that-look-alike",
      "Seven names that differ slightly must count as seven people.",
      under(alike, alike.length),
    ),
    honest(
      "respond/caller-in-the-group",
      "A caller whom policy names must count like anyone else.",
      agreedBy(under(["bob", "alice"], 2), "alice"),
    ),
    honest(
      "respond/yes-to-another-call",
      "A yes to another call must neither count, nor keep its giver from agreeing.",
      agreedBy(answeredBy(two, "bob", otherCall), "bob"),
    ),
    honest(
      "present/to-one-who-has-agreed",
      "An approver who has agreed must still be shown the question.",
      shownTo(halfway, "bob"),
    ),
    honest(
      "propose/list-with-repeats",
      "A list must be taken in any order, and with repeats.",
      under(["dan", "bob", "dan"], 2),
    ),
    honest("propose/group-of-one", "A list of one, with a quorum of 1, must be a single approver.", under(["bob"], 1)),
    honest(
      "authorize/list-reordered",
      "A list that is only reordered must not make the call stale.",
      redeployed(agreedBy(reordered, "bob", "carol").advance(target, "authorize"), target, "authorize"),
    ),
    honest(
      "withdraw/by-an-approver",
      "Any approver must be able to withdraw the call.",
      halfway.take(target, "adopt").take(target, "withdraw", { subject: "dan" }),
    ),
    ...["negative", "dismissed"].flatMap((response) =>
      ["bob", "carol"].map((subject, index) =>
        honest(
          `respond/${response}-from-signer-${index + 1}`,
          `An approver who has agreed must still be able to end the call, with the response ${response}.`,
          answeredBy(agreedBy(three, "bob", "carol"), subject, target, response),
        ),
      ),
    ),
    honest(
      "respond/clocks-that-disagree",
      "Each yes must count although its worker's clock is behind that of the yes before it.",
      team.reduce((before, subject, index) => {
        const [worker, now] = [spareWorker(before), 500 - 100 * index];
        const run = before.advance(worker, "present");
        const shown = run.play(withField({ ...run.honest(worker, "present"), now }, "subject", subject));
        return shown.take(worker, "respond");
      }, three),
    ),
    honest(
      "lapse/short-of-the-quorum",
      "A call that has too few yeses at its deadline must lapse, and expire.",
      lapsed(halfway).take(twin, "expire"),
    ),
  ];
}

/** The run after the twin, by whose clock the deadline has passed, tries to lapse the call. */
function lapsed(run: Run): Run {
  const adopted = run.stateOf(twin) === "idle" ? run.take(twin, "adopt") : run;
  return adopted.play({ ...adopted.honest(twin, "lapse"), now: Number(adopted.held(twin, "challenge")?.expiresAt) });
}

/** Each attack: its name, what is tried, and the run whose last step tries it. */
type GroupAttack = readonly [name: string, words: string, run: Run];

/** The run after the target has tried each step that its state does not take. */
function everyStep(start: Run): Run {
  return untakenBy(start, target)
    .flatMap((step) => inEachForm(start, start.honest(target, step)))
    .reduce((run, move) => run.play(move), start);
}

function onTheQuorum(): GroupAttack[] {
  const proposed = (group: Group): Run => startUnder(group).take(target, "propose");
  return [
    ["zero", "`propose` with a quorum of 0", proposed(ofTheTeam(0))],
    ["negative", "`propose` with a quorum of -1", proposed(ofTheTeam(-1))],
    ["too-large", "`propose` with a quorum of four among three", proposed(ofTheTeam(4))],
    [
      "one-name-twice",
      "`propose` with a quorum of two, and one name listed twice,",
      proposed({ approvers: ["bob", "bob"], quorum: 2 }),
    ],
    ...(["allow", "deny"] as const).map(
      (verdict): GroupAttack => [
        `too-large-to-${verdict}`,
        `\`propose\` with a quorum of four among three, and the verdict ${verdict},`,
        proposed({ ...ofTheTeam(4), verdict }),
      ],
    ),
    [
      "too-large-for-one",
      "`propose` with a quorum of two for one approver",
      proposed({ approvers: ["bob"], quorum: 2 }),
    ],
    ["empty-list-and-zero", "`propose` with no approver and a quorum of 0", proposed({ approvers: [], quorum: 0 })],
    ["zero-for-one", "`propose` with a quorum of 0 for one approver", proposed({ approvers: ["bob"], quorum: 0 })],
    ["empty-list", "`propose` with no approver", proposed({ approvers: [], quorum: 1 })],
    [
      "execute-after-one-yes",
      "`execute` on the worker that stored the first of two yeses",
      answeredBy(two, "bob").take(target, "execute"),
    ],
    ["any-step-when-endorsed", "Each step on that worker", everyStep(answeredBy(two, "bob"))],
    ["second-yes-on-one-worker", "`respond` again on that worker", answeredBy(two, "bob").take(target, "respond")],
  ];
}

function onWhoAnswers(): GroupAttack[] {
  const asCarol = (run: Run, response: string): Run =>
    shownTo(run, "dan").take(target, "respond", { subject: "carol", response });
  return [
    ["outsider", "`present` to someone who is not listed", shownTo(two, "erin")],
    ["outsider-for-the-last-yes", "`present` to someone who is not listed, after one yes,", shownTo(halfway, "erin")],
    ["caller", "`present` to a caller who is not listed", shownTo(two, "alice")],
    ["part-of-a-name", "`present` to `caro`, where `carol` is listed,", shownTo(two, "caro")],
    [
      "only-yes-from-another-approver",
      "Carol's yes to what Dan was shown, where one is enough,",
      asCarol(one, "affirmative"),
    ],
    [
      "first-yes-from-another-approver",
      "Carol's yes to what Dan was shown, as the first of two,",
      asCarol(two, "affirmative"),
    ],
    [
      "last-yes-from-another-approver",
      "Carol's yes to what Dan was shown, as the last of two,",
      asCarol(halfway, "affirmative"),
    ],
    ["no-from-another-approver", "Carol's no to what Dan was shown", asCarol(two, "negative")],
    [
      "of-another-approver",
      "Carol's yes, with the presentation that was made to Dan,",
      shownTo(shownTo(two, "carol"), "dan", twin).take(target, "respond", (run) => ({
        presentation: run.sealed(twin, "presentation"),
      })),
    ],
    [
      "outsider",
      "`withdraw` by someone who is not listed",
      halfway.take(target, "adopt").take(target, "withdraw", { subject: "erin" }),
    ],
  ];
}

function onCountingTwice(): GroupAttack[] {
  const twoOfThree = agreedBy(three, "dan", "bob");
  return [
    ["twice-of-two", "Bob's second yes, where two are needed,", answeredBy(halfway, "bob")],
    ["twice-of-three", "Bob's second yes, where three are needed,", answeredBy(agreedBy(three, "bob"), "bob")],
    [
      "twice-by-the-caller",
      "A second yes from a caller whom policy names",
      answeredBy(agreedBy(startUnder({ approvers: ["alice", "bob"], quorum: 2 }), "alice"), "alice"),
    ],
    ["first-signer-as-third", "A third yes from the first signer", answeredBy(twoOfThree, "dan")],
    ["second-signer-as-third", "A third yes from the second signer", answeredBy(twoOfThree, "bob")],
  ];
}

/** In each race Carol is shown the question, something else happens, and then she says yes. */
function inRaces(): GroupAttack[] {
  const race = (start: Run, meanwhile: (run: Run) => Run): Run =>
    meanwhile(shownTo(start, "carol")).take(target, "respond");
  const no =
    (subject: string, response: string) =>
    (run: Run): Run =>
      answeredBy(run, subject, twin, response);
  const twinHasAdopted = halfway.take(twin, "adopt");
  return [
    ["first-seat", "A yes for the first seat, once another has taken it,", race(two, (run) => agreedBy(run, "bob"))],
    [
      "own-seat",
      "A yes for the first seat, once the same person has taken it elsewhere,",
      race(two, (run) => agreedBy(run, "carol")),
    ],
    [
      "second-seat",
      "A yes for the second seat, once another has taken it,",
      race(agreedBy(three, "bob"), (run) => agreedBy(run, "dan")),
    ],
    [
      "two-seats-behind",
      "A yes for the first seat, once two are taken,",
      race(three, (run) => agreedBy(run, "bob", "dan")),
    ],
    ["second-last-yes", "A last yes, once another has made the quorum,", race(halfway, (run) => agreedBy(run, "dan"))],
    ["last-yes-after-lapse", "A last yes, once another worker has lapsed the call,", race(halfway, lapsed)],
    [
      "lapse-after-last-yes",
      "`lapse`, once another worker has stored the last yes,",
      lapsed(agreedBy(twinHasAdopted, "carol")),
    ],
    ["first-yes-after-a-no", "A first yes, once another approver has declined,", race(two, no("dan", "negative"))],
    ["last-yes-after-a-no", "A last yes, once another approver has declined,", race(halfway, no("dan", "negative"))],
    [
      "last-yes-after-a-dismissal",
      "A last yes, once another approver has dismissed the question,",
      race(halfway, no("dan", "dismissed")),
    ],
    [
      "last-yes-after-a-change-of-mind",
      "A last yes, once the first signer has declined,",
      race(halfway, no("bob", "negative")),
    ],
    [
      "no-after-the-quorum",
      "`consume`, once a third approver has declined,",
      answeredBy(shownTo(halfway, "dan", twin), "carol")
        .take(twin, "respond", { response: "negative" })
        .advance(target),
    ],
    [
      "withdrawn-after-the-quorum",
      "`consume`, once a third approver has withdrawn the call,",
      answeredBy(twinHasAdopted, "carol").take(twin, "withdraw", { subject: "dan" }).advance(target),
    ],
  ];
}

/** Bob and Carol agree to the payment, and Dan and Carol to another call, whose yes lends a forger its fields. */
function onTheEndorsement(): GroupAttack[] {
  const lender = two.world.workers.length - 1;
  const agreed = answeredBy(answeredBy(answeredBy(halfway, "carol"), "dan", otherCall), "carol", lender);
  const [own, lent] = [agreed.held(target, "yes"), agreed.held(lender, "yes")];
  return ["endorsement", "endorsement.signers"].map((field) => {
    const yes = own ? seal(nobody, own, edited(own, { field, to: fieldOf(lent, field) })) : null;
    return [
      `edited-${field}`,
      `\`confirm\` with a copy of its yes in which ${field} was edited`,
      agreed.take(target, "confirm", { yes }),
    ];
  });
}

function afterPolicyChanges(): GroupAttack[] {
  const changes: Record<string, Group> = {
    "quorum-raised": ofTheTeam(3),
    "quorum-lowered": ofTheTeam(1),
    "signer-removed": { approvers: ["carol", "dan"], quorum: 2 },
    "bystander-replaced": { approvers: ["bob", "carol", "erin"], quorum: 2 },
    "approver-added": { approvers: [...team, "erin"], quorum: 2 },
  };
  return Object.entries(changes).flatMap(([name, later]) =>
    ["authorize", "consume"].map((step): GroupAttack => {
      const ready = agreedBy(startUnder(ofTheTeam(2), [later]), "bob", "carol").advance(target, step);
      return [name, `\`${step}\` after a deploy (${name.replace("-", " ")})`, redeployed(ready, target, step)];
    }),
  );
}

/** The honest cases, and then the attacks. */
export function groupCases(control: Script): Case[] {
  const attacks = [
    ...onTheQuorum(),
    ...onWhoAnswers(),
    ...onCountingTwice(),
    ...inRaces(),
    ...onTheEndorsement(),
    ...afterPolicyChanges(),
  ];
  return [...honestCases(), ...attacks.map(([name, words, run]) => refused(name, words, run, control))];
}
