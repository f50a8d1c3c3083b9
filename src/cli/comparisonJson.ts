import type { Comparison } from '../core/comparison/compare';
import { notesOn } from '../core/comparison/describe';
import { noAnswer, type Prediction } from '../core/tasks/single/confusion';

// These fields are public. One that was released keeps its name and meaning.

export function comparisonFigures(whole: Comparison) {
  const { labels, hasOtherLabels, disagreements, metric, undefinedMetric, ...comparison } = whole;
  const labelOf = (predicted: Prediction) => (typeof predicted === 'string' ? predicted : null);
  return {
    ...comparison,
    metric: metric.name,
    metricValues: metric.values,
    disagreements: disagreements.map((one) => ({
      first: labelOf(one.first),
      second: labelOf(one.second),
      rows: one.rows,
      ...([one.first, one.second].includes(noAnswer) && {
        failed: one.first === noAnswer ? 'first' : 'second',
      }),
    })),
    labels: Object.fromEntries(labels.map(({ name, ...changes }) => [name, changes])),
    warnings: notesOn(whole),
  };
}
