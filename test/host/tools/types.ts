// Only compiled, by ../gate/types.system.test.ts: each line below must be accepted or rejected as it says.
import { toStandardJsonSchema } from "@valibot/to-json-schema";
import { type } from "arktype";
import * as v from "valibot";
import * as mini from "zod/mini";
import { createGate, defineTool, secret } from "../../../src/host/index.ts";
import { memoryStore } from "../../../src/stores/memory.ts";

const description = "Pay";
const tools = {
  mini: defineTool({
    description,
    schema: mini.object({ at: mini.date(), pin: secret(mini.string()) }),
    run: ({ at, pin }) => at.getTime() + pin.length,
    // @ts-expect-error: the schema has no such field
    preview: ({ invoice }) => invoice,
  }),
  valibot: defineTool({
    description,
    schema: toStandardJsonSchema(v.object({ at: v.pipe(v.string(), v.toDate()), pin: secret(v.string()) })),
    run: ({ at, pin }) => at.getTime() + pin.length,
    // @ts-expect-error: it is a Date by now
    preview: ({ at }) => at.trim(),
  }),
  arktype: defineTool({
    description,
    schema: type({ at: "Date", pin: secret(type("string")) }),
    run: ({ at, pin }) => at.getTime() + pin.length,
    // @ts-expect-error: the schema has no such field
    preview: ({ invoice }) => invoice,
  }),
  plain: defineTool({
    description,
    schema: { type: "object", properties: { n: { type: "number" } } },
    run: ({ n }) => (typeof n === "number" ? n.toFixed() : ""),
    // @ts-expect-error: the compiler knows only that it is JSON
    preview: ({ n }) => n.toFixed(),
  }),
};

createGate({
  host: "h",
  secret: "",
  store: memoryStore(),
  tools,
  risk: { valibot: ({ args }) => (args.at.getTime() > 0 ? "confirm" : "deny"), plain: "allow" },
});
