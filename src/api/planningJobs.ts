import { rowsAt } from '../core/authoring/findRow';
import type { Files } from '../core/data/files';
import { warning } from '../core/diagnostics';
import { isFrozenFile } from '../core/frozen/fileName';
import type { SearchRequest } from '../core/improve/planSearch';
import { planRuns, type PromptInput } from '../core/plans/plan';
import { withRaters } from '../core/plans/planRaters';
import { mistakePlans, samplePlan } from '../core/plans/subsets';
import { historyOf } from '../core/runs/history';
import { outcomesOnly } from '../core/runs/outcome';
import { withStability } from '../core/stability/changes';
import { planStep, planStudy } from '../core/studies/planStudy';
import { RunStore } from '../node/store/runStore';
import type { JobRequest, JobResult } from './datasetJobs';
import type { EvaluationRequest } from './evaluate';
import type { LabellingRequest } from './label';
import type { RowRequest } from './row';
import { readRun } from './storedRuns';

/** The dataset jobs that every host does. They are apart so that the terminal does not load the editor's. */
export const planningJobs = {
  planEvaluation,
  planStudy: ({ input }: EvaluationRequest, files: Files) => planStudy(input, files),
  planStep,
  planLabelling: async ({ input, file, shares }: LabellingRequest, files: Files) =>
    isFrozenFile(input.file)
      ? (await import('../core/frozen/planFrozenLabelling')).planFrozenLabelling(input, file, files, shares)
      : (await import('../core/labelling/planLabelling')).planLabelling(input, file, files, shares),
  planFreezing: async (input: PromptInput, files: Files) =>
    (await import('../core/frozen/planFreezing')).planFreezing(input, files),
  planSearch: async (request: SearchRequest, files: Files) =>
    (await import('../core/improve/planSearch')).planSearch(request, files),
  planCandidates: async (request: { file: string; texts: string[] }, files: Files) =>
    (await import('../core/improve/trialPlans')).planCandidates(request, files),
  findRowsOfRequest: ({ input, number }: RowRequest, files: Files) => rowsAt(input, number, files),
};

export type PlanningJobName = keyof typeof planningJobs;

/** For a host that has nothing else to do meanwhile. */
export function runOnThisThread<Name extends PlanningJobName>(
  name: Name,
  request: JobRequest<Name>,
  files: Files,
): Promise<JobResult<Name>> {
  return planningJobs[name](request as never, files) as Promise<JobResult<Name>>;
}

/** `planRuns`, for all rows or some of them. The last runs are in `store`. */
async function planEvaluation(
  { input, subset, stability, store }: EvaluationRequest & { store: string },
  files: Files,
): ReturnType<typeof planRuns> {
  const { plans, diagnostics } = await planRuns(input, files, (plan, bound, read) =>
    withRaters(stability ? withStability(plan, bound, read) : plan, bound),
  );
  if (!subset || plans.length === 0) return { plans, diagnostics };
  if (subset === 'sample') return { plans: plans.map(samplePlan), diagnostics };
  const { runs } = await new RunStore(store).list();
  const lastRuns = [];
  for (const { header } of plans) {
    // Of all rows, if there is such a run.
    const now = { ...header, started: new Date().toISOString() };
    const last = historyOf(now, runs).at(-1) ?? historyOf({ ...now, subset: 'sample' }, runs).at(-1);
    lastRuns.push(last && outcomesOnly(await readRun({ store, runId: last.header.id })));
  }
  const narrow = mistakePlans(plans, lastRuns);
  const added = [...new Set(narrow.flatMap(({ header }) => header.warnings))].filter(
    (message) => !diagnostics.some((one) => one.message === message),
  );
  return {
    plans: narrow,
    diagnostics: [...diagnostics, ...added.map((message) => warning(undefined, message))],
  };
}
