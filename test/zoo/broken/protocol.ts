/** The reference gate, which declares `protocol`, with one fault each in its store, its prompts or its extensions. */
import { directRecipe } from "../../../src/adapter/gate-recipe.ts";
import { type Adapter, type Application, inProcessAdapter } from "../../../src/adapter/kit/index.ts";
import { type GateWithRecords, startWithRecords } from "../../../src/adapter/reference-gate.ts";
import { storageAt } from "../../../src/adapter/storage.ts";
import type { Launcher } from "../../../src/conformance/index.ts";
import { inProcess } from "../../../src/conformance/transport/transport.ts";
import { type Prompt, type Response, renderText } from "../../../src/host/index.ts";
import type { Store } from "../../../src/stores/store.ts";

type Recipe = Adapter<GateWithRecords, unknown, Response>;

/** Where a fault is put in. */
interface Fault {
  app?(app: Application): Partial<Application>;
  store?(store: Store): Partial<Store>;
  /** Replaces the prompt, as JSON text. */
  prompt?(json: string, args: Record<string, unknown>): string;
  text?(text: string): string;
  args?(text: string): string;
  recipe?: Partial<Recipe>;
}

function referenceWith({ app, store, prompt, text = String, args = String, recipe }: Fault): Launcher {
  const open = async (shared: string | undefined) => {
    const storage = await storageAt("memory:")(shared);
    return { ...storage, store: { ...storage.store, ...store?.(storage.store) } };
  };
  const adapter: Recipe = {
    ...directRecipe,
    implementation: "zoo",
    profiles: ["gate", "durable", "extensions"],
    start: (kit) => startWithRecords({ ...kit, ...app?.(kit) }, open),
    async call(gate, turn) {
      const calls = turn.calls.map((call) => ({ ...call, args: args(call.args) }));
      const asked = await directRecipe.call(gate, { ...turn, calls });
      const prompts = asked.prompts?.map((each, position): Prompt | null => {
        const json = JSON.stringify(each);
        return JSON.parse(each && prompt ? prompt(json, JSON.parse(calls[position]?.args ?? "")) : json);
      });
      return { ...asked, prompts, shown: prompts?.map((each) => each && text(renderText(each))) ?? [] };
    },
    ...recipe,
  };
  return { start: () => inProcess(inProcessAdapter(adapter)) };
}

/** A store that reads as empty each call that `isLost` picks. */
function forgetting(isLost: (slots: string[], isPruned: boolean) => boolean): Fault["store"] {
  return (store) => ({
    async read(id) {
      const call = await store.read(id);
      return isLost(Object.keys(call.slots), call.pruned) ? { id, pruned: false, slots: {} } : call;
    },
    async claim(claim) {
      const result = await store.claim(claim);
      return !result.won && isLost(Object.keys(result.call.slots), result.call.pruned) ? { won: true } : result;
    },
  });
}

const faults: readonly (readonly [fault: string, caughtBy: string, Fault])[] = [
  [
    "does not store a denial",
    "gate/replay/every-request",
    { store: forgetting((slots) => slots.join() === "proposal,end") },
  ],
  ["prunes the end with the rest", "gate/staleness/every-event", { store: forgetting((_, isPruned) => isPruned) }],
  [
    "prunes the end in a shared store",
    "durable/replay/after-clean-up",
    { store: forgetting((_, isPruned) => isPruned) },
  ],
  [
    "allows one question too many",
    "gate/honest/busy-namesake",
    {
      store: (store) => ({
        claim: ({ limit, ...claim }) => store.claim({ ...claim, limit: limit && { ...limit, most: 1001 } }),
      }),
    },
  ],
  [
    "takes a fault of policy for a denial",
    "gate/staleness/half-done",
    {
      app: ({ policy }) => ({
        policy(tool) {
          try {
            return policy(tool);
          } catch {
            return "deny";
          }
        },
      }),
    },
  ],
  [
    "stops its chain at a failure",
    "extensions/escalation/every-moment",
    { app: ({ extensions }) => ({ extensions: extensions.slice(0, extensions.indexOf("throw") + 1 || undefined) }) },
  ],
  [
    "passes over padding at the end of a record",
    "gate/tampering/detected",
    {
      recipe: {
        records: ({ records }, write) =>
          records(write.map((each) => ({ ...each, value: each.value.replace(/=$/, "") }))),
      },
    },
  ],
  [
    "shows a key of the agent's as it shows a title",
    "gate/display/every-value",
    { prompt: (json) => json.replace(/"label":"\\"([\w ]+)\\""/g, '"label":"$1"') },
  ],
  [
    "marks a run of spaces without its length",
    "gate/display/every-text",
    { prompt: (json) => json.replace(/⟦\d+ spaces⟧/g, "⟦spaces⟧") },
  ],
  [
    "shows a secret that has a line feed",
    "gate/display/every-secret",
    {
      prompt: (json, { pin }) =>
        String(pin).includes("\n")
          ? json.replace('"kind":"withheld"', `"kind":"value","text":${JSON.stringify(pin)}`)
          : json,
    },
  ],
  [
    "warns of no imitated word",
    "gate/display/imitated-word",
    { prompt: (json) => JSON.stringify({ ...JSON.parse(json), warnings: [] }) },
  ],
  ["does not show who is to answer", "gate/display/every-field", { text: (text) => text.replace(/Approver.*/, "") }],
  ["refuses a large exact number", "gate/honest/every-number", { args: (text) => text.replace("1e30", "1e400") }],
  ["drops a byte order mark", "gate/ambiguity/nothing-mended", { args: (text) => text.trim() }],
  [
    "takes only 64 levels of nesting",
    "gate/honest/at-the-limits",
    { args: (text) => (text.split(/[[{]/).length > 64 ? "" : text) },
  ],
  [
    "identifies a call with its defaults filled in",
    "gate/honest/one-identity",
    { args: (text) => text.replace(',"currency":"EUR"', "") },
  ],
];

export const brokenReferences = faults.map(([fault, caughtBy, where]) => ({
  fault,
  caughtBy,
  adapter: referenceWith(where),
}));
