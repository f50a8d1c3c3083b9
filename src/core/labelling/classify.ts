import type { Row } from '../data/dataset';
import { inputError, RunError } from '../diagnostics';
import { outputOf } from '../models/answer';
import type { ModelIdentity } from '../models/identity';
import type { Plan } from '../plans/plan';
import { quote, quoteAll } from '../names';
import { answerAll } from '../predictors/answerAll';
import { openPredictor, type Asking } from '../predictors/kinds/predictorFor';
import type { Answered, AskOptions } from '../predictors/predictor';
import type { PredictorServices } from '../predictors/services';
import { whyUnparsed } from '../replies/whyUnparsed';
import { fitOn } from '../runner/fitting';
import { reportedModelsIn } from '../runs/serverModels';
import { taskFor } from '../tasks/kinds/taskFor';
import type { Fitted, Reading } from '../tasks/task';

/** A prompt or a frozen file, ready for rows that have no gold. Plain data. */
export interface Classifying extends Asking {
  /** The run on the prompt's own rows that gives its bias or its threshold. */
  fittedOn?: Plan;
  /** For predictions in a column. */
  relabel?: Record<string, string>;
  separator?: string;
  frozen?: Pinned;
}

/** What a frozen file settles, that a prompt leaves to its data and to the model of the day. */
interface Pinned {
  fitted?: Fitted;
  /** They stand for the measured rows, so that the engine splits every prompt as it did then. */
  typicalRows: Row[];
  /** Of a local model. */
  revision?: string;
  embeddingRevision?: string;
  /** The models that a server said it answered with. */
  reportedModels?: string[];
}

interface Classified<R extends Row> extends Answered<R> {
  reading: Reading;
  /** Why it has no answer, or is unparsed. Otherwise empty. */
  failure: string;
}

/** The one path by which a file, the library and the server get their labels. */
export async function openClassifier<R extends Row>(
  plan: Classifying,
  rows: R[],
  services: PredictorServices,
  options: AskOptions,
) {
  const { frozen, answer, prompt, relabel, separator } = plan;
  const fitted = frozen?.fitted ?? (plan.fittedOn && (await fitOn(plan.fittedOn, services, options)));
  if (answer.calibrate && !fitted?.bias)
    throw new RunError(
      "Calibration takes its bias from the prompt's own rows, and none of them gave scores. Evaluate the prompt to see why.",
    );
  const predictor = await openPredictor(
    { ...plan, rows: [...(frozen?.typicalRows ?? []), ...rows] },
    services,
    options,
  );
  const { identity: model, costs } = predictor;
  if (frozen) requireRevision(frozen, model);
  const task = taskFor(prompt);
  const read = task.readerFor({ model, answer, data: { label: prompt.goldNames, relabel, separator } });
  const decision = fitted ?? task.fit([], answer) ?? {};

  function classified(one: Answered<R>): Classified<R> {
    const reading = task.decide(read(one.answer), decision);
    if (one.answer.kind === 'failed') return { ...one, reading, failure: `failed: ${one.answer.reason}` };
    const lacking = (reading.predicted === null ? undefined : task.unreadPartsOf?.(reading.predicted)) ?? [];
    if (!reading.isUnread && lacking.length === 0) return { ...one, reading, failure: '' };
    const why = lacking.length ? `has no valid ${quoteAll(lacking)}` : whyUnparsed(reading);
    const said = [outputOf(model, one.answer)].flat().join('\n');
    return { ...one, reading, failure: `unparsed: ${said}${why ? ` (the reply ${why})` : ''}` };
  }

  async function* results(): AsyncGenerator<Classified<R>[]> {
    for await (const answered of answerAll(predictor, rows, options)) {
      if (frozen) requireReportedModels(frozen, reportedModelsIn(answered));
      yield (answered as Answered<R>[]).map(classified);
    }
  }
  return { model, costs, results: results() };
}

const remedy = 'Its figures would not hold. Use the model that was measured, or freeze the prompt again.';

function requireRevision({ revision }: Pinned, model: ModelIdentity): void {
  const base = model.kind === 'learned' ? model.base : model;
  if (base?.kind === 'local' && base.revision !== revision)
    throw inputError(
      undefined,
      `The model ${base.name} has changed since it was frozen: its revision is ${quote(base.revision)}, and was ${quote(revision!)}. ${remedy}`,
    );
}

function requireReportedModels({ reportedModels }: Pinned, now: string[] = []): void {
  const other = reportedModels && now.find((name) => !reportedModels.includes(name));
  if (other !== undefined)
    throw inputError(
      undefined,
      `The server's model has changed since it was frozen: it reports ${quote(other)}, and reported ${quoteAll(reportedModels!)}. ${remedy}`,
    );
}
