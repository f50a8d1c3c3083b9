import { labelMatcher, type Label } from '../data/labels';
import type { Run, RunRow } from './run';

export type Outcome = 'right' | 'wrong' | 'unparsed' | 'failed';

export interface Verdict {
  gold: string;
  predicted: string | null;
  outcome: Outcome;
}

export interface JudgedRow extends Verdict {
  row: RunRow;
  /** In the order of the labels. They sum to 1. */
  probabilities: number[] | null;
  /** The predicted label's probability. */
  confidence: number | null;
  /** How much of the model's probability went to any label at all. */
  labelMass: number | null;
}

export function judgeRun({ header, rows }: Run): JudgedRow[] {
  return rows.map(judgeFor(header.labels));
}

export function judgeFor(labels: readonly Label[]): (row: RunRow) => JudgedRow {
  const match = labelMatcher(labels);
  return (row) => {
    const { answer, gold } = row;
    const scored = answer.kind === 'scores' ? readScores(labels, answer.logProbabilities) : undefined;
    const predicted = (answer.kind === 'cell' ? match(answer.value) : scored?.predicted) ?? null;
    const unread = answer.kind === 'failed' ? 'failed' : 'unparsed';
    return {
      row,
      gold,
      predicted,
      outcome: predicted === null ? unread : predicted === gold ? 'right' : 'wrong',
      probabilities: scored?.probabilities ?? null,
      confidence: scored?.confidence ?? null,
      labelMass: scored?.labelMass ?? null,
    };
  };
}

function readScores(labels: readonly Label[], scores: (number | null)[]) {
  const logProbabilities = scores.map((score) => score ?? -Infinity);
  // Relative to the best answer, so that very unlikely answers do not all round to zero.
  const best = Math.max(...logProbabilities);
  if (!Number.isFinite(best)) return undefined;
  let next = 0;
  const weights = labels.map(({ answers }) =>
    answers.reduce((sum) => sum + Math.exp(logProbabilities[next++]! - best), 0),
  );
  const total = weights.reduce((sum, weight) => sum + weight);
  const probabilities = weights.map((weight) => weight / total);
  const confidence = Math.max(...probabilities);
  const predicted = labels[probabilities.indexOf(confidence)]!.name;
  return { predicted, probabilities, confidence, labelMass: Math.min(1, total * Math.exp(best)) };
}
