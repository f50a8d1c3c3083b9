// AVX2 without VNNI adds the products of two neighbouring weights in 16 bits, with saturation. Activations are
// stored around 128, so it is a pair's sum that overflows: bounding the sum leaves more room than bounding each weight.
const largestWeight = 127;
const largestPairSum = 130;

/** Rounds one row of weights into `rounded`, and returns its scale. */
export function quantizeRow(row: Float32Array, rounded: Int8Array): number {
  let peak = 0;
  let pairPeak = 0;
  for (let i = 0; i < row.length; i += 2) {
    const first = row[i]!;
    const second = row[i + 1] ?? 0;
    const larger = Math.max(Math.abs(first), Math.abs(second));
    const sum = Math.abs(first + second);
    if (larger > peak) peak = larger;
    if (sum > pairPeak) pairPeak = sum;
  }
  const scale = Math.fround(Math.max(peak / largestWeight, pairPeak / largestPairSum)) || 1;
  const inverse = 1 / scale;
  // Truncating a positive number is several times faster than Math.round.
  for (let i = 0; i < row.length; i++) rounded[i] = ((row[i]! * inverse + 128.5) | 0) - 128;
  return scale;
}
