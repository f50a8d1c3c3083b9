import path from 'node:path';
import * as vscode from 'vscode';
import { opensAsText, unpackedName } from '../../core/data/table';
import { inputError } from '../../core/diagnostics';
import { baseName } from '../../core/format';
import { checkOutput, holdsOtherWork, type Output } from '../../node/outputs/checkOutput';
import { writtenExtensions } from '../../node/outputs/writeTable';
import { openDocumentOf } from '../editor/workspace';

/** Asks where to write, and before anything is replaced that could not be made again. `inputs` never are. */
export async function chooseOutput(
  options: vscode.SaveDialogOptions,
  inputs: string[],
): Promise<Output | undefined> {
  const file = (await vscode.window.showSaveDialog(options))?.fsPath;
  if (file === undefined) return undefined;
  await checkOutput({ file, inputs, force: true });
  if (openDocumentOf(file)?.isDirty)
    throw inputError(
      undefined,
      `${baseName(file)} has unsaved edits. Save or close it, or choose another name.`,
    );
  if (!(await holdsOtherWork(file))) return { file, inputs };
  const choice = await vscode.window.showWarningMessage(
    `Replace ${baseName(file)}?`,
    { modal: true, detail: 'Assay did not write it, or it has changed since. What it holds will be lost.' },
    'Replace',
  );
  return choice && { file, inputs, force: true };
}

/** Proposes a name beside the dataset, as in "payees-labelled.csv". */
export function tableDialog(title: string, dataset: string, suffix: string): vscode.SaveDialogOptions {
  const { dir, name, ext } = path.parse(unpackedName(dataset));
  const endings = { jsonl: /json|parquet|pq/i, tsv: /tsv|tab/i, xlsx: /xls/i };
  const [ending] = Object.entries(endings).find(([, pattern]) => pattern.test(ext)) ?? ['csv'];
  const defaultUri = vscode.Uri.file(path.join(dir, `${name}-${suffix}.${ending}`));
  return { title, defaultUri, filters: { Tables: writtenExtensions } };
}

/** A workbook or a page opens in its own program, where the editor runs on the user's machine. */
export async function openOutput(file: string, viewColumn?: vscode.ViewColumn): Promise<unknown> {
  const uri = vscode.Uri.file(file);
  const hasOwnProgram = !opensAsText(file) || /\.html$/i.test(file);
  if (!hasOwnProgram || vscode.env.remoteName !== undefined)
    return vscode.commands.executeCommand('vscode.open', uri, viewColumn);
  // On Windows, VS Code cannot open a path that has letters beyond ASCII.
  return process.platform === 'win32' ? (await import('open')).default(file) : vscode.env.openExternal(uri);
}
