import { sum } from 'd3-array';
import { changesOf } from './changes';
import { estimateOf, type Estimate } from './interval';
import { mcNemar, newcombeInterval, type PairedCounts } from './paired';
import { permutationPValue } from './permutation';
import type { Statistic, Terms } from './statistic';
import {
  addTerms,
  areIndependent,
  effectiveCount,
  partsOfRow,
  sumOver,
  sumsOf,
  unitsOf,
  type Unit,
} from './units';
import { doubtAfter } from './unseenRows';

export interface PairedTest {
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
  const { difference, pValue, units, counts, changedUnits } = test;
  if (counts) return { difference, interval: newcombeInterval(counts), pValue };
  const [before, after] = [estimateOf(statistic, first, units)!, estimateOf(statistic, second, units)!];
  const correlation = correlationOf(statistic, before, after, units, changedUnits);
  const interval = agreeingWith(pValue, difference, joinedInterval(before, after, correlation));
  const widest = statistic.range[1] - statistic.range[0];
  return { difference, interval: [Math.max(-widest, interval[0]), Math.min(widest, interval[1])], pValue };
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

/** Between the two figures, over samples. */
function correlationOf(
  { range: [least, most] }: Statistic,
  first: Estimate,
  second: Estimate,
  units: readonly Unit[],
  changedUnits: number,
): number {
  const product = (a: Estimate, b: Estimate) => sumOver(units, (_, i) => a.effects[i]! * b.effects[i]!);
  const margins = Math.sqrt(product(first, first) * product(second, second));
  if (margins === 0) return 0;
  const correlation = product(first, second) / margins;
  if (correlation <= 0) return correlation;

  // Newcombe's correction, as if one more row had changed, so that equal runs still get an interval. Where few groups
  // changed, it is as if a group had.
  const spreadOf = ({ value }: Estimate) => (value - least) * (most - value);
  const spread = Math.sqrt(spreadOf(first) * spreadOf(second));
  if (!(spread > 0)) return 0;
  const rowWeight = margins / spread;
  const groupWeight = Math.max(rowWeight, 1 / effectiveCount(units, ({ rows }) => rows.length));
  const weight = rowWeight + (groupWeight - rowWeight) * doubtAfter(changedUnits);
  return Math.max(0, correlation - (weight * (most - least) ** 2) / (2 * spread));
}

/** Newcombe's way of joining two figures' intervals into one of their difference, which holds for any figures. */
function joinedInterval(first: Estimate, second: Estimate, correlation: number): [number, number] {
  const difference = second.value - first.value;
  const reachesOf = ({ value, interval: [low, high] }: Estimate) => ({ down: value - low, up: high - value });
  const [before, after] = [reachesOf(first), reachesOf(second)];
  const joined = (a: number, b: number) => Math.sqrt(Math.max(0, a * a + b * b - 2 * correlation * (a * b)));
  return [difference - joined(after.down, before.up), difference + joined(after.up, before.down)];
}

/**
 * The test is exact and the interval is not. So where only one of them rules out no difference, the end towards zero
 * moves to where a normal difference with this p-value would have it.
 */
function agreeingWith(pValue: number, difference: number, [low, high]: [number, number]): [number, number] {
  const excludesZero = low > 0 || high < 0;
  if (excludesZero === pValue < 0.05) return [low, high];
  // Altman and Bland's approximation of the normal deviate.
  const deviateOf = (p: number) => Math.max(0, Math.sqrt(0.743 - 2.404 * Math.log(p)) - 0.862);
  const end = difference * (1 - deviateOf(0.05) / deviateOf(pValue));
  return difference > 0 ? [end, high] : [low, end];
}
