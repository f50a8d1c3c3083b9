import { sum } from 'd3-array';
import type { Figures } from '../figures';
import { divide, labelFiguresOf } from '../hits';
import type { Judgement } from '../task';

/** scikit-learn's figures, with unparsed and failed as two more predicted classes that no average includes. */
export function countFigures(
  labels: readonly { name: string }[],
  judgements: Iterable<Omit<Judgement, 'group'>>,
): Pick<
  Figures,
  'accuracy' | 'labels' | 'averages' | 'macroF1' | 'weightedF1' | 'confusion' | 'kappa' | 'mcc'
> {
  const indexOf = new Map(labels.map(({ name }, i) => [name, i]));
  const confusion = labels.map(() => new Array<number>(labels.length + 1).fill(0));
  const failures = labels.map(() => 0);
  for (const { gold, predicted, outcome } of judgements) {
    if (outcome === 'failed') failures[indexOf.get(gold)!]!++;
    else confusion[indexOf.get(gold)!]![predicted === null ? labels.length : indexOf.get(predicted)!]!++;
  }

  const failed = sum(failures);
  if (failed) confusion.forEach((counts, gold) => counts.push(failures[gold]!));

  const columnSum = (column: number) => sum(confusion.map((counts) => counts[column]!));
  const counts = labels.map(({ name }, i) => ({
    name,
    hits: confusion[i]![i]!,
    support: sum(confusion[i]!),
    predicted: columnSum(i),
  }));
  const rows = sum(counts, ({ support }) => support);
  const right = sum(counts, ({ hits }) => hits);
  const chance = sum(counts, ({ support, predicted }) => support * predicted);
  const goldSpread = rows ** 2 - sum(counts, ({ support }) => support ** 2);
  const predictedSpread =
    rows ** 2 - sum(counts, ({ predicted }) => predicted ** 2) - columnSum(labels.length) ** 2 - failed ** 2;
  return {
    ...labelFiguresOf(counts),
    accuracy: divide(right, rows),
    kappa: divide(right * rows - chance, rows ** 2 - chance),
    mcc: divide(right * rows - chance, Math.sqrt(goldSpread * predictedSpread)),
    confusion,
  };
}
