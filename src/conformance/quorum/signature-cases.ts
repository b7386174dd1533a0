/** The cases in which each yes must be signed. The Authority reports a perfect yes in all of them. */
import { seal } from "../../../models/attacker.ts";
import type { Values } from "../../../models/language/evaluate.ts";
import type { Run } from "../../../models/run.ts";
import { isComposite, nobody, type Value } from "../../../models/values.ts";
import type { Case, Script } from "../case.ts";
import { neighbours, target, twin } from "../lifecycle/variants.ts";
import { signatureOn } from "../lifecycle/variations/kinds.ts";
import { spareWorker } from "../lifecycle/workers.ts";
import { honest, refused } from "./case.ts";
import { agreedBy, answeredBy, ofTheTeam, redeployed, shownTo, startUnder } from "./team.ts";

const signedBy = (quorum: number): Run => startUnder({ ...ofTheTeam(quorum), signed: true });

const otherCall = neighbours.get("key") ?? twin;

/** The run after Dan's yes, whose signature is missing, or differs from his true one. */
function danAgrees(before: Run, change: Values | null): Run {
  const run = shownTo(before, "dan");
  const signature = run.honest(target, "respond").submitted.signature ?? unaskedSignature(run);
  return run.take(target, "respond", {
    signature: change && isComposite(signature) ? { ...signature, ...change } : null,
  });
}

/** Dan's true signature on a question that demands none. */
function unaskedSignature(run: Run): Value {
  const { signature } = shownTo(signedBy(1), "dan").honest(target, "respond").submitted;
  return isComposite(signature) ? { ...signature, facts: run.held(target, "facts") ?? null } : null;
}

function attacksOn(place: string, before: Run, control: Script, isDemanded = true): Case[] {
  const asked = before.advance(otherCall, "present");
  const attacks: readonly (readonly [name: string, words: string, run: Run])[] = [
    ...(isDemanded ? [["none", "with no signature", danAgrees(before, null)] as const] : []),
    ["colleagues-key", "signed with a key that is enrolled for Carol", danAgrees(before, { keyHolder: "carol" })],
    [
      "other-call",
      "with his signature on another call",
      danAgrees(asked, { facts: asked.held(otherCall, "facts") ?? null }),
    ],
    ["other-name", "with his signature on a statement that names Carol", danAgrees(before, { subject: "carol" })],
    ["signed-no", "with his signature on a no", danAgrees(before, { response: "negative" })],
  ];
  return attacks.map(([name, words, run]) =>
    refused(`${name}.${place}-yes`, `Dan's ${place} yes, ${words},`, run, control),
  );
}

/** The rules that read the earlier yeses or the store hold of a signed yes as of any other, asked for or not. */
function againstEarlierYeses(control: Script): Case[] {
  const signings = {
    demanded: signedBy,
    freely: (quorum: number) => startUnder(ofTheTeam(quorum), [{ ...ofTheTeam(1), signed: true }]),
  };
  return Object.entries(signings).flatMap(([how, under]) =>
    Object.entries({ last: under(2), second: under(3) }).flatMap(([place, start]) => {
      const signs = (run: Run, worker: number, key: string): Run =>
        run.take(worker, "respond", { signature: signatureOn({ run, move: run.honest(worker, "respond") }, key) });
      const agrees = (run: Run, subject: string): Run =>
        signs(shownTo(run, subject, spareWorker(run)), spareWorker(run), `${subject}'s key`);
      const halfway = agrees(start, "bob");
      const attacks = [
        ["another-key", "from the first signer, who has another key", shownTo(halfway, "bob")],
        ["race", "once another worker has stored one", agrees(shownTo(halfway, "dan"), "carol")],
      ] as const;
      return attacks.map(([name, words, run]) =>
        refused(
          `${name}.${place}-yes.${how}`,
          `A signed ${place} yes, ${words},`,
          signs(run, target, "spare key"),
          control,
        ),
      );
    }),
  );
}

/** Dan signs the payment and Bob another call, whose yes lends a forger its key. */
function withEditedKey(): Run {
  const run = answeredBy(danAgrees(signedBy(1), { key: "key-2" }), "bob", otherCall);
  const own = run.held(target, "yes");
  const yes = own ? seal(nobody, own, { ...own, key: run.held(otherCall, "yes")?.key ?? null }) : null;
  return run.take(target, "confirm", { yes });
}

/** The honest cases, and then the attacks. */
export function signatureCases(control: Script): Case[] {
  const halfway = agreedBy(signedBy(2), "bob");
  const twoOfThree = agreedBy(signedBy(3), "bob", "carol");
  const demandedLater = startUnder(ofTheTeam(1), [{ ...ofTheTeam(1), signed: true }]);
  const stale = redeployed(agreedBy(demandedLater, "bob").advance(target, "consume"), target, "consume");
  return [
    ...[1, 2, 3].map((quorum) =>
      honest(`respond/${quorum}-of-three`, `${quorum} of three signed yeses must be enough.`, signedBy(quorum)),
    ),
    honest(
      "respond/single-approver",
      "A single approver's signed yes must be enough.",
      startUnder({ approvers: ["bob"], quorum: 1, signed: true }),
    ),
    honest(
      "respond/unsigned-no",
      "A no must need no signature.",
      shownTo(halfway, "dan").take(target, "respond", { response: "negative", signature: null }),
    ),
    ...attacksOn("only", signedBy(1), control),
    ...attacksOn("first", signedBy(2), control),
    ...attacksOn("last", halfway, control),
    honest(
      "respond/not-demanded",
      "A true signature that policy did not demand must do no harm.",
      danAgrees(demandedLater, {}),
    ),
    ...attacksOn("freely-signed", demandedLater, control, false),
    refused("last-yes", "A last yes, signed with the key of the first,", danAgrees(halfway, { key: "key-1" }), control),
    refused(
      "second-yes",
      "The second of three yeses, signed with the key of the first,",
      danAgrees(agreedBy(signedBy(3), "bob"), { key: "key-1" }),
      control,
    ),
    refused(
      "third-yes",
      "The third of three yeses, signed with the key of the first,",
      danAgrees(twoOfThree, { key: "key-1" }),
      control,
    ),
    ...againstEarlierYeses(control),
    refused("edited-key", "`confirm` with a copy of its yes in which key was edited", withEditedKey(), control),
    refused("signatures-demanded", "`consume` on an unsigned yes, once policy demands signatures,", stale, control),
  ];
}
