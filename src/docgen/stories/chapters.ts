/** The words of "The protocol in ten minutes". Each chapter is an attack, and the step that it makes necessary. */
import { type Story, stories } from "./stories.ts";

/** One attack, and its cure. */
export interface Chapter {
  readonly title: string;
  readonly story: Story;
  readonly attack: string;
  readonly cure: string;
}

/** The chapters. Each cure leaves the hole that the next attack goes through. */
export const chapters: readonly Chapter[] = [
  {
    title: "Yes to what?",
    story: stories.swap,
    attack:
      "Start with the first fault. Alice agrees to invoice 1042. Meanwhile the agent proposes 6666, which nobody is asked about, and hands that in where the approved call should go.",
    cure: "So a yes has to be *about* something. In step 1, `propose`, the Host writes the exact call into a **PolicyDecision**: who calls, which tool, which arguments, and what they may touch. The Host **retains** it, and compares whatever comes back with what it retained. Every later step does the same.",
  },
  {
    title: "Evidence that can be edited",
    story: stories.edit,
    attack:
      "Evidence travels through browsers, queues and message histories. So the attacker keeps the approved decision's identity, and edits the arguments inside it.",
    cure: "So every value carries a **binding**: an HMAC of its fields under the Host's secret. An edited value is not genuine, and nor is another Host's. Each binding also covers the one before it, so the values form a chain, and to compare the last link is to compare them all.",
  },
  {
    title: "Not asking at all",
    story: stories.direct,
    attack:
      "Most calls are harmless, and take a direct path on which nobody is asked. Why fool Alice, if a payment can go that way?",
    cure: "So the verdict is part of the decision, and each path takes only its own. A call that needs a yes goes on to step 2, `require`, and gets a **Requirement**: an obligation to ask, which nothing can turn into an allow.",
  },
  {
    title: "Terms that change afterwards",
    story: stories.terms,
    attack:
      "Alice agrees to a payment in the next few minutes. The permission that is then issued in her name lasts a day.",
    cure: "So the terms come first. Step 3, `freeze`, fixes the identity and lifetime of the one Authorization that a yes can lead to, in a **ProspectiveAuthorization**, before anyone is asked. Step 9 can issue that Authorization and no other.",
  },
  {
    title: "A question with no end",
    story: stories.late,
    attack:
      "A prompt sits in a forgotten tab. Someone presses Yes when its moment has passed. Here the deadline is second 600.",
    cure: "So step 4, `challenge`, stores one **Challenge** for the call, with a deadline. Every interval in the protocol is valid at its start and expired at its end, so second 600 is already too late.",
  },
  {
    title: "The screen shows something else",
    story: stories.display,
    attack:
      "Now the call cannot change, but what Alice *sees* can. The question is about 6666; the screen shows 1042. She reads with care, and agrees.",
    cure: "So the Challenge binds the **PresentationFacts**: everything that must be shown. In step 5, `present`, the Presenter reports what it really showed, to whom, and whether in full. Only a match yields **PresentationEvidence**.",
  },
  {
    title: "Whose yes?",
    story: stories.impostor,
    attack: "The prompt appears in a group chat, and Bob presses the button.",
    cure: "So the decision names its approvers, here Alice alone, and step 6, `respond`, takes an answer only from the one who was shown the question, in that tenant, for that conversation. Bob's attempt changes nothing: Alice's question stays open.",
  },
  {
    title: "A yes that nobody gave",
    story: stories.blank,
    attack: "The answer comes back blank. It is not a no, so lenient code takes it for a yes.",
    cure: "So only the exact response `affirmative` yields **AuthorityEvidence**, and only through the Host's Confirmation Authority. Silence is not a yes, nor is a closed window, nor a login.",
  },
  {
    title: "A yes kept for later",
    story: stories.hoard,
    attack:
      "This yes is real, and was given in time. It is good until second 120. The attacker sits on it until it suits them.",
    cure: "So a yes is evidence, never permission. Step 7, `confirm`, joins it to its presentation in an **Artifact**. Step 8, `qualify`, checks that all of it still holds *now*, and yields an **Eligibility**. Only then does step 9, `authorize`, issue an **Authorization**, which is short-lived too.",
  },
  {
    title: "More than was agreed",
    story: stories.scope,
    attack: "The Authorization is sound, but the executor is handed a wider scope than the one that Alice saw.",
    cure: "So step 10, `bind`, ties the Authorization to its call's Consumption ID, and step 11, `validate`, compares it and the executor's scope with what the Host retained. Validation changes nothing and can be repeated, so it cannot stop a second use.",
  },
  {
    title: "Twice",
    story: stories.twice,
    attack:
      "This is the naive gate's second fault. A retry, a double click or a queue gives the same valid Authorization to two workers. Each checks it, and each is right.",
    cure: "No check of a value can stop that. So step 12, `consume`, **claims** the call's `end`: a slot in the store that only one worker can ever fill. Only the winner gets the **Permit** to execute. A decline, a withdrawal and an expiry claim that same slot, which is why a no is final.",
  },
  {
    title: "The world has moved",
    story: stories.revoked,
    attack:
      "Everything was in order when Alice agreed. Then policy changes to forbid the payment, an instant before it runs.",
    cure: "So the decision holds snapshots of the tool's definition and of policy, and `consume` reads both again. If either has changed, the yes is void.",
  },
];
