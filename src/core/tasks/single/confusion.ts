import type { Figures } from '../figures';
import type { Judgement } from '../task';
import { shownValue, type TaskName } from '../values';

/** Stands for the prediction of a row that failed. */
export const noAnswer = -1;

/** Stands for the prediction of a row that was deferred. */
const deferral = -2;

/** A value, null for an unparsed row, or one of those two. */
export type Prediction = string | null | typeof noAnswer | typeof deferral;

export function predictionOf({ predicted, outcome }: Pick<Judgement, 'predicted' | 'outcome'>): Prediction {
  return outcome === 'failed' ? noAnswer : outcome === 'deferred' ? deferral : predicted;
}

/** A cell of the matrix. */
export interface Confusion {
  gold: string;
  predicted: Prediction;
  rows: number;
  /** Of the gold label's rows. */
  share: number;
}

/** Past this many labels, a whole matrix is no longer read at a glance. */
export const mostMatrixLabels = 12;

const predictionAt = ({ labels }: Figures, column: number): Prediction =>
  labels[column]?.name ?? (column === labels.length ? null : noAnswer);

/** The matrix's columns, each with its place in `confusion`: the labels, and unparsed and failed where a row is. */
export function predictedColumns(figures: Figures): { predicted: Prediction; column: number }[] {
  const { labels, confusion } = figures;
  return [...(confusion[0] ?? []).keys()]
    .filter((column) => column < labels.length || confusion.some((counts) => counts[column]! > 0))
    .map((column) => ({ predicted: predictionAt(figures, column), column }));
}

/** What a column is called. No label has the name of the unparsed or the failed one. */
export function columnName(
  { labels, task }: { labels: readonly { name: string }[]; task?: TaskName },
  predicted: Prediction,
): string {
  if (typeof predicted === 'string') return shownValue(task, predicted);
  let name = predicted === null ? 'unparsed' : predicted === noAnswer ? 'failed' : 'deferred';
  while (labels.some((label) => label.name === name)) name = `(${name})`;
  return name;
}

/** The cells off the diagonal, the fullest first. */
export function confusedPairs(figures: Figures): Confusion[] {
  const { labels, confusion } = figures;
  return labels
    .flatMap(({ name: gold, support }, i) =>
      (confusion[i] ?? []).flatMap((rows, j) =>
        i === j || rows === 0
          ? []
          : { gold, predicted: predictionAt(figures, j), rows, share: rows / support },
      ),
    )
    .sort((a, b) => b.rows - a.rows || b.share - a.share);
}

/** The indices of as many labels as a readable matrix holds, from the most confused pairs, with a pair side by side. */
export function mostConfusedLabels(figures: Figures): number[] {
  const names = new Set<string>();
  for (const { gold, predicted } of confusedPairs(figures)) {
    const added = [gold, typeof predicted === 'string' ? predicted : gold].filter((name) => !names.has(name));
    if (names.size + new Set(added).size > mostMatrixLabels) break;
    for (const name of added) names.add(name);
  }
  return [...names].map((name) => figures.labels.findIndex((label) => label.name === name));
}
