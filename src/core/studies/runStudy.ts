import { formatDiagnostic, InputError, messageOf, RunError } from '../diagnostics';
import { baseName, count } from '../format';
import { classesOf } from '../models/identity';
import type { Plan } from '../plans/plan';
import { aboutModel, checkpointOf } from '../predictors/kinds/predictorFor';
import { questionsFor } from '../predictors/local/questions';
import type { EvaluationOptions } from '../runner/evaluate';
import { evaluateMetered } from '../runner/metered';
import type { Services } from '../runner/services';
import type { Run, RunHeader } from '../runs/run';
import type { Work } from '../work';
import { storeFailure } from './failures';
import type { StudyPlan, StudyStep } from './planStudy';

export interface StudyOptions extends EvaluationOptions {
  /** Called with what made a run fail, before that run is yielded. */
  onFault?: (thrown: unknown) => void;
}

/**
 * Yields each run as it finishes or fails. Only cancelling, a changed file or a store that cannot be written stops the
 * others. What an earlier, interrupted evaluation computed comes from the cache.
 */
export async function* runStudy(
  { steps, models, localModels }: StudyPlan,
  planOf: (step: StudyStep) => Promise<Plan>,
  services: Services,
  options: StudyOptions,
): AsyncGenerator<Run> {
  const id = services.newRunId();
  let waiting = steps;
  let index = 0;
  const runs = () => index + waiting.length;
  const markOf = ({ mark }: StudyStep) => ({ ...mark, id, index, runs: runs() });
  const done = (step: StudyStep, run: Run) => {
    waiting = waiting.filter((other) => other !== step);
    index++;
    return run;
  };

  const amend = (step: StudyStep, header: RunHeader): RunHeader => {
    const { model } = header;
    const vary = { ...step.mark.vary };
    const weights = aboutModel(model).fields?.weights;
    if (weights && vary['model.weights'] === 'auto') vary['model.weights'] = weights;
    if (!classesOf(model)) return { ...header, study: { ...markOf(step), vary } };
    // A classifier reads no prompt, which is known only now that it is open.
    waiting = waiting.filter((other) => other === step || other.textKey !== step.textKey);
    const used = Object.entries(vary).filter(
      ([key]) => !/^(examples|answer\.(?!calibrate|unparsed))/.test(key),
    );
    return { ...header, study: { ...markOf(step), prompt: null, vary: Object.fromEntries(used) } };
  };

  /** `begun` is the stored run, if it got as far as a row. */
  const failure = (step: StudyStep, plan: Plan, thrown: unknown, begun?: Run): Run => {
    if (options.signal.aborted) throw thrown;
    options.onFault?.(thrown);
    return begun ?? storeFailure(plan, markOf(step), reasonFor(thrown), services);
  };

  for (const first of models > 1 ? localModels : []) {
    const fault = await faultInObtaining(await planOf(first), services, options);
    if (!fault) continue;
    const affected = fault.isOfModel
      ? waiting.filter(({ modelKey }) => modelKey === first.modelKey)
      : [first];
    for (const step of affected) yield done(step, failure(step, await planOf(step), fault.thrown));
  }

  while (waiting.length) {
    const step = waiting[0]!;
    const plan = await planOf(step);
    requireUnchanged(plan, step);
    let begun: Run | undefined;
    const run = await evaluateMetered(plan, services, {
      ...options,
      onActivity: ({ title, share = 0, ...activity }) =>
        options.onActivity({
          ...activity,
          title: `Run ${count(index + 1)} of ${count(runs())}: ${title}`,
          share: (index + share) / runs(),
          run: { number: index + 1, total: runs() },
        }),
      onProgress(growing) {
        begun = growing;
        options.onProgress?.(growing);
      },
      amend: (header) => amend(step, header),
    }).catch((thrown: unknown) => failure(step, plan, thrown, begun));
    yield done(step, run);
  }
}

function requireUnchanged({ header }: Plan, { sources }: StudyStep): void {
  const edited = header.sources?.find(({ digest }, i) => digest !== sources?.[i]?.digest);
  if (edited)
    throw new RunError(
      `${baseName(edited.file)} changed during the study, whose runs must all read the same rows. Evaluate again: finished answers are kept.`,
    );
}

export function reasonFor(thrown: unknown): string {
  return thrown instanceof InputError
    ? thrown.diagnostics.map((one) => formatDiagnostic(one, baseName)).join(' ')
    : messageOf(thrown);
}

/**
 * Downloads a model, so that a mistyped name, or a question about the download, comes before the user walks away.
 * A fault that `isOfModel` holds for all of its runs. Any other is that this plan does not suit it.
 */
async function faultInObtaining(plan: Plan, services: Services, work: Work) {
  const model = checkpointOf(plan);
  if (!model) return undefined;
  let isOfModel = true;
  const accept = (classes: string[] | undefined) => {
    isOfModel = false;
    questionsFor({ ...plan, model }, classes);
    isOfModel = true;
  };
  // Choosing a device can load the model, so that is left to its turn.
  return services.openModel({ ...model, device: 'cpu' }, { ...work, accept }).then(
    () => undefined,
    (thrown: unknown) => ({ thrown, isOfModel }),
  );
}
