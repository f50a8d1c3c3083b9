import type { Judgement } from '../task';
import type { SingleLabelFigures } from './figures';

/** Stands for the prediction of a row that failed. */
export const noAnswer = -1;

/** A column of the matrix: a label, null for unparsed rows, or `noAnswer`. */
export type Prediction = string | null | typeof noAnswer;

export function predictionOf({ predicted, outcome }: Pick<Judgement, 'predicted' | 'outcome'>): Prediction {
  return outcome === 'failed' ? noAnswer : predicted;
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

const predictionAt = ({ labels }: SingleLabelFigures, column: number): Prediction =>
  labels[column]?.name ?? (column === labels.length ? null : noAnswer);

/** The matrix's columns, each with its place in `confusion`: the labels, and unparsed and failed where a row is. */
export function predictedColumns(figures: SingleLabelFigures): { predicted: Prediction; column: number }[] {
  const { labels, confusion } = figures;
  return [...confusion[0]!.keys()]
    .filter((column) => column < labels.length || confusion.some((counts) => counts[column]! > 0))
    .map((column) => ({ predicted: predictionAt(figures, column), column }));
}

/** What a column is called. No label has the name of the unparsed or the failed one. */
export function columnName(
  { labels }: { labels: readonly { name: string }[] },
  predicted: Prediction,
): string {
  if (typeof predicted === 'string') return predicted;
  let name = predicted === null ? 'unparsed' : 'failed';
  while (labels.some((label) => label.name === name)) name = `(${name})`;
  return name;
}

/** The cells off the diagonal, the fullest first. */
export function confusedPairs(figures: SingleLabelFigures): Confusion[] {
  const { labels, confusion } = figures;
  return labels
    .flatMap(({ name: gold, support }, i) =>
      confusion[i]!.flatMap((rows, j) =>
        i === j || rows === 0
          ? []
          : { gold, predicted: predictionAt(figures, j), rows, share: rows / support },
      ),
    )
    .sort((a, b) => b.rows - a.rows || b.share - a.share);
}

/** The indices of as many labels as a readable matrix holds, from the most confused pairs, with a pair side by side. */
export function mostConfusedLabels(figures: SingleLabelFigures): number[] {
  const names = new Set<string>();
  for (const { gold, predicted } of confusedPairs(figures)) {
    const added = [gold, typeof predicted === 'string' ? predicted : gold].filter((name) => !names.has(name));
    if (names.size + new Set(added).size > mostMatrixLabels) break;
    for (const name of added) names.add(name);
  }
  return [...names].map((name) => figures.labels.findIndex((label) => label.name === name));
}
