import type * as vscode from 'vscode';
import { dateAndTime } from '../../core/format';
import { describeStaleness } from '../../core/runs/staleness';
import { staleness, storeOf } from '../editor/workspace';
import type { RunCatalog } from '../runs/runCatalog';
import { describeStudyRuns, studiesAmong } from '../runs/studyRuns';

/** The last evaluation's result of a study. */
export async function studyLenses(
  { uri }: vscode.TextDocument,
  catalog: RunCatalog,
): Promise<vscode.Command[]> {
  const last = studiesAmong(await catalog.inStore(storeOf(uri.fsPath))).find(
    ({ mark }) => mark.file === uri.fsPath,
  );
  if (!last) return [];
  const stale = await staleness(last.runs);
  return [
    {
      title: describeStudyRuns(last) + (stale ? `, stale: ${describeStaleness(stale)}` : ''),
      tooltip: `${dateAndTime(last.started)}. Click to open the results.`,
      command: 'assay.openStudy',
      arguments: [last.bookmark],
    },
  ];
}
