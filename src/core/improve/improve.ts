import { RunError } from '../diagnostics';
import { count } from '../format';
import type { PredictorServices } from '../predictors/services';
import { Budget, OverBudget } from './budget';
import { Search } from './search';
import type { Improvement, SearchPlan, SearchWork } from './searchPlan';
import { judgeStart } from './start';
import { openWriter } from './writer';

/** Hill climbing within a budget. Once the user's prompt is measured, a cancel ends it with the best so far. */
export async function improve(
  plan: SearchPlan,
  given: PredictorServices,
  work: SearchWork,
): Promise<Improvement> {
  const budget = new Budget(plan.limits);
  const services = budget.counting(given);
  const options = { ...work, useCache: true };
  const writer = plan.writer && (await openWriter(plan.writer, plan.start, services, options));
  work.onActivity({ title: 'Measuring the prompt as it is' });
  const first = await judgeStart(plan.start, { services, options, budget }).catch((thrown: unknown) => {
    if (!(thrown instanceof OverBudget)) throw thrown;
    throw new RunError(
      `${count(plan.limits.requests, 'request')} cannot even measure the prompt as it is. Raise the limit.`,
    );
  });
  return new Search(plan, { services, options, budget }, work, first, writer).run();
}
