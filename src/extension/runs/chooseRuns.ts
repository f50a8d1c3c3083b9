import * as vscode from 'vscode';
import { inputError } from '../../core/diagnostics';
import { baseName, count, dateAndTime } from '../../core/format';
import { describeModel } from '../../core/predictors/kinds/predictorFor';
import { describeFlags, describeHeadline, describeVaried } from '../../core/runs/describe';
import { describeDataset, isSameDataset } from '../../core/runs/listing';
import type { ListedRun } from './runCatalog';

/** Two finished runs, the older first. Those that are not `given` are asked for, from `all`. */
export async function chooseRunsToCompare(
  given: ListedRun[],
  all: ListedRun[],
): Promise<[ListedRun, ListedRun] | undefined> {
  if (given.length > 2) throw inputError(undefined, 'Select two runs to compare.');
  const chosen = [...given];
  while (chosen.length < 2) {
    const likeness = ({ header }: ListedRun) =>
      chosen[0]
        ? Number(header.settings.data.file === chosen[0].header.settings.data.file) +
          Number(isSameDataset(header, chosen[0].header))
        : 0;
    const items = all
      .filter(({ header, ending }) => ending?.status === 'finished' && header.id !== chosen[0]?.header.id)
      .sort((a, b) => likeness(b) - likeness(a))
      .map((run) => ({
        run,
        label: `${describeHeadline(run)} · ${baseName(run.header.prompt.file)}`,
        description: [
          run.header.study && describeVaried(run.header.study),
          describeFlags(run.header),
          dateAndTime(run.header.started),
        ]
          .filter(Boolean)
          .join(' · '),
        detail: `${describeDataset(run.header)} · ${count(run.ending!.headline.rows, 'row')} · ${describeModel(run.header.model)}`,
      }));
    if (items.length + chosen.length < 2)
      throw inputError(undefined, 'There are not two finished runs yet. Evaluate a prompt again.');
    const options = {
      title: 'Compare Runs',
      placeHolder: chosen.length ? 'Compare with…' : 'Choose a run',
      matchOnDetail: true,
    };
    const item = await vscode.window.showQuickPick(items, options);
    if (!item) return undefined;
    chosen.push(item.run);
  }
  return chosen.sort((a, b) => a.header.started.localeCompare(b.header.started)) as [ListedRun, ListedRun];
}
