import { Tensor } from 'onnxruntime-node';
import { ropeTables, type Rope } from '../checkpoint/rope';
import { CheckpointError } from '../checkpointError';

export type Feeds = Record<string, Tensor>;

/** Added to an attention score to hide a key. It is finite, so that a row with nothing to see gives no NaN. */
export const hiddenScore = -1e30;

// Vector units sum in lanes. With whole vectors, a key's lane depends on its position alone.
export function wholeVectors(keys: number): number {
  return Math.ceil(keys / 16) * 16;
}

/** For numbers from 0 to 2^31, without making a BigInt of each. */
export function int64s(values: readonly number[]): BigInt64Array {
  const halves = new Int32Array(2 * values.length);
  values.forEach((value, i) => (halves[2 * i] = value));
  return new BigInt64Array(halves.buffer);
}

export function ropeFeeds(ropes: Rope[], tokens: readonly { position: number; long?: boolean }[]): Feeds {
  const feeds: Feeds = { ropeRows: new Tensor('int64', int64s(tokens.map((_, i) => i)), [1, tokens.length]) };
  ropes.forEach((rope, i) => {
    const { cos, sin, pairs } = ropeTables(rope, tokens);
    feeds[`cos${i}`] = new Tensor('float32', cos, [tokens.length, pairs]);
    feeds[`sin${i}`] = new Tensor('float32', sin, [tokens.length, pairs]);
  });
  return feeds;
}

/** Splits log-probabilities into rows. One value that is not a number makes its whole row so. */
export function distributionsIn(values: Float32Array, width: number, count: number): Float32Array[] {
  const rows = Array.from({ length: count }, (_, i) => values.subarray(i * width, (i + 1) * width));
  if (rows.some((row) => Number.isNaN(row[0]))) {
    throw new CheckpointError(
      'Its output is not a number. Its weights may be damaged: download or copy it again.',
    );
  }
  return rows;
}
