import { sum } from 'd3-array';
import type { CommonFigures, Judgement } from '../task';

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

export interface SingleLabelFigures extends CommonFigures {
  macroF1: number | null;
  weightedF1: number | null;
  /** Over the labels that occur. A label's undefined ratio counts as 0 in them. */
  averages: Record<'micro' | 'macro' | 'weighted', Average>;
  kappa: number | null;
  mcc: number | null;
  /** The commonest gold label, and the accuracy of always answering it. */
  majority: { label: string; share: number } | null;
  labels: LabelFigures[];
  /** By gold, then by predicted, in the order of `labels`. Unparsed rows are one more column, and failed rows, if there are any, another. */
  confusion: number[][];
}

const divide = (part: number, whole: number) => (whole === 0 ? null : part / whole);

/** scikit-learn's figures, with unparsed and failed as two more predicted classes that no average includes. */
export function countFigures(
  labels: readonly { name: string }[],
  judgements: Iterable<Omit<Judgement, 'group'>>,
): Omit<SingleLabelFigures, 'groups' | 'accuracyInterval' | 'metric'> {
  const indexOf = new Map(labels.map(({ name }, i) => [name, i]));
  const confusion = labels.map(() => new Array<number>(labels.length + 1).fill(0));
  const failures = labels.map(() => 0);
  let countedAsLabel = 0;
  for (const { gold, predicted, outcome, isUnread } of judgements) {
    if (isUnread && predicted !== null) countedAsLabel++;
    if (outcome === 'failed') failures[indexOf.get(gold)!]!++;
    else confusion[indexOf.get(gold)!]![predicted === null ? labels.length : indexOf.get(predicted)!]!++;
  }

  const failed = sum(failures);
  if (failed) confusion.forEach((counts, gold) => counts.push(failures[gold]!));

  const columnSum = (column: number) => sum(confusion.map((counts) => counts[column]!));
  const perLabel = labels.map(({ name }, i): LabelFigures => {
    const [hits, support, predicted] = [confusion[i]![i]!, sum(confusion[i]!), columnSum(i)];
    const f1 = divide(2 * hits, support + predicted);
    return {
      name,
      precision: divide(hits, predicted),
      recall: divide(hits, support),
      f1,
      support,
      predicted,
    };
  });
  const total = (term: (label: LabelFigures) => number) => sum(perLabel.map(term));
  const rows = total(({ support }) => support);
  const right = sum(confusion.map((counts, i) => counts[i]!));
  const unparsed = columnSum(labels.length);
  const chance = total(({ support, predicted }) => support * predicted);
  const goldSpread = rows ** 2 - total(({ support }) => support ** 2);
  const predictedSpread = rows ** 2 - total(({ predicted }) => predicted ** 2) - unparsed ** 2 - failed ** 2;
  const commonest = perLabel.reduce((best, label) => (label.support > best.support ? label : best));
  const meanBy = (weightOf: (label: LabelFigures) => number): Average => {
    const mean = (key: keyof Average) =>
      divide(
        total((label) => (label[key] ?? 0) * weightOf(label)),
        total(weightOf),
      );
    return { precision: mean('precision'), recall: mean('recall'), f1: mean('f1') };
  };
  const averages = {
    micro: {
      precision: divide(right, rows - unparsed - failed),
      recall: divide(right, rows),
      f1: divide(2 * right, 2 * rows - unparsed - failed),
    },
    macro: meanBy(({ f1 }) => Number(f1 !== null)),
    weighted: meanBy(({ support }) => support),
  };

  return {
    rows,
    right,
    unparsed: unparsed + countedAsLabel,
    failed,
    accuracy: divide(right, rows),
    accuracyAtMost: divide(right + failed, rows),
    macroF1: averages.macro.f1,
    weightedF1: averages.weighted.f1,
    averages,
    kappa: divide(right * rows - chance, rows ** 2 - chance),
    mcc: divide(right * rows - chance, Math.sqrt(goldSpread * predictedSpread)),
    majority: rows ? { label: commonest.name, share: commonest.support / rows } : null,
    labels: perLabel,
    confusion,
  };
}

/** With fewer rows than this, the 95% interval of a label's recall can reach 20 points to either side. */
export const leastRowsToMeasure = 20;

export function isThin({ support }: LabelFigures): boolean {
  return support > 0 && support < leastRowsToMeasure;
}
