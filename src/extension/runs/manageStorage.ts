import * as vscode from 'vscode';
import { bytes, count } from '../../core/format';
import type { RunSummary } from '../../core/runs/run';
import { RunStore } from '../../node/store/runStore';
import { clearCache, keptByDefault, olderRuns, sizeOf } from '../../node/store/upkeep';
import { deleteRuns } from './deleteRuns';

interface Choice extends vscode.QuickPickItem {
  act?: () => Promise<RunSummary[]>;
}

/** Shows what these stores hold, and prunes one. Returns the runs that were deleted. */
export async function manageStorage(folders: string[]): Promise<RunSummary[]> {
  const choices: Choice[] = [];
  for (const folder of folders) {
    const store = new RunStore(folder);
    const { runs, runBytes, cacheBytes } = await sizeOf(store);
    const older = (await olderRuns(store, keptByDefault)).map((run) => ({
      ...run,
      store: folder,
    }));
    choices.push(
      {
        label: `${vscode.workspace.asRelativePath(folder)}, ${bytes(runBytes + cacheBytes)}`,
        kind: vscode.QuickPickItemKind.Separator,
      },
      {
        label: older.length ? `Delete ${count(older.length, 'Older Run')}` : 'No Older Runs to Delete',
        description: `${count(runs, 'run')} in ${bytes(runBytes)}`,
        detail: `Keeps the last ${keptByDefault} complete evaluations of each prompt and study, and all newer runs.`,
        act: older.length ? () => deleteRuns(older) : undefined,
      },
      {
        label: 'Clear Cached Answers',
        description: bytes(cacheBytes),
        detail: 'Runs are kept. The next evaluation asks the model about every row again.',
        async act() {
          if (await vscode.window.showWarningMessage('Clear the cached answers?', { modal: true }, 'Clear'))
            await clearCache(store);
          return [];
        },
      },
    );
  }
  const placeHolder = 'Models are stored separately. To remove one, run Choose Model';
  return (
    (await (await vscode.window.showQuickPick(choices, { title: 'Manage Storage', placeHolder }))?.act?.()) ??
    []
  );
}
