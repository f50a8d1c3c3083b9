import { interval, percent, ratio, shortRatio } from '../format';
import { positiveMetrics, type MetricName } from '../settings/schema';

// How a metric is named and written, in the terminal and the editor alike.

export interface MetricChoice {
  name: MetricName;
  /** For a figure of one label. */
  positive?: string;
}

const titles: Record<MetricName, string> = {
  accuracy: 'accuracy',
  macroF1: 'macro F1',
  weightedF1: 'weighted F1',
  microF1: 'micro F1',
  kappa: "Cohen's kappa",
  mcc: 'MCC',
  weightedKappa: 'weighted kappa',
  f1: 'F1',
  precision: 'precision',
  recall: 'recall',
};

export const needsPositive = (name: MetricName): boolean => positiveMetrics.some((one) => one === name);

export function chosenMetric({
  metric = 'accuracy',
  positive,
}: {
  metric?: MetricName;
  positive?: string;
}): MetricChoice {
  return needsPositive(metric) ? { name: metric, positive } : { name: metric };
}

export function isSameMetric(first: MetricChoice, second: MetricChoice): boolean {
  return first.name === second.name && first.positive === second.positive;
}

/** As in "macro F1" or "recall of spam", for the middle of a sentence. */
export function metricName({ name, positive }: MetricChoice): string {
  return positive === undefined ? titles[name] : `${titles[name]} of ${positive}`;
}

/** The same, to begin a sentence or head a column. */
export function metricTitle(metric: MetricChoice): string {
  return metricName(metric).replace(/^./, (letter) => letter.toUpperCase());
}

/** Accuracy is a percentage, and every other metric a ratio. `isShort` drops a digit. */
export function metricValue({ name }: MetricChoice, value: number | null, isShort = false): string {
  return name === 'accuracy' ? percent(value, isShort ? 0 : 1) : (isShort ? shortRatio : ratio)(value);
}

export function metricInterval(
  { name }: MetricChoice,
  ends: readonly [number, number],
  isShort = false,
): string {
  if (name === 'accuracy') return interval(ends, isShort ? 0 : 1);
  return ends.map(isShort ? shortRatio : ratio).join(ends[0] < 0 ? ' to ' : '–');
}

/** A difference with its sign, in points for accuracy. Rounding never hides which side of zero it is on. */
export function metricDifference({ name }: MetricChoice, difference: number, isShort = false): string {
  if (difference === 0) return '0';
  const [size, digits] = name === 'accuracy' ? [Math.abs(100 * difference), 1] : [Math.abs(difference), 3];
  const rounded = size.toFixed(digits - Number(isShort));
  return (difference > 0 ? '+' : '−') + (Number(rounded) === 0 ? size.toPrecision(1) : rounded);
}

/** The figure that stands beside the metric: macro F1 beside accuracy, and accuracy beside any other. */
export function companionOf({ name }: MetricChoice): { name: 'accuracy' | 'macroF1' } {
  return { name: name === 'accuracy' ? 'macroF1' : 'accuracy' };
}
