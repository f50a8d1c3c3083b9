// Checking a prompt plans it anew at every keystroke. What depends only on the rows and a few settings is kept for as
// long as the rows are, so no caller may change a result.

const mostKept = 4;
const identities = new WeakMap<object, number>();
let nextIdentity = 0;

/** Stands for an object in a key. */
export function identityOf(object: object): number {
  return identities.get(object) ?? identities.set(object, nextIdentity++).get(object)!;
}

/** Makes a memory for one step. `key` is JSON, and must hold all that `make` depends on but `owner`. */
export function memory(): <T>(owner: object, key: unknown, make: () => T) => T {
  const results = new WeakMap<object, Map<string, unknown>>();
  return <T>(owner: object, key: unknown, make: () => T) => {
    const kept = results.get(owner) ?? results.set(owner, new Map()).get(owner)!;
    const name = JSON.stringify([key]);
    const result = kept.has(name) ? (kept.get(name) as T) : make();
    kept.delete(name);
    kept.set(name, result);
    if (kept.size > mostKept) kept.delete(kept.keys().next().value!);
    return result;
  };
}
