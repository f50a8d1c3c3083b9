import type { Reading } from './reading';

/** Each label's mean probability over the readings. Undefined if none has any. */
export function biasOf(readings: readonly Reading[]): number[] | undefined {
  const all = readings.flatMap(({ probabilities, isUnread }) =>
    probabilities && !isUnread ? [probabilities] : [],
  );
  return all[0]?.map(
    (_, label) => all.reduce((sum, probabilities) => sum + probabilities[label]!, 0) / all.length,
  );
}

/** Divides the bias out. A label that the run never gave any probability keeps none. */
export function calibrated(
  reading: Reading,
  bias: readonly number[],
  labels: readonly { name: string }[],
): Reading {
  if (!reading.probabilities || reading.isUnread) return reading;
  const weights = reading.probabilities.map((probability, label) =>
    bias[label] ? probability / bias[label] : 0,
  );
  const total = weights.reduce((sum, weight) => sum + weight);
  if (total === 0) return reading;
  const probabilities = weights.map((weight) => weight / total);
  const confidence = Math.max(...probabilities);
  return {
    ...reading,
    probabilities,
    confidence,
    predicted: labels[probabilities.indexOf(confidence)]!.name,
  };
}
