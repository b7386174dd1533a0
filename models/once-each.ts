/** A function of an object that never changes, which works out its result only once for each. */
export function onceEach<Key extends object, Result extends object>(find: (key: Key) => Result): (key: Key) => Result {
  const known = new WeakMap<Key, Result>();
  return (key) => {
    let result = known.get(key);
    if (!result) {
      result = find(key);
      known.set(key, result);
    }
    return result;
  };
}
