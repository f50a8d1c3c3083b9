import type { Row } from '../data/dataset';
import { textOf } from '../data/text';
import { repliesOf } from '../models/answer';
import type { Plan } from '../plans/plan';
import { answerAll } from '../predictors/answerAll';
import { isPrompted, openPredictor, type Asking } from '../predictors/kinds/predictorFor';
import type { Answered, AskOptions } from '../predictors/predictor';
import type { PredictorServices } from '../predictors/services';
import { changesPrompt, changeTitles, type FurtherAnswer, type StabilityCheck } from '../runs/further';
import type { Run } from '../runs/run';
import { changedPlans, expectedBehaviour } from '../stability/changes';
import { fitOn } from './fitting';
import type { EstimablePlan } from './rehearsal';

// What a run asks after its own rows: the tied rows, and then each change of a stability check.

/** With that work, as far as it can be told before the run. */
export function withFurtherWork(plan: Plan): EstimablePlan {
  const tied = plan.ratings?.tied.length ? [{ ...plan, rows: plan.ratings.tied }] : [];
  const changed = plan.stability ? changedPlans(plan, expectedBehaviour(plan)).made : [];
  return {
    ...plan,
    further: [...tied, ...changed.flatMap(({ plan: own }) => [own.fittedOn ?? [], own].flat())],
  };
}

export async function askFurther(
  plan: Plan,
  run: Run,
  services: PredictorServices,
  options: AskOptions & { onAnswers: (answers: FurtherAnswer[]) => void },
): Promise<StabilityCheck | undefined> {
  const optionsFor = (purpose: string): AskOptions => ({
    ...options,
    onActivity: (activity) => options.onActivity({ ...activity, title: `${purpose}: ${activity.title}` }),
  });
  const ask = async <R extends Row>(
    asked: Asking & { rows: R[] },
    own: AskOptions,
    kept: (one: Answered<R>) => FurtherAnswer,
  ) => {
    for await (const answered of answerAll(await openPredictor(asked, services, own), asked.rows, own))
      options.onAnswers(answered.map(kept));
  };

  const { ratings } = plan;
  if (ratings?.tied.length)
    await ask(
      { ...plan, rows: ratings.tied },
      optionsFor('Rows on which the raters are tied'),
      ({ row: { index, group }, answer }) => ({
        of: 'tied',
        index,
        group,
        votes: ratings.votes.get(index) ?? [],
        answer,
      }),
    );
  if (!plan.stability) return undefined;

  const readsPrompt = isPrompted(run.header.model);
  const samples =
    readsPrompt &&
    (expectedBehaviour(plan).samples ||
      run.rows.some(({ answer }) => repliesOf(answer).some((one) => one.hasServerTemperature)));
  const { made, skipped } = changedPlans(plan, { readsPrompt, samples });
  const check: StabilityCheck = { made: [], skipped };
  for (const { change, plan: changed } of made) {
    const own = optionsFor(changeTitles[change]);
    check.made.push({ change, fitted: changed.fittedOn && (await fitOn(changed.fittedOn, services, own)) });
    await ask(changed, own, ({ row, answer }) => ({
      of: change,
      index: row.index,
      text: changesPrompt(change) ? undefined : textOf(row, plan.prompt.textColumns),
      answer,
    }));
  }
  return check;
}
