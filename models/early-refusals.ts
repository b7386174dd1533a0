/**
 * Why each rule that no invariant needs is kept all the same.
 * The search decides which rules these are, and a test keeps this list equal to its finding.
 */

const repeatedAtConsumption = (snapshot: string): string =>
  `It keeps the Host from issuing an Authorization that it knows to be stale. \`consume.${snapshot}\` repeats the check at the last moment, so a stale call could not run anyway.`;

/** The reason for each early refusal, by its rule's id. */
export const earlyRefusals: Readonly<Record<string, string>> = {
  "require.verdict":
    "It keeps the step safe on its own, in an implementation whose steps are functions with no statechart around them. Here the chart and the two rules on the decision already ensure it.",
  "challenge.unclaimed":
    "It spares a person a question about a call that is over. `respond.unclaimed` would refuse their answer.",
  "confirm.lifetime":
    "It reports the Host's mistake at once. An Artifact that has expired when it is made would never qualify, and a worker can start again from the stored yes.",
  "authorize.registry": repeatedAtConsumption("registry"),
  "authorize.policy": repeatedAtConsumption("policy"),
  "authorizeDirect.verdict":
    "It keeps the step safe on its own: handing it a decision that demands confirmation is a common mistake. Here the chart and the two rules on the decision already ensure it.",
  "authorizeDirect.lifetime":
    "It reports the Host's mistake at once. An Authorization that has expired when it is issued would never validate, and a worker can start again from the stored decision.",
  "authorizeDirect.registry": repeatedAtConsumption("registry"),
  "authorizeDirect.policy": repeatedAtConsumption("policy"),
};
