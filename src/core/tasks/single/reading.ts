import { labelMatcher, relabeller, withDecimalPoint, type Label } from '../../data/labels';
import { listIn, valuesIn } from '../../data/lists';
import type { Answer, Reply } from '../../models/answer';
import { classesOf } from '../../models/identity';
import { readReply } from '../../replies/readReply';
import { tokenWeigher } from '../../replies/tokenProbabilities';
import { Vocabulary } from '../../replies/vocabulary';
import { nothing, voteOn } from '../readings';
import type { Reading, ReadingRules } from '../task';

export function labelReader(labels: readonly Label[], rules: ReadingRules): (answer: Answer) => Reading {
  const match = labelMatcher(labels);
  const classes = classesOf(rules.model);
  const owners =
    classes?.map((own) => labels.findIndex(({ name }) => name === match(own))) ??
    labels.flatMap(({ answers }, i) => answers.map(() => i));
  const relabelled = relabeller(withDecimalKeys(rules.data?.relabel));
  const labelOf = (value: string) =>
    (rules.answer.relabelsAll ? undefined : match(value)) ?? match(relabelled(value));
  const labelOfCell = (cell: string) => {
    const label = labelOf(cell);
    const items = label === undefined ? valuesIn(listIn(cell) ?? []) : [];
    return items.length === 1 ? labelOf(items[0]!) : label;
  };
  let readReplies: ReturnType<typeof repliesReader> | undefined;
  const read = (answer: Extract<Answer, { kind: 'cell' | 'replies' }>): Partial<Reading> => {
    if (answer.kind === 'cell') return { predicted: labelOfCell(answer.value) ?? null };
    return (readReplies ??= repliesReader(labels, rules))(answer.replies);
  };
  return (answer) => {
    if (answer.kind === 'failed') return nothing;
    const reading =
      answer.kind === 'scores'
        ? readScores(labels, owners, answer.logProbabilities)
        : { ...nothing, ...read(answer) };
    return reading.predicted === null
      ? { ...reading, predicted: rules.answer.unparsed ?? null, isUnread: true }
      : reading;
  };
}

/** A prediction of `1,5` from a file with semicolons is stored as `1.5`. */
function withDecimalKeys(relabel: Record<string, string> = {}): Record<string, string> {
  return {
    ...Object.fromEntries(Object.entries(relabel).map(([key, label]) => [withDecimalPoint(key), label])),
    ...relabel,
  };
}

function repliesReader(labels: readonly Label[], rules: ReadingRules) {
  const vocabulary = new Vocabulary(labels, rules.data?.label);
  const aliased = labels.flatMap(({ name, aliases }) => (aliases ? { name, answers: aliases } : []));
  const ofAliases = aliased.length ? new Vocabulary(aliased, rules.data?.label) : undefined;
  const { field } = rules.answer.generate ?? {};
  const read = (reply: Reply) => {
    const first = readReply(reply, vocabulary, field);
    const namesNone = first.reason === 'noLabel' || first.reason === 'otherAnswer';
    const second = ofAliases && namesNone ? readReply(reply, ofAliases, field) : undefined;
    return second?.found ? second : first;
  };
  const weigh = tokenWeigher(labels);
  return (given: Reply[]): Partial<Reading> => {
    const replies = given.map(read);
    const vote = voteOn(replies);
    const { predicted } = vote;
    if (predicted === undefined || given.length > 1) return vote;
    const weights = weigh(given[0]!, replies[0]!.found!);
    if (!weights) return { replies, predicted };
    const total = weights.reduce((sum, weight) => sum + weight);
    const probabilities = weights.map((weight) => weight / total);
    const confidence = probabilities[labels.findIndex(({ name }) => name === predicted)]!;
    return { replies, predicted, probabilities, confidence, labelMass: Math.min(1, total) };
  };
}

/** `owners` has the index of the label that each score counts for. A classifier's class that matches none, -1, can still win. */
function readScores(labels: readonly Label[], owners: number[], scores: (number | null)[]): Reading {
  // Relative to the best answer, so that very unlikely answers do not all round to zero.
  let best = -Infinity;
  for (const score of scores) if (score !== null && score > best) best = score;
  if (!Number.isFinite(best)) return nothing;
  const probabilities = labels.map(() => 0);
  let [total, strayWeight, top] = [0, 0, 0];
  for (let i = 0; i < owners.length; i++) {
    const weight = Math.exp((scores[i] ?? -Infinity) - best);
    if (owners[i]! < 0) strayWeight = Math.max(strayWeight, weight);
    else probabilities[owners[i]!]! += weight;
  }
  for (const weight of probabilities) total += weight;
  for (let i = 0; i < probabilities.length; i++)
    if ((probabilities[i]! /= total || 1) > probabilities[top]!) top = i;
  const isStray = strayWeight > probabilities[top]! * total;
  return {
    predicted: isStray ? null : labels[top]!.name,
    isUnread: false,
    probabilities,
    confidence: isStray ? null : probabilities[top]!,
    labelMass: Math.min(1, total * Math.exp(best)),
    agreement: null,
  };
}
