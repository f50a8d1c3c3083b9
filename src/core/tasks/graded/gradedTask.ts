import { range, sum } from 'd3-array';
import type { Label } from '../../data/labels';
import { valueOn } from '../../statistics/statistic';
import type { GradeFigures } from '../figures';
import { divide } from '../hits';
import { farthestGrade } from '../single/metrics';
import { singleLabelTask } from '../single/singleLabelTask';
import type { Task, TaskSettings } from '../task';

/** Each label's number, if all are numbers. */
export function numbersOf(labels: readonly Label[]): number[] | undefined {
  const numbers = labels.map(({ name }) => Number(name));
  return numbers.every(Number.isFinite) ? numbers : undefined;
}

/** Each row has one label, and the labels are in order. One that is no number is worth its place, from 0. */
export function gradedTask(settings: TaskSettings): Task {
  const { labels } = settings;
  const single = singleLabelTask(settings);
  const worths = numbersOf(labels) ?? range(labels.length);
  const placeOf = (value: string) => labels.findIndex(({ name }) => name === value);
  return {
    ...single,
    extrasOf: ({ probabilities }) => ({
      expectedGrade: probabilities && sum(probabilities, (share, i) => share * worths[i]!),
    }),
    distance: (gold, predicted) => Math.abs(placeOf(gold) - placeOf(predicted)),
    figuresOf(judgements, known) {
      const figures = single.figuresOf(judgements, known);
      const kappa = singleLabelTask({ ...settings, metric: 'weightedKappa' }).metric();
      const weightedKappa = valueOn(
        kappa.statistic,
        judgements.map((one) => kappa.termsOf(one.gold, one)),
      );
      return { ...figures, grades: { weightedKappa, ...gradeFigures(figures.confusion, worths) } };
    },
  };
}

function gradeFigures(confusion: number[][], worths: number[]): Omit<GradeFigures, 'weightedKappa'> {
  const size = worths.length;
  const cells = confusion.flatMap((counts, gold) =>
    counts.flatMap((rows, column) =>
      rows ? { gold, grade: column < size ? column : farthestGrade(gold, size), rows } : [],
    ),
  );
  type Cell = (typeof cells)[number];
  const total = (term: (cell: Cell) => number) => sum(cells, (cell) => cell.rows * term(cell));
  const rows = total(() => 1);
  /** Equal grades share the mean of their ranks. These are counted from the middle one. */
  const ranksBy = (side: 'gold' | 'grade') =>
    range(size).map((own) => total((cell) => Math.sign(own - cell[side])) / 2);
  const [goldRanks, gradeRanks] = [ranksBy('gold'), ranksBy('grade')];
  const spread = Math.sqrt(
    total(({ gold }) => goldRanks[gold]! ** 2) * total(({ grade }) => gradeRanks[grade]! ** 2),
  );
  return {
    meanAbsoluteError: divide(
      total(({ gold, grade }) => Math.abs(worths[gold]! - worths[grade]!)),
      rows,
    ),
    withinOne: divide(
      sum(confusion, (counts, gold) => sum(counts.slice(Math.max(0, gold - 1), Math.min(size, gold + 2)))),
      rows,
    ),
    spearman: divide(
      total(({ gold, grade }) => goldRanks[gold]! * gradeRanks[grade]!),
      spread,
    ),
  };
}
