/** The reference gate, set up for the application of spec/gate-profile.md. */
import type { z } from "zod";
import { createGate, type Gate, secret, type Tool } from "../host/index.ts";
import { secretArgument } from "../protocol/gate-wire.ts";
import { type EditableStore, editable, withFaults } from "./faulty-store.ts";
import { fixedExtensions } from "./gate-extensions.ts";
import type { Application, Tool as FixedTool } from "./kit/index.ts";
import { type OpenStorage, storageAt } from "./storage.ts";

/** An adapter's `start`, for any recipe that ends in the reference gate. */
export async function startGate(app: Application, open: OpenStorage = storageAt("memory:")): Promise<Gate> {
  return (await startWithRecords(app, open)).gate;
}

/** A gate, and the way to its store behind its back. */
export interface GateWithRecords extends Pick<EditableStore, "records"> {
  readonly gate: Gate;
}

export async function startWithRecords(app: Application, open: OpenStorage): Promise<GateWithRecords> {
  const { host, store, records } = await app.storage(
    () => open(app.directory).then((storage) => ({ ...storage, ...editable(storage.store) })),
    (storage) => storage.close?.(),
  );
  // A gate may let an extension in once its time is long past, so a timer is safe only under an ample limit.
  const mayLinger = app.extensions.length === 1 && app.timeLimit >= 1000;
  const gate: Gate = createGate({
    host,
    secret: app.secret,
    store: withFaults(store, app.storeFault),
    tools: Object.fromEntries(app.tools.map((tool) => [tool.name, gated(tool, app)])),
    risk({ tool }) {
      const [verdict, approver] = [app.policy(tool), app.approver(tool)];
      return verdict && approver !== undefined ? { verdict, approver } : verdict;
    },
    extensions: fixedExtensions(app.extensions, {
      gate: () => gate,
      consulted: app.consulted,
      mayLinger,
    }),
    policyTimeout: app.timeLimit / 1000,
    ttl: app.ttl,
    clock: app.now,
    // The cases cause faults on purpose, and each would otherwise be a warning on standard error.
    onEvent() {},
  });
  if (app.cleanUp) await gate.host.prune();
  return { gate, records };
}

function gated({ description, schema, revision, writes, run }: FixedTool, app: Application): Tool<z.ZodObject> {
  return {
    description,
    schema: withSecretMarked(schema),
    version: revision,
    capabilities: writes ? [{ kind: "WRITE", resource_type: writes, ifc_label: "INTERNAL", risk: "High" }] : [],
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
