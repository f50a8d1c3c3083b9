import { labelMatcher, type Label } from '../data/labels';
import type { Answer, Run, RunHeader, RunRow } from './run';

export type Outcome = 'right' | 'wrong' | 'unparsed' | 'failed';

export interface Verdict {
  gold: string;
  predicted: string | null;
  outcome: Outcome;
}

/** What is made of an answer, whatever the gold label. */
export interface Reading {
  predicted: string | null;
  /** In the order of the labels. They sum to 1. */
  probabilities: number[] | null;
  /** The predicted label's probability. */
  confidence: number | null;
  /** How much of the model's probability went to any label at all. */
  labelMass: number | null;
}

export interface JudgedRow extends Verdict, Reading {
  row: RunRow;
}

const unread: Reading = { predicted: null, probabilities: null, confidence: null, labelMass: null };

export function judgeRun({ header, rows }: Run): JudgedRow[] {
  return rows.map(judgeFor(header));
}

export function judgeFor(header: Pick<RunHeader, 'labels' | 'model'>): (row: RunRow) => JudgedRow {
  const read = readerFor(header);
  return (row) => {
    const { answer, gold } = row;
    const { predicted, probabilities, confidence, labelMass } = read(answer);
    const without = answer.kind === 'failed' ? 'failed' : 'unparsed';
    const outcome = predicted === null ? without : predicted === gold ? 'right' : 'wrong';
    return { row, gold, predicted, outcome, probabilities, confidence, labelMass };
  };
}

export function readerFor({
  labels,
  model,
}: Pick<RunHeader, 'labels' | 'model'>): (answer: Answer) => Reading {
  const match = labelMatcher(labels);
  const classes = model.kind === 'local' ? model.classes : undefined;
  const owners = classes?.map(match) ?? labels.flatMap(({ name, answers }) => answers.map(() => name));
  return (answer) => {
    switch (answer.kind) {
      case 'scores':
        return readScores(labels, owners, answer.logProbabilities) ?? unread;
      case 'cell':
        return { ...unread, predicted: match(answer.value) ?? null };
      case 'failed':
        return unread;
    }
  };
}

/** `owners` has the label that each score counts for. A classifier's class that matches none can still win. */
function readScores(labels: readonly Label[], owners: (string | undefined)[], scores: (number | null)[]) {
  const logProbabilities = scores.map((score) => score ?? -Infinity);
  // Relative to the best answer, so that very unlikely answers do not all round to zero.
  const best = Math.max(...logProbabilities);
  if (!Number.isFinite(best)) return undefined;
  const weights = new Map(labels.map(({ name }) => [name, 0]));
  let strayWeight = 0;
  owners.forEach((owner, i) => {
    const weight = Math.exp(logProbabilities[i]! - best);
    if (owner === undefined) strayWeight = Math.max(strayWeight, weight);
    else weights.set(owner, weights.get(owner)! + weight);
  });
  const total = [...weights.values()].reduce((sum, weight) => sum + weight);
  const probabilities = [...weights.values()].map((weight) => weight / (total || 1));
  const labelMass = Math.min(1, total * Math.exp(best));
  const confidence = Math.max(...probabilities);
  if (strayWeight > confidence * total)
    return { predicted: null, probabilities, confidence: null, labelMass };
  return { predicted: labels[probabilities.indexOf(confidence)]!.name, probabilities, confidence, labelMass };
}

/** What the model said in its own words: a column's cell, or a classifier's likeliest class. */
export function outputOf(
  { model }: Pick<RunHeader, 'model'>,
  { answer }: Pick<RunRow, 'answer'>,
): string | null {
  if (answer.kind === 'cell') return answer.value;
  if (answer.kind !== 'scores' || model.kind !== 'local') return null;
  const scores = answer.logProbabilities.map((score) => score ?? -Infinity);
  return model.classes?.[scores.indexOf(Math.max(...scores))] ?? null;
}
