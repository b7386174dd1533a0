/** The profiles by name. Each is loaded when it is first needed. */
import type { ProfileName } from "../protocol/wire.ts";
import type { Profile } from "./case.ts";

const loaders: Readonly<Record<ProfileName, () => Promise<Profile>>> = {
  lifecycle: async () => (await import("./lifecycle/profile.ts")).lifecycleProfile,
  encoding: async () => (await import("./encoding/profile.ts")).encodingProfile,
  quorum: async () => (await import("./quorum/profile.ts")).quorumProfile,
  signed: async () => (await import("./quorum/profile.ts")).signedProfile,
  gate: async () => (await import("./gate/index.ts")).gateProfile,
  durable: async () => (await import("./gate/index.ts")).durableProfile,
  extensions: async () => (await import("./gate/index.ts")).extensionsProfile,
};

/** Loads one profile. */
export function loadProfile(name: ProfileName): Promise<Profile> {
  return loaders[name]();
}
