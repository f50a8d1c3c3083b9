import { groupBy } from '../../counting';
import type { LabelledRow, Row } from '../../data/dataset';
import type { AskRequest, Model } from '../../models/ports';
import type { Message } from '../../template/messages';
import type { Answered, AskOptions, OpenPredictor } from '../predictor';
import type { PredictorServices } from '../services';
import { loadingOnce, typicalPromptCount } from './loading';
import { rowsLeftUnanswered } from './unanswered';

/** Asks a chat model for its answers' probabilities, or a classifier for its classes'. */
export async function openScored<R extends Row>(
  allRows: R[],
  { questionOf, ...asked }: Questions,
  model: Model,
  services: PredictorServices,
  work: AskOptions,
): Promise<OpenPredictor<R>> {
  const { identity } = model;
  const cache = await services.openCache(identity, asked);
  const typicalPrompts = allRows.slice(0, typicalPromptCount).map((row) => questionOf(row).messages);
  const costs = { loadingSeconds: 0 };
  const load = loadingOnce(model, costs, work);

  async function* ask(rows: R[]) {
    const cached: Answered<R>[] = [];
    const missing: (Question & { row: R })[] = [];
    for (const row of rows) {
      const question = { row, ...questionOf(row) };
      const answer = work.useCache ? cache.get(question.messages) : undefined;
      if (answer) cached.push({ ...question, answer, cached: true });
      else missing.push(question);
    }
    yield cached;
    if (missing.length === 0) return;

    await load();
    const groups = [...groupBy(missing, ({ messages }) => JSON.stringify(messages)).values()];
    const prompts = groups.map(([first]) => first!.messages);
    const open = new Set(groups.keys());
    for await (const results of model.ask({ prompts, typicalPrompts, ...asked }, work)) {
      const done = results.filter(({ index }) => open.delete(index));
      const sound = done.filter(({ answer }) => answer.kind !== 'failed');
      cache.put(sound.map(({ index, answer }) => ({ messages: prompts[index]!, answer })));
      yield done.flatMap(({ index, answer }) =>
        groups[index]!.map((one) => ({ ...one, answer, cached: false })),
      );
    }
    if (open.size) throw rowsLeftUnanswered();
  }
  return { identity, showsExamples: !identity.classes, costs, ask };
}

export interface Question {
  messages: Message[];
  examples?: LabelledRow[];
}

/** What a model is asked about a row, and the candidate answers, which a classifier brings itself. */
export interface Questions extends Pick<AskRequest, 'answers' | 'leads' | 'onlyLikeliest'> {
  questionOf: (row: Row) => Question;
}
