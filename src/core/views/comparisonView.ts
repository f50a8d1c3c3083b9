import { compareRuns, isDisagreement, type Comparison, type Pair } from '../comparison/compare';
import {
  changesBetween,
  describeDifference,
  describeVerdict,
  nameOfLast,
  notesOn,
  whyNoVerdict,
} from '../comparison/describe';
import { baseName, dateAndTime } from '../format';
import { describeSample } from '../runs/describe';
import { describeDataset, isSameDataset } from '../runs/listing';
import type { RunOutcomes } from '../runs/outcome';
import type { RunHeader, RunSummary } from '../runs/run';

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
    hasOtherPrompt: header.prompt.text !== shown.prompt.text,
  };
  if (!comparison)
    return { ...common, verdict: 'No verdict', tone: 'unclear', difference: whyNoVerdict(shared), notes: [] };
  const { verdict, fixed, broke, disagreed, disagreements, labels } = comparison;
  return {
    ...common,
    verdict: describeVerdict(comparison),
    tone: verdict === 'no clear difference' || comparison.decidedByFailures ? 'unclear' : verdict,
    difference: describeDifference(comparison),
    notes: notesOn(comparison),
    figures: { fixed, broke, disagreed, disagreements: disagreements.slice(0, mostDisagreements), labels },
  };
}

export interface HistoryPoint {
  id: string;
  started: string;
  rows: number;
  accuracy: number;
  interval: [number, number];
}

const mostPoints = 24;

export function viewHistory(history: readonly RunSummary[]): HistoryPoint[] {
  return history.slice(-mostPoints).flatMap(({ header: { id, started }, ending }) => {
    const { rows, accuracy, accuracyInterval: interval } = ending!.headline;
    return accuracy === null || !interval ? [] : { id, started, rows, accuracy, interval };
  });
}
