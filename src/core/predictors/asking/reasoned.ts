import { inGroups } from '../../counting';
import type { Row } from '../../data/dataset';
import type { Reasoning } from '../../models/answer';
import type { TextModel } from '../../models/ports';
import { examplesShownTo, messagesFor } from '../../prompt/boundPrompt';
import type { Answered, AskOptions, OpenPredictor, PredictorPlan } from '../predictor';
import type { PredictorServices } from '../services';
import { typicalPromptCount } from './loading';
import { replySourceFor } from './replySource';

/** What the model wrote about a row. Undefined for one that only stands for the run's prompts. */
export type ReasoningOf = (row: Row) => string | undefined;

/**
 * Lets the model write about each row first. `open` gives the predictor that then asks for the answer. Rows go through
 * both steps `rowsAtOnce` at a time, so that results come in as the run goes on.
 */
export async function openReasoned<R extends Row>(
  { prompt, answer: { reason }, rows: allRows }: PredictorPlan & { rows: R[] },
  {
    model,
    rowsAtOnce,
    open,
  }: { model: TextModel; rowsAtOnce: number; open: (reasoningOf: ReasoningOf) => Promise<OpenPredictor<R>> },
  services: PredictorServices,
  work: AskOptions,
): Promise<OpenPredictor<R>> {
  const written = new Map<Row, Reasoning & { thinking?: string; cached: boolean }>();
  const answering = await open((row) => {
    const own = written.get(row);
    // A model that thinks may have spent every token on that, and its thinking is then the reasoning.
    return own && (own.text.trim() || (own.thinking ?? '')).replace(/<\/?think>/g, '').trim();
  });
  if (!reason) return answering;

  const typicalPrompts = allRows.slice(0, typicalPromptCount).map((row) => messagesFor(prompt, row));
  const reasonAbout = await replySourceFor(
    model,
    { decoding: reason, samples: 1 },
    { typicalPrompts, services, costs: answering.costs, work },
  );
  async function* ask(all: R[]): AsyncGenerator<Answered<R>[]> {
    for (const rows of inGroups(all, rowsAtOnce)) {
      const questions = rows.map((row) => ({
        row,
        messages: messagesFor(prompt, row),
        examples: examplesShownTo(prompt, row),
      }));
      const questionOf = new Map(questions.map((question) => [question.row, question]));
      for await (const results of reasonAbout(questions.map(({ messages }) => messages))) {
        for (const { index, answer, cached } of results)
          if (answer.kind === 'replies') written.set(rows[index]!, { ...answer.replies[0]!, cached });
        yield results.flatMap(({ index, answer }) =>
          answer.kind === 'failed' ? { ...questions[index]!, answer, cached: false } : [],
        );
      }
      for await (const answered of answering.ask(rows.filter((row) => written.has(row))))
        yield answered.map(({ row, answer, cached }) => {
          const { text, thinking, isCutOff, cached: wasCached } = written.get(row)!;
          const reasoning = { text: text.trim() || (thinking ?? ''), isCutOff };
          return {
            ...questionOf.get(row)!,
            answer: answer.kind === 'scores' || answer.kind === 'replies' ? { ...answer, reasoning } : answer,
            cached: cached && wasCached,
          };
        });
      written.clear();
    }
  }
  return { ...answering, ask };
}
