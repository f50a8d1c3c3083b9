import { intervalOf } from '../statistics/interval';
import { shareOfRight, valueOn } from '../statistics/statistic';
import { commonest } from '../counting';
import type { Figures, KnownIntervals, MetricFigure } from './figures';
import { divide, labelFiguresOf } from './hits';
import type { Judgement, Metric } from './task';
import { shownValue, type TaskName } from './values';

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

/** The figures that need no labels. `majority` is the commonest gold. */
export function measure(
  task: TaskName,
  metric: Metric,
  judgements: readonly Judgement[],
  majority = commonest(judgements.map(({ gold }) => gold)).sort()[0],
  known?: KnownIntervals,
): Figures {
  const { statistic, name, positive } = metric;
  const groups = groupsIn(judgements);
  const accuracyInterval = known ? known.accuracyInterval : accuracyIntervalOf(judgements, groups);
  const terms = judgements.map((one) => metric.termsOf(one.gold, one));
  const value = valueOn(statistic, terms);
  const intervalOfMetric = () =>
    name === 'accuracy' ? accuracyInterval : value === null ? null : intervalOf(statistic, terms, groups);
  const always = { predicted: majority ?? null, outcome: 'wrong' } as const;
  const ofMajority =
    value === null
      ? null
      : valueOn(
          statistic,
          judgements.map(({ gold }) => metric.termsOf(gold, always)),
        );
  const rows = judgements.length;
  let [right, unparsed, failed, inMajority] = [0, 0, 0, 0];
  for (const { outcome, isUnread, gold } of judgements) {
    if (outcome === 'right') right++;
    if (outcome === 'failed') failed++;
    if (outcome === 'unparsed' || isUnread) unparsed++;
    if (gold === majority) inMajority++;
  }
  return {
    task,
    rows,
    groups: new Set(groups).size,
    right,
    unparsed,
    failed,
    deferred: 0,
    accuracy: divide(right, rows),
    accuracyInterval,
    accuracyAtMost: divide(right + failed, rows),
    metric: {
      name,
      positive,
      value,
      interval: known ? known.metric.interval : intervalOfMetric(),
      ofMajority: ofMajority === null ? null : { label: shownValue(task, majority!), value: ofMajority },
    },
    majority: rows ? { label: shownValue(task, majority!), share: inMajority / rows } : null,
    ...labelFiguresOf([]),
    confusion: [],
    kappa: null,
    mcc: null,
  };
}

/** For a task that has no other metric, or where the user chose none. */
export function accuracyMetric(isRight: (gold: string, predicted: string | null) => boolean): Metric {
  return {
    name: 'accuracy',
    statistic: shareOfRight,
    termsOf: (gold, { predicted }) => shareOfRight.termsOf(isRight(gold, predicted)),
  };
}

/** False if a run does no better than always giving the commonest answer. Null if that cannot be told. */
export function beatsMajority({ value, ofMajority }: MetricFigure): boolean | null {
  // Nothing beats a perfect score, which is what that answer gets where gold has one label, or on its own recall.
  if (value === null || !ofMajority || ofMajority.value === 1) return null;
  return value > ofMajority.value + 1e-12;
}
