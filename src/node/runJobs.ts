import { compareRuns } from '../core/comparison/compare';
import { historyOf } from '../core/comparison/history';
import { changedGold, mistakesNow, type MarkedMistake } from '../core/correction/rowsNow';
import { InputError, warning } from '../core/diagnostics';
import { mistakePlans, samplePlan, type Part } from '../core/evaluation/parts';
import { planRuns, type PromptInput } from '../core/evaluation/plan';
import type { Files } from '../core/evaluation/ports';
import { count } from '../core/format';
import { briefly, marked, type Marked } from '../core/results/outcome';
import type { Run } from '../core/results/run';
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
export async function verdictsOf(runs: RunAddress[]): Promise<(Marked | undefined)[]> {
  const all = [];
  for (const address of runs) {
    const run = await read(address).catch((thrown: unknown) => {
      if (!(thrown instanceof InputError)) throw thrown;
    });
    all.push(run ? briefly(run) : undefined);
  }
  return all;
}

/** `planRuns`, for all rows or a part of them. The last runs are in `store`. */
export async function planPart(
  { input, part, store }: { input: PromptInput; part?: Part; store: string },
  files: Files,
): ReturnType<typeof planRuns> {
  const { plans, diagnostics } = await planRuns(input, files);
  if (!part || plans.length === 0) return { plans, diagnostics };
  if (part === 'sample') return { plans: plans.map(samplePlan), diagnostics };
  const { runs } = await new RunStore(store).list();
  const lastRuns = [];
  for (const { header } of plans) {
    // Of all rows, if there is such a run.
    const now = { ...header, started: new Date().toISOString() };
    const last = historyOf(now, runs).at(-1) ?? historyOf({ ...now, part: 'sample' }, runs).at(-1);
    lastRuns.push(last && briefly(await read({ store, runId: last.header.id })));
  }
  const narrow = mistakePlans(plans, lastRuns);
  const added = narrow
    .flatMap(({ header }) => header.warnings)
    .filter((message) => !diagnostics.some((one) => one.message === message));
  return {
    plans: narrow,
    diagnostics: [...diagnostics, ...added.map((message) => warning(undefined, message))],
  };
}

export async function mistakesIn(address: RunAddress, files: Files): Promise<MarkedMistake[]> {
  const run = await read(address);
  return mistakesNow(await files.readTable(run.header.settings.data, undefined), run);
}

export async function comparisonOf([first, second]: [RunAddress, RunAddress]) {
  return compareRuns(marked(await read(first)), marked(await read(second))).comparison;
}

export async function goldChangesIn(address: RunAddress, files: Files): Promise<Map<string, string>> {
  const run = await read(address);
  return changedGold(await files.readTable(run.header.settings.data, undefined), run);
}

export interface ReportRequest {
  runs: RunAddress[];
  /** Corrections that the page shows, by row id. */
  gold?: Map<string, string>;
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
  const corrected = (run: Run): Run => {
    const amount = run.rows.filter((row) => (gold.get(row.id) ?? row.gold) !== row.gold).length;
    const note = amount
      ? [`These figures follow ${count(amount, 'gold label')} corrected since the run.`]
      : [];
    return {
      ...run,
      header: { ...run.header, warnings: [...run.header.warnings, ...note] },
      rows: run.rows.map((row) => (gold.has(row.id) ? { ...row, gold: gold.get(row.id)! } : row)),
    };
  };
  const all = [];
  for (const address of runs) all.push(corrected(await read(address)));
  await (await import('./reports')).saveReport(out, all, format, rows);
}
