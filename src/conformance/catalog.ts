/** Every case and schema, as data, for `explain`, `export` and the docs. */
import { z } from "zod";
import {
  errorReply,
  helloReply,
  helloRequest,
  type ProfileName,
  profileNames,
  requestEnvelope,
  resetRequest,
  unsupportedReply,
} from "../protocol/wire.ts";
import { loadProfile } from "./profiles.ts";
import { reportSchema } from "./report.ts";
import { casesOf, type ListedCase } from "./selection.ts";

/** The cases of some profiles, or of all, in the order in which they are run. A trace is made when it is asked for. */
export async function listCases(names: readonly ProfileName[] = profileNames): Promise<ListedCase[]> {
  return (await Promise.all(names.map(loadProfile))).flatMap(casesOf);
}

/** The JSON Schema of every message and of the report, by file name. */
export async function jsonSchemas(): Promise<Record<string, object>> {
  const profiles = await Promise.all(profileNames.map(loadProfile));
  const schemas = [
    ...Object.entries({
      request: requestEnvelope,
      "hello-request": helloRequest,
      "hello-reply": helloReply,
      "reset-request": resetRequest,
      "error-reply": errorReply,
      "unsupported-reply": unsupportedReply,
      report: reportSchema,
    }),
    ...profiles.flatMap((profile) => Object.entries(profile.schemas)),
  ];
  // Unknown fields are ignored on the wire, which is what the schema of the input says.
  return Object.fromEntries(
    schemas.map(([name, schema]) => [`${name}.schema.json`, z.toJSONSchema(schema, { io: "input" })]),
  );
}
