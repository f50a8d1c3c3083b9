import type { ConfidenceReport } from '../core/analysis/confidence';
import type { Curve } from '../core/analysis/curves';
import { count, interval, percent, ratio } from '../core/format';
import type { LearningView } from '../core/runs/learning';
import { byScore, type RankingView, type Sweep } from '../core/studies/view';
import type { Figures } from '../core/tasks/figures';
import { metricInterval, metricTitle, metricValue } from '../core/tasks/metricNames';
import type { BarChartProps } from './BarChart';
import type { LineChartProps } from './LineChart';

// The charts that the pages and the HTML report both draw.

const shares = (title: string) => ({
  title,
  format: (share: number) => `${Number((100 * share).toFixed(1))}%`,
});
const whole = { domain: [0, 1] as [number, number], ticks: [0, 0.25, 0.5, 0.75, 1] };

export function reliabilityChart({ bins }: ConfidenceReport): LineChartProps {
  const points = bins.map(({ range, rows, confidence, accuracy, interval: reach }) => ({
    x: confidence,
    y: accuracy,
    reach,
    title: `Confidence ${range.join(' to ')}: ${percent(accuracy)} right (${interval(reach)}), on ${count(rows, 'row')}`,
  }));
  return {
    title: 'Reliability',
    lines: [{ name: '', points }],
    x: { ...shares('Confidence'), ...whole },
    y: { ...shares('Accuracy'), ...whole },
    diagonal: true,
  };
}

export function coverageChart({ curve }: ConfidenceReport): LineChartProps {
  return {
    title: 'Accuracy against coverage',
    lines: [{ name: '', points: curve.map(({ coverage, accuracy }) => ({ x: coverage, y: accuracy })) }],
    x: { ...shares('Rows handled, the most confident first'), ...whole },
    y: shares('Accuracy'),
  };
}

/** With `choose`, each point is a button. */
export function curveChart(
  { label, points, averagePrecision }: Curve,
  { labels, deferred }: Figures,
  choose?: (threshold: number) => void,
): LineChartProps {
  const describe = (precision: number, recall: number) =>
    `precision ${percent(precision)}, recall ${percent(recall)}`;
  const all = points.map(({ threshold, precision, recall }) => ({
    x: recall,
    y: precision,
    title: `Threshold ${threshold}: ${describe(precision, recall)}`,
    onChoose: choose && (() => choose(threshold)),
  }));
  const { precision, recall } = labels.find(({ name }) => name === label)!;
  // With deferred rows, the run's own figures are on other rows than the curve.
  const own =
    precision === null || recall === null || deferred
      ? []
      : [{ x: recall, y: precision, title: `This run: ${describe(precision, recall)}` }];
  return {
    title: `${label}: average precision ${ratio(averagePrecision)}`,
    lines: [
      { name: 'Each threshold', points: all },
      ...own.map((point) => ({ name: 'This run', points: [point] })),
    ],
    x: { ...shares('Recall'), ...whole },
    y: { ...shares('Precision'), ...whole },
  };
}

export function learningChart({ curve }: LearningView): LineChartProps {
  const points = curve.map(({ rows, accuracy }) => ({
    x: rows,
    y: accuracy,
    title: `${percent(accuracy)} with ${count(rows, 'row')}`,
  }));
  return {
    title: 'Accuracy by the number of training rows',
    lines: [{ name: '', points }],
    x: {
      title: 'Training rows',
      format: (rows) => count(rows),
      domain: [0, curve.at(-1)!.rows],
      ticks: curve.map(({ rows }) => rows),
    },
    y: shares('Accuracy on left-out training rows'),
  };
}

export function sweepChart(
  { key, lines }: Sweep,
  { metric, hasSeeds }: Pick<RankingView, 'metric' | 'hasSeeds'>,
): LineChartProps {
  const values = [...new Set(lines.flatMap(({ points }) => points.map(({ x }) => x)))];
  const domain: [number, number] = [Math.min(...values), Math.max(...values)];
  return {
    title: `${metricTitle(metric)} by ${key}${hasSeeds ? ', with the range over seeds' : ''}`,
    lines: lines.map(({ name, points }) => ({
      name,
      points: points.map(({ x, mean, low, high }) => ({
        x,
        y: mean,
        reach: [low, high],
        title:
          `${name} ${key} ${x}: ${metricValue(metric, mean)}${low < high ? ` (${metricInterval(metric, [low, high])})` : ''}`.trim(),
      })),
    })),
    x: { title: key, format: String, domain, ticks: values.length <= 10 ? values : undefined },
    y:
      metric.name === 'accuracy'
        ? shares('Accuracy')
        : { title: metricTitle(metric), format: (value) => String(Number(value.toFixed(3))) },
  };
}

/** The metric, and the unparsed share if any run has one. */
export function rankingCharts({ metric, entries, hasSeeds }: RankingView): BarChartProps[] {
  const sorted = byScore(entries);
  const scores = {
    title: `${metricTitle(metric)}, with ${hasSeeds ? 'the range over seeds, or else ' : ''}its 95% interval`,
    bars: sorted.map(({ name, score, reach }) => ({ name, share: score?.mean ?? null, reach })),
    format: (value: number | null) => metricValue(metric, value),
  };
  const unparsed = {
    title: 'Unparsed',
    isBad: true,
    bars: sorted.map(({ name, unparsed: spread }) => ({ name, share: spread?.mean ?? null })),
  };
  return unparsed.bars.some(({ share }) => share) ? [scores, unparsed] : [scores];
}
