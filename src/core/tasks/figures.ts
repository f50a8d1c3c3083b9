import type { MetricChoice } from './metricNames';
import type { TaskName } from './values';

// What a run's rows come to. An undefined ratio is null. All but the counts of rows leave deferred rows out.

export interface MetricFigure extends MetricChoice {
  value: number | null;
  interval: [number, number] | null;
  /** What always giving the commonest answer would score. */
  ofMajority: { label: string; value: number } | null;
  /** The share of the rows that were left for a person, and that `value` is not on. Absent if there are none. */
  deferred?: number;
}

export interface LabelFigures {
  name: string;
  precision: number | null;
  recall: number | null;
  f1: number | null;
  /** Rows with this gold label. */
  support: number;
  /** Rows predicted as this label. */
  predicted: number;
}

export type Average = Pick<LabelFigures, 'precision' | 'recall' | 'f1'>;

/** A row without a grade counts as the one that is farthest from its gold. */
export interface GradeFigures {
  weightedKappa: number | null;
  meanAbsoluteError: number | null;
  withinOne: number | null;
  spearman: number | null;
}

/** Labels that some rows lack or have too many of, all at once. */
export interface LabelErrors {
  missed: string[];
  added: string[];
  rows: number;
}

/** A wrong value counts against both precision and recall. */
export interface ValueFigures extends Average {
  /** Rows by what was expected and what was given. Unparsed and failed rows are in none. */
  rows: Record<'found' | 'other' | 'missed' | 'invented' | 'rightlyNone', number>;
}

export interface Figures {
  task: TaskName;
  /** Right, wrong, unparsed, failed and deferred rows. */
  rows: number;
  /** How many independent units those rows are. */
  groups: number;
  right: number;
  /** Rows whose answer gave no label, those that `answer.unparsed` counts as one included. */
  unparsed: number;
  failed: number;
  deferred: number;
  accuracy: number | null;
  accuracyInterval: [number, number] | null;
  /** What it would be if every failed row were right. */
  accuracyAtMost: number | null;
  metric: MetricFigure;
  /** The commonest gold, and the accuracy of always answering it. */
  majority: { label: string; share: number } | null;

  /** Empty for a task without labels, whose averages are null. */
  labels: LabelFigures[];
  /** Over the labels that occur. A label's undefined ratio counts as 0 in them. */
  averages: Record<'micro' | 'macro' | 'weighted', Average>;
  macroF1: number | null;
  weightedF1: number | null;

  /**
   * Empty unless a row has one label. By gold, then by predicted, in the order of `labels`. Unparsed rows are one more
   * column, and failed rows, if there are any, another.
   */
  confusion: number[][];
  kappa: number | null;
  mcc: number | null;

  grades?: GradeFigures;
  /** The commonest pairs, for a task with several labels a row. */
  labelErrors?: LabelErrors[];
  values?: ValueFigures;
  fields?: { name: string; figures: Figures }[];
  /** The share of the replies that are JSON and nothing else. Null if there are no replies. */
  validJson?: number | null;
}

/** Intervals that were worked out earlier for the same rows. They are the slowest figures. */
export type KnownIntervals = Pick<Figures, 'accuracyInterval' | 'metric'>;

/** Those that were not deferred. */
export const answeredRows = ({ rows, deferred }: Pick<Figures, 'rows' | 'deferred'>): number =>
  rows - deferred;

// With fewer rows than this, the 95% interval of a label's recall can reach 20 points to either side.
export const leastRowsToMeasure = 20;

export function isThin({ support }: LabelFigures): boolean {
  return support > 0 && support < leastRowsToMeasure;
}

export const hitsOf = ({ recall, support }: LabelFigures): number => Math.round((recall ?? 0) * support);
