import * as vscode from 'vscode';
import type { JobRequest } from '../../api/datasetJobs';
import { describeLost } from '../../core/correction/locate';
import { opensAsText } from '../../core/data/table';
import type { Place } from '../../core/diagnostics';
import { baseName } from '../../core/format';
import { plainText } from '../editor/errors';
import { rangeOf, runDatasetJob } from '../editor/workspace';
import { readOnlyDocument } from './readOnlyDocuments';

/** Selects a row where it is now, since lines move when the file is edited. */
export async function revealRow(link: JobRequest<'locateRow'>, viewColumn: vscode.ViewColumn): Promise<void> {
  const { data, line } = link;
  const found = await runDatasetJob('locateRow', link);
  const record = typeof found === 'string' ? undefined : found;
  if (opensAsText(data.file)) {
    const document = await vscode.workspace.openTextDocument(data.file);
    const [start, end] = record?.within ?? [0, Number.MAX_SAFE_INTEGER];
    const range = record
      ? new vscode.Range(record.line - 1, start, record.lastLine - 1, end)
      : new vscode.Range(line - 1, 0, line - 1, 0);
    await select(document, document.validateRange(range), viewColumn);
  } else if (record) {
    const fields = record.columns.map(
      (name, i) => `${name || '(no name)'}:\n${record.cells[i]!.replace(/^/gm, '    ')}\n`,
    );
    await vscode.window.showTextDocument(
      readOnlyDocument(`${baseName(data.file)}, row ${record.line}`, fields.join('\n')),
      { viewColumn, preview: false },
    );
  }
  if (typeof found === 'string')
    void vscode.window.showWarningMessage(plainText(describeLost(found, data.file, line)));
}

export async function revealFile(file: string, viewColumn: vscode.ViewColumn): Promise<void> {
  const uri = vscode.Uri.file(file);
  await (opensAsText(file)
    ? vscode.window.showTextDocument(uri, { viewColumn })
    : vscode.commands.executeCommand('revealInExplorer', uri));
}

export async function revealPlace(place: Place, viewColumn: vscode.ViewColumn): Promise<void> {
  if (!opensAsText(place.file)) return revealFile(place.file, viewColumn);
  await select(await vscode.workspace.openTextDocument(place.file), rangeOf(place), viewColumn);
}

async function select(document: vscode.TextDocument, range: vscode.Range, viewColumn: vscode.ViewColumn) {
  // Not as a preview, which would take the place of a prompt that is open as one.
  const editor = await vscode.window.showTextDocument(document, { viewColumn, preview: false });
  // With the cursor at the start, a long record does not scroll its beginning out of sight.
  editor.selection = new vscode.Selection(range.end, range.start);
  editor.revealRange(
    // A record that starts mid-line would otherwise begin at the right edge.
    range.start.character ? range : new vscode.Range(range.start, range.start),
    vscode.TextEditorRevealType.InCenterIfOutsideViewport,
  );
}
