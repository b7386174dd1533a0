/** What makes a value controlled: only a step can make one, nothing can change it, and no copy passes for it. */
import { canonicalJson, sortedKeys } from "../protocol/canonical.ts";
import type { Json } from "../protocol/json.ts";
import { Arguments } from "./arguments.ts";
import type { Boundary } from "./boundary.ts";
import { labelled, type Secret } from "./secret.ts";

/** The Host that made a value, and the secret that binds its whole chain. */
export interface Origin {
  readonly boundary: Boundary;
  readonly secret: Secret;
}

// Anyone can reach a value's constructor and its static members, so the way in and the way out are kept here.
const fromAStep = Symbol();
let readOrigin: (value: unknown) => Origin | undefined;

/** What every controlled value has besides its fields. A look-alike, a spread copy and parsed JSON all lack it. */
export class Controlled<Kind extends string = string> {
  readonly #kind: Kind;
  readonly #origin: Origin;
  #binding: string | undefined;

  static {
    readOrigin = (value) => (typeof value === "object" && value && #origin in value ? value.#origin : undefined);
    Object.freeze(Controlled.prototype);
  }

  /** @internal */
  constructor(key: symbol, kind: Kind, origin: Origin) {
    if (key !== fromAStep) throw new TypeError("a controlled value can only be made by a step");
    this.#kind = kind;
    this.#origin = origin;
  }

  /** Which of the protocol's values this is. */
  get kind(): Kind {
    return this.#kind;
  }

  /** The secret's id, a dot, and the HMAC of the fields. They cannot change, so it is computed when first needed. */
  get binding(): string {
    const { secret } = this.#origin;
    this.#binding ??= `${secret.id}.${secret.mac(boundMessage(this))}`;
    return this.#binding;
  }
}

/** The text that a value's binding covers. An earlier value stands in it as its binding, and arguments as a digest. */
export function boundMessage(value: Controlled): string {
  const fields: Record<string, Json> = {};
  // Names that are already in order make the canonical text much quicker to write.
  for (const name of sortedKeys(value)) {
    const field = Reflect.get(value, name);
    fields[name] = field instanceof Controlled ? field.binding : field instanceof Arguments ? field.digest : field;
  }
  return labelled(value.kind, canonicalJson(fields));
}

/** Makes a controlled value. Only steps call this. */
export function seal<Kind extends string, Fields extends object>(
  origin: Origin,
  kind: Kind,
  fields: Fields,
): Controlled<Kind> & Fields {
  for (const name in fields) {
    const fault = whyNotBindable(fields[name]);
    if (fault) throw new TypeError(`expected Unicode text or a whole number as ${kind}.${name}, got ${fault}`);
  }
  const value = Object.assign(new Controlled(fromAStep, kind, origin), fields);
  Object.freeze(value);
  return value;
}

function whyNotBindable(field: unknown): string | undefined {
  if (typeof field === "string") return field.isWellFormed() ? undefined : "half of a surrogate pair";
  if (typeof field !== "object") return Number.isSafeInteger(field) ? undefined : `another ${typeof field}`;
  // These two were checked when they were made. The binding is computed later, so a fault within must be found now.
  if (field === null || field instanceof Controlled || field instanceof Arguments) return undefined;
  if (!Object.isFrozen(field)) return "an object that is not frozen";
  return Object.values(field).reduce<string | undefined>(
    (found, part) => found ?? (part === true ? undefined : whyNotBindable(part)),
    undefined,
  );
}

/**
 * The origin of the value that a Host retained.
 *
 * @throws TypeError if it is no controlled value of that kind. An expectation is the Host's own, so that is a bug.
 */
export function originOf<Kind extends string>(retained: Controlled<Kind>, kind: NoInfer<Kind>): Origin {
  const origin = readOrigin(retained);
  if (!origin || retained.kind !== kind) throw new TypeError(`expected the ${kind} that this Host retained`);
  return origin;
}

/** Whether a step of this Host made the value, of whatever kind. */
export function isGenuine(submitted: unknown, { boundary }: Origin): submitted is Controlled {
  return readOrigin(submitted)?.boundary === boundary;
}

/** Whether two genuine values carry the same binding. */
export function isSame(submitted: Controlled, retained: Controlled): boolean {
  return submitted === retained || submitted.binding === retained.binding;
}
