import { open, type FileHandle } from 'node:fs/promises';
import { Tensor, type InferenceSession } from 'onnxruntime-node';
import { readMatrix, rowsOf, type Matrix } from '../checkpoint/tensorSource';
import { openSession } from '../runtime/session';
import type { Format } from '../weightFormats';
import { roundingGraph, transposingGraph } from './rounding';

/** One matrix to convert, and where its parts go in the weights file. */
export interface Conversion {
  format: Format;
  matrix: Matrix;
  /** Multiplies each input channel before rotating. */
  balance?: Float32Array;
  /** Of its values and, if it has them, its scales. */
  offsets: number[];
}

// Few enough to stay in the processor's cache through every step.
const weightsAtOnce = 2 ** 18;

/** Writes the weights file, a matrix at a time, and yields the share done. */
export async function* convertAll(conversions: Conversion[], file: string): AsyncGenerator<number> {
  const sizeOf = ({ matrix }: Conversion) => matrix.inputs * matrix.outputs;
  const total = conversions.reduce((sum, conversion) => sum + sizeOf(conversion), 0);
  const kindOf = ({ format, matrix }: Conversion) => `${format} ${matrix.inputs}`;
  const handle = await open(file, 'w');
  let done = 0;
  // One matrix is written while the next is converted.
  let writing: Promise<unknown> = Promise.resolve();
  try {
    for (const kind of new Set(conversions.map(kindOf))) {
      const alike = conversions.filter((conversion) => kindOf(conversion) === kind);
      const converter = await openConverter(alike[0]!.format, alike[0]!.matrix.inputs);
      for (const conversion of alike) {
        const [arrays] = await Promise.all([converter.convert(conversion), writing]);
        yield (done += sizeOf(conversion)) / total;
        writing = Promise.all(conversion.offsets.map((offset, i) => writeAt(handle, arrays[i]!, offset)));
      }
      await Promise.all([converter.release(), writing]);
    }
  } finally {
    await handle.close();
  }
}

/** Its sessions have threads that spin while they wait, so only one converter is open at a time. */
async function openConverter(format: Format, inputs: number) {
  const rounding = format === 'float32' ? undefined : await openSession(roundingGraph(format, inputs), 'cpu');
  // These two are stored [inputs, outputs].
  const type = format === 'float32' ? 'float32' : 'int8';
  const transposing =
    format === 'float32' || format === 'rows8' ? await openSession(transposingGraph(type), 'cpu') : undefined;
  return {
    async convert({ matrix, balance }: Conversion): Promise<Uint8Array[]> {
      const arrays = rounding ? await round(matrix, balance, rounding) : [bytesOf(readMatrix(matrix))];
      if (matrix.rowFactors) scaleRows(new Float32Array(arrays.at(-1)!.buffer), matrix.rowFactors);
      if (!transposing) return arrays;
      const { buffer } = arrays[0]!;
      const values = type === 'int8' ? new Int8Array(buffer) : new Float32Array(buffer);
      const { columns } = await transposing.run({ rows: new Tensor(type, values, [matrix.outputs, inputs]) });
      return [bytesOf(columns!.data as Int8Array), ...arrays.slice(1)];
    },
    release: () => Promise.all([rounding?.release(), transposing?.release()]),
  };
}

const bytesOf = ({ buffer }: ArrayBufferView) => new Uint8Array(buffer);

/** `values` are a matrix's own, or the scales of its rounded ones. */
function scaleRows(values: Float32Array, factors: Float32Array): void {
  const width = values.length / factors.length;
  for (let i = 0; i < values.length; i++) values[i]! *= factors[Math.floor(i / width)]!;
}

/** The matrix's rounded values and their scales. */
async function round(matrix: Matrix, factors: Float32Array | undefined, session: InferenceSession) {
  const { inputs, outputs } = matrix;
  const step = Math.ceil(weightsAtOnce / inputs);
  const slab = new Float32Array(step * inputs);
  const balance = new Tensor('float32', factors ?? new Float32Array(inputs).fill(1));
  const wholes: Uint8Array[] = [];
  for (let first = 0; first < outputs; first += step) {
    const count = Math.min(step, outputs - first);
    const rows = new Tensor('float32', readMatrix(rowsOf(matrix, first, count), slab), [1, count, inputs]);
    const { values, scales } = await session.run({ rows, balance });
    [values!, scales!].forEach((tensor, i) => {
      const part = bytesOf(tensor.data as Int8Array);
      const bytesInRow = part.length / count;
      (wholes[i] ??= new Uint8Array(outputs * bytesInRow)).set(part, first * bytesInRow);
    });
  }
  return wholes;
}

async function writeAt(handle: FileHandle, bytes: Uint8Array, offset: number): Promise<void> {
  for (let done = 0; done < bytes.length;) {
    done += (await handle.write(bytes, done, bytes.length - done, offset + done)).bytesWritten;
  }
}
