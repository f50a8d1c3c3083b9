import { groupBy } from '../counting';
import type { LabelledRow, Row } from '../data/dataset';
import { RunError } from '../diagnostics';
import type { Answer, ModelIdentity } from '../results/run';
import type { Message } from '../template/messages';
import { withNearest } from './nearest';
import type { Asking } from './planModel';
import type { LocalModel, Services, Work } from './ports';
import { questionsFor, type Question } from './questions';

export interface Answered<R extends Row> {
  row: R;
  messages?: Message[];
  /** Those that the row was shown. */
  examples?: LabelledRow[];
  answer: Answer;
  cached: boolean;
}

/** Gets raw answers for rows. Reading them and counting come later. */
export interface Asker<R extends Row> {
  identity: ModelIdentity;
  showsExamples: boolean;
  /** Yields rows as they are answered. */
  ask(rows: R[]): AsyncIterable<Answered<R>[]> | Iterable<Answered<R>[]>;
  /** Time that went into loading, which is no part of a run's speed. */
  loadingSeconds: number;
}

export interface AskOptions extends Work {
  useCache: boolean;
}

const sampleSize = 32;

export async function askerFor<R extends Row>(
  plan: Asking & { rows: R[] },
  services: Services,
  options: AskOptions,
): Promise<Asker<R>> {
  const { model } = plan;
  if (model.kind === 'local') return modelAsker(plan, model, services, options);
  return {
    identity: { kind: 'column', name: model.name },
    showsExamples: false,
    ask: (rows) => [
      rows.map((row) => ({ row, answer: { kind: 'cell', value: row.cells[model.column]! }, cached: false })),
    ],
    loadingSeconds: 0,
  };
}

async function modelAsker<R extends Row>(
  plan: Asking & { rows: R[] },
  local: LocalModel,
  services: Services,
  work: AskOptions,
) {
  const model = await services.openModel(local, {
    ...work,
    accept: (classes) => questionsFor(plan, local, classes),
  });
  const { classes } = model.identity;
  const prompt = classes ? plan.prompt : await withNearest(plan.prompt, plan.rows, services, work);
  const { questionOf, answers } = questionsFor({ ...plan, prompt }, local, classes);
  const cache = await services.openCache(model.identity, answers);
  const sample = plan.rows.slice(0, sampleSize).map((row) => questionOf(row).messages);
  let isLoaded = false;

  const asker: Asker<R> = {
    identity: model.identity,
    showsExamples: !classes,
    loadingSeconds: 0,
    async *ask(rows) {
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

      if (!isLoaded) {
        const start = Date.now();
        await model.load(work);
        [isLoaded, asker.loadingSeconds] = [true, (Date.now() - start) / 1000];
      }
      const groups = [...groupBy(missing, ({ messages }) => JSON.stringify(messages)).values()];
      const prompts = groups.map(([first]) => first!.messages);
      const open = new Set(groups.keys());
      for await (const results of model.ask({ prompts, sample, answers }, work)) {
        const done = results.filter(({ index }) => open.delete(index));
        const sound = done.filter(({ answer }) => answer.kind !== 'failed');
        cache.put(sound.map(({ index, answer }) => ({ messages: prompts[index]!, answer })));
        yield done.flatMap(({ index, answer }) =>
          groups[index]!.map((one) => ({ ...one, answer, cached: false })),
        );
      }
      if (open.size) throw new RunError('The model left rows unanswered. Evaluate again to continue.');
    },
  };
  return asker;
}
