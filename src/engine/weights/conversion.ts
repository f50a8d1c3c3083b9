import { closeSync, openSync, writeSync } from 'node:fs';
import { readMatrix, rowsOf, type Matrix } from '../checkpoint/tensorSource';
import { rotate, rotationBlock } from './hadamard';
import { quantizeRow } from './int8';

export type Weights = 'float32' | 'int8';

/** One matrix to convert, and where its parts go in the weights file. */
export interface Conversion {
  format: Weights;
  matrix: Matrix;
  /** One for each array that the format makes. */
  offsets: number[];
}

const rowsAtOnce = 32;

export function convert({ format, matrix, offsets }: Conversion, file: string): void {
  const descriptor = openSync(file, 'r+');
  try {
    converters[format](matrix).forEach((array, i) => {
      for (let done = 0; done < array.byteLength;) {
        done += writeSync(descriptor, array, done, array.byteLength - done, offsets[i]! + done);
      }
    });
  } finally {
    closeSync(descriptor);
  }
}

const converters: Record<Weights, (matrix: Matrix) => NodeJS.TypedArray[]> = {
  float32(matrix) {
    const transposed = new Float32Array(matrix.inputs * matrix.outputs);
    for (const { first, values } of slabs(matrix)) transposeInto(transposed, values, first, matrix);
    return [transposed];
  },

  int8(matrix) {
    const { inputs, outputs } = matrix;
    const transposed = new Int8Array(inputs * outputs);
    const scales = new Float32Array(outputs);
    for (const { first, values } of slabs(matrix)) {
      rotate(values, rotationBlock(inputs));
      const rounded = new Int8Array(values.length);
      for (let at = 0, row = first; at < values.length; at += inputs, row++) {
        scales[row] = quantizeRow(values.subarray(at, at + inputs), rounded.subarray(at, at + inputs));
      }
      transposeInto(transposed, rounded, first, matrix);
    }
    return [transposed, scales];
  },
};

/** A few rows at a time, which stay in the processor's cache through every step. */
function* slabs(matrix: Matrix) {
  for (let first = 0; first < matrix.outputs; first += rowsAtOnce) {
    yield { first, values: readMatrix(rowsOf(matrix, first, Math.min(rowsAtOnce, matrix.outputs - first))) };
  }
}

function transposeInto<T extends Float32Array | Int8Array>(whole: T, slab: T, first: number, matrix: Matrix) {
  const { inputs, outputs } = matrix;
  const rows = slab.length / inputs;
  for (let input = 0; input < inputs; input++) {
    const to = input * outputs + first;
    for (let row = 0; row < rows; row++) whole[to + row] = slab[row * inputs + input]!;
  }
}
