import { inGroups } from '../../counting';
import type { Row } from '../../data/dataset';
import { repliesOf, type Reply } from '../../models/answer';
import type { TextModel } from '../../models/ports';
import { examplesShownTo, messagesFor } from '../../prompt/boundPrompt';
import { fitsRows, readList } from '../../replies/readList';
import { withoutThinking } from '../../replies/thinking';
import { Vocabulary } from '../../replies/vocabulary';
import type { Message } from '../../template/messages';
import type { Answered, AskOptions, Costs, OpenPredictor, PredictorPlan } from '../predictor';
import type { PredictorServices } from '../services';
import { typicalPromptCount } from './loading';
import { replySourceFor, type RepliesTo } from './replySource';

/** Asks for generated text: about each row, or about several at once. */
export async function openGenerated<R extends Row>(
  plan: PredictorPlan & { rows: R[] },
  model: TextModel,
  services: PredictorServices,
  work: AskOptions,
  /** Turns that follow the prompt's own. */
  turnsAfter: (row: R) => Message[] = () => [],
): Promise<OpenPredictor<R>> {
  const { prompt, patternPlace } = plan;
  const generation = plan.answer.generate!;
  const { pattern, field, rowsPerRequest } = generation;
  const questionOf = (rows: R[]) => {
    const examples = examplesShownTo(prompt, ...rows);
    return { examples, messages: [...messagesFor(prompt, rows, examples), ...turnsAfter(rows[0]!)] };
  };
  const costs: Costs = { loadingSeconds: 0 };
  const size = rowsPerRequest ?? 1;
  const typicalPrompts = inGroups(plan.rows.slice(0, typicalPromptCount * size), size).map(
    (rows) => questionOf(rows).messages,
  );
  const sampler = await replySourceFor(model, generation, { typicalPrompts, services, costs, work });

  /** Yields each group's rows with the one answer that they got. */
  async function* askGroups(groups: R[][]) {
    const questions = groups.map(questionOf);
    for await (const results of sampler(questions.map(({ messages }) => messages))) {
      yield results.map(({ index, answer, cached }) =>
        groups[index]!.map((row) => ({ row, ...questions[index]!, answer, cached })),
      );
    }
  }

  async function* askEach(rows: R[]): AsyncGenerator<Answered<R>[]> {
    for await (const groups of askGroups(inGroups(rows, 1))) {
      const answered = groups.flat();
      if (pattern === undefined) {
        yield answered;
        continue;
      }
      const replies = answered.flatMap(({ answer }) => repliesOf(answer));
      const visible = replies.map(({ text }) => withoutThinking(text));
      const matches = await services.matchPattern(
        pattern,
        visible.map(({ text }) => text),
        patternPlace,
      );
      const stored = matches.map((match, i): Reply['match'] => {
        const shift = visible[i]!.offset - visible[i]!.matchOrigin;
        return match && [match[0] + shift, match[1] + shift];
      });
      const matchOf = new Map(replies.map((reply, i) => [reply, stored[i]]));
      yield answered.map((one) => withReplies(one, (reply) => ({ match: matchOf.get(reply) })));
    }
  }

  async function* askInLists(rows: R[]): AsyncGenerator<Answered<R>[]> {
    const vocabulary = new Vocabulary(prompt.labels, prompt.goldNames);
    const isSound = (answer: RepliesTo['answer'], asked: R[]) =>
      answer.kind === 'replies' &&
      answer.replies.every(({ text }) => fitsRows(readList(text, vocabulary, field), asked));
    const again = new Map<R, { wasCached: boolean }>();
    for await (const groups of askGroups(inGroups(rows, size))) {
      yield groups.flatMap((group) => {
        const { answer, cached } = group[0]!;
        const of = group.length;
        if (
          of === 1 ||
          isSound(
            answer,
            group.map(({ row }) => row),
          )
        )
          return group.map((one, index) => withReplies(one, () => ({ item: { index, of } })));
        for (const { row } of group) again.set(row, { wasCached: cached });
        return [];
      });
    }
    // Which item a list lost cannot be told, so none of a wrong one is used.
    for await (const groups of askGroups(inGroups([...again.keys()], 1))) {
      yield groups.flat().map((one) => ({
        ...withReplies(one, () => ({ item: { index: 0, of: 1, isRetry: true } })),
        cached: one.cached && again.get(one.row)!.wasCached,
      }));
    }
  }

  return {
    identity: model.identity,
    showsExamples: true,
    rowsInRequest: size,
    costs,
    ask: rowsPerRequest ? askInLists : askEach,
  };
}

function withReplies<R extends Row>(one: Answered<R>, more: (reply: Reply) => Partial<Reply>): Answered<R> {
  if (one.answer.kind !== 'replies') return one;
  return {
    ...one,
    answer: { kind: 'replies', replies: one.answer.replies.map((reply) => ({ ...reply, ...more(reply) })) },
  };
}
