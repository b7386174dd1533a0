/** The envelope that every profile's messages travel in. spec/adapter.md is its normative text. */
import { z } from "zod";

/** The version of the adapter protocol that this package speaks. */
export const wireVersion = 1;

/** The longest line, in bytes and without its line feed, that either side has to read. */
export const maxLineBytes = 32 * 1024 * 1024;

/** The profiles, in the order in which they are run. */
export const profileNames = ["lifecycle", "encoding", "quorum", "signed", "gate", "durable", "extensions"] as const;

/** The name of a profile. */
export type ProfileName = (typeof profileNames)[number];

/** Any request: an id for the reply to repeat, an op, and that op's own fields beside them. */
export const requestEnvelope = z.looseObject({ id: z.int().positive(), op: z.string() });

/** One line from the runner. */
export type WireRequest = z.infer<typeof requestEnvelope>;

/** The first request that every adapter process receives. */
export const helloRequest = z.object({ op: z.literal("hello"), version: z.int() });

/** What an adapter says of itself. */
export const helloReply = z.object({
  version: z.int().describe("The version of the adapter protocol that the adapter speaks."),
  implementation: z.string().min(1).describe("What is being judged, with its version."),
  recipe: z.string().optional().describe("The documented way of using it that the adapter follows."),
  profiles: z.array(z.string()).describe("The profiles that the adapter serves."),
  pipelining: z.boolean().optional().describe("Whether it may be sent requests before it has replied to earlier ones."),
});

/** What an adapter says of itself. */
export type Hello = z.infer<typeof helloReply>;

/** Starts a case. `profile` says whose ops follow, and each profile adds fields of its own. */
export const resetRequest = z.object({ op: z.literal("reset"), profile: z.enum(profileNames) });

/** The adapter itself broke. The case's verdict is `error`; this is never a refusal. */
export const errorReply = z.object({ error: z.string() });

/** The implementation has no way to express this request. The case's verdict is `notApplicable`. */
export const unsupportedReply = z.object({ unsupported: z.string() });
