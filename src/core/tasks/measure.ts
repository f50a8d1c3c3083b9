import { intervalOf } from '../statistics/interval';
import { shareOfRight, valueOn } from '../statistics/statistic';
import type { CommonFigures, Judgement, Metric, MetricFigure } from './task';

// The figures that follow in the same way for every task.

type Counted = Pick<Judgement, 'outcome' | 'group'>;

export const groupsIn = (rows: readonly { group: number }[]): Int32Array =>
  Int32Array.from(rows, ({ group }) => group);

/** The 95% interval of the share of rows that are right. Null without rows, or with too few groups to tell. */
export function accuracyIntervalOf(
  rows: readonly Counted[],
  groups = groupsIn(rows),
): [number, number] | null {
  const terms = rows.map(({ outcome }) => shareOfRight.termsOf(outcome === 'right'));
  return rows.length ? intervalOf(shareOfRight, terms, groups) : null;
}

/** `majority` is the commonest gold. */
export function measure(
  metric: Metric,
  judgements: readonly Judgement[],
  majority: string | undefined,
): Pick<CommonFigures, 'groups' | 'accuracyInterval' | 'metric'> {
  const { statistic, name, positive } = metric;
  const groups = groupsIn(judgements);
  const accuracyInterval = accuracyIntervalOf(judgements, groups);
  const terms = judgements.map((one) => metric.termsOf(one.gold, one));
  const value = judgements.length ? valueOn(statistic, terms) : null;
  const always = { predicted: majority ?? null, outcome: 'wrong' } as const;
  const ofMajority =
    value === null
      ? null
      : valueOn(
          statistic,
          judgements.map(({ gold }) => metric.termsOf(gold, always)),
        );
  return {
    groups: new Set(groups).size,
    accuracyInterval,
    metric: {
      name,
      positive,
      value,
      interval:
        name === 'accuracy' ? accuracyInterval : value === null ? null : intervalOf(statistic, terms, groups),
      ofMajority: ofMajority === null ? null : { label: majority!, value: ofMajority },
    },
  };
}

/** False if a run does no better than always giving the commonest answer. Null if that cannot be told. */
export function beatsMajority({ value, ofMajority }: MetricFigure): boolean | null {
  // Nothing beats a perfect score, which is what that answer gets where gold has one label, or on its own recall.
  if (value === null || !ofMajority || ofMajority.value === 1) return null;
  return value > ofMajority.value + 1e-12;
}
