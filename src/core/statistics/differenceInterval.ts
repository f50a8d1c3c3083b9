import { estimateOf, type Estimate } from './interval';
import type { Statistic, Terms } from './statistic';
import { effectiveCount, sumOver, type Unit } from './units';
import { doubtAfter } from './unseenRows';
import { z95 } from './wilson';

/** What the permutation test found. */
interface Tested {
  units: readonly Unit[];
  changedUnits: number;
  difference: number;
  pValue: number;
}

/** Newcombe's way of joining two runs' intervals into one of their difference, for any figure and with groups. */
export function differenceInterval(
  statistic: Statistic,
  first: readonly Terms[],
  second: readonly Terms[],
  { units, changedUnits, difference, pValue }: Tested,
): [number, number] {
  const widest = statistic.range[1] - statistic.range[0];
  if (sumOver(units, () => 1) < 2) return [-widest, widest];
  const [before, after] = [estimateOf(statistic, first, units)!, estimateOf(statistic, second, units)!];
  const correlation = correlationOf(statistic, before, after, units);
  const unseen = widest * roomForChangedGroups(units) * doubtAfter(changedUnits);
  const joined = (a: number, b: number) =>
    Math.sqrt(Math.max(0, a * a + b * b - 2 * correlation * (a * b)) + unseen ** 2);
  const down = ({ value, interval }: Estimate) => value - interval[0];
  const up = ({ value, interval }: Estimate) => interval[1] - value;
  const [low, high] = agreeingWithTest(pValue, difference, [
    difference - joined(down(after), up(before)),
    difference + joined(up(after), down(before)),
  ]);
  return [Math.max(-widest, low), Math.min(widest, high)];
}

/** Between the two figures, over samples. */
function correlationOf(
  { range: [least, most] }: Statistic,
  first: Estimate,
  second: Estimate,
  units: readonly Unit[],
): number {
  const product = (a: Estimate, b: Estimate) => sumOver(units, (_, i) => a.effects[i]! * b.effects[i]!);
  const spreadOf = ({ value }: Estimate) => (value - least) * (most - value);
  const margins = Math.sqrt(product(first, first) * product(second, second));
  const spreads = spreadOf(first) * spreadOf(second);
  if (!(margins > 0 && spreads > 0)) return 0;
  const correlation = product(first, second) / margins;
  // Newcombe's correction: as if one more row had changed, so that equal runs still get an interval.
  const correction = (margins * (most - least) ** 2) / (2 * spreads);
  return correlation > 0 ? Math.max(0, correlation - correction) : correlation;
}

/** The share of groups that could change though none was seen to, beyond what independent rows would leave room for. */
function roomForChangedGroups(units: readonly Unit[]): number {
  const room = (count: number) => z95 ** 2 / (count + z95 ** 2);
  const sizeOf = ({ rows }: Unit) => rows.length;
  return room(effectiveCount(units, sizeOf)) - room(sumOver(units, sizeOf));
}

/**
 * The test is exact and the interval is not. So where only one of them rules out no difference, the end towards zero
 * moves to where a normal difference with this p-value would have it.
 */
function agreeingWithTest(
  pValue: number,
  difference: number,
  [low, high]: [number, number],
): [number, number] {
  const excludesZero = low > 0 || high < 0;
  if (excludesZero === pValue < 0.05) return [low, high];
  // Altman and Bland's approximation of the normal deviate.
  const deviateOf = (p: number) => Math.max(0, Math.sqrt(0.743 - 2.404 * Math.log(p)) - 0.862);
  const end = difference * (1 - deviateOf(0.05) / deviateOf(pValue));
  return difference > 0 ? [end, high] : [low, end];
}
