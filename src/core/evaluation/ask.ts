import type { LabelledRow } from '../data/dataset';
import { RunError } from '../diagnostics';
import type { Answer, ModelIdentity, RunRow } from '../results/run';
import type { Message } from '../template/messages';
import type { Plan } from './plan';
import type { LocalModel, Services, Work } from './ports';
import { questionsFor } from './questions';

/** Gets raw answers for rows. Reading them and counting come later. */
export interface Asker {
  identity: ModelIdentity;
  /** Yields rows as they are answered. */
  ask(rows: LabelledRow[]): AsyncIterable<RunRow[]> | Iterable<RunRow[]>;
  /** Time that went into loading, which is no part of a run's speed. */
  loadingSeconds: number;
}

const sampleSize = 32;

export async function askerFor(
  plan: Plan,
  services: Services,
  work: Work,
  useCache: boolean,
): Promise<Asker> {
  const { model } = plan;
  if (model.kind === 'local') return modelAsker(plan, model, services, work, useCache);
  return {
    identity: { kind: 'column', name: model.name },
    ask: (rows) => [
      rows.map((row) => answered(row, { kind: 'cell', value: row.cells[model.column]! }, false)),
    ],
    loadingSeconds: 0,
  };
}

async function modelAsker(plan: Plan, local: LocalModel, services: Services, work: Work, useCache: boolean) {
  const model = await services.openModel(local, {
    ...work,
    accept: (classes) => questionsFor(plan, local, classes),
  });
  const { messagesOf, answers } = questionsFor(plan, local, model.identity.classes);
  const cache = await services.openCache(model.identity, answers);
  const sample = plan.rows.slice(0, sampleSize).map(messagesOf);
  let isLoaded = false;

  const asker: Asker = {
    identity: model.identity,
    loadingSeconds: 0,
    async *ask(rows) {
      const cached: RunRow[] = [];
      const missing = new Map<string, { messages: Message[]; rows: LabelledRow[] }>();
      for (const row of rows) {
        const messages = messagesOf(row);
        const answer = useCache ? cache.get(messages) : undefined;
        const key = answer ? '' : JSON.stringify(messages);
        if (answer) cached.push(answered(row, answer, true, messages));
        else missing.set(key, { messages, rows: [...(missing.get(key)?.rows ?? []), row] });
      }
      yield cached;
      if (missing.size === 0) return;

      if (!isLoaded) {
        const start = Date.now();
        await model.load(work);
        [isLoaded, asker.loadingSeconds] = [true, (Date.now() - start) / 1000];
      }
      const questions = [...missing.values()];
      const open = new Set(questions.keys());
      const request = { prompts: questions.map(({ messages }) => messages), sample, answers };
      for await (const results of model.ask(request, work)) {
        const done = results.filter(({ index }) => open.delete(index));
        const entries = done.map(({ index, answer }) => ({ ...questions[index]!, answer }));
        cache.put(entries.filter(({ answer }) => answer.kind !== 'failed'));
        yield entries.flatMap((entry) =>
          entry.rows.map((row) => answered(row, entry.answer, false, entry.messages)),
        );
      }
      if (open.size) throw new RunError('The model left rows unanswered. Evaluate again to continue.');
    },
  };
  return asker;
}

function answered(row: LabelledRow, answer: Answer, cached: boolean, messages?: Message[]): RunRow {
  return { id: row.id, line: row.line, gold: row.gold, cells: row.cells, messages, answer, cached };
}
