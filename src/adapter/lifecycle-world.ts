/** What the `lifecycle` profile's requests refer to by name: Hosts, workers, values and the deployed tools. */

import { parseArguments, readArguments, type Sent } from "../host/intake.ts";
import { Ledger } from "../host/lifecycle/ledger.ts";
import { Lifecycle } from "../host/lifecycle/lifecycle.ts";
import { accepted } from "../host/lifecycle/records.ts";
import { readSchema } from "../host/tools/schema.ts";
import * as kernel from "../kernel/index.ts";
import { isJsonObject } from "../protocol/json.ts";
import { initialSettings, lifecycleTools, type ToolName } from "../protocol/lifecycle-tools.ts";
import type { WorldRequest } from "../protocol/lifecycle-wire.ts";
import { accept, type Refusal, type Result, refuse } from "../protocol/refusals.ts";
import type { Scope } from "../protocol/values.ts";
import { memoryStore } from "../stores/memory.ts";

/** A call that passed intake, and the lifecycle of one worker on it. */
export interface OpenedCall {
  readonly lifecycle: Lifecycle;
  readonly tool: ToolName;
  readonly subject: string;
  readonly sent: Sent;
}

/** The state of one case. */
export class LifecycleWorld {
  readonly #store = memoryStore();
  readonly #settings = { ...initialSettings };
  readonly #widened = new Map<ToolName, Scope>();
  readonly #hosts = new Map<string, { readonly boundary: kernel.Boundary; readonly secret: kernel.Secret }>();
  readonly #workers = new Map<string, Result<OpenedCall>>();
  readonly #forgeries = new Map<string, object>();

  /** Carries out a request that sets up the world. It throws if a secret is too short. */
  apply(request: WorldRequest): void {
    switch (request.op) {
      case "host": {
        const secret = new kernel.Secret(request.secretId, request.secret);
        this.#hosts.set(request.host, { boundary: new kernel.Boundary(request.host), secret });
        return;
      }
      case "open":
        this.#workers.set(request.worker, this.#tryToOpen(request));
        return;
      case "fork": {
        const source = accepted(this.worker(request.from));
        this.#workers.set(request.worker, accept({ ...source, lifecycle: accepted(source.lifecycle.fork()) }));
        return;
      }
      case "deploy":
        this.#settings[request.tool] = request;
        return;
      case "widen":
        this.#widened.set(request.tool, request);
        return;
      case "forge": {
        const { of, as, field, donor, to } = request;
        const path = field.split(".");
        const edit =
          donor === undefined ? to : path.reduce<object>((outer, name) => Reflect.get(outer, name), this.value(donor));
        this.#forgeries.set(as, lookAlike(this.value(of), path, edit));
      }
    }
  }

  /** A worker, or the refusal with which its call failed intake. */
  worker(name: string): Result<OpenedCall> {
    return named("worker", name, this.#workers.get(name));
  }

  /** The value that a name stands for, passed off as whatever kind the step wants. */
  value<Wanted extends kernel.Controlled = kernel.Controlled>(name: string): Wanted {
    const dot = name.lastIndexOf(".");
    const worker = this.#workers.get(name.slice(0, dot));
    const retained: Readonly<Record<string, object | undefined>> = worker?.ok ? worker.value.lifecycle.retained : {};
    // The cast is the attack: a hostile carrier does not heed types.
    return named("value", name, this.#forgeries.get(name) ?? retained[name.slice(dot + 1)]) as Wanted;
  }

  /** An Authority of a Host, or with no Host a look-alike of the same shape. */
  authority({ host, role }: { readonly host: string | null; readonly role: kernel.Role }): kernel.Authority {
    return host === null
      ? { host: [...this.#hosts.keys()][0] ?? "", role }
      : named("Host", host, this.#hosts.get(host)).boundary.establish(role);
  }

  /** What a worker reads about its call from the tools as they are deployed now. */
  snapshots({ tool, subject }: OpenedCall): kernel.Snapshots {
    const { version, verdict, approver, approvers = [approver ?? subject], quorum = 1, signed } = this.#settings[tool];
    return { registry: `${tool}@${version}`, policy: { verdict, approvers, quorum, signed } };
  }

  /** What `propose` decides about: the snapshots, the parsed arguments and their scope. */
  evaluate(worker: OpenedCall): Result<kernel.Evaluation> {
    const { schema, capability } = lifecycleTools[worker.tool];
    const parsed = parseArguments(readSchema(worker.tool, schema), worker.sent);
    if (!parsed.ok) return parsed;
    const { value } = parsed.value;
    const { capabilities = [], resources = [] } = this.#widened.get(worker.tool) ?? {};
    const scope = {
      capabilities: [capability, ...capabilities],
      resources: [`invoice/${isJsonObject(value) && value.invoice}`, ...resources],
    };
    return accept({ ...this.snapshots(worker), arguments: parsed.value, scope });
  }

  #tryToOpen(request: Extract<WorldRequest, { op: "open" }>): Result<OpenedCall> {
    try {
      return this.#open(request);
    } catch (thrown) {
      return asRefusal(thrown);
    }
  }

  #open({ host, principal, key, tool, args }: Extract<WorldRequest, { op: "open" }>): Result<OpenedCall> {
    const ledger = this.#ledger(host);
    if (!isToolName(tool)) return refuse("unknown_tool");
    const sent = readArguments(args);
    if (!sent.ok) return sent;
    const call = new kernel.Call({ host, principal, key, tool, arguments: sent.value.canonical.digest });
    return accept({ lifecycle: new Lifecycle(ledger, call), tool, subject: principal.subject, sent: sent.value });
  }

  /** Each worker has a Ledger of its own, whose cache is empty, so `adopt` really rebuilds a call from the stored text. */
  #ledger(host: string): Ledger {
    const { boundary, secret } = named("Host", host, this.#hosts.get(host));
    return new Ledger(boundary, [secret], this.#store);
  }
}

/** The kernel throws rather than bind half of a surrogate pair. On the wire that is a refusal; anything else is thrown on. */
export function asRefusal(thrown: unknown): Refusal {
  if (thrown instanceof TypeError && thrown.message.endsWith("got half of a surrogate pair"))
    return refuse("lone_surrogate");
  throw thrown;
}

/** A copy with one field changed. It keeps its binding, and so does each value on the way to that field. */
function lookAlike(original: kernel.Controlled, [name = "", ...within]: readonly string[], edit: unknown): object {
  const changed = within.length > 0 ? lookAlike(Reflect.get(original, name), within, edit) : edit;
  return { ...original, kind: original.kind, binding: original.binding, [name]: changed };
}

function isToolName(name: string): name is ToolName {
  return Object.hasOwn(lifecycleTools, name);
}

function named<Found>(what: string, name: string, found: Found | undefined): Found {
  if (found === undefined) throw new Error(`no ${what} is named ${JSON.stringify(name)}`);
  return found;
}
