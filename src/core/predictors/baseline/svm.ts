import type { Features } from './features';

const mostPasses = 200;
const tolerance = 0.01;
// One over twice the cost, which is 1.
const softness = 0.5;

/** `weights` ends with the intercept. */
export function marginOf(weights: Float64Array, { indices, values }: Features): number {
  let margin = weights[weights.length - 1]!;
  for (let i = 0; i < indices.length; i++) margin += weights[indices[i]!]! * values[i]!;
  return margin;
}

/**
 * A linear support vector machine with squared hinge loss, by dual coordinate descent (Hsieh et al. 2008). The rows
 * are visited in an order that is shuffled from a fixed seed.
 */
export function trainSvm(
  rows: readonly Features[],
  isPositive: (row: number) => boolean,
  size: number,
): Float64Array {
  const weights = new Float64Array(size + 1);
  const duals = new Float64Array(rows.length);
  const order = Int32Array.from(rows.keys());
  let state = 1;
  for (let pass = 0; pass < mostPasses; pass++) {
    let steepest = 0;
    for (let place = 0; place < order.length; place++) {
      state = (state * 48_271) % 2_147_483_647;
      const other = place + (state % (order.length - place));
      const row = order[other]!;
      order[other] = order[place]!;
      order[place] = row;

      const { indices, values } = rows[row]!;
      const sign = isPositive(row) ? 1 : -1;
      const dual = duals[row]!;
      const slope = sign * marginOf(weights, rows[row]!) - 1 + softness * dual;
      if (dual === 0 && slope >= 0) continue;
      steepest = Math.max(steepest, Math.abs(slope));
      const curvature = (indices.length ? 1 : 0) + 1 + softness;
      duals[row] = Math.max(0, dual - slope / curvature);
      const step = (duals[row] - dual) * sign;
      for (let i = 0; i < indices.length; i++) weights[indices[i]!]! += step * values[i]!;
      weights[size]! += step;
    }
    if (steepest < tolerance) break;
  }
  return weights;
}
