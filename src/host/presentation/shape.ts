import { isJsonObject, type Json } from "../../protocol/json.ts";
import { mapMembers, type Outline } from "./schema.ts";

/** A value together with every part of a schema that may describe it. */
export class Shape {
  readonly value: Json;
  readonly #root: Outline;
  readonly #parts: Outline[] = [];
  /** Whether the value is within an intersection, and so may have keys that a closed schema of it does not. */
  #isMerged: boolean;

  constructor(value: Json, root: Outline, schemas: readonly Part[] = [root], isMerged = false) {
    this.value = value;
    this.#root = root;
    this.#isMerged = isMerged;
    for (const schema of schemas) this.#include(schema);
  }

  /** Secret if any part that may apply says so, of the value or of its keys. */
  get isSecret(): boolean {
    if (this.has("secret")) return true;
    if (!isJsonObject(this.value) || !this.#parts.some((part) => part.propertyNames)) return false;
    const keySchemas = this.#parts.map((part) => part.propertyNames);
    return Object.keys(this.value).some((key) => new Shape(key, this.#root, keySchemas).isSecret);
  }

  /** The value's description, if the parts that may apply have one between them. */
  get description(): string | undefined {
    return agreed(this.#parts.map((part) => part.description).filter((text) => text !== undefined));
  }

  /** Whether any part that may apply has this mark. */
  has(mark: "secret" | "x-date" | "x-computed"): boolean {
    return this.#parts.some((part) => part[mark]);
  }

  /** Whether the developer declared this key. */
  declares(key: string): boolean {
    return this.#parts.some(({ properties }) => properties && Object.hasOwn(properties, key));
  }

  /** The title of a declared key, if all its declarations agree. */
  titleOf(key: string): string | undefined {
    const declarations = this.#parts.filter(({ properties }) => properties && Object.hasOwn(properties, key));
    return agreed(declarations.map(({ properties }) => titleOf(this.#root, properties?.[key])));
  }

  member(key: string, value: Json): Shape {
    const schemas: Part[] = [];
    for (const part of this.#parts) schemas.push(...schemasOfMember(part, key));
    return new Shape(value, this.#root, schemas, this.#isMerged);
  }

  item(index: number, value: Json): Shape {
    const schemas = this.#parts.map((part) => part.prefixItems?.[index] ?? part.items);
    return new Shape(value, this.#root, schemas, this.#isMerged);
  }

  /**
   * The value with whatever `replace` gives in the place of a part. Where that is undefined, the part stays and its own
   * parts are asked about. The result may share parts with the value.
   */
  map<Made>(replace: (shape: Shape) => Made | undefined): Mapped<Made> {
    const { value } = this;
    const made = replace(this);
    if (made !== undefined) return made;
    if (this.#parts.length === 0) return value;
    if (Array.isArray(value)) return value.map((item, index) => this.item(index, item).map(replace));
    return isJsonObject(value) ? mapMembers(value, (inner, key) => this.member(key, inner).map(replace)) : value;
  }

  #include(schema: Part): void {
    if (!schema || this.#parts.includes(schema)) return;
    this.#parts.push(schema);
    if (schema.$ref !== undefined) this.#include(follow(this.#root, schema));
    if (schema.allOf) this.#isMerged = true;
    for (const part of schema.allOf ?? []) this.#include(part);
    for (const branches of [schema.anyOf, schema.oneOf]) {
      if (branches === undefined) continue;
      // A branch that plainly does not apply must not count, or its secret would hide another branch's value.
      const possible = branches.filter((branch) => this.#mayDescribe(branch, this.value));
      for (const branch of possible.length > 0 ? possible : branches) this.#include(branch);
    }
  }

  /** False only where the value's type or keys, or a constant in it or in one of its members, rules the schema out. */
  #mayDescribe(schema: Outline, value: Json): boolean {
    const target = follow(this.#root, schema);
    if (!fits(target, value)) return false;
    if (!isJsonObject(value)) return true;
    const { properties = {}, required = [], additionalProperties, patternProperties } = target;
    const isClosed = additionalProperties === false && !patternProperties && !this.#isMerged;
    if (isClosed && Object.keys(value).some((key) => !Object.hasOwn(properties, key))) return false;
    return Object.entries(properties).every(([key, declared]) => {
      const member = follow(this.#root, declared);
      if (Object.hasOwn(value, key)) return fits(member, value[key] ?? null);
      // A member of no stated type may have come out as undefined, and been dropped.
      return !required.includes(key) || member.type === undefined;
    });
  }
}

type Part = Outline | false | undefined;
type Mapped<Made> = Json | Made | readonly Mapped<Made>[] | { readonly [key: string]: Mapped<Made> };

/** The schema that a part refers to, or else the part itself. */
export function follow(root: Outline, part: Outline): Outline {
  return part.$ref === undefined ? part : (root.$defs?.[part.$ref.slice("#/$defs/".length)] ?? {});
}

/** The title of a property. One that may also be null has the title of its other branch. */
export function titleOf(root: Outline, property: Outline = {}): string | undefined {
  const target = follow(root, property);
  const [only, ...others] = (target.anyOf ?? []).filter((branch) => branch.type !== "null");
  return property.title ?? target.title ?? (only && others.length === 0 ? follow(root, only).title : undefined);
}

/** Whether a value has the type that a schema names, and is one of its constants if it has any. */
export function fits(schema: Outline, value: Json): boolean {
  const type = value === null ? "null" : Array.isArray(value) ? "array" : typeof value;
  const isType = (name: string) => name === type || (name === "integer" && type === "number");
  const { type: types = type } = schema;
  if (!(typeof types === "string" ? isType(types) : types.some(isType))) return false;
  return type === "array" || type === "object" || (schema.enum?.includes(value) ?? true);
}

function schemasOfMember({ properties, patternProperties, additionalProperties }: Outline, key: string): Part[] {
  const schemas = [properties && Object.hasOwn(properties, key) ? properties[key] : additionalProperties];
  for (const pattern in patternProperties) if (mayMatch(pattern, key)) schemas.push(patternProperties[pattern]);
  return schemas;
}

function agreed<Value>(values: readonly Value[]): Value | undefined {
  return values.every((value) => value === values[0]) ? values[0] : undefined;
}

const flagSets = ["", "i", "m", "s", "im", "is", "ms", "ims"].flatMap((flags) => [flags, `${flags}u`, `${flags}v`]);
const readingsByPattern = new Map<string, readonly RegExp[]>();

/** A pattern loses its flags on the way into JSON Schema, so it rules a key out only if it does under all of them. */
function mayMatch(pattern: string, key: string): boolean {
  const readings = readingsByPattern.get(pattern) ?? flagSets.flatMap((flags) => compiled(pattern, flags));
  readingsByPattern.set(pattern, readings);
  return readings.some((reading) => reading.test(key));
}

function compiled(pattern: string, flags: string): RegExp[] {
  try {
    return [new RegExp(pattern, flags)];
  } catch {
    // A pattern that is not valid under these flags was not written with them.
    return [];
  }
}
