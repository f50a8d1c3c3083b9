import path from 'node:path';
import { count, ratio } from '../core/format';
import { describeHeadline, describeModel } from '../core/results/describe';
import { statusOf } from '../core/results/run';
import { findStore } from '../node/store/location';
import { RunStore } from '../node/store/runStore';
import { alignColumns } from './columns';
import { headerJson, runJson } from './json';
import { report } from './report';
import { diagnosticLines, exitStatus, print, printJson, showPath, warn } from './terminal';

export function nearestStore(): RunStore {
  return new RunStore(findStore(process.cwd()) ?? path.resolve('.assay'));
}

export async function listRuns(flags: { json?: boolean }): Promise<number> {
  const store = nearestStore();
  const { runs, problems } = await store.list();
  diagnosticLines(problems).forEach(warn);
  if (flags.json) {
    printJson({
      runs: runs.map((run) => ({
        ...headerJson(run.header),
        status: statusOf(run),
        ...run.ending?.headline,
      })),
    });
  } else if (runs.length === 0) {
    warn(`There are no runs in ${store.folder}. "assay eval FILE" makes one.`);
  } else {
    const rows = runs.map(({ header, ending }) => [
      header.id,
      showPath(header.prompt.file),
      showPath(header.settings.data.file),
      describeModel(header.model),
      ...(ending?.status === 'finished'
        ? [count(ending.headline.rows), describeHeadline(ending.headline), ratio(ending.headline.macroF1)]
        : ['', statusOf({ ending })]),
    ]);
    print(
      alignColumns([['Run', 'Prompt', 'Data', 'Model', 'Rows', 'Accuracy', 'Macro F1'], ...rows], 'llllrlr'),
    );
  }
  return exitStatus.done;
}

export async function showRun(id: string, flags: { json?: boolean }): Promise<number> {
  const run = await nearestStore().read(id);
  if (flags.json) printJson({ runs: [{ ...runJson(run), status: statusOf(run) }] });
  else print(report(run));
  return exitStatus.done;
}

export async function removeRuns(ids: string[]): Promise<number> {
  for (const id of ids) warn(`Removed run ${await nearestStore().remove(id)}.`);
  return exitStatus.done;
}
