import { maxIndex } from 'd3-array';
import type { Label } from '../../data/labels';
import type { AnswerPlan } from '../../models/answer';
import type { Metric, Reading } from '../task';
import { fitThreshold, type Cut } from '../thresholds';

/** One label has a threshold. Under it, the likeliest of the others is given. */
export function withThreshold(
  reading: Reading,
  thresholds: (number | null)[],
  labels: readonly Label[],
): Reading {
  const { probabilities, isUnread } = reading;
  const positive = thresholds.findIndex((threshold) => threshold !== null);
  if (!probabilities || isUnread || positive < 0) return reading;
  const chosen =
    probabilities[positive]! >= thresholds[positive]! ? positive : maxIndex(probabilities.with(positive, -1));
  return { ...reading, predicted: labels[chosen]!.name, confidence: probabilities[chosen]! };
}

/** `best` maximises the `metric`, and without one the label's F1. */
export function fitPositive(
  rows: readonly (Reading & { gold: string })[],
  { thresholds = [] }: AnswerPlan,
  labels: readonly Label[],
  metric?: Metric,
): (number | null)[] {
  const { label, rule } = thresholds[0]!;
  const positive = labels.findIndex(({ name }) => name === label);
  const only = (threshold: number) => labels.map((_, i) => (i === positive ? threshold : null));
  const probabilityOf = ({ probabilities, isUnread }: Reading) =>
    isUnread ? null : (probabilities?.[positive] ?? null);
  const sorted = rows.toSorted((a, b) => (probabilityOf(b) ?? -1) - (probabilityOf(a) ?? -1));

  const meritBy = (chosen: Metric) => {
    const sums = new Float64Array(chosen.statistic.size);
    const add = (row: (typeof rows)[number], threshold: number, times: number) => {
      const { predicted } = withThreshold(row, only(threshold), labels);
      for (const [sum, amount] of chosen.termsOf(row.gold, { predicted, outcome: 'wrong' }))
        sums[sum]! += times * amount;
    };
    for (const row of sorted) add(row, Infinity, 1);
    let given = 0;
    return ({ predicted }: Cut) => {
      for (; given < predicted; given++) {
        add(sorted[given]!, Infinity, -1);
        add(sorted[given]!, 0, 1);
      }
      return chosen.statistic.valueOf(sums) ?? -Infinity;
    };
  };
  const scored = sorted.map((row) => ({ probability: probabilityOf(row), isPositive: row.gold === label }));
  return only(fitThreshold(label, rule, scored, metric && meritBy(metric)));
}
