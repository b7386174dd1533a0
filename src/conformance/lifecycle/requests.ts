/** Turns a run of the model into requests. The model is the oracle: whatever it did is what the adapter must do. */
import type { Played, Run } from "../../../models/run.ts";
import { type Composite, equal, isComposite, nobody, type Of, places } from "../../../models/values.ts";
import { at, type StepMove } from "../../../models/world.ts";
import { initialSettings } from "../../protocol/lifecycle-tools.ts";
import { editBetween, fieldOf } from "../../verify/trace/edit.ts";
import { approversInWords, callInWords, narrate } from "../../verify/trace/narrate.ts";
import type { Request } from "../case.ts";
import { accepted, type Exchange, refused } from "./exchange.ts";
import { findingOf } from "./finding.ts";
import { effectsOnWire, epoch, plainOnWire } from "./wire-values.ts";

/** The requests, and the right replies, for a run. */
export function exchangesOf(run: Run): Exchange[] {
  const translation = new Translation(run);
  for (const [index, played] of run.played.entries()) translation.add(played, index);
  return translation.exchanges;
}

/** A controlled value, under the name that the adapter keeps it by. */
interface NamedValue {
  readonly worker: number;
  readonly name: string;
  readonly value: Composite;
}

/** Hosts, workers and forgeries are made when a move first needs them, so a conversation holds nothing else. */
class Translation {
  readonly exchanges: Exchange[] = [];
  readonly #run: Run;
  readonly #hosts = new Set<string>();
  readonly #opened = new Map<number, Of<"Call">>();
  readonly #named: NamedValue[] = [];
  #deployed = initialSettings;
  #forgeries = 0;

  constructor(run: Run) {
    this.#run = run;
  }

  /** The clock and the deployment have no exchange of their own: they travel with the next step. */
  add(played: Played, index: number): void {
    const { move, before, next, broken, effect } = played;
    const detail = (): string => narrate(this.#run, played, true).detail;
    if (move.move === "fork") {
      const [from, worker] = [this.#open(move.from), this.#open(move.to)];
      this.#setUp({ op: "fork", worker, from }, detail);
    }
    if (move.move !== "step") return;

    this.#deploy(before.deployment);
    const worker = this.#open(move.worker);
    const request: Record<string, unknown> & Request = { op: move.step, worker, now: epoch + before.now };
    const fields = this.#run.model.steps[move.step]?.fields ?? {};
    for (const [field, { sort, onlyIf }] of Object.entries(fields)) {
      if (!onlyIf || move.submitted[field]) request[field] = this.#onWire(move, field, sort);
    }

    const codes = broken.map(({ refusal }) => refusal);
    this.exchanges.push({
      request,
      expect: codes.length > 0 ? refused(...new Set(codes)) : { ok: true, effects: effectsOnWire(effect) },
      detail,
      call: at(this.#run.world.workers, move.worker).call,
      claims: next.store !== before.store,
      finding: (reply) => findingOf(this.#run.first(index + 1), move.step, reply),
    });

    // What a worker adopts keeps the name that its maker gave it.
    const [retained, made] = [at(before.workers, move.worker).context, at(next.workers, move.worker).context];
    if (made === retained || move.step === "adopt") return;
    for (const place in places) {
      const value = made[place];
      if (isComposite(value) && value !== retained[place])
        this.#named.push({ worker: move.worker, name: `${worker}.${place}`, value });
    }
  }

  #onWire({ worker, submitted }: StepMove, field: string, sort: string | undefined): unknown {
    const value = submitted[field] ?? null;
    if (!isComposite(value)) return plainOnWire(field, sort, value);
    if (value.kind === places.facts) return this.#nameOf(value, worker);
    if (value.kind === "Signature") {
      const { kind: _, facts, response = null, ...found } = value;
      const about = isComposite(facts) ? this.#nameOf(facts, worker) : null;
      return { ...found, response: plainOnWire("response", "name", response), facts: about };
    }
    if (value.kind === "Authority" && value.host !== nobody) this.#host(String(value.host));
    if (!isComposite(value.binding) || !isComposite(value.value)) return plainOnWire(field, sort, value);
    const original = this.#nameOf(value.binding, worker);
    return equal(value.binding, value.value) ? original : this.#forge(original, value.binding, value.value);
  }

  #nameOf(value: Composite, worker: number): string {
    const holds = (named: NamedValue): boolean => equal(value, named.value);
    const own = this.#named.findLast((named) => named.worker === worker && holds(named));
    return (own ?? at(this.#named.filter(holds), 0)).name;
  }

  #forge(of: string, original: Composite, forged: Composite): string {
    const donors = this.#named.filter(({ value }) => value.kind === forged.kind);
    const edit = editBetween(
      original,
      forged,
      donors.map(({ value }) => value),
    );
    if (!edit) throw new TypeError(`expected a forgery of ${of} that differs in one field`);
    const { field, to } = edit;
    const as = `x${++this.#forgeries}`;
    if (this.#run.model.shapes[original.kind]?.fields[field]?.[0] === "time") {
      this.#setUp({ op: "forge", of, as, field, to: epoch + Number(to) });
    } else {
      const lending = donors.filter(({ value }) => equal(fieldOf(value, field), to));
      const donor = at(lending, 0).name;
      this.#setUp({ op: "forge", of, as, field, donor });
    }
    return as;
  }

  #host(host: string): void {
    if (this.#hosts.has(host)) return;
    this.#hosts.add(host);
    this.exchanges.push({ request: hostRequest(host), expect: accepted });
  }

  #open(index: number): string {
    const { name, call } = at(this.#run.world.workers, index);
    if (this.#opened.has(index)) return name;
    const [first] = this.#opened.values();
    this.#opened.set(index, call);
    this.#host(call.host);
    this.#setUp(openRequest(name, call), () => `${name}: ${callInWords(call, first)}`);
    return name;
  }

  #deploy(index: number): void {
    const deployment = at(this.#run.world.deployments, index);
    if (deployment === this.#deployed) return;
    const before = new Map(Object.entries(this.#deployed));
    for (const [tool, setting] of Object.entries(deployment)) {
      if (JSON.stringify(setting) === JSON.stringify(before.get(tool))) continue;
      const { version, verdict } = setting;
      const by = approversInWords(setting);
      const fields = Object.fromEntries(Object.entries(setting).filter(([, value]) => value !== undefined));
      this.#setUp({ op: "deploy", tool, ...fields }, () => `${tool}@${version}: ${verdict}${by ? ` by ${by}` : ""}`);
    }
    this.#deployed = deployment;
  }

  #setUp(request: Request, detail?: () => string): void {
    this.exchanges.push({ request, expect: accepted, detail });
  }
}

/** The request that creates a Host. Each has a secret of its own, under the same id. */
export function hostRequest(host: string): Request & { readonly secretId: string; readonly secret: string } {
  return {
    op: "host",
    host,
    secretId: "k1",
    secret: `the secret of the ${host.toWellFormed()} Host, for tests and nothing else`,
  };
}

/** The request that creates a worker. */
export function openRequest(
  worker: string,
  { host, principal: { kind: _, ...principal }, key, tool, arguments: args }: Of<"Call">,
): Request {
  return { op: "open", worker, host, principal, key, tool, args };
}
