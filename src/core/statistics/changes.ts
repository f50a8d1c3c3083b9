import type { Statistic, Terms } from './statistic';
import { addTerms, type Unit } from './units';

/** What some units add to the second run's sums and not to the first's, or the reverse. */
export interface Change {
  sums: number[];
  /** The first is positive, so that a change and its reverse are written alike. */
  amounts: number[];
  /** The units that changed in this way or in its reverse. */
  count: number;
  /** Those that changed in this way. */
  forward: number;
}

/** The list and its order owe nothing to the order of the rows, the numbers of the groups, or which run is first. */
export function changesOf(
  { size }: Statistic,
  first: readonly Terms[],
  second: readonly Terms[],
  units: readonly Unit[],
): Change[] {
  const changes = new Map<string, Change>();
  const gains = new Float64Array(size);
  for (const { rows, count } of units) {
    const touched: number[] = [];
    for (const row of rows) {
      if (first[row] === second[row]) continue;
      addTerms(gains, second[row]!, 1);
      addTerms(gains, first[row]!, -1);
      for (const term of first[row]!) touched.push(term[0]);
      for (const term of second[row]!) touched.push(term[0]);
    }
    const sums = touched
      .filter((sum) => gains[sum] !== 0)
      .sort((a, b) => a - b)
      .filter((sum, i, all) => sum !== all[i - 1]);
    if (sums.length === 0) continue;
    const sign = Math.sign(gains[sums[0]!]!);
    const amounts = sums.map((sum) => sign * gains[sum]!);
    for (const sum of sums) gains[sum] = 0;

    const key = `${sums.join()}:${amounts.join()}`;
    const change = changes.get(key) ?? { sums, amounts, count: 0, forward: 0 };
    changes.set(key, change);
    change.count += count;
    if (sign > 0) change.forward += count;
  }
  return [...changes.keys()].sort().map((key) => changes.get(key)!);
}
