import type { Plan } from '../plans/plan';
import type { AskOptions } from '../predictors/predictor';
import type { PredictorServices } from '../predictors/services';
import type { JudgedRow } from '../runs/judge';
import { OverBudget, type Budget } from './budget';
import { allowedDeficit, leastLead, meritOf } from './merit';
import { openTrial } from './trial';

export const firstRows = 16;
// Reading training rows is given up early if it plainly cannot end in time.
const secondsToForesee = 4;

export interface Track {
  services: PredictorServices;
  options: AskOptions;
  budget: Budget;
}

/**
 * Judges a candidate against the best, which has `rival` for the same rows. One that falls behind is dropped at once,
 * unless it `mustFinish`. The others go straight on, while the engine still holds the part of the prompt that rows share.
 */
export async function race(plan: Plan, rival: JudgedRow[], track: Track, mustFinish: boolean) {
  const trial = await openInTime(plan, track);
  const total = rival.length;
  for (let done = mustFinish ? total : Math.min(firstRows, total); ; done = Math.min(2 * done, total)) {
    const judged = await trial.first(done);
    const lead = meritOf(plan, judged) - meritOf(plan, rival.slice(0, done));
    if (done === total) return { judged, wins: lead >= leastLead(total) };
    if (lead < -allowedDeficit(done, total)) return { judged, wins: false };
  }
}

async function openInTime(plan: Plan, { services, options, budget }: Track) {
  const { model } = plan;
  const learned = model.kind === 'learned' ? model : undefined;
  // With cross-validation, the check has as many rows to learn from again.
  const passes = learned?.teaching.folds ? 2 : 1;
  if (learned?.base?.kind === 'server' && passes * learned.teaching.rows.length > budget.requestsLeft)
    throw new OverBudget('requests');
  const givingUp = new AbortController();
  let first: { share: number; time: number } | undefined;
  const onActivity: AskOptions['onActivity'] = (activity) => {
    options.onActivity(activity);
    const { step, share = 0 } = activity;
    if (step?.code !== 'trainingRows') return;
    first ??= { share, time: budget.secondsUsed };
    const spent = budget.secondsUsed - first.time;
    if (spent > secondsToForesee && (spent * (passes - share)) / (share - first.share) > budget.secondsLeft)
      givingUp.abort(new OverBudget('time'));
  };
  const signal = AbortSignal.any([options.signal, givingUp.signal]);
  return openTrial(plan, services, { ...options, signal, onActivity }).catch((thrown: unknown) => {
    givingUp.signal.throwIfAborted();
    throw thrown;
  });
}
