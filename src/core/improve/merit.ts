import { sum } from 'd3-array';
import type { Plan } from '../plans/plan';
import type { JudgedRow } from '../runs/judge';
import { taskOf } from '../runs/run';
import { valueOn } from '../statistics/statistic';
import { hasOneLabel } from '../tasks/task';

/**
 * What the search maximises: the mean of the metric, and of the same with each row shared among the labels by their
 * probabilities. On few rows the metric alone moves in coarse steps, and a narrow win counts as much as a sure one.
 */
export function meritOf({ header, answer }: Plan, rows: readonly JudgedRow[]): number {
  const metric = taskOf(header).metric();
  const plain = valueOn(
    metric.statistic,
    rows.map((row) => metric.termsOf(row.gold, row)),
  );
  // Only there is a row's prediction the likeliest of its labels.
  if (!hasOneLabel(header) || answer.thresholds) return plain ?? 0;
  const sums = new Float64Array(metric.statistic.size);
  for (const row of rows) {
    // Squaring keeps a modest, calibrated predictor level with one that is always sure.
    const weights = (row.outcome === 'deferred' ? undefined : row.probabilities)?.map(
      (probability) => probability ** 2,
    );
    const shares = weights
      ? header.labels.map(({ name }, i) => [{ ...row, predicted: name }, weights[i]! / sum(weights)] as const)
      : [[row, 1] as const];
    for (const [prediction, share] of shares)
      for (const [index, amount] of metric.termsOf(row.gold, prediction)) sums[index]! += share * amount;
  }
  return ((plain ?? 0) + (metric.statistic.valueOf(sums) ?? 0)) / 2;
}

/** By how much a candidate may be behind after some of the rows, and still be worth the others. */
export function allowedDeficit(done: number, total: number): number {
  return 0.5 * Math.sqrt((1 - done / total) / done);
}

/** By how much a candidate must be ahead to replace the best. */
export function leastLead(rows: number): number {
  return Math.max(1 / rows, 0.01);
}
