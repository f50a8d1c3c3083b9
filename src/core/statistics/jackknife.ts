import type { Statistic, Terms } from './statistic';
import { addTerms, sumOver, type Unit } from './units';

export interface Jackknife {
  /** For each unit, the figure with it less the figure without it. */
  effects: number[];
  variance: number;
  /** How far the figure of a sample like this tends to lie above the population's. */
  bias: number;
}

/** Leaves out one unit at a time. The figure must be defined on `sums`. */
export function jackknife(
  statistic: Statistic,
  rows: readonly Terms[],
  units: readonly Unit[],
  sums: Float64Array,
): Jackknife {
  const value = statistic.valueOf(sums)!;
  const effects = units.map((unit) => {
    for (const row of unit.rows) addTerms(sums, rows[row]!, -1);
    const without = statistic.valueOf(sums);
    for (const row of unit.rows) addTerms(sums, rows[row]!, 1);
    const effect = value - (without ?? value);
    return Math.abs(effect) < 1e-14 ? 0 : effect;
  });
  const count = sumOver(units, () => 1);
  const mean = sumOver(units, (_, i) => effects[i]!) / count;
  const squares = sumOver(units, (_, i) => (effects[i]! - mean) ** 2);
  return { effects, variance: (squares * (count - 1)) / count, bias: -mean * (count - 1) };
}
