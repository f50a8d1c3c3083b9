import { sum } from 'd3-array';
import { changesOf } from './changes';
import { differenceInterval } from './differenceInterval';
import { mcNemar, newcombeInterval, type PairedCounts } from './paired';
import { permutationPValue } from './permutation';
import type { Statistic, Terms } from './statistic';
import { addTerms, areIndependent, partsOfRow, sumOver, sumsOf, unitsOf, type Unit } from './units';

interface PairedTest {
  /** The second figure less the first. */
  difference: number;
  /** Of the difference, at 95%. */
  interval: [number, number];
  /** Two-sided. */
  pValue: number;
}

/**
 * Compares two runs on the same rows, in the same order. Null where either figure is undefined. A share of independent
 * rows gets McNemar's exact test and Newcombe's interval, and anything else a permutation test that swaps whole groups.
 */
export function pairedTest(
  statistic: Statistic,
  first: readonly Terms[],
  second: readonly Terms[],
  groups?: ArrayLike<number>,
): PairedTest | null {
  const test = testOf(statistic, first, second, groups);
  if (!test) return null;
  const { difference, pValue, counts } = test;
  const interval = counts ? newcombeInterval(counts) : differenceInterval(statistic, first, second, test);
  return { difference, interval, pValue };
}

/** The p-value of `pairedTest`, without the cost of its interval. */
export function pairedPValue(
  statistic: Statistic,
  first: readonly Terms[],
  second: readonly Terms[],
  groups?: ArrayLike<number>,
): number | null {
  return testOf(statistic, first, second, groups)?.pValue ?? null;
}

function testOf(
  statistic: Statistic,
  first: readonly Terms[],
  second: readonly Terms[],
  groups?: ArrayLike<number>,
) {
  if (first.length === 0) return null;
  const units = unitsOf(first, second, groups);
  const [firstSums, secondSums] = [sumsOf(statistic, first, units), sumsOf(statistic, second, units)];
  const [before, after] = [statistic.valueOf(firstSums), statistic.valueOf(secondSums)];
  if (before === null || after === null) return null;
  const counts = statistic.isShare && areIndependent(units) ? pairedCountsOf(first, second, units) : null;
  if (counts) {
    const { fixed, broke } = counts;
    const difference = (fixed - broke) / sumOver(units, () => 1);
    return { difference, pValue: mcNemar(counts), units, counts, changedUnits: fixed + broke };
  }
  const changes = changesOf(statistic, first, second, units);
  const pValue = permutationPValue(statistic, firstSums, secondSums, changes);
  return {
    difference: after - before,
    pValue,
    units,
    counts,
    changedUnits: sum(changes, ({ count }) => count),
  };
}

/** Null unless each row is plainly right or wrong in both runs, which it is not for precision or for a mean of seeds. */
function pairedCountsOf(
  first: readonly Terms[],
  second: readonly Terms[],
  units: readonly Unit[],
): PairedCounts | null {
  const isRight = (terms: Terms) => {
    const sums = new Float64Array(2);
    addTerms(sums, terms, 1);
    return sums[1] === partsOfRow && sums[0]! % partsOfRow === 0 ? sums[0] !== 0 : null;
  };
  const counts = { bothRight: 0, fixed: 0, broke: 0, bothWrong: 0 };
  for (const { rows, count } of units) {
    const [before, after] = [isRight(first[rows[0]!]!), isRight(second[rows[0]!]!)];
    if (before === null || after === null) return null;
    counts[before ? (after ? 'bothRight' : 'broke') : after ? 'fixed' : 'bothWrong'] += count;
  }
  return units.length === 0 ? null : counts;
}
