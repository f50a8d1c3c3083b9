import { commonest } from '../counting';
import { labelMatcher, relabeller, type Label } from '../data/labels';
import { answerFinder } from '../replies/findAnswer';
import { readReply, type ReadReply } from '../replies/readReply';
import { tokenWeigher } from '../replies/tokenProbabilities';
import type { Answer, AnswerPlan, ModelIdentity, Reply } from './run';

/** What is made of an answer, whatever the gold label. */
export interface Reading {
  predicted: string | null;
  /** It gave no label. `predicted` is then `answer.unparsed`, if that is set. */
  isUnread: boolean;
  /** In the order of the labels. They sum to 1. */
  probabilities: number[] | null;
  /** The predicted label's probability, or a vote's agreement. */
  confidence: number | null;
  /** How much of the model's probability went to any label at all. */
  labelMass: number | null;
  /** The winner's share of all samples, if there were several. */
  agreement: number | null;
  /** For generated text, how each sample was read. */
  replies?: ReadReply[];
}

export interface ReadingRules {
  labels: Label[];
  model: ModelIdentity;
  settings: { answer: AnswerPlan; data?: { relabel?: Record<string, string> } };
}

const nothing: Reading = {
  predicted: null,
  isUnread: false,
  probabilities: null,
  confidence: null,
  labelMass: null,
  agreement: null,
};

export function readerFor({ labels, model, settings }: ReadingRules): (answer: Answer) => Reading {
  const match = labelMatcher(labels);
  const classes = model.kind === 'local' ? model.classes : undefined;
  const owners = classes?.map(match) ?? labels.flatMap(({ name, answers }) => answers.map(() => name));
  const relabelled = relabeller(settings.data?.relabel);
  let readReplies: ReturnType<typeof repliesReader> | undefined;
  const read = (answer: Exclude<Answer, { kind: 'failed' }>): Partial<Reading> | undefined => {
    if (answer.kind === 'cell')
      return { predicted: match(answer.value) ?? match(relabelled(answer.value)) ?? null };
    if (answer.kind === 'scores') return readScores(labels, owners, answer.logProbabilities);
    return (readReplies ??= repliesReader(labels))(answer.replies);
  };
  return (answer) => {
    if (answer.kind === 'failed') return nothing;
    const reading = { ...nothing, ...read(answer) };
    return reading.predicted === null
      ? { ...reading, predicted: settings.answer.unparsed ?? null, isUnread: true }
      : reading;
  };
}

/** In a vote, unreadable samples abstain, and the earliest sample breaks a tie. */
function repliesReader(labels: Label[]) {
  const find = answerFinder(labels);
  const weigh = tokenWeigher(labels);
  return (given: Reply[]): Partial<Reading> => {
    const replies = given.map((reply) => readReply(reply, find));
    const votes = replies.flatMap(({ found }) => found?.label ?? []);
    const [predicted] = commonest(votes);
    if (predicted === undefined) return { replies };
    if (given.length > 1) {
      const agreement = votes.filter((vote) => vote === predicted).length / given.length;
      return { replies, predicted, agreement, confidence: agreement };
    }
    const weights = weigh(given[0]!, replies[0]!.found!);
    if (!weights) return { replies, predicted };
    const total = weights.reduce((sum, weight) => sum + weight);
    const probabilities = weights.map((weight) => weight / total);
    const confidence = probabilities[labels.findIndex(({ name }) => name === predicted)]!;
    return { replies, predicted, probabilities, confidence, labelMass: Math.min(1, total) };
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

/** What the model said in its own words: its reply or replies, a column's cell, or a classifier's likeliest class. */
export function outputOf(model: ModelIdentity, answer: Answer): string | string[] | null {
  if (answer.kind === 'cell') return answer.value;
  if (answer.kind === 'replies')
    return answer.replies.length > 1 ? answer.replies.map(({ text }) => text) : answer.replies[0]!.text;
  if (answer.kind !== 'scores' || model.kind !== 'local') return null;
  const scores = answer.logProbabilities.map((score) => score ?? -Infinity);
  return model.classes?.[scores.indexOf(Math.max(...scores))] ?? null;
}
