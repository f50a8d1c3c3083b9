import * as vscode from 'vscode';
import type { Place } from '../../core/diagnostics';
import { baseName } from '../../core/format';
import type { RunHeader, RunRow } from '../../core/results/run';
import { rangeOf, readDatasets } from '../workspace';

/** Selects a run's row where it is now, by its id, since lines move when the file is edited. */
export async function revealRow(
  { settings: { data } }: RunHeader,
  row: RunRow,
  viewColumn: vscode.ViewColumn,
) {
  const record = await readDatasets({ kind: 'locate', data, id: row.id });
  const document = await vscode.workspace.openTextDocument(data.file);
  const range = record
    ? new vscode.Range(record.line - 1, 0, record.lastLine - 1, Number.MAX_SAFE_INTEGER)
    : new vscode.Range(row.line - 1, 0, row.line - 1, 0);
  await select(document, document.validateRange(range), viewColumn);
  if (record) return;
  void vscode.window.showWarningMessage(
    `That row was edited or removed since this run, when it was on line ${row.line} of ${baseName(data.file)}. Evaluate again to bring the results up to date.`,
  );
}

export async function revealPlace(place: Place, viewColumn: vscode.ViewColumn): Promise<void> {
  await select(await vscode.workspace.openTextDocument(place.file), rangeOf(place), viewColumn);
}

async function select(document: vscode.TextDocument, range: vscode.Range, viewColumn: vscode.ViewColumn) {
  // Not as a preview, which would take the place of a prompt that is open as one.
  const editor = await vscode.window.showTextDocument(document, { viewColumn, preview: false });
  // With the cursor at the start, a long record does not scroll its beginning out of sight.
  editor.selection = new vscode.Selection(range.end, range.start);
  editor.revealRange(
    new vscode.Range(range.start, range.start),
    vscode.TextEditorRevealType.InCenterIfOutsideViewport,
  );
}
