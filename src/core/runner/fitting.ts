import { fitsThresholds } from '../models/answer';
import type { Plan } from '../plans/plan';
import { answerAll } from '../predictors/answerAll';
import { openPredictor } from '../predictors/kinds/predictorFor';
import type { AskOptions } from '../predictors/predictor';
import type { PredictorServices } from '../predictors/services';
import { readerFor } from '../runs/judge';
import { taskOf } from '../runs/run';
import type { Fitted, Reading } from '../tasks/task';

/**
 * What is fitted on the rows of `plan`, which is another plan's `fittedOn`. The answers come through the cache, so after an
 * evaluation this costs nothing. Undefined if no row gives what fitting needs.
 */
export async function fitOn(
  plan: Plan,
  services: PredictorServices,
  options: AskOptions,
): Promise<Fitted | undefined> {
  const predictor = await openPredictor(plan, services, options);
  const read = readerFor({ ...plan.header, model: predictor.identity });
  const purpose = fitsThresholds(plan.answer) ? 'Fitting the threshold' : 'Calibrating';
  const onActivity: AskOptions['onActivity'] = ({ title, step }) => {
    options.onActivity({ title: `${purpose}: ${title}`, step, isCalibrating: true });
  };
  const readings = new Map<number, Reading>();
  for await (const answered of answerAll(predictor, plan.rows, { ...options, onActivity }))
    for (const { row, answer } of answered) readings.set(row.index, read(answer));
  // In the plan's order, so that the sums do not depend on which answers were cached.
  const rows = plan.rows.map(({ index, gold }) => ({ ...readings.get(index)!, gold }));
  const task = taskOf(plan.header);
  const fitted = task.fit(rows, plan.answer);
  return fitsThresholds(plan.answer)
    ? { ...fitted, thresholds: task.fitThresholds!(rows, plan.answer) }
    : fitted;
}
