import * as vscode from 'vscode';
import { inputError } from '../../core/diagnostics';
import { baseName, dateAndTime } from '../../core/format';
import { describeHeadline, describeModel, describeVaried } from '../../core/results/describe';
import type { ListedRun } from './runCatalog';

/** Two finished runs, the older first. Those that are not `given` are asked for, from `all`. */
export async function chooseRunsToCompare(
  given: ListedRun[],
  all: ListedRun[],
): Promise<[ListedRun, ListedRun] | undefined> {
  if (given.length > 2) throw inputError(undefined, 'Select two runs to compare.');
  const chosen = [...given];
  while (chosen.length < 2) {
    const isOnSameData = ({ header }: ListedRun) =>
      Number(header.settings.data.file === chosen[0]?.header.settings.data.file);
    const items = all
      .filter(({ header, ending }) => ending?.status === 'finished' && header.id !== chosen[0]?.header.id)
      .sort((a, b) => isOnSameData(b) - isOnSameData(a))
      .map((run) => ({
        run,
        label: `${describeHeadline(run)} ${baseName(run.header.prompt.file)}`,
        description: [run.header.study && describeVaried(run.header.study), dateAndTime(run.header.started)]
          .filter(Boolean)
          .join(' · '),
        detail: `${baseName(run.header.settings.data.file)} · ${describeModel(run.header.model)}`,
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
