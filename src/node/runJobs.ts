import { compareRuns } from '../core/comparison/compare';
import { corrected, noteOnCorrections } from '../core/correction/corrected';
import type { GoldNow } from '../core/correction/rowsNow';
import type { Files } from '../core/data/files';
import { InputError, warning } from '../core/diagnostics';
import { planRuns, type PromptInput } from '../core/plans/plan';
import { mistakePlans, samplePlan, type Subset } from '../core/plans/subsets';
import { historyOf } from '../core/runs/history';
import { outcomesOf, outcomesOnly, type RunOutcomes } from '../core/runs/outcome';
import type { RowChoice } from '../report/sheet';
import type { Output } from './outputs/checkOutput';
import type { ReportFormat } from './reports';
import { RunStore } from './store/runStore';

// Work on whole stored runs, which the editor does on the reader's thread.

export interface RunAddress {
  store: string;
  runId: string;
}

const read = ({ store, runId }: RunAddress) => new RunStore(store).read(runId);

/** A run that is damaged or gone is undefined. */
export async function readOutcomes(runs: RunAddress[]): Promise<(RunOutcomes | undefined)[]> {
  const all = [];
  for (const address of runs) {
    const run = await read(address).catch((thrown: unknown) => {
      if (!(thrown instanceof InputError)) throw thrown;
    });
    all.push(run ? outcomesOnly(run) : undefined);
  }
  return all;
}

/** `planRuns`, for all rows or some of them. The last runs are in `store`. */
export async function planEvaluation(
  { input, subset, store }: { input: PromptInput; subset?: Subset; store: string },
  files: Files,
): ReturnType<typeof planRuns> {
  const { plans, diagnostics } = await planRuns(input, files);
  if (!subset || plans.length === 0) return { plans, diagnostics };
  if (subset === 'sample') return { plans: plans.map(samplePlan), diagnostics };
  const { runs } = await new RunStore(store).list();
  const lastRuns = [];
  for (const { header } of plans) {
    // Of all rows, if there is such a run.
    const now = { ...header, started: new Date().toISOString() };
    const last = historyOf(now, runs).at(-1) ?? historyOf({ ...now, subset: 'sample' }, runs).at(-1);
    lastRuns.push(last && outcomesOnly(await read({ store, runId: last.header.id })));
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

export async function comparisonOf([first, second]: [RunAddress, RunAddress]) {
  return compareRuns(outcomesOf(await read(first)), outcomesOf(await read(second))).comparison;
}

export interface ReportRequest {
  runs: RunAddress[];
  /** Corrections that the page shows, by row id. */
  gold?: GoldNow['changed'];
  format: ReportFormat;
  rows?: RowChoice;
  out: Output;
}

export async function writeReport({
  runs,
  gold = new Map(),
  format,
  rows,
  out,
}: ReportRequest): Promise<void> {
  const all = [];
  for (const address of runs) {
    const run = await read(address);
    const warnings = [...run.header.warnings, ...noteOnCorrections(run.rows, gold)];
    all.push({ ...run, header: { ...run.header, warnings }, rows: corrected(run.rows, gold) });
  }
  await (await import('./reports')).saveReport(out, all, format, rows);
}
