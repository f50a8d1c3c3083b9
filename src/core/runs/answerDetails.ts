import { reasoningOf, repliesOf, type Reasoning, type Reply } from '../models/answer';
import type { ReadReply } from '../replies/readReply';
import { taskFor } from '../tasks/kinds/taskFor';
import type { Reading, TaskShape } from '../tasks/task';
import { shownValue } from '../tasks/values';
import type { RunRow } from './run';

export function answerDetailsOf(
  shape: TaskShape,
  one: Reading & { gold?: string; row: Pick<RunRow, 'answer'> },
): AnswerDetails {
  const { row, probabilities, labelMass, replies } = one;
  const task = taskFor(shape);
  const gold = one.gold === undefined ? [] : task.classesOf(one.gold);
  const shares = (probabilities ?? []).map((probability, i) => {
    const label = shape.labels[i]!.name;
    return { label, probability, isGold: gold.includes(label) };
  });
  const { expectedGrade } = task.extrasOf(one);
  return {
    reasoning: reasoningOf(row.answer),
    replies: repliesOf(row.answer).map(({ text, thinking, isCutOff }, i) => {
      const { found, reason } = replies![i]!;
      return {
        text,
        thinking,
        isCutOff,
        reason,
        found: found && { ...found, label: shownValue(shape.task, found.label) },
      };
    }),
    // Grades keep their order.
    probabilities: shape.task === 'graded' ? shares : shares.sort((a, b) => b.probability - a.probability),
    labelMass,
    ...(typeof expectedGrade === 'number' && { expectedGrade }),
    failure: row.answer.kind === 'failed' ? row.answer.reason : undefined,
  };
}

export type ReplyView = Pick<Reply, 'text' | 'thinking' | 'isCutOff'> & Pick<ReadReply, 'found' | 'reason'>;

export interface AnswerDetails {
  reasoning?: Reasoning;
  replies: ReplyView[];
  probabilities: { label: string; probability: number; isGold: boolean }[];
  expectedGrade?: number;
  labelMass: number | null;
  failure?: string;
}
