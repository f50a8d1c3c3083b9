import { compareRuns, type Comparison } from '../comparison/compare';
import {
  changesBetween,
  describeDifference,
  describeVerdict,
  nameOfLast,
  notesOn,
  whyNoVerdict,
} from '../comparison/describe';
import { isDisagreement, type Pair } from '../comparison/pairs';
import { baseName, dateAndTime } from '../format';
import { describeSample } from '../runs/describe';
import { describeDataset, isSameDataset } from '../runs/listing';
import type { RunOutcomes } from '../runs/outcome';
import { isSameText } from '../runs/promptRecord';
import type { RunHeader, RunSummary } from '../runs/run';
import { isSameMetric, type MetricChoice } from '../tasks/metricNames';

// What the results page is sent about a run's past.

/** An older run that the shown one is compared with. They have no `comparison` if they share too few rows. */
export interface Against {
  header: RunHeader;
  isLast: boolean;
  comparison?: Comparison;
  shared: number;
  /** By id, the rows whose predictions differ. */
  changed: Map<string, Pair>;
}

export function setAgainst(other: RunOutcomes, shown: RunOutcomes, isLast: boolean): Against {
  const { comparison, pairs } = compareRuns(other, shown);
  const changed = new Map(
    (comparison ? pairs : []).filter(isDisagreement).map((pair) => [pair.second.id, pair]),
  );
  return { header: other.header, isLast, comparison, shared: pairs.length, changed };
}

export interface ComparisonView {
  verdict: string;
  tone: 'better' | 'worse' | 'unclear';
  /** Names the other run. */
  other: string;
  otherId: string;
  difference: string;
  notes: string[];
  changes: string[];
  hasOtherPrompt: boolean;
  figures?: Pick<Comparison, 'fixed' | 'broke' | 'disagreed' | 'disagreements' | 'labels'>;
}

const mostDisagreements = 12;

export function viewComparison(
  shown: RunHeader,
  { header, isLast, comparison, shared }: Against,
): ComparisonView {
  const marks = [
    baseName(header.prompt.file),
    !isSameDataset(header, shown) && describeDataset(header),
    describeSample(header),
    dateAndTime(header.started),
  ];
  const common = {
    other: isLast ? nameOfLast(header) : marks.filter(Boolean).join(', '),
    otherId: header.id,
    changes: changesBetween(header, shown, comparison),
    hasOtherPrompt: !isSameText(header.prompt, shown.prompt),
  };
  if (!comparison)
    return {
      ...common,
      verdict: 'No verdict',
      tone: 'unclear',
      difference: whyNoVerdict(shared, header, shown),
      notes: [],
    };
  const { fixed, broke, disagreed, disagreements, labels } = comparison;
  return {
    ...common,
    verdict: describeVerdict(comparison),
    tone: toneOf(comparison),
    difference: describeDifference(comparison),
    notes: notesOn(comparison),
    figures: { fixed, broke, disagreed, disagreements: disagreements.slice(0, mostDisagreements), labels },
  };
}

/** A fall in a label's recall takes the tone one step down. */
function toneOf({ verdict, decidedByFailures, recallFalls }: Comparison): ComparisonView['tone'] {
  if (decidedByFailures) return 'unclear';
  if (recallFalls.length) return verdict === 'better' ? 'unclear' : 'worse';
  return verdict === 'no clear difference' ? 'unclear' : verdict;
}

export interface HistoryPoint {
  id: string;
  started: string;
  rows: number;
  value: number;
  interval: [number, number];
  deferred?: number;
}

const mostPoints = 24;

/** Only the runs that stored this metric. Every run stores accuracy. */
export function viewHistory(history: readonly RunSummary[], shown: MetricChoice): HistoryPoint[] {
  const points = history.flatMap(({ header: { id, started }, ending }) => {
    const { rows, accuracy, accuracyInterval, metric } = ending!.headline;
    if (shown.name !== 'accuracy' && !isSameMetric(metric, shown)) return [];
    const { value, interval } =
      shown.name === 'accuracy' ? { value: accuracy, interval: accuracyInterval } : metric;
    return value === null || !interval
      ? []
      : { id, started, rows, value, interval, deferred: metric.deferred };
  });
  return points.slice(-mostPoints);
}
