import { rowOf, rowsBetween, zeros, type Matrix, type Products } from './matrix';

// Libraries in plain JavaScript take minutes on the sizes that a readout has. In blocks, the work is matrix products.

const blockSize = 96;

/** L, where L Lᵀ is a symmetric matrix plus a penalty on its diagonal. */
export interface Factor {
  /** Each block of L's columns, from its diagonal down. */
  panels: Matrix[];
  /** Each of the given rows times the inverse of Lᵀ. Two of these give `first A⁻¹ second` as their dot product. */
  solved: Matrix;
}

/** Solving `extra` costs little more, since they are treated as rows below the matrix. */
export async function factor(
  square: Matrix,
  penalty: number,
  extra: Matrix,
  products: Products,
): Promise<Factor> {
  const size = square.rows;
  const panels: Matrix[] = [];
  const solved = zeros(extra.rows, size);
  for (let start = 0; start < size; start += blockSize) {
    const width = Math.min(blockSize, size - start);
    const panel = zeros(size - start + extra.rows, width);
    for (let row = 0; row < panel.rows; row++) {
      const whole = start + row < size ? rowOf(square, start + row) : rowOf(extra, start + row - size);
      panel.values.set(whole.subarray(start, start + width), row * width);
    }
    for (let i = 0; i < width; i++) panel.values[i * width + i]! += penalty;
    for (const earlier of panels) {
      const below = rowsBetween(earlier, earlier.rows - panel.rows, earlier.rows);
      const { values } = await products(below, rowsBetween(below, 0, width));
      for (let i = 0; i < values.length; i++) panel.values[i]! -= values[i]!;
    }
    factorPanel(panel, penalty);
    for (let row = 0; row < extra.rows; row++)
      solved.values.set(rowOf(panel, size - start + row), row * size + start);
    panels.push(panel);
  }
  return { panels, solved };
}

function factorPanel({ rows, columns, values }: Matrix, penalty: number): void {
  for (let row = 0; row < rows; row++) {
    const own = row * columns;
    for (let column = 0; column <= Math.min(row, columns - 1); column++) {
      const other = column * columns;
      let rest = values[own + column]!;
      for (let i = 0; i < column; i++) rest -= values[own + i]! * values[other + i]!;
      // Without rounding, a pivot is never below the penalty.
      values[own + column] =
        row === column ? Math.sqrt(Math.max(rest, penalty)) : rest / values[other + column]!;
    }
  }
}

/** Finishes solving: for a row of `solved`, the given row times the inverse of the whole matrix. */
export function backSubstitute({ panels }: Factor, solved: Float32Array): Float32Array {
  const size = solved.length;
  const result = Float64Array.from(solved);
  for (let row = size - 1; row >= 0; row--) {
    const last = Math.floor(row / blockSize);
    for (let block = last; block >= 0; block--) {
      const { columns, values } = panels[block]!;
      const [start, at] = [block * blockSize, (row - block * blockSize) * columns];
      const width = block === last ? row - start : columns;
      if (block === last) result[row]! /= values[at + width]!;
      const known = result[row]!;
      for (let i = 0; i < width; i++) result[start + i]! -= values[at + i]! * known;
    }
  }
  return Float32Array.from(result);
}
