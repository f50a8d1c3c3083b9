import { greatest } from 'd3-array';
import type { Statistic } from './statistic';
import { addTerms, effectiveCount, sumOver, type Unit } from './units';
import { z95 } from './wilson';

/** They are added a few at a time, since the row that would move a figure most changes as they are added. */
const steps = 3;

/**
 * The figure after 3.84 clumps of the rows that would move it farthest up (1) or down (-1). A variance knows only of
 * rows that were seen, and is 0 when all are right. This is the room that Wilson's interval leaves in that case.
 */
export function valueWithUnseenRows(
  statistic: Statistic,
  sums: Float64Array,
  direction: 1 | -1,
  clump: number,
): number {
  let farthest = { sums, value: statistic.valueOf(sums)! };
  for (let step = 0; step < steps; step++) {
    const before = farthest;
    const moved = statistic.influentialRows(before.sums).map((terms) => {
      const sums = before.sums.slice();
      addTerms(sums, terms, (clump * z95 ** 2) / steps);
      return { sums, value: statistic.valueOf(sums) ?? before.value };
    });
    farthest = greatest([before, ...moved], ({ value }) => direction * value)!;
  }
  return farthest.value;
}

/**
 * How far to assume that something comes in whole groups, when it was seen in this many: fully with none, and hardly
 * with ten. The rate was chosen by simulation.
 */
export const doubtAfter = (groups: number) => 0.65 ** groups;

/** How many rows that move the figure in this direction should be expected to come together. */
export function clumpSize(
  units: readonly Unit[],
  rowEffects: readonly number[],
  direction: 1 | -1,
  designEffect: number,
): number {
  const groupSize =
    sumOver(units, ({ rows }) => rows.length ** 2) / sumOver(units, ({ rows }) => rows.length);
  const seenSize = Math.min(groupSize, Math.max(1, designEffect));
  const weights = units.map(({ rows }) => {
    let weight = 0;
    for (const row of rows) weight += Math.max(0, direction * rowEffects[row]!) ** 2;
    // Rounding hides the order in which the rows were added.
    return Math.fround(weight);
  });
  const seenIn = effectiveCount(units, (_, i) => weights[i]!);
  return seenSize + (groupSize - seenSize) * doubtAfter(seenIn);
}
