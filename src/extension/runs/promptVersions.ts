import { existsSync } from 'node:fs';
import * as vscode from 'vscode';
import { baseName, dateAndTime } from '../../core/format';
import { withSecretsOf } from '../../core/prompt/secrets';
import type { RunHeader } from '../../core/runs/run';
import { readOnlyDocument } from '../page/readOnlyDocuments';
import { rewrite } from '../editor/rewrite';

export async function diffPrompts(
  first: RunHeader,
  second: RunHeader,
  viewColumn: vscode.ViewColumn,
): Promise<void> {
  const [left, right] = [first, second].map(({ prompt }) =>
    readOnlyDocument(baseName(prompt.file), prompt.text),
  );
  const [before, after] = [first, second].map((header) =>
    first.prompt.file === second.prompt.file ? dateAndTime(header.started) : baseName(header.prompt.file),
  );
  await vscode.commands.executeCommand('vscode.diff', left, right, `${before!} ↔ ${after!}`, {
    viewColumn,
    preview: false,
  });
}

/** An edit that can be undone, and is not saved. */
export async function restorePrompt({ prompt }: RunHeader): Promise<void> {
  const uri = vscode.Uri.file(prompt.file);
  if (!existsSync(prompt.file)) await vscode.workspace.fs.writeFile(uri, new Uint8Array());
  const editor = await vscode.window.showTextDocument(uri, {
    preview: false,
    viewColumn: vscode.ViewColumn.One,
  });
  await rewrite(editor, withSecretsOf(editor.document.getText(), prompt.text));
}
