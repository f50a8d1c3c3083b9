import { open, type FileHandle } from 'node:fs/promises';
import { Tensor, type InferenceSession } from 'onnxruntime-node';
import { readMatrix, rowsOf, type Matrix } from '../checkpoint/tensorSource';
import { openSession } from '../runtime/session';
import type { Format } from './formats';
import { roundingGraph } from './rounding';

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
  try {
    // One session at a time, since each has threads that spin while they wait.
    for (const kind of new Set(conversions.map(kindOf))) {
      const alike = conversions.filter((conversion) => kindOf(conversion) === kind);
      const session = await openSession(roundingGraph(alike[0]!.format, alike[0]!.matrix.inputs), 'cpu');
      for (const conversion of alike) {
        const arrays = await convert(conversion, session);
        for (const [i, offset] of conversion.offsets.entries()) await writeAt(handle, arrays[i]!, offset);
        yield (done += sizeOf(conversion)) / total;
      }
      await session.release();
    }
  } finally {
    await handle.close();
  }
}

async function convert(
  { format, matrix, balance }: Conversion,
  session: InferenceSession,
): Promise<Uint8Array[]> {
  const { inputs, outputs } = matrix;
  // These are stored [inputs, outputs], so a slab of rows is a piece of every line, and short pieces are slow to copy.
  const isTransposed = format === 'float32' || format === 'rows8';
  const step = Math.min(outputs, isTransposed ? 512 : Math.ceil(weightsAtOnce / inputs));
  const slab = new Float32Array(step * inputs);
  const balanced =
    format === 'float32'
      ? undefined
      : { balance: new Tensor('float32', balance ?? new Float32Array(inputs).fill(1)) };
  const wholes: Uint8Array[] = [];
  for (let first = 0; first < outputs; first += step) {
    const count = Math.min(step, outputs - first);
    const rows = new Tensor('float32', readMatrix(rowsOf(matrix, first, count), slab), [1, count, inputs]);
    const { values, scales } = await session.run({ rows, ...balanced });
    [values!, ...(scales ? [scales] : [])].forEach((tensor, i) => {
      const part = new Uint8Array((tensor.data as Uint8Array).buffer);
      const lines = i === 0 && isTransposed ? inputs : 1;
      const width = part.length / lines / count;
      const whole = (wholes[i] ??= new Uint8Array(lines * outputs * width));
      for (let line = 0; line < lines; line++) {
        whole.set(
          part.subarray(line * count * width, (line + 1) * count * width),
          (line * outputs + first) * width,
        );
      }
    });
  }
  return wholes;
}

async function writeAt(handle: FileHandle, bytes: Uint8Array, offset: number): Promise<void> {
  for (let done = 0; done < bytes.length;) {
    done += (await handle.write(bytes, done, bytes.length - done, offset + done)).bytesWritten;
  }
}
