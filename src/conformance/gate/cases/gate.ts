/** The cases of the `gate` profile, in the order in which they run. A control comes before the cases that name it. */
import type { Scenario } from "../scenario.ts";
import { boundEvidenceCases } from "./bound-evidence.ts";
import { deployCases } from "./deploys.ts";
import { displayCases } from "./display.ts";
import { expiryAndStalenessCases } from "./expiry-and-staleness.ts";
import { honestCases } from "./honest.ts";
import { nearMissCases } from "./near-misses.ts";
import { oldAnswerCases } from "./old-answers.ts";
import { outcomeCases } from "./outcomes.ts";
import { policyCases } from "./policy.ts";
import { promptCases } from "./prompts.ts";
import { replayCases } from "./replay.ts";
import { stageCases } from "./stages.ts";
import { storeCases } from "./store.ts";
import { trafficCases } from "./traffic.ts";
import { waitingYesCases } from "./waiting-yes.ts";

/** The first is the control of every case that names no other. */
export const gateCases: readonly Scenario[] = [
  honestCases,
  outcomeCases,
  boundEvidenceCases,
  displayCases,
  replayCases,
  expiryAndStalenessCases,
  policyCases,
  nearMissCases,
  deployCases,
  oldAnswerCases,
  waitingYesCases,
  stageCases,
  promptCases,
  storeCases,
  trafficCases,
].flat();
