import { solve } from 'ml-matrix';
import { backSubstitute, factor, type Factor } from './cholesky';
import { rowOf, rowsBetween, transposed, zeros, type Matrix, type Products } from './matrix';

// Ridge regression to one-hot labels, with the exact output that each checked row would get if its group were left out.

const rowsAtOnce = 1000;

interface RidgeProblem {
  /** A row for each training row. */
  features: Matrix;
  /** For each row, the outputs that should be 1. */
  gold: readonly (readonly number[])[];
  labelCount: number;
  /** Groups of rows, by their places in `features`. */
  checked: readonly (readonly number[])[];
}

interface Ridge {
  /** For each row of `checked`, in order, an output for each label. */
  leftOut: number[][];
  /** A row for each label. */
  weights(): Promise<Matrix>;
}

/** Does the work that all penalties share, in whichever is smaller: the rows or the features. */
export function ridgeSolver(
  problem: RidgeProblem,
  products: Products,
): Promise<(penalty: number) => Promise<Ridge>> {
  return (problem.features.rows <= problem.features.columns ? byRows : byFeatures)(problem, products);
}

async function byRows({ features, gold, labelCount, checked }: RidgeProblem, products: Products) {
  const kernel = await products(features, features);
  const rows = checked.flat();
  const extra = zeros(labelCount + rows.length, features.rows);
  gold.forEach((labels, row) => labels.forEach((label) => (rowOf(extra, label)[row] = 1)));
  rows.forEach((row, i) => (rowOf(extra, labelCount + i)[row] = 1));
  return async (penalty: number): Promise<Ridge> => {
    const factored = await factor(kernel, penalty, extra, products);
    const leftOut = await eachGroup(factored, labelCount, checked, products, (group, inverse, duals) =>
      lessResiduals(group, gold, solve(inverse, duals).to2DArray()),
    );
    return { leftOut, weights: () => products(solutionsOf(factored, labelCount), transposed(features)) };
  };
}

async function byFeatures({ features, gold, labelCount, checked }: RidgeProblem, products: Products) {
  const { columns } = features;
  const gram = zeros(columns, columns);
  for (let start = 0; start < features.rows; start += rowsAtOnce) {
    const some = transposed(rowsBetween(features, start, Math.min(features.rows, start + rowsAtOnce)));
    for (let first = 0; first < columns; first += rowsAtOnce) {
      const { values } = await products(
        rowsBetween(some, first, Math.min(columns, first + rowsAtOnce)),
        some,
      );
      for (let i = 0; i < values.length; i++) gram.values[first * columns + i]! += values[i]!;
    }
  }
  const rows = checked.flat();
  const extra = zeros(labelCount + rows.length, columns);
  gold.forEach((labels, row) => {
    const own = rowOf(features, row);
    for (const total of labels.map((label) => rowOf(extra, label)))
      for (let i = 0; i < columns; i++) total[i]! += own[i]!;
  });
  rows.forEach((row, i) => rowOf(extra, labelCount + i).set(rowOf(features, row)));
  return async (penalty: number): Promise<Ridge> => {
    const factored = await factor(gram, penalty, extra, products);
    const leftOut = await eachGroup(factored, labelCount, checked, products, (group, leverage, outputs) => {
      const rest = leverage.map((own, i) => own.map((value, j) => Number(i === j) - value));
      const errors = outputs.map((own, i) =>
        own.map((output, label) => Number(gold[group[i]!]!.includes(label)) - output),
      );
      return lessResiduals(group, gold, solve(rest, errors).to2DArray());
    });
    return { leftOut, weights: () => Promise.resolve(solutionsOf(factored, labelCount)) };
  };
}

/** `solved` has a row for each label, and then one for each checked row. `outputsOf` gets a group's products with both. */
async function eachGroup(
  { solved }: Factor,
  labelCount: number,
  checked: RidgeProblem['checked'],
  products: Products,
  outputsOf: (group: readonly number[], withOwn: number[][], withLabels: number[][]) => number[][],
): Promise<number[][]> {
  if (checked.length === 0) return [];
  const all = await products(rowsBetween(solved, labelCount, solved.rows), solved);
  let start = 0;
  return checked.flatMap((group) => {
    const first = (start += group.length) - group.length;
    const part = (from: number, to: number) =>
      group.map((_, i) => [...rowOf(all, first + i).subarray(from, to)]);
    return outputsOf(group, part(labelCount + first, labelCount + start), part(0, labelCount));
  });
}

function lessResiduals(
  group: readonly number[],
  gold: RidgeProblem['gold'],
  residuals: number[][],
): number[][] {
  return residuals.map((own, i) =>
    own.map((residual, label) => Number(gold[group[i]!]!.includes(label)) - residual),
  );
}

function solutionsOf(factored: Factor, labelCount: number): Matrix {
  const solutions = zeros(labelCount, factored.solved.columns);
  for (let label = 0; label < labelCount; label++)
    rowOf(solutions, label).set(backSubstitute(factored, rowOf(factored.solved, label)));
  return solutions;
}
