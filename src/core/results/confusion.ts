import type { Figures } from './figures';

/** A cell of the matrix. A null `predicted` is the unparsed column. */
export interface Confusion {
  gold: string;
  predicted: string | null;
  rows: number;
  /** Of the gold label's rows. */
  share: number;
}

/** Past this many labels, a whole matrix is no longer read at a glance. */
export const mostMatrixLabels = 12;

/** The matrix's columns: the labels, and null if any row is unparsed. */
export function predictedColumns({ labels, confusion }: Figures): (string | null)[] {
  return [
    ...labels.map(({ name }) => name),
    ...(confusion.some((counts) => counts.at(-1)! > 0) ? [null] : []),
  ];
}

/** What a column is called. No label has the unparsed one's name. */
export function columnName(
  { labels }: { labels: readonly { name: string }[] },
  predicted: string | null,
): string {
  let name = 'unparsed';
  while (predicted === null && labels.some((label) => label.name === name)) name = `(${name})`;
  return predicted ?? name;
}

/** The cells off the diagonal, the fullest first. */
export function confusedPairs({ labels, confusion }: Figures): Confusion[] {
  return labels
    .flatMap(({ name: gold, support }, i) =>
      confusion[i]!.flatMap((rows, j) =>
        i === j || rows === 0
          ? []
          : { gold, predicted: labels[j]?.name ?? null, rows, share: rows / support },
      ),
    )
    .sort((a, b) => b.rows - a.rows || b.share - a.share);
}

/** The indices of as many labels as a readable matrix holds, from the most confused pairs, with a pair side by side. */
export function mostConfusedLabels(figures: Figures): number[] {
  const names = new Set<string>();
  for (const { gold, predicted } of confusedPairs(figures)) {
    const added = [gold, predicted ?? gold].filter((name) => !names.has(name));
    if (names.size + new Set(added).size > mostMatrixLabels) break;
    for (const name of added) names.add(name);
  }
  return [...names].map((name) => figures.labels.findIndex((label) => label.name === name));
}
