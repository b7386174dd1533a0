/** The reference gate, set up for the application of spec/gate-profile.md. */
import type { z } from "zod";
import { createGate, type Gate, secret, type Tool } from "../host/index.ts";
import { secretArgument } from "../protocol/gate-wire.ts";
import { fixedExtensions } from "./gate-extensions.ts";
import type { Application, Tool as FixedTool } from "./kit/index.ts";
import { type OpenStorage, storageAt } from "./storage.ts";

/** An adapter's `start`, for any recipe that ends in the reference gate. */
export async function startGate(app: Application, open: OpenStorage = storageAt("memory:")): Promise<Gate> {
  const { host, store } = await app.storage(
    () => open(app.directory),
    (storage) => storage.close?.(),
  );
  const gate: Gate = createGate({
    host,
    secret: app.secret,
    store,
    tools: Object.fromEntries(app.tools.map((tool) => [tool.name, gated(tool, app)])),
    risk: ({ tool }) => app.policy(tool),
    extensions: fixedExtensions(app.extensions, { gate: () => gate, consulted: app.consulted }),
    policyTimeout: 0.1,
    ttl: app.ttl,
    clock: app.now,
    // The cases cause faults on purpose, and each would otherwise be a warning on standard error.
    onEvent() {},
  });
  return gate;
}

function gated({ description, schema, run }: FixedTool, app: Application): Tool<z.ZodObject> {
  return {
    description,
    schema: withSecretMarked(schema),
    resources: ({ invoice }) => [`invoice/${invoice}`],
    resourceVersion: app.resourceVersion,
    run: (args, { principal }) => run(args, { ...principal, delegation: principal.delegation ?? "" }),
  };
}

// The same schema each time, so that a gate need not convert it again at every reset.
const marked = new WeakMap<z.ZodObject, z.ZodObject>();

function withSecretMarked(schema: z.ZodObject): z.ZodObject {
  const known = marked.get(schema);
  if (known) return known;
  const field: z.ZodType | undefined = schema.shape[secretArgument];
  const made = field ? schema.extend({ [secretArgument]: secret(field) }) : schema;
  marked.set(schema, made);
  return made;
}
