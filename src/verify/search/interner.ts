import { at } from "../../../models/world.ts";
import { mix } from "./tuples.ts";

type Tree = string | number | null | { readonly [field: string]: Tree };
type Fields = Extract<Tree, object>;

/**
 * Numbers values, so that equal ones have one number and one copy. Evidence contains all the evidence before it, and
 * with shared copies neither numbering nor comparing it descends further than what is new.
 */
export class Interner {
  readonly #copies: Tree[] = [];
  readonly #numbers = new Map<Tree, number>();
  readonly #byHash = new Map<number, number[]>();

  /** The number of a value. */
  number(value: Tree): number {
    const known = this.#numbers.get(value);
    if (known !== undefined) return known;
    if (typeof value !== "object" || value === null) return this.#add(value);

    const copy: Record<string, Tree> = { ...value };
    let hash = 0;
    for (const field in copy) {
      const part = this.number(copy[field] ?? null);
      copy[field] = this.#copies[part] ?? null;
      // A sum, so that the order of the fields does not matter.
      hash = (hash + mix(mix(0, field.length), part + 1)) & 0x3fffffff;
    }
    const alike = this.#byHash.get(hash) ?? [];
    for (const candidate of alike) if (hasSameParts(this.copy(candidate), copy)) return candidate;
    this.#byHash.set(hash, [...alike, this.#copies.length]);
    return this.#add(copy);
  }

  /** The one copy of the value that has a number. */
  copy<Type extends Tree>(number: number): Type {
    // The caller knows what it numbered.
    return at(this.#copies, number) as Type;
  }

  /** The one copy of a value. */
  share<Type extends Tree>(value: Type): Type {
    return this.copy(this.number(value));
  }

  #add(copy: Tree): number {
    this.#numbers.set(copy, this.#copies.length);
    return this.#copies.push(copy) - 1;
  }
}

function hasSameParts(left: Fields, right: Fields): boolean {
  for (const field in left) if (left[field] !== right[field]) return false;
  return Object.keys(left).length === Object.keys(right).length;
}
