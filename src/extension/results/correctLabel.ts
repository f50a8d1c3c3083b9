import { readFile } from 'node:fs/promises';
import * as vscode from 'vscode';
import writeFileAtomic from 'write-file-atomic';
import type { RunAddress } from '../../api/storedRuns';
import type { Correction } from '../../core/correction/cellToCorrect';
import { inputError } from '../../core/diagnostics';
import { baseName } from '../../core/format';
import { quote } from '../../core/names';
import type { DatasetSettings } from '../../core/settings/datasetSchema';
import { spliced, type Splice } from '../../core/source';
import { decode } from '../../node/datasets/decode';
import { isWritable } from '../../node/datasets/replaceDataset';
import { plainText, reportingErrors } from '../editor/errors';
import { openDocumentOf, runDatasetJob } from '../editor/workspace';

const changesOnSave = [
  'files.trimTrailingWhitespace',
  'files.insertFinalNewline',
  'files.trimFinalNewlines',
  'editor.formatOnSave',
];

/** Changes one gold cell, and no other byte. */
export async function correctLabel(
  correction: Correction & { run: RunAddress },
  { file, encoding }: DatasetSettings,
  viewColumn: vscode.ViewColumn,
): Promise<void> {
  await requireWritable(file);
  const isUnsaved = openDocumentOf(file)?.isDirty === true;
  const bytes = isUnsaved ? undefined : await readFile(file);
  // The editor refuses a very large file.
  const document = await Promise.resolve(vscode.workspace.openTextDocument(file)).catch(() => undefined);
  const text = bytes ? decode(file, bytes, encoding) : document!.getText();

  let plan = await runDatasetJob('planLabelCorrection', { ...correction, text });
  if ('values' in plan) {
    const value = await vscode.window.showQuickPick(plan.values, {
      title: 'Correct Label',
      placeHolder: `Several values mean ${quote(correction.label)}. Which one should the cell have?`,
    });
    if (value === undefined) return;
    plan = await runDatasetJob('planLabelCorrection', { ...correction, text, value });
  }
  if (!('splice' in plan)) return;

  if (document?.getText() === text) await editDocument(document, plan.splice, viewColumn);
  else if (bytes && !document?.isDirty) await editBytes(file, bytes, text, plan.splice, encoding);
  else throw changedMeanwhile(file);
}

async function requireWritable(file: string): Promise<void> {
  if (!(await isWritable(file)))
    throw inputError(
      undefined,
      `Nothing was corrected, since ${baseName(file)} is read-only. Make it writable, or evaluate a copy.`,
    );
}

const changedMeanwhile = (file: string) =>
  inputError(undefined, `${baseName(file)} has just changed, so it was left alone. Try again.`);

async function editDocument(
  document: vscode.TextDocument,
  { start, end, text }: Splice,
  beside: vscode.ViewColumn,
): Promise<void> {
  const wasSaved = !document.isDirty;
  const edit = new vscode.WorkspaceEdit();
  const range = new vscode.Range(document.positionAt(start), document.positionAt(end));
  edit.replace(document.uri, range, text);
  // In a tab, so that the edit is seen and can be undone there.
  const viewColumn =
    vscode.window.visibleTextEditors.find((editor) => editor.document === document)?.viewColumn ?? beside;
  const { version } = document;
  const editor = await vscode.window.showTextDocument(document, {
    viewColumn,
    preserveFocus: true,
    preview: false,
  });
  if (document.version !== version || !(await vscode.workspace.applyEdit(edit)))
    throw changedMeanwhile(document.fileName);
  editor.selection = new vscode.Selection(range.start, document.positionAt(start + text.length));
  editor.revealRange(
    new vscode.Range(range.start.line, 0, range.start.line, 0),
    vscode.TextEditorRevealType.InCenterIfOutsideViewport,
  );
  const settings = vscode.workspace.getConfiguration(undefined, document);
  if (wasSaved && !changesOnSave.some((key) => settings.get(key))) await document.save();
}

/** For a file that the editor would not save as it is: it makes all line ends alike, and may assume another encoding. */
async function editBytes(
  file: string,
  before: Buffer,
  text: string,
  splice: Splice,
  encoding?: string,
): Promise<void> {
  const { encodeLike } = await import('../../node/datasets/encode');
  const after = encodeLike(before, spliced(text, splice), encoding);
  if (
    !encodeLike(before, text, encoding).equals(before) ||
    decode(file, after, encoding) !== spliced(text, splice)
  )
    throw inputError(
      undefined,
      `${baseName(file)} cannot be written back in its encoding unchanged. Save it as UTF-8.`,
    );
  const replace = async (expected: Buffer, content: Buffer) => {
    if (openDocumentOf(file)?.isDirty || !(await readFile(file)).equals(expected))
      throw changedMeanwhile(file);
    await writeFileAtomic(file, content);
  };
  await replace(before, after);
  const message = `Corrected ${baseName(file)} on disk, since the editor would have changed its line ends or encoding.`;
  void vscode.window
    .showInformationMessage(plainText(message), 'Undo')
    .then(reportingErrors((undo) => undo && replace(after, before)));
}
