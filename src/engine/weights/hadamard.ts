/** The longest run, up to 64, that divides the width. */
export function rotationBlock(width: number): number {
  let block = 64;
  while (width % block) block /= 2;
  return block;
}

/**
 * Multiplies each run of `block` values, in place, by the orthonormal Hadamard matrix. Done to both weights and
 * activations, it leaves their product unchanged and spreads outliers, so that rounding costs less.
 */
export function rotate(values: Float32Array, block: number): Float32Array {
  const { length } = values;
  let stride = 1;
  // Two butterfly stages at a time, each pair scaled by a half, halve the passes over memory.
  for (; stride * 4 <= block; stride *= 4) {
    for (let start = 0; start < length; start += stride * 4) {
      for (let i = start; i < start + stride; i++) {
        const a = values[i]!;
        const b = values[i + stride]!;
        const c = values[i + 2 * stride]!;
        const d = values[i + 3 * stride]!;
        values[i] = (a + b + (c + d)) / 2;
        values[i + stride] = (a - b + (c - d)) / 2;
        values[i + 2 * stride] = (a + b - (c + d)) / 2;
        values[i + 3 * stride] = (a - b - (c - d)) / 2;
      }
    }
  }
  if (stride === block) return values;
  for (let start = 0; start < length; start += block) {
    for (let i = start; i < start + stride; i++) {
      const a = values[i]!;
      const b = values[i + stride]!;
      values[i] = (a + b) * Math.SQRT1_2;
      values[i + stride] = (a - b) * Math.SQRT1_2;
    }
  }
  return values;
}

export function hadamardMatrix(block: number): Float32Array {
  const identity = Float32Array.from({ length: block * block }, (_, i) => Number(i % (block + 1) === 0));
  return rotate(identity, block);
}
