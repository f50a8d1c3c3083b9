import type { Plan } from '../plans/plan';
import { answerAll } from '../predictors/answerAll';
import { askerFor } from '../predictors/ask';
import type { AskOptions } from '../predictors/predictor';
import { biasOf } from '../tasks/single/calibration';
import { readerFor, type Reading } from '../tasks/single/reading';
import type { Services } from './services';

/**
 * The bias that evaluating `plan`, the prompt's own first dataset, divides out. The answers come through the cache, so
 * after an evaluation this costs nothing. Undefined if the prompt is not calibrated, or no row gives probabilities.
 */
export async function ownBias(
  plan: Plan,
  services: Services,
  options: AskOptions,
): Promise<number[] | undefined> {
  if (!plan.answer.calibrate) return undefined;
  const asker = await askerFor(plan, services, options);
  const read = readerFor({ ...plan.header, model: asker.identity });
  const onActivity: AskOptions['onActivity'] = ({ title }) => {
    options.onActivity({ title: `Calibrating: ${title}` });
  };
  const readings = new Map<string, Reading>();
  for await (const answered of answerAll(asker, plan.rows, { ...options, onActivity }))
    for (const { row, answer } of answered) readings.set(row.id, read(answer));
  // In the plan's order, so that the sums do not depend on which answers were cached.
  return biasOf(plan.rows.map(({ id }) => readings.get(id)!));
}
