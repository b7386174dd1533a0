/** The black-box profiles, which judge any approval gate. spec/gate-profile.md is their normative text. */

import {
  gateAnswerReply,
  gateCallReply,
  gateEffect,
  gateRecordsReply,
  gateRequest,
  gateResetReply,
} from "../../protocol/gate-wire.ts";
import { gateAttacks } from "../attacks/index.ts";
import type { Case, Profile } from "../case.ts";
import { durable } from "./cases/durable.ts";
import { extensions } from "./cases/extensions.ts";
import { gateCases } from "./cases/gate.ts";
import { mixedSequences } from "./mixed-sequences.ts";
import type { GateProfile } from "./requests.ts";
import { casesOf, type Scenario } from "./scenario.ts";

const schemas = {
  "gate-request": gateRequest,
  "gate-reset-reply": gateResetReply,
  "gate-call-reply": gateCallReply,
  "gate-answer-reply": gateAnswerReply,
  "gate-records-reply": gateRecordsReply,
  "gate-effect": gateEffect,
};

function profile(name: GateProfile, scenarios: readonly Scenario[]): Profile {
  let cases: Case[] | undefined;
  return { name, cases: () => (cases ??= casesOf(name, scenarios)), sequences: () => mixedSequences(name), schemas };
}

/** For any approval gate. */
export const gateProfile: Profile = {
  ...profile("gate", gateCases),
  attacks: gateAttacks,
};

/** For gates with a store. */
export const durableProfile: Profile = profile("durable", durable);

/** For gates with plug-ins. */
export const extensionsProfile: Profile = profile("extensions", extensions);
