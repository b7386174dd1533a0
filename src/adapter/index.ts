/** The reference implementation behind the wire protocol. */
import { createRequire } from "node:module";
import { type Hello, profileNames, resetRequest, type WireRequest, wireVersion } from "../protocol/wire.ts";
import { directRecipe } from "./gate-recipe.ts";
import { inProcessAdapter } from "./kit/index.ts";
import { lifecycleProfile } from "./lifecycle-profile.ts";
import { startWithRecords } from "./reference-gate.ts";
import { type Handler, reply } from "./serve.ts";
import { storageAt } from "./storage.ts";

const manifest: { name: string; version: string } = createRequire(import.meta.url)("countersign-protocol/package.json");

const hello: Hello = {
  version: wireVersion,
  implementation: `${manifest.name} ${manifest.version}`,
  recipe: directRecipe.recipe,
  profiles: [...profileNames],
  pipelining: true,
};

/**
 * Makes a reference adapter: a function from each request to its reply.
 *
 * @param store Where the gate keeps its calls: `memory:`, `sqlite:PATH` or `postgres://…`.
 */
export function referenceAdapter(store = "memory:"): (request: WireRequest) => Promise<object> {
  const open = storageAt(store);
  const gate = inProcessAdapter({
    ...directRecipe,
    implementation: hello.implementation,
    start: (app) => startWithRecords(app, open),
  });
  let current: Handler = gate;

  const handle: Handler = (request) => {
    if (request.op === "hello") return hello;
    if (request.op === "reset") {
      const { profile } = resetRequest.parse(request);
      current = ["lifecycle", "encoding", "quorum", "signed"].includes(profile) ? lifecycleProfile() : gate;
      if (current !== gate) return { features: ["widen", "inspect"] };
    }
    return current(request);
  };
  return (request) => reply(handle, request);
}
