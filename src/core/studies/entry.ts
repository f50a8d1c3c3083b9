import type { RunHeader } from '../runs/run';
import type { Figures } from '../tasks/figures';

export interface Spread {
  mean: number;
  low: number;
  high: number;
}

interface EntryRun {
  header: RunHeader;
  figures: Figures;
  /** As in "examples.seed 1". Empty if no seed is varied. */
  seed: string;
  costPerThousandRows: number | null;
}

/** A line of a study's table: one run, or several that differ only in their seeds. */
export interface Entry {
  prompt: string | null;
  model: string;
  vary: Record<string, string>;
  runs: EntryRun[];
  /** Of the ranking's metric. */
  score: Spread | null;
  accuracy: Spread | null;
  macroF1: Spread | null;
  unparsed: Spread | null;
  /** In dollars, cached replies included. Null without a price, or without the server's counts of tokens. */
  costPerThousandRows: number | null;
  /** If any row was deferred: their share, and the metric on the others. The figures above count them as mistakes. */
  deferred?: { share: number; score: number | null };
  /** Null without a result, or without a row in common with the best. */
  standing: 'best' | 'not clearly worse' | 'worse' | null;
  /** Set if it is on fewer of the dataset's rows than another, where luck alone can give the highest figure. */
  isUnranked?: boolean;
  /** It is `worse`, and would not be on the rows that both it and the best have answers for. */
  decidedByFailures: boolean;
  /** Against the best, adjusted by Holm's method. */
  pValue: number | null;
}

export interface EntryRunView {
  id: string;
  /** As in "examples.seed 1". Empty if no seed is varied. */
  seed: string;
  figures: Figures;
  costPerThousandRows: number | null;
}

export interface EntryView extends Pick<
  Entry,
  | 'score'
  | 'accuracy'
  | 'macroF1'
  | 'unparsed'
  | 'costPerThousandRows'
  | 'deferred'
  | 'standing'
  | 'pValue'
  | 'isUnranked'
  | 'decidedByFailures'
> {
  /** What tells it from the other entries, for each of the ranking's `columns`. */
  cells: string[];
  name: string;
  /** The metric's 95% interval for one run, and its range for several seeds. */
  reach: [number, number] | null;
  rows: number;
  failed: number;
  runs: EntryRunView[];
  canBeUsed: boolean;
}
