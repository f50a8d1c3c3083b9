import { max } from 'd3-array';

export function groupBy<T, Key extends string | number = string>(
  items: readonly T[],
  keyOf: (item: T) => Key,
): Map<Key, T[]> {
  const groups = new Map<Key, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

export function tally<T>(values: Iterable<T>): Map<T, number> {
  const counts = new Map<T, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return counts;
}

/** Every value that no other outnumbers, in order of first appearance. */
export function commonest<T>(values: Iterable<T>): T[] {
  const counts = tally(values);
  const most = max(counts.values());
  return [...counts.keys()].filter((value) => counts.get(value) === most);
}

/** The distinct values, the commonest first. */
export function byFrequency<T>(values: Iterable<T>): T[] {
  return [...tally(values)].sort((a, b) => b[1] - a[1]).map(([value]) => value);
}

export function inGroups<T>(items: T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, i) =>
    items.slice(i * size, (i + 1) * size),
  );
}

/** Cuts a list into pieces of these lengths. */
export function inPieces<T>(items: readonly T[], lengths: readonly number[]): T[][] {
  let end = 0;
  return lengths.map((length) => items.slice(end, (end += length)));
}
