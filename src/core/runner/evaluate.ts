import type { LabelledRow } from '../data/dataset';
import { messageOf } from '../diagnostics';
import type { Plan } from '../plans/plan';
import { answerAll } from '../predictors/answerAll';
import { openPredictor, predictorOf } from '../predictors/kinds/predictorFor';
import type { Answered, AskOptions } from '../predictors/predictor';
import type { FurtherAnswer } from '../runs/further';
import { conclusionOf } from '../runs/headline';
import type { Run, RunEnding, RunHeader, RunRow, RunWriter } from '../runs/run';
import { reportedModelsIn } from '../runs/serverModels';
import { triesOnTest } from '../runs/testTries';
import { changedPlans, expectedBehaviour } from '../stability/changes';
import { fitOn } from './fitting';
import { askFurther } from './further';
import type { Services } from './services';

export interface EvaluationOptions extends AskOptions {
  /** Called with the same growing run whenever rows were added to it, and when it ends. */
  onProgress?: (run: Run) => void;
  /** Adds to the header, once the model is known. */
  amend?: (header: RunHeader) => RunHeader;
  /** Called when the run's own rows are all answered, and before any further ones are. */
  onRowsDone?: () => void;
}

/**
 * Evaluates a plan, storing rows as they are answered. If it is cancelled or fails, the stored run says so, and the
 * reason is thrown. A run is stored from its first row on, so a model that cannot be loaded leaves none behind.
 */
export async function evaluate(plan: Plan, services: Services, options: EvaluationOptions): Promise<Run> {
  const { signal, onProgress, amend = (header: RunHeader) => header } = options;
  const fitted = plan.fittedOn && (await fitOn(plan.fittedOn, services, options));
  const predictor = await openPredictor(plan, services, options);
  const header = amend({
    id: services.newRunId(),
    started: new Date().toISOString(),
    ...plan.header,
    model: predictor.identity,
    fitted,
    learning: predictor.learning,
    warnings: [...plan.header.warnings, ...(predictor.warnings ?? [])],
    examples: predictor.showsExamples ? plan.header.examples : [],
  });
  header.triedOnTest &&= triesOnTest(header, await services.listRuns());
  const run: Run = { header, rows: [] };
  const start = performance.now();
  const seconds = () =>
    Math.max(
      0,
      (performance.now() - start) / 1000 -
        predictor.costs.loadingSeconds +
        (predictor.costs.earlierSeconds ?? 0),
    );
  let writer: RunWriter | undefined;
  // The speed is that of the run's own rows.
  let afterRows: Partial<Pick<RunEnding, 'seconds' | 'stability'>> = {};

  const end = (status: RunEnding['status'], reason?: string) => {
    const { usage, uncheckedCache } = predictor.costs;
    const served = { usage, uncheckedCache, reportedModels: reportedModelsIn(run.rows) };
    run.ending = { status, reason, seconds: seconds(), ...afterRows, ...served, ...conclusionOf(run) };
    writer?.close(run.ending);
    if (writer) onProgress?.(run);
  };

  try {
    for await (const answered of answerAll(predictor, plan.rows, options)) {
      const rows = answered.map((one) => runRowOf(one, plan));
      (writer ??= services.createRun(header)).append(rows);
      for (const row of rows) run.rows.push(row);
      onProgress?.(run);
    }
    afterRows = { seconds: seconds() };
    options.onRowsDone?.();
    const onAnswers = (answers: FurtherAnswer[]) => {
      writer?.appendFurther(answers);
      for (const answer of answers) (run.further ??= []).push(answer);
    };
    const stability = await askFurther(plan, run, services, { ...options, onAnswers });
    if (stability) afterRows.stability = stability;
  } catch (error) {
    try {
      if (signal.aborted) end('cancelled');
      else end('failed', messageOf(error));
    } catch {
      // The store may be what failed. A run without an ending opens as unfinished, and the first error matters more.
    }
    throw error;
  }
  end('finished');
  return run;
}

/** The same run, which is not stored. After an evaluation, its answers all come from the cache. */
export function evaluateUnstored(plan: Plan, services: Services, options: AskOptions): Promise<Run> {
  const nowhere: RunWriter = {
    append: () => undefined,
    appendFurther: () => undefined,
    close: () => undefined,
  };
  return evaluate(plan, { ...services, createRun: () => nowhere }, options);
}

/** A row lists its examples only where they are not the run's own. */
function runRowOf(
  { row, messages, examples, answer, cached }: Answered<LabelledRow>,
  { prompt, copies, groups, ratings }: Plan,
): RunRow {
  const { id, index, line, gold, cells, savedHashes } = row;
  const own = examples === prompt.examples?.chosen || !prompt.examples ? undefined : examples;
  return {
    id,
    index,
    line,
    gold,
    cells,
    savedHashes,
    copies: copies[index],
    group: groups.get(index),
    votes: ratings?.votes.get(index),
    messages,
    examples: own?.map((one) => [one.id, one.line, one.gold]),
    answer,
    cached,
  };
}

/** The run as it would be if no row got an answer. It has each figure that the real one will have. */
export function blankRun(plan: Plan): Run {
  const answer = { kind: 'failed', reason: '' } as const;
  const header = {
    ...plan.header,
    id: '',
    started: '',
    model: predictorOf(plan.model).identityOf(plan.model),
  };
  const run = { header, rows: plan.rows.map((row) => runRowOf({ row, answer, cached: false }, plan)) };
  const tied = plan.ratings?.tied.map(
    ({ index }) => ({ of: 'tied', index, votes: plan.ratings!.votes.get(index) ?? [], answer }) as const,
  );
  const stability = plan.stability && changedPlans(plan, expectedBehaviour(plan));
  return {
    ...run,
    further: tied,
    ending: { status: 'finished', seconds: 0, stability, ...conclusionOf(run) },
  };
}
