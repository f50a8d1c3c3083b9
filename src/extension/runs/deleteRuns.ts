import * as vscode from 'vscode';
import { count } from '../../core/format';
import { RunStore } from '../../node/store/runStore';
import type { ListedRun } from './runCatalog';

/** Asks first. Returns the runs that were deleted. */
export async function deleteRuns(runs: ListedRun[]): Promise<ListedRun[]> {
  for (const { store, header } of runs) await new RunStore(store).requireRemovable(header.id);
  const choice = await vscode.window.showWarningMessage(
    `Delete ${runs.length === 1 ? 'this run' : count(runs.length, 'run')}?`,
    { modal: true, detail: 'Cached answers are kept, so evaluating the same prompt again computes nothing.' },
    'Delete',
  );
  if (!choice) return [];
  for (const { store, header } of runs) await new RunStore(store).remove(header.id);
  return runs;
}
