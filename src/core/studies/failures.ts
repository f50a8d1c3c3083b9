import { groupBy } from '../counting';
import { count } from '../format';
import type { Plan } from '../plans/plan';
import { predictorOf } from '../predictors/kinds/predictorFor';
import type { Services } from '../runner/services';
import { conclusionOf } from '../runs/headline';
import type { Run, RunSummary, StudyMark } from '../runs/run';
import { runNames } from './runNames';

// A run that fails does not stop its study. It is stored with its reason, and has no place in the ranking.

/** The runs that failed for one reason. */
export interface Failure {
  runs: { id: string; name: string }[];
  reason: string;
}

const mostNamedRuns = 6;

export function isFailure({ header, ending }: RunSummary): boolean {
  return header.study !== undefined && ending?.status === 'failed';
}

export function failuresAmong(runs: readonly RunSummary[]): Failure[] {
  const names = runNames(runs.map(({ header }) => header));
  const failed = runs.flatMap((run, i) =>
    isFailure(run) ? { id: run.header.id, name: names[i]!, reason: run.ending!.reason ?? '' } : [],
  );
  return [...groupBy(failed, ({ reason }) => reason)].map(([reason, own]) => ({
    runs: own.map(({ id, name }) => ({ id, name })),
    reason,
  }));
}

/** As in "a.prompty, m; b.prompty, m". */
export function namesIn({ runs }: Failure): string {
  const names = runs.slice(0, mostNamedRuns).map(({ name }) => name);
  const more = runs.length > names.length ? [`and ${count(runs.length - names.length)} more`] : [];
  return [...names, ...more].join('; ');
}

export function describeFailure(failure: Failure): string {
  return `${count(failure.runs.length, 'run')} failed (${namesIn(failure)}): ${failure.reason}`;
}

/** For a run that failed before its first row, which `evaluate` leaves no trace of. */
export function storeFailure(plan: Plan, study: StudyMark, reason: string, services: Services): Run {
  const started = new Date().toISOString();
  const model = predictorOf(plan.model).identityOf(plan.model);
  const header = { id: services.newRunId(), started, ...plan.header, model, triedOnTest: undefined, study };
  const ending = { status: 'failed' as const, reason, seconds: 0, ...conclusionOf({ header, rows: [] }) };
  services.createRun(header).close(ending);
  return { header, rows: [], ending };
}
