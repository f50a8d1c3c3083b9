import { jackknife, type Jackknife } from './jackknife';
import type { Statistic, Terms } from './statistic';
import { t95 } from './student';
import { areIndependent, effectiveCount, partsOfRow, sumOver, sumsOf, unitsOf, type Unit } from './units';
import { clumpSize, valueWithUnseenRows } from './unseenRows';
import { wilsonInterval, z95 } from './wilson';

/**
 * Macro F1 comes out too low when labels have few rows. The jackknife sees only part of that bias, so an interval allows
 * for up to this many times as much. The ratio was chosen by simulation.
 */
const mostBiasRatio = 2.5;

/**
 * The 95% interval of a figure, or null where the figure is undefined. Rows with one number in `groups` are one unit.
 * A share of independent rows gets Wilson's interval.
 */
export function intervalOf(
  statistic: Statistic,
  rows: readonly Terms[],
  groups?: ArrayLike<number>,
): [number, number] | null {
  if (rows.length === 0) return null;
  const estimate = estimateOf(statistic, rows, unitsOf(rows, rows, groups));
  if (!estimate) return null;
  const { value, bias, interval } = estimate;
  if (statistic.isShare) return interval;
  const shifts = [-bias, -bias * mostBiasRatio];
  return spanOf(statistic, value, interval[0] + Math.min(...shifts), interval[1] + Math.max(...shifts));
}

export interface Estimate extends Jackknife {
  value: number;
  /** It makes no allowance for the bias. */
  interval: [number, number];
}

export function estimateOf(
  statistic: Statistic,
  rows: readonly Terms[],
  units: readonly Unit[],
): Estimate | null {
  const sums = sumsOf(statistic, rows, units);
  const value = statistic.valueOf(sums);
  if (value === null) return null;
  const byUnit = jackknife(statistic, rows, units, sums);
  const spanning = (...ends: number[]) => ({ ...byUnit, value, interval: spanOf(statistic, value, ...ends) });

  const isGrouped = !areIndependent(units);
  const ofShare =
    statistic.isShare && sums[1] !== 0 && wilsonInterval(sums[0]! / partsOfRow, sums[1]! / partsOfRow);
  if (ofShare && !isGrouped) return spanning(...ofShare);
  if (sumOver(units, () => 1) < 2) return spanning(...statistic.range);

  const around = (variance: number, critical: number) => scoreInterval(statistic, value, variance, critical);
  const withUnseen = (direction: 1 | -1, clump: number) =>
    valueWithUnseenRows(statistic, sums, direction, clump);
  if (!isGrouped) return spanning(...around(byUnit.variance, z95), withUnseen(-1, 1), withUnseen(1, 1));

  const singleRows = unitsOf(rows, rows);
  const byRow = jackknife(statistic, rows, singleRows, sums);
  const effectOf = new Map(singleRows.map((unit, i) => [rows[unit.rows[0]!]!, byRow.effects[i]!]));
  const rowEffects = rows.map((terms) => effectOf.get(terms) ?? 0);
  const groupCount = effectiveCount(units, (unit) => unit.rows.length);
  const designEffect = byRow.variance > 0 ? byUnit.variance / byRow.variance : 1;
  const clumpOf = (direction: 1 | -1) => clumpSize(units, rowEffects, direction, designEffect);
  return spanning(
    ...around(byUnit.variance, t95(Math.max(1, groupCount - 1))),
    // Groups can agree by chance, and must not make a figure look surer than its rows would.
    ...(ofShare || around(byRow.variance, z95)),
    withUnseen(-1, clumpOf(-1)),
    withUnseen(1, clumpOf(1)),
  );
}

function spanOf({ range: [least, most] }: Statistic, ...values: number[]): [number, number] {
  return [Math.max(least, Math.min(...values)), Math.min(most, Math.max(...values))];
}

/** Wilson's interval, with the figure as a share of its range, and as many trials as would give that share this variance. */
function scoreInterval(
  { range: [least, most] }: Statistic,
  value: number,
  variance: number,
  critical: number,
): number[] {
  const share = (value - least) / (most - least);
  const trials = ((value - least) * (most - value)) / variance;
  if (!(trials > 0 && trials < Infinity)) return [value, value];
  return wilsonInterval(share * trials, trials, critical).map((end) => least + end * (most - least));
}
