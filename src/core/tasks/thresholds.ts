import { greatest } from 'd3-array';
import type { Label } from '../data/labels';
import { inputError } from '../diagnostics';
import { count, percent } from '../format';
import type { AnswerPlan, ThresholdRule } from '../models/answer';
import { quote } from '../names';

// A label is given where its probability is at least its threshold.

export interface Scored {
  /** Null for a row that has none, and so is never given the label. */
  probability: number | null;
  isPositive: boolean;
}

/** What any threshold above `below`, and up to `least`, gives. */
export interface Cut {
  least: number;
  below: number;
  /** How many rows get the label. */
  predicted: number;
  precision: number;
  recall: number;
  f1: number;
}

/** One for each distinct probability, the highest first. Empty if no row has the label. */
export function cutsOf(rows: readonly Scored[]): Cut[] {
  const support = rows.filter(({ isPositive }) => isPositive).length;
  const sorted = rows
    .filter(({ probability }) => probability !== null)
    .sort((a, b) => b.probability! - a.probability!);
  let hits = 0;
  return (support ? sorted : []).flatMap(({ probability, isPositive }, i) => {
    hits += Number(isPositive);
    const [next, predicted] = [sorted[i + 1]?.probability, i + 1];
    if (next === probability) return [];
    return {
      least: probability!,
      below: next ?? 0,
      predicted,
      precision: hits / predicted,
      recall: hits / support,
      f1: (2 * hits) / (support + predicted),
    };
  });
}

/** Half way between two rows, with no more digits than it needs to stay between them. */
export function thresholdAt({ least, below }: Cut): number {
  for (let digits = 2; digits < 17; digits++) {
    const rounded = Number(((least + below) / 2).toPrecision(digits));
    if (below < rounded && rounded <= least) return rounded;
  }
  return least;
}

/** Those that the settings give as numbers. */
export function givenThresholds(
  labels: readonly Label[],
  { thresholds }: AnswerPlan,
): (number | null)[] | undefined {
  const ruleOf = (name: string) => thresholds?.find(({ label }) => label === name)?.rule;
  return (
    thresholds &&
    labels.map(({ name }) => ruleOf(name)).map((rule) => (typeof rule === 'number' ? rule : null))
  );
}

/** `merit` is what `best` maximises. It is called for each cut in turn. */
export function fitThreshold(
  label: string,
  rule: ThresholdRule,
  rows: readonly Scored[],
  merit = ({ f1 }: Cut) => f1,
): number {
  if (typeof rule === 'number') return rule;
  // A precision on a handful of rows is luck.
  const support = rows.filter(({ isPositive }) => isPositive).length;
  const leastRows = rule !== 'best' && 'precision' in rule ? Math.min(10, support / 4) : 0;
  const cuts = cutsOf(rows).filter(({ predicted }) => predicted >= leastRows);
  const refusal = (cause: string) =>
    inputError(undefined, `No threshold can be fitted for ${quote(label)}, since ${cause}`);
  if (rows.every(({ probability }) => probability === null))
    throw refusal(
      'the model gave no probabilities for the training rows. Use a model that does, or remove answer.threshold.',
    );
  if (cuts.length === 0)
    throw refusal('no training row has it. Label some, or give it a number in answer.threshold.');
  if (rule === 'best') return thresholdAt(greatest(cuts, merit)!);
  const [name, least] =
    'recall' in rule ? (['recall', rule.recall] as const) : (['precision', rule.precision] as const);
  const enough = cuts.filter((cut) => cut[name] >= least - 1e-12);
  // The fewest false alarms for a recall, and the most rows found for a precision.
  const chosen = name === 'recall' ? enough[0] : greatest(enough, ({ recall }) => recall);
  if (chosen) return thresholdAt(chosen);
  const most = greatest(cuts, (cut) => cut[name])![name];
  throw refusal(
    `none reaches a ${name} of ${percent(least)} on the ${count(rows.length, 'training row')}. The most is ${percent(most)}. Ask for less in answer.threshold, or improve the prompt.`,
  );
}
