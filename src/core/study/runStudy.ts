import { RunError } from '../diagnostics';
import { evaluate, type EvaluationOptions } from '../evaluation/evaluate';
import type { Plan } from '../evaluation/plan';
import type { Services, Work } from '../evaluation/ports';
import { questionsFor } from '../evaluation/questions';
import { baseName, count } from '../format';
import type { Run } from '../results/run';
import type { StudyPlan, StudyStep } from './planStudy';

/** Yields each run as it finishes. What an earlier, interrupted evaluation computed comes from the cache. */
export async function* runStudy(
  { steps, models, localModels }: StudyPlan,
  planOf: (step: StudyStep) => Promise<Plan>,
  services: Services,
  options: EvaluationOptions,
): AsyncGenerator<Run> {
  for (const step of models > 1 ? localModels : []) await obtainModel(await planOf(step), services, options);
  const id = services.newRunId();
  let waiting = steps;
  for (let index = 0; waiting.length; index++) {
    const step = waiting[0]!;
    const runs = () => index + waiting.length;
    const plan = await planOf(step);
    const edited = plan.header.sources?.find(({ digest }, i) => digest !== step.sources?.[i]?.digest);
    if (edited)
      throw new RunError(
        `${baseName(edited.file)} changed during the study, whose runs must all read the same rows. Evaluate again: finished answers are kept.`,
      );
    const run = await evaluate(plan, services, {
      ...options,
      onActivity: ({ title, share = 0 }) =>
        options.onActivity({
          title: `Run ${count(index + 1)} of ${count(runs())}: ${title}`,
          share: (index + share) / runs(),
        }),
      amend(header) {
        const { model } = header;
        const mark = { ...step.mark, id, index, vary: { ...step.mark.vary } };
        if (model.kind === 'local' && mark.vary['model.weights'] === 'auto')
          mark.vary['model.weights'] = model.weights;
        if (model.kind !== 'local' || !model.classes) return { ...header, study: { ...mark, runs: runs() } };
        // A classifier reads no prompt, which is known only now that it is open.
        waiting = waiting.filter((other) => other === step || other.textKey !== step.textKey);
        const vary = Object.fromEntries(
          Object.entries(mark.vary).filter(
            ([key]) => !/^(examples|answer\.(?!calibrate|unparsed))/.test(key),
          ),
        );
        return { ...header, study: { ...mark, runs: runs(), prompt: null, vary } };
      },
    });
    waiting = waiting.slice(1);
    yield run;
  }
}

/** So that a mistyped name, or a question about a download, comes before the user walks away. */
async function obtainModel(plan: Plan, services: Services, work: Work): Promise<void> {
  const { model } = plan;
  if (model.kind !== 'local') return;
  // Choosing a device can load the model, so that is left to its turn.
  await services.openModel(
    { ...model, device: 'cpu' },
    { ...work, accept: (classes) => questionsFor(plan, model, classes) },
  );
}
