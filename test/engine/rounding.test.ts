import { Tensor } from 'onnxruntime-node';
import { expect, test } from 'vitest';
import { openSession } from '../../src/engine/runtime/session';
import type { Format } from '../../src/engine/weightFormats';
import { hadamardMatrix } from '../../src/engine/weights/hadamard';
import { roundingGraph } from '../../src/engine/weights/rounding';

const [count, width] = [50, 64];
// Row 0 is all zeros.
const rows = Float32Array.from({ length: count * width }, (_, i) => (i < width ? 0 : Math.sin(i * i) ** 3));
const rotation = hadamardMatrix(width);
const rotated = rows.map((_, i) => {
  const row = rows.subarray(i - (i % width), i - (i % width) + width);
  return row.reduce((sum, value, k) => sum + value * rotation[k * width + (i % width)]!, 0);
});

async function rounded(format: Exclude<Format, 'float32'>) {
  const session = await openSession(roundingGraph(format, width), 'cpu');
  const balance = new Tensor('float32', new Float32Array(width).fill(1));
  const { values, scales } = await session.run({
    rows: new Tensor('float32', rows, [1, count, width]),
    balance,
  });
  return { values: values!.data as Int8Array | Uint8Array, scales: scales!.data as Float32Array };
}

const squaredError = (restore: (i: number) => number) =>
  rotated.reduce((sum, value, i) => sum + (value - restore(i)) ** 2, 0);

test('the rotation keeps lengths', () => {
  expect(squaredError(() => 0)).toBeCloseTo(
    rows.reduce((sum, value) => sum + value ** 2, 0),
    3,
  );
});

test('int8 rows restore closely, and no pair of weights can overflow 16 bits', async () => {
  const { values, scales } = await rounded('rows8');
  const at = (row: number, input: number) => values[row * width + input]!;
  const error = squaredError((i) => at(Math.floor(i / width), i % width) * scales[Math.floor(i / width)]!);
  expect(error / squaredError(() => 0)).toBeLessThan(1e-4);
  for (let row = 0; row < count; row++) {
    for (let input = 0; input < width; input += 2)
      expect(Math.abs(at(row, input) + at(row, input + 1))).toBeLessThanOrEqual(128);
  }
});

test('int4 blocks restore more closely than with plain rounding', async () => {
  const { values, scales } = await rounded('blocks4');
  const searched = squaredError((i) => (((values[i >> 1]! >> (4 * (i % 2))) & 15) - 8) * scales[i >> 5]!);
  const plain = squaredError((i) => {
    const block = rotated.subarray(i & ~31, (i & ~31) + 32);
    const scale = block.reduce((peak, value) => (Math.abs(value) > Math.abs(peak) ? value : peak)) / -8 || 1;
    return Math.min(7, Math.round(rotated[i]! / scale)) * scale;
  });
  expect(searched).toBeLessThan(0.95 * plain);
});
