import { mean } from 'd3-array';
import { dot, rowOf, zeros, type Matrix } from './matrix';
import type { FeatureName, Readout } from './readout';

// An intercept that leaving a row out refits. Centring the labels instead would leak that row.
const constant = Math.sqrt(10);

interface Standardised {
  /** A row for each of the chosen rows, which ends with a constant. */
  matrix: Matrix;
  /** The same readout on features as they come. `weights` has a row for each label. */
  readoutOf(weights: Matrix): Readout;
}

/** Gives each feature a mean of 0 and one spread on these rows, and each of the `blocks` the same weight in all. */
export function standardise(blocks: [FeatureName, Matrix][], rows: readonly number[]): Standardised {
  let end = 0;
  const parts = blocks.map(([name, block]) => ({
    name,
    block,
    start: (end += block.columns) - block.columns,
    ...scalesOf(block, rows, blocks.length),
  }));
  const matrix = zeros(rows.length, end + 1);
  rows.forEach((row, place) => {
    const target = rowOf(matrix, place);
    for (const { block, start, means, scales } of parts) {
      const own = rowOf(block, row);
      for (let i = 0; i < own.length; i++) target[start + i] = (own[i]! - means[i]!) * scales[i]!;
    }
    target[end] = constant;
  });
  return {
    matrix,
    readoutOf(weights) {
      const labels = Array.from({ length: weights.rows }, (_, label) => rowOf(weights, label));
      const readout: Readout = { weights: {}, intercepts: labels.map((own) => constant * own[end]!) };
      for (const { name, start, means, scales } of parts) {
        const byLabel = labels.map((own) => Array.from(scales, (scale, i) => scale * own[start + i]!));
        byLabel.forEach((own, label) => (readout.intercepts[label]! -= dot(own, means)));
        readout.weights[name] = byLabel;
      }
      return readout;
    },
  };
}

function scalesOf(block: Matrix, rows: readonly number[], blockCount: number) {
  const [means, squares] = [new Float64Array(block.columns), new Float64Array(block.columns)];
  for (const row of rows) {
    const own = rowOf(block, row);
    for (let i = 0; i < own.length; i++) means[i]! += own[i]! / rows.length;
  }
  for (const row of rows) {
    const own = rowOf(block, row);
    for (let i = 0; i < own.length; i++) squares[i]! += (own[i]! - means[i]!) ** 2 / rows.length;
  }
  // A feature that hardly varies on these rows must not be blown up.
  const least = Math.max(1e-6, 0.05 * mean(squares, Math.sqrt)!);
  const share = Math.sqrt(block.columns * blockCount);
  return { means, scales: squares.map((square) => 1 / (Math.max(least, Math.sqrt(square)) * share)) };
}
