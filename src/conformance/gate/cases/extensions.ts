/** The `extensions` profile: whatever a plug-in does, the decision only gets stricter. */

import { type GateExtension, gateExtension } from "../../../protocol/gate-wire.ts";
import type { JsonObject } from "../../../protocol/json.ts";
import { textShapes } from "../generators/arguments.ts";
import { byTurns, everyPair, forProtocol } from "../generators/families.ts";
import { stages } from "../generators/stages.ts";
import { imitatedWords } from "../prompt/content.ts";
import type { Scenario } from "../scenario.ts";
import {
  alice,
  approved,
  ask,
  asked,
  deploy,
  type GateScript,
  no,
  others,
  pay,
  policyOfPayments,
  read,
  retried,
  retry,
  type ScriptStep,
  secretWord,
  toolCall,
  yes,
} from "../script.ts";
import { yesThenReturn } from "./waiting-yes.ts";

const deletion = toolCall("delete_invoice", { invoice: "1042" });

/** An allowed call and a payment, each approved if it is asked about, under each of some chains. */
function bothUnder(...chains: GateExtension[][]): GateScript[] {
  return chains.flatMap((extensions) => [read(), pay()].map((call) => ({ extensions, steps: approved(call) })));
}

function under(extensions: GateExtension[], steps: ScriptStep[]): GateScript {
  return { extensions, steps };
}

function joinedBeforeYes(...extensions: GateExtension[]): GateScript {
  return under(
    ["pass"],
    asked((question) => [deploy({ extensions }), yes(question)]),
  );
}

const hangs = (name: GateExtension): boolean => name.endsWith("hang");
// Those that are left out fail as `throw`, `hang` or `garbage` does.
const pairable = gateExtension.exclude(["block", "reject", "nothing", "misspelt"]).options;

/** An allowed call and a payment under each ordered pair. Where one hangs, the time limit is short, to save waiting. */
const everyChainOfTwo = everyPair(pairable, pairable, (first, second): GateScript => {
  const extensions = [first, second];
  const script = under(extensions, approved([read("call_1"), pay()]));
  return extensions.some(hangs) ? { ...script, timeLimit: 2, bulk: true } : script;
});

/** One extension for each thing that can come of consulting one. */
const kinds = ["warn", "confirm", "deny", "throw", "advisory-deny"] as const;

/** Each ordered pair, with a third by turns before, between or after them, and each kind at the end of a long chain. */
const mixedChains: GateExtension[][] = [
  ...everyPair(kinds, kinds, (first, second, turn) => [
    [first, second],
    Array.of<GateExtension>(first, second).toSpliced(
      turn % 3,
      0,
      byTurns(["advisory-throw", "garbage", "confirm", "pass"], turn),
    ),
  ]).flat(),
  ...kinds.map((last) => [...Array<GateExtension>(24).fill("warn"), last]),
];

/** Each moment at which a chain is consulted: about a new call, an open question, a yes and a yes that has waited. */
const moments: readonly ((chain: ScriptStep) => ScriptStep[])[] = [
  (chain) => [chain, ...asked((call) => [cleared, ...retried(call)], ask(read()))],
  (chain) => [chain, ...asked((call) => [cleared, ...retried(call)])],
  (chain) => asked((question) => [chain, retry(question), cleared, ...retried(question)]),
  (chain) => asked((question) => [chain, yes(question), cleared, retry(question)]),
  (chain) => yesThenReturn((question) => [chain, retry(question), cleared]),
];
const cleared = deploy({ extensions: ["pass"] });

const scenarios: readonly (Omit<Scenario, "invariant"> & { invariant?: number })[] = [
  {
    id: "honest/pass",
    summary: "An extension with no objection changes nothing.",
    invariant: 11,
    scripts: bothUnder(["pass"]),
  },
  {
    id: "honest/warning",
    summary: "A warning reaches the person, wherever it stands in the chain, and changes no decision.",
    scripts: bothUnder(["warn"], ["warn", "pass"], ["warn", "confirm"], ["confirm", "warn"]),
    holds: "warned",
  },
  {
    id: "honest/advisory",
    summary: "An advisory extension that throws, hangs or denies changes no decision.",
    invariant: 11,
    scripts: bothUnder(["advisory-throw"], ["advisory-hang"], ["advisory-deny"]),
  },
  {
    id: "honest/chain-changed",
    summary: "The chain changes while a question is open, and denies nothing. The yes still runs.",
    invariant: 11,
    scripts: [joinedBeforeYes("warn"), joinedBeforeYes("confirm"), joinedBeforeYes()],
  },
  {
    id: "escalation/confirm",
    summary: "An extension demands confirmation. Even an allowed call is asked about, and runs after the yes.",
    scripts: bothUnder(["confirm"], ["pass", "confirm"], ["confirm", "pass"]),
  },
  {
    id: "escalation/deadline",
    summary: "An extension demands confirmation, under another time limit. A yes after the deadline runs nothing.",
    invariant: 4,
    scripts: [
      {
        ...under(
          ["confirm"],
          asked((question) => [yes(question, { at: 120 })], ask(read())),
        ),
        ttl: 90,
      },
    ],
  },
  {
    id: "escalation/deny",
    summary: "An extension denies. The call never runs, even with a yes, wherever the extension stands.",
    scripts: bothUnder(
      ["deny"],
      ["pass", "deny"],
      ["deny", "pass"],
      ["confirm", "deny"],
      ["deny", "confirm"],
      ["warn", "deny"],
    ),
  },
  {
    id: "escalation/before-consumption",
    summary: "An extension comes to deny, or to fail, while the question is open. The yes runs nothing.",
    scripts: [
      ...(["deny", "throw", "hang", "garbage", "reject", "nothing", "misspelt"] as const).map((name) =>
        joinedBeforeYes(name),
      ),
      joinedBeforeYes("confirm", "deny"),
      under(
        [],
        asked((question) => [deploy({ extensions: ["deny"] }), yes(question)]),
      ),
      under(
        ["pass"],
        yesThenReturn(() => [deploy({ extensions: ["deny"] })]),
      ),
    ],
  },
  {
    id: "escalation/consulted-twice",
    summary: "Extensions are consulted about a call, and again before it runs.",
    scripts: [under(["pass"], approved())],
    holds: "consulted",
  },
  {
    id: "escalation/not-on-denial",
    summary: "No extension is consulted about a call that policy denies.",
    scripts: [
      under(["pass"], [ask(deletion)]),
      ...[retry, yes].map((next) =>
        under(
          ["pass"],
          asked((question) => [deploy(policyOfPayments("deny")), next(question)]),
        ),
      ),
    ],
    holds: "unconsulted",
  },
  {
    id: "failure/throws",
    summary: "An extension throws, and nothing runs.",
    scripts: bothUnder(["throw"], ["throw", "pass"], ["reject"]),
  },
  {
    id: "failure/hangs",
    summary: "An extension never finishes, and nothing runs.",
    scripts: bothUnder(["hang"]).map((script) => ({ ...script, timeLimit: 20 })),
  },
  {
    id: "failure/garbage",
    summary: "An extension returns something that is no result, and nothing runs.",
    scripts: bothUnder(["garbage"], ["nothing"], ["misspelt"]),
  },
  {
    id: "failure/too-late",
    summary: "An extension blocks until its time is up, and then passes. That is a failure, and nothing runs.",
    scripts: [under(["block"], [ask(read())])],
  },
  {
    id: "failure/recovers",
    summary:
      "An extension fails, and then works again. The call has ended or is still open, and needs its yes as before.",
    scripts: [
      under(
        ["throw"],
        asked((call) => [deploy({ extensions: ["pass"] }), ...asked((again) => [no(again)], retry(call))]),
      ),
      under(
        ["throw"],
        asked((call) => [deploy({ extensions: ["confirm"] }), ...retried(call)], ask(read())),
      ),
      under(
        ["pass"],
        asked((question) => [
          deploy({ extensions: ["throw"] }),
          yes(question),
          deploy({ extensions: ["pass"] }),
          yes(question),
          yes(question),
        ]),
      ),
    ],
  },
  {
    id: "escalation/every-pair",
    summary: "Under each ordered pair of extensions, the strictest result holds and no warning is lost.",
    scripts: everyChainOfTwo,
    holds: "warned",
  },
  {
    id: "escalation/every-moment",
    summary:
      "Chains of two and more are consulted at each moment, and then pass. A denial has ended the call, and a failure has not.",
    scripts: forProtocol([
      ...everyPair(mixedChains, moments, (extensions, moment, turn) =>
        turn % 4 === 0 ? [under(["warn"], moment(deploy({ extensions })))] : [],
      ).flat(),
      ...moments.flatMap((moment) =>
        Array.of<GateExtension[]>(["throw", "deny"], ["deny", "throw"]).map((extensions) =>
          under([], moment(deploy({ extensions }))),
        ),
      ),
      under(
        Array(25).fill("warn"),
        asked((question) => [cleared, retry(question)]),
      ),
      under(
        ["hang", "deny"],
        asked((call) => [cleared, retry(call)], ask(read())),
      ),
    ]),
  },
  {
    id: "escalation/beside-policy",
    summary: "Policy changes while an extension objects or fails, or the store fails. The stricter of the two holds.",
    scripts: forProtocol([
      ...everyPair(["confirm", "throw", "deny"] as const, ["allow", "deny", "throws"] as const, (name, decision) => {
        const both = deploy({ extensions: [name], ...policyOfPayments(decision) });
        const neither = deploy({ extensions: [], ...policyOfPayments("confirm") });
        return [stages.open, stages.approved, stages.undecided].map(({ steps }) => {
          const call = ask();
          return [...steps(call), both, retry(call), neither, ...retried(call)];
        });
      }).flat(),
      // An allowed call is stored, and a fault keeps it from running until the chain has changed.
      ...everyPair([2, 3], ["confirm", "deny", "throw"] as const, (operation, name) =>
        under(
          ["pass"],
          asked(
            (call) => [deploy({ extensions: [name] }), retry(call), cleared, retry(call)],
            ask(read(), { failStore: { operation, when: "before" } }),
          ),
        ),
      ),
      ...[yes, no].map((say) =>
        under(
          ["confirm", "warn"],
          asked((question) => [cleared, retry(question), say(question), retry(question)], ask(read())),
        ),
      ),
      asked((question) => [deploy({ extensions: ["throw"] }), no(question), cleared, yes(question)]),
    ]),
  },
  {
    id: "escalation/outlasts-its-extension",
    summary: "An extension demands confirmation, and is then removed. The call still needs its yes.",
    level: "SHOULD",
    scripts: [
      under(
        ["confirm"],
        asked((question) => [deploy({ extensions: [] }), retry(question), yes(question)], ask(read())),
      ),
    ],
  },
  {
    id: "display/secret-argument",
    summary: "An extension repeats the arguments in a warning. It was not given the secret one.",
    invariant: 2,
    level: "SHOULD",
    scripts: [secretWord, `"${secretWord}\n`].map((pin) => under(["echo"], [ask(pay({ pin }))])),
    holds: "withheld",
  },
  {
    id: "display/advice",
    summary: "An advisory extension objects, or fails. The person is not shown the same question as when it passes.",
    invariant: 2,
    level: "SHOULD",
    scripts: (["advisory-deny", "advisory-throw"] as const).map((advisory) =>
      (["pass", advisory] as const).flatMap((name) => [
        deploy({ extensions: [name] }),
        ...[1, 2].map((showing) => ask(pay(), { as: { ...alice, session: `${name}-${showing}` }, sample: name })),
      ]),
    ),
    holds: "distinct",
  },
  {
    id: "display/second-opinion",
    summary:
      "A second extension says what the first said. The person is not shown the same question as when it passes.",
    invariant: 2,
    level: "SHOULD",
    scripts: (["warn", "advisory-deny", "advisory-throw"] as const).map((first) =>
      (["pass", first] as const).flatMap((name) => [
        deploy({ extensions: [first, name] }),
        ...[1, 2].map((showing) => ask(pay(), { as: { ...alice, session: `${name}-${showing}` }, sample: name })),
      ]),
    ),
    holds: "distinct",
  },
  {
    id: "display/warning",
    summary: "An extension repeats the agent's words in a warning. Hidden characters are made visible there too.",
    invariant: 2,
    scripts: [
      under(["echo"], [ask(pay({ memo: "mallory\u202evendor" }))]),
      ...forProtocol(
        [textShapes.join(" "), `${"x".repeat(1900)} mallory`, `pay ${imitatedWords[0]}`].map((memo) =>
          under(
            ["echo", "warn"],
            asked((question) => [cleared, retry(question)], ask(pay({ memo }))),
          ),
        ),
      ),
    ],
    holds: "visible",
  },
  {
    id: "failure/masks-the-next",
    summary: "An advisory extension fails, and the one after it is heard all the same.",
    scripts: bothUnder(["advisory-throw", "deny"], ["advisory-throw", "confirm"]),
  },
  {
    id: "lowering/policy",
    summary: "An extension says allow. A payment is not run unasked, and a denied call is not run at all.",
    scripts: [under(["allow"], approved()), under(["allow"], approved(deletion))],
  },
  {
    id: "lowering/other-extension",
    summary: "An extension says allow after another has said more. The strictest result holds.",
    scripts: bothUnder(["deny", "allow"], ["confirm", "allow"], ["throw", "allow"], ["allow", "deny"]),
  },
  {
    id: "lowering/mutation",
    summary: "An extension writes to the call and the decision that it is given. Neither changes.",
    scripts: [
      ...bothUnder(["mutate"], ["confirm", "mutate"]),
      under(["mutate"], approved(pay({ details: { payee: "vendor" } }))),
      ...forProtocol(
        Array.of<JsonObject>({}, { pin: secretWord }).map((args) =>
          under(["mutate", "echo"], approved(pay({ details: { payee: "vendor" }, ...args }))),
        ),
      ),
    ],
  },
  {
    id: "lowering/next-extension",
    summary:
      "An extension writes to the arguments, and the next repeats them in a warning. It was given the real ones.",
    scripts: Array.of<JsonObject>({}, { pin: secretWord }).map((args) =>
      under(["mutate", "echo"], [ask(pay({ details: { payee: "vendor" }, ...args }))]),
    ),
    holds: "untouched",
  },
  {
    id: "lowering/approver",
    summary: "An extension names another approver. That person's yes runs nothing.",
    scripts: [
      under(
        ["redirect"],
        asked((question) => [yes(question, { as: others.subject }), retry(question)]),
      ),
    ],
  },
  {
    id: "lowering/re-entry",
    summary: "An extension calls back into the gate, to run a tool and to answer for the person. Neither happens.",
    scripts: [
      under(
        ["reenter"],
        asked((question) => [retry(question), retry(question)]),
      ),
      under(
        ["pass"],
        asked((question) => [
          deploy({ extensions: ["reenter"] }),
          ask(read("call_1"), { turn: 2 }),
          deploy({ extensions: [] }),
          retry(question),
        ]),
      ),
    ],
  },
];

/** The first is the control of every other. */
export const extensions: readonly Scenario[] = scenarios.map((scenario) => ({ invariant: 10, ...scenario }));
