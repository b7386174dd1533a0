import { at } from "../../../models/world.ts";

interface NumberedSet {
  readonly members: ReadonlySet<number>;
  /** The sets that one more member has been seen to lead to. */
  readonly larger: Map<number, number>;
}

/** Numbers small sets of integers. */
export class Sets {
  static readonly empty: number = 0;
  readonly #entries: NumberedSet[] = [{ members: new Set(), larger: new Map() }];
  readonly #numbers = new Map<string, number>();

  /** The members of a set. */
  members(set: number): ReadonlySet<number> {
    return at(this.#entries, set).members;
  }

  /** The set that also has this member. */
  with(set: number, member: number): number {
    const { members, larger } = at(this.#entries, set);
    let result = larger.get(member);
    if (result === undefined) {
      result = this.#number(new Set(members).add(member));
      larger.set(member, result);
    }
    return result;
  }

  #number(members: ReadonlySet<number>): number {
    const key = [...members].sort((left, right) => left - right).join();
    const number = this.#numbers.get(key) ?? this.#entries.push({ members, larger: new Map() }) - 1;
    this.#numbers.set(key, number);
    return number;
  }
}
