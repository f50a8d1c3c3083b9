import path from 'node:path';
import { count, ratio } from '../core/format';
import { describeModel } from '../core/predictors/kinds/predictorFor';
import { describeHeadline, describeSplit, describeVaried } from '../core/runs/describe';
import { outcomesOf } from '../core/runs/outcome';
import { statusOf, warningsOf, type Run } from '../core/runs/run';
import { isFailure } from '../core/studies/failures';
import { chosenMetric } from '../core/tasks/metricNames';
import { findStore } from '../node/store/location';
import { RunStore } from '../node/store/runStore';
import { alignColumns, shorten } from '../report/columns';
import { headerJson, metricJson, runJson } from './json';
import { noteStaleness, report } from './report';
import { studyJson, studyReport } from './studyReport';
import { diagnosticLines, exitStatus, print, printJson, showDataset, showPath, warn } from './terminal';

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
        ...(run.ending && { ...run.ending.headline, ...metricJson(run.ending.headline.metric) }),
      })),
    });
  } else if (runs.length === 0) {
    warn(`There are no runs in ${store.folder}. "assay eval FILE" makes one.`);
  } else {
    const rows = runs.map(({ header, ending }) => [
      header.id,
      header.study
        ? `${showPath(header.study.file)}: ${[header.study.prompt, describeVaried(header.study)].filter(Boolean).join(', ')}`.replace(
            /: $/,
            '',
          )
        : showPath(header.prompt.file) +
          (header.overrides.length ? `, with ${shorten(header.overrides.join(', '), 40)}` : ''),
      showDataset(header),
      describeModel(header.model),
      ...(ending?.status === 'finished'
        ? [
            (header.subset === 'sample' ? 'sample of ' : '') +
              count(ending.headline.rows) +
              (describeSplit(header) ? ` ${header.split!}` : ''),
            describeHeadline({ header, ending }, ''),
            header.subset === 'mistakes' ? '' : ratio(ending.headline.macroF1),
          ]
        : ['', statusOf({ ending })]),
    ]);
    const isByAccuracy = runs.every(({ header }) => chosenMetric(header.settings).name === 'accuracy');
    print(
      alignColumns(
        [
          ['Run', 'Prompt', 'Data', 'Model', 'Rows', isByAccuracy ? 'Accuracy' : 'Result', 'Macro F1'],
          ...rows,
        ],
        'llllrlr',
      ),
    );
  }
  return exitStatus.done;
}

export async function showRun(id: string, flags: { json?: boolean }): Promise<number> {
  const store = nearestStore();
  const runs: Run[] = [];
  for (const one of await store.runsNamed(id)) runs.push(await store.read(one));
  const study = runs[0]!.header.id.endsWith(id) ? undefined : runs.map((run) => outcomesOf(run));
  const listed = study ? runs.filter((run) => !isFailure(run)) : runs;
  const results = () => listed.map((run) => ({ ...runJson(run), status: statusOf(run) }));
  if (flags.json) printJson({ runs: results(), ...(study && { study: studyJson(study) }) });
  else print(study ? studyReport(study) : report(runs[0]!));
  for (const message of warningsOf(runs)) warn(`Note: ${message}`);
  await noteStaleness(runs);
  return exitStatus.done;
}

export async function removeRuns(ids: string[]): Promise<number> {
  const store = nearestStore();
  const named = new Set<string>();
  for (const given of ids) for (const id of await store.runsNamed(given)) named.add(id);
  for (const id of named) await store.requireRemovable(id);
  for (const id of named) warn(`Removed run ${await store.remove(id)}.`);
  return exitStatus.done;
}
