import { repliesOf, type Reply } from '../models/answer';
import type { ReadReply } from '../replies/readReply';
import type { JudgedRow } from './judge';
import type { RunHeader } from './run';

export function answerDetailsOf(
  labels: RunHeader['labels'],
  { row, probabilities, labelMass, replies }: JudgedRow,
): AnswerDetails {
  return {
    replies: repliesOf(row.answer).map(({ text, thinking, isCutOff }, i) => ({
      text,
      thinking,
      isCutOff,
      found: replies![i]!.found,
      reason: replies![i]!.reason,
    })),
    probabilities: (probabilities ?? [])
      .map((probability, i) => ({ label: labels[i]!.name, probability }))
      .sort((a, b) => b.probability - a.probability),
    labelMass,
    failure: row.answer.kind === 'failed' ? row.answer.reason : undefined,
  };
}

export type ReplyView = Pick<Reply, 'text' | 'thinking' | 'isCutOff'> & Pick<ReadReply, 'found' | 'reason'>;

export interface AnswerDetails {
  replies: ReplyView[];
  probabilities: { label: string; probability: number }[];
  labelMass: number | null;
  failure?: string;
}
