import type { Plan } from '../plans/plan';
import { answerAll } from '../predictors/answerAll';
import { openPredictor } from '../predictors/kinds/predictorFor';
import type { AskOptions } from '../predictors/predictor';
import { readerFor } from '../runs/judge';
import { taskOf } from '../runs/run';
import type { Fitted, Reading } from '../tasks/task';
import type { Services } from './services';

/**
 * What evaluating `plan`, the prompt's own rows, fits. The answers come through the cache, so after an evaluation this
 * costs nothing. Undefined if no row gives what fitting needs.
 */
export async function fitOn(
  plan: Plan,
  services: Services,
  options: AskOptions,
): Promise<Fitted | undefined> {
  const predictor = await openPredictor(plan, services, options);
  const read = readerFor({ ...plan.header, model: predictor.identity });
  const onActivity: AskOptions['onActivity'] = ({ title, step }) => {
    options.onActivity({ title: `Calibrating: ${title}`, step, isCalibrating: true });
  };
  const readings = new Map<string, Reading>();
  for await (const answered of answerAll(predictor, plan.rows, { ...options, onActivity }))
    for (const { row, answer } of answered) readings.set(row.id, read(answer));
  // In the plan's order, so that the sums do not depend on which answers were cached.
  return taskOf(plan.header).fit(
    plan.rows.map(({ id }) => readings.get(id)!),
    plan.answer,
  );
}
