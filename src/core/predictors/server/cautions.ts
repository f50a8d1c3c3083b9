import { count } from '../../format';
import { showsThinking, type AnswerPlan, type Reply } from '../../models/answer';

/** Where a server gave no text to read, or did not do as it was asked. */
export function cautionsOnReplies(replies: Reply[], { generate }: AnswerPlan): string[] {
  const empty = replies.filter(({ text, isRefusal }) => !isRefusal && text.trim() === '');
  const thinking = empty.filter(showsThinking);
  const counted: [Reply[], string][] = [
    [
      thinking.filter(({ isCutOff }) => isCutOff),
      'ran out of tokens while thinking, and gave no answer. Raise answer.maxTokens, or set answer.thinking to false.',
    ],
    [
      thinking.filter(({ isCutOff }) => !isCutOff),
      "had only thinking (reasoning_content), from which no label is read. Set answer.thinking to false, or check that the server's reasoning parser suits the model.",
    ],
    [
      empty.filter((reply) => !reply.isCutOff && !showsThinking(reply)),
      "came back empty, with no text and no tool call. Check the server's log and the model's chat template.",
    ],
    [
      replies.filter(({ hasServerTemperature }) => hasServerTemperature),
      `came at the server's own temperature, since it refuses Assay's default of ${generate?.decoding.temperature ?? 0}. Asking again may give other labels.`,
    ],
  ];
  const cautions = counted.flatMap(([some, what]) =>
    some.length ? `${count(some.length)} of ${count(replies.length)} replies ${what}` : [],
  );
  if (generate?.decoding.thinking && replies.length && !replies.some(showsThinking))
    cautions.push(
      "answer.thinking is true, but no reply shows any thinking, so these may be the figures without it. Check that the model can think, or put the server's own switch in model.request.",
    );
  return cautions;
}
