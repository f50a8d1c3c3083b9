import type { LabelledRow } from '../data/dataset';
import type { Plan } from '../plans/plan';
import { openPredictor } from '../predictors/kinds/predictorFor';
import type { AskOptions } from '../predictors/predictor';
import type { PredictorServices } from '../predictors/services';
import { fitOn } from '../runner/fitting';
import { applyFitted, judgeUnfitted, type JudgedRow } from '../runs/judge';
import { taskOf } from '../runs/run';

/** Opens a plan's predictor, to judge its first rows and then more of them. It stores no run, but caches the answers. */
export async function openTrial(plan: Plan, services: PredictorServices, options: AskOptions) {
  // Calibration is on a trial's own rows, so this can only be a threshold.
  const fitted = plan.fittedOn && (await fitOn(plan.fittedOn, services, options));
  const predictor = await openPredictor(plan, services, options);
  const judge = judgeUnfitted({ ...plan.header, model: predictor.identity });
  const judged = new Map<LabelledRow, JudgedRow>();
  return {
    identity: predictor.identity,
    costs: predictor.costs,
    /** In the plan's order. */
    async first(amount: number): Promise<JudgedRow[]> {
      const rows = plan.rows.slice(0, amount);
      for await (const answered of predictor.ask(rows.filter((row) => !judged.has(row))))
        for (const { row, answer, cached } of answered)
          judged.set(row, judge({ ...row, group: plan.groups.get(row.index), answer, cached }));
      // Cached rows never wait for anything, so this is when a cancel gets its turn.
      await new Promise((resolve) => setTimeout(resolve));
      options.signal.throwIfAborted();
      const unfitted = rows.map((row) => judged.get(row)!);
      return applyFitted(plan.header, unfitted, fitted ?? taskOf(plan.header).fit(unfitted, plan.answer));
    },
  };
}
