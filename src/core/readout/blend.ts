import { max, mean, sum } from 'd3-array';
import { solve } from 'ml-matrix';
import { dot } from './matrix';

// A label's log-probability is a weighted sum of a few scores. The weights are fitted on left-out rows, which calibrates
// the probabilities, and lets the model's own words count for as much as they have earned.

/** A score that each row has for each label, with what is believed of its weight before any row is seen. */
export interface BlendedScore {
  byRow: readonly (readonly number[])[];
  prior: { weight: number; spread: number };
}

const mostSteps = 50;

export function logSoftmax(scores: readonly number[]): number[] {
  const top = max(scores)!;
  const total = top + Math.log(sum(scores, (score) => Math.exp(score - top)));
  return scores.map((score) => score - total);
}

export function blended(scores: readonly (readonly number[])[], weights: readonly number[]): number[] {
  return logSoftmax(scores[0]!.map((_, label) => sum(scores, (own, i) => weights[i]! * own[label]!)));
}

/** The weights with the least log loss, by Newton's method. None is negative. `rowWeights` lets copies count once. */
export function fitBlend(
  scores: readonly BlendedScore[],
  gold: readonly number[],
  rowWeights: readonly number[],
): number[] {
  const ofRow = (row: number) => scores.map(({ byRow }) => byRow[row]!);
  const lossOf = (weights: number[]) =>
    sum(gold, (label, row) => -rowWeights[row]! * blended(ofRow(row), weights)[label]!) +
    sum(scores, ({ prior }, i) => ((weights[i]! - prior.weight) / prior.spread) ** 2 / 2);
  let weights = scores.map(() => 0);
  let loss = lossOf(weights);
  for (let step = 0; step < mostSteps; step++) {
    const slopes = scores.map(({ prior }, i) => (weights[i]! - prior.weight) / prior.spread ** 2);
    const curvature = scores.map(({ prior }, i) => scores.map((_, j) => Number(i === j) / prior.spread ** 2));
    gold.forEach((label, row) => {
      const own = ofRow(row);
      const probabilities = blended(own, weights).map(Math.exp);
      const centred = own.map((values) => {
        const expected = dot(values, probabilities);
        return values.map((value) => value - expected);
      });
      centred.forEach((first, i) => {
        slopes[i]! -= rowWeights[row]! * first[label]!;
        centred.forEach(
          (second, j) =>
            (curvature[i]![j]! +=
              rowWeights[row]! * sum(probabilities, (p, k) => p * first[k]! * second[k]!)),
        );
      });
    });
    const free = [...scores.keys()].filter((i) => weights[i]! > 0 || slopes[i]! < 0);
    if (free.length === 0) break;
    const change = solve(
      free.map((i) => free.map((j) => curvature[i]![j]!)),
      free.map((i) => [slopes[i]!]),
    ).to1DArray();
    const stepBy = (size: number) =>
      weights.map((weight, i) => Math.max(0, weight - size * (change[free.indexOf(i)] ?? 0)));
    const next = [1, 0.5, 0.1, 0.01, 0.001].map(stepBy).find((tried) => lossOf(tried) < loss - 1e-6);
    if (!next) break;
    [weights, loss] = [next, lossOf(next)];
  }
  return weights;
}

/** For each label, its mean over the rows. */
export function meansOf(byRow: readonly (readonly number[])[]): number[] {
  return byRow[0]!.map((_, label) => mean(byRow, (values) => values[label])!);
}
