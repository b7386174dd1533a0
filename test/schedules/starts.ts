/** The states from which requests race, each with the requests that can matter there. */
import { grace, grantTtl, type Policy, type Request, toolTimeout, ttl } from "./requests.ts";

export interface Start {
  readonly name: string;
  readonly policy: Policy;
  /** How many calls the tool's grant allows, if it offers one. */
  readonly grantUses?: number;
  /** What has happened, in order, and how many seconds have passed since. */
  readonly after: readonly Request[];
  readonly wait?: number;
  /** Any three of these race. The first four matter most, and race in the costliest families too. */
  readonly main: readonly Request[];
  /** These join them in races of two. */
  readonly more: readonly Request[];
}

const bob: Policy = { verdict: "confirm", approvers: ["bob"], quorum: 1 };
const twoOfThree: Policy = { verdict: "confirm", approvers: ["bob", "carol", "dan"], quorum: 2, yesTtl: 60 };

const dispatch: Request = { does: "dispatch" };
const check: Request = { does: "check" };
const resume: Request = { does: "resume" };
const history: Request = { does: "history" };
const calls: Request = { does: "calls" };
const grants: Request = { does: "grants" };
const revoke: Request = { does: "revoke" };
const pending: Request = { does: "pending", by: "bob" };
const withdraw: Request = { does: "withdraw", by: "alice" };
/** A second later, so that it prunes what the others have just finished. */
const prune: Request = { does: "prune", ahead: 1 };
const yes = (by = "bob", more = {}): Request => ({ does: "yes", by, ...more });
const no = (by = "bob", more = {}): Request => ({ does: "no", by, ...more });
const edit = (cents = 10, more = {}): Request => ({ does: "edit", by: "bob", cents, ...more });
const resolve = (outcome: Request["outcome"]): Request => ({ does: "resolve", by: "frank", outcome });
const slow: Request = { does: "dispatch", tool: "outlasts its time" };
const fatal: Request = { does: "dispatch", tool: "loses its worker" };
const second: Request = { does: "dispatch", call: "second" };
const third: Request = { does: "dispatch", call: "third" };
const [ofEdit, ofSecond] = [{ call: "edit" }, { call: "second" }] as const;
const always = { grant: true };

const readers: Request[] = [history, calls, pending, { does: "find" }, { does: "prompt" }];
const deploys: Request[] = [
  { does: "dispatch", on: "policy allows" },
  { does: "dispatch", on: "policy denies" },
  { does: "dispatch", on: "another approver" },
  { does: "dispatch", on: "an extension objects" },
  { does: "dispatch", on: "the resource changed" },
  { does: "dispatch", on: "another description" },
  { does: "history", on: "another description" },
  { does: "pending", by: "bob", on: "another description" },
  { does: "dispatch", on: "another secret" },
  { does: "prune", on: "another secret", ahead: 1 },
];
const otherAnswers: Request[] = [{ does: "dismiss", by: "bob", reason: "later" }, { does: "withdraw" }, edit(-1)];

const asked = [dispatch];
const affirmed = [dispatch, yes()];
const granted = [dispatch, yes("bob", always), dispatch];

export const starts: readonly Start[] = [
  {
    name: "a new call",
    policy: bob,
    after: [],
    main: [dispatch, check, prune, deploys[0], deploys[1]],
    more: [calls, pending, { does: "find" }, { does: "prompt" }, deploys[2], deploys[3]],
  },
  {
    name: "a new call that is allowed",
    policy: "allow",
    after: [],
    main: [dispatch, check, prune],
    more: [slow, calls],
  },
  {
    name: "an allowed call that was only checked",
    policy: "allow",
    after: [check],
    main: [dispatch, resume, withdraw, prune],
    more: [check, history, calls, ...deploys],
  },
  {
    name: "an allowed call in its last second",
    policy: "allow",
    after: [check],
    wait: ttl + grace - 1,
    main: [dispatch, withdraw, prune],
    more: [check, resume, history, calls],
  },
  {
    name: "an open question",
    policy: bob,
    after: asked,
    main: [dispatch, yes(), no(), edit(), withdraw, check, prune],
    more: [resume, edit(20), edit(10, { on: "policy denies" }), ...otherAnswers, ...readers, ...deploys],
  },
  {
    name: "a question in its last second",
    policy: bob,
    after: asked,
    wait: ttl - 1,
    main: [dispatch, yes(), no(), prune, withdraw, edit()],
    more: [check, resume, ...readers, deploys.at(-1)],
  },
  {
    name: "a question that has lapsed, and has no end",
    policy: bob,
    after: [dispatch, { does: "prune", ahead: ttl, diesAfter: "answer" }],
    wait: ttl - 1,
    main: [dispatch, yes(), no(), prune],
    more: [withdraw, edit(), ...readers],
  },
  {
    name: "a yes",
    policy: bob,
    after: affirmed,
    main: [dispatch, resume, no(), edit(), withdraw, check, prune],
    more: [yes(), slow, ...otherAnswers, ...readers, ...deploys],
  },
  {
    name: "a yes in its last second",
    policy: bob,
    after: affirmed,
    wait: ttl + grace - 1,
    main: [dispatch, no(), withdraw, prune],
    more: [check, resume, yes(), edit(), history, calls, deploys.at(-1)],
  },
  {
    name: "a yes for a slow tool",
    policy: bob,
    after: affirmed,
    main: [slow, resolve("failed"), { does: "history", ahead: toolTimeout + 1 }, prune],
    more: [dispatch, resolve("succeeded"), { does: "dispatch", ahead: toolTimeout + 1 }, calls],
  },
  {
    name: "a tool whose worker died, in its last second",
    policy: bob,
    after: [...affirmed, fatal],
    wait: toolTimeout,
    main: [dispatch, history, resolve("failed"), prune],
    more: [check, resume, yes(), no(), calls, deploys.at(-1)],
  },
  {
    name: "an unknown outcome",
    policy: bob,
    after: [...affirmed, fatal, { does: "history", ahead: 2 * toolTimeout }],
    wait: 2 * toolTimeout,
    main: [dispatch, resolve("failed"), resolve("succeeded"), prune],
    more: [resume, no(), history, calls],
  },
  {
    name: "a call that has run",
    policy: bob,
    after: [...affirmed, dispatch],
    main: [dispatch, yes(), no(), prune],
    more: [resume, withdraw, edit(), resolve("failed"), ...readers, ...deploys],
  },
  {
    name: "a call that was declined",
    policy: bob,
    after: [dispatch, no("bob", { reason: "too much" })],
    main: [dispatch, yes(), no(), prune],
    more: [resume, withdraw, edit(), ...readers, deploys[0]],
  },
  {
    name: "a question for two of three",
    policy: twoOfThree,
    after: asked,
    main: [yes(), yes("carol"), yes("dan"), no("dan"), dispatch, withdraw, edit()],
    more: [no(), prune, ...readers],
  },
  {
    name: "one yes of two",
    policy: twoOfThree,
    after: [dispatch, yes()],
    main: [resume, yes("carol"), yes("dan"), no(), yes(), edit(), prune],
    more: [dispatch, withdraw, ...readers, ...deploys],
  },
  {
    name: "a question for two of three in its last second",
    policy: twoOfThree,
    after: asked,
    wait: ttl - 1,
    main: [yes(), yes("carol"), no("dan"), prune],
    more: [dispatch, edit(), ...readers],
  },
  {
    name: "one yes of two in the last second",
    policy: twoOfThree,
    after: [dispatch, yes()],
    wait: ttl - 1,
    main: [dispatch, yes("carol"), no("dan"), prune, yes("dan")],
    more: [yes(), edit(), ...readers],
  },
  {
    name: "two yeses in their last second",
    policy: twoOfThree,
    after: [dispatch, yes(), yes("carol")],
    wait: 59,
    main: [resume, yes("dan"), no("dan"), prune],
    more: [dispatch, yes(), edit(), history, calls],
  },
  {
    name: "an edit",
    policy: bob,
    after: [dispatch, edit()],
    main: [dispatch, yes("bob", ofEdit), no("bob", ofEdit), yes(), prune],
    more: [resume, { ...resume, ...ofEdit }, edit(), edit(20), no(), withdraw, ...readers, deploys[0], deploys[1]],
  },
  {
    name: "an edit with its yes",
    policy: bob,
    after: [dispatch, edit(), yes("bob", ofEdit)],
    main: [dispatch, { ...resume, ...ofEdit }, no("bob", ofEdit), prune],
    more: [resume, check, edit(), ...readers],
  },
  {
    name: "an edit that was stored, and not proposed",
    policy: bob,
    after: [dispatch, edit(10, { diesAfter: "edit" })],
    main: [dispatch, edit(), edit(20), prune],
    more: [check, resume, yes(), ...readers, deploys[0], deploys[1]],
  },
  {
    name: "a question that offers a grant",
    policy: bob,
    grantUses: 1,
    after: asked,
    main: [yes("bob", always), no(), second, withdraw],
    more: [dispatch, yes(), edit(), grants, prune],
  },
  {
    name: "one yes of two that asks for a grant",
    policy: twoOfThree,
    grantUses: 1,
    after: [dispatch, yes("bob", always)],
    main: [yes("carol", always), yes("dan"), no("dan"), second],
    more: [yes("bob", always), grants],
  },
  {
    name: "a grant with one use",
    policy: bob,
    grantUses: 1,
    after: granted,
    main: [second, third, revoke],
    more: [
      { ...check, ...ofSecond },
      { ...second, on: "policy denies" },
      { ...second, on: "another approver" },
      grants,
      prune,
    ],
  },
  {
    name: "a grant with two uses, beside an older question",
    policy: bob,
    grantUses: 2,
    after: [dispatch, second, yes("bob", always)],
    main: [third, no("bob", ofSecond), no(), revoke],
    more: [
      second,
      dispatch,
      yes("bob", { ...ofSecond, ...always }),
      withdraw,
      no("bob", { ...ofSecond, ahead: ttl }),
      grants,
    ],
  },
  {
    name: "a call under a grant in the grant's last second",
    policy: bob,
    grantUses: 2,
    after: [...granted, { ...check, ...ofSecond, ahead: grantTtl - 1 }],
    wait: grantTtl - 1,
    main: [second, revoke, prune],
    more: [third, { ...resume, ...ofSecond }, { ...withdraw, ...ofSecond }, grants],
  },
];
