/** Row by row. */
export interface Matrix {
  rows: number;
  columns: number;
  values: Float32Array;
}

/** The dot product of each row of `first` with each row of `second`. Nearly all of fitting's time goes here. */
export type Products = (first: Matrix, second: Matrix) => Promise<Matrix>;

export function zeros(rows: number, columns: number): Matrix {
  return { rows, columns, values: new Float32Array(rows * columns) };
}

/** These share their values with the matrix. */
export function rowsBetween({ columns, values }: Matrix, from: number, to: number): Matrix {
  return { rows: to - from, columns, values: values.subarray(from * columns, to * columns) };
}

export function rowOf({ columns, values }: Matrix, row: number): Float32Array {
  return values.subarray(row * columns, (row + 1) * columns);
}

export function transposed({ rows, columns, values }: Matrix): Matrix {
  const result = zeros(columns, rows);
  for (let row = 0; row < rows; row++)
    for (let column = 0; column < columns; column++)
      result.values[column * rows + row] = values[row * columns + column]!;
  return result;
}

export function dot(first: ArrayLike<number>, second: ArrayLike<number>): number {
  let total = 0;
  for (let i = 0; i < first.length; i++) total += first[i]! * second[i]!;
  return total;
}
