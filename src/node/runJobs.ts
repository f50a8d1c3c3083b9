import { compareRuns } from '../core/comparison/compare';
import { changedGold } from '../core/correction/rowsNow';
import { InputError } from '../core/diagnostics';
import type { Files } from '../core/evaluation/ports';
import { count } from '../core/format';
import { briefly, marked, type Marked } from '../core/results/outcome';
import type { Run } from '../core/results/run';
import type { RowChoice } from '../report/sheet';
import { writeWhole } from './datasets/writeTable';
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

export async function comparisonOf([first, second]: [RunAddress, RunAddress]) {
  return compareRuns(marked(await read(first)), marked(await read(second)))?.comparison;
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
  out: string;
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
  await writeWhole(out, await (await import('./reports')).reportText(all, format, rows));
}
