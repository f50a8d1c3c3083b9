import type { Reading } from '../task';

/** Each label's mean probability over the readings. Undefined if none has any. */
export function biasOf(readings: readonly Reading[]): number[] | undefined {
  let sums: number[] | undefined;
  let rows = 0;
  for (const { probabilities, isUnread } of readings) {
    if (!probabilities || isUnread) continue;
    sums ??= probabilities.map(() => 0);
    for (let label = 0; label < sums.length; label++) sums[label]! += probabilities[label]!;
    rows++;
  }
  return sums?.map((sum) => sum / rows);
}

/** Divides the bias out. A label that the run never gave any probability keeps none. */
export function calibrated(
  reading: Reading,
  bias: readonly number[],
  labels: readonly { name: string }[],
): Reading {
  const { isUnread, labelMass, agreement, replies } = reading;
  if (!reading.probabilities || isUnread) return reading;
  const probabilities = reading.probabilities.map((probability, label) =>
    bias[label] ? probability / bias[label] : 0,
  );
  const total = probabilities.reduce((sum, weight) => sum + weight);
  if (total === 0) return reading;
  let top = 0;
  for (let i = 0; i < probabilities.length; i++)
    if ((probabilities[i]! /= total) > probabilities[top]!) top = i;
  return {
    predicted: labels[top]!.name,
    isUnread,
    probabilities,
    confidence: probabilities[top]!,
    labelMass,
    agreement,
    replies,
  };
}
