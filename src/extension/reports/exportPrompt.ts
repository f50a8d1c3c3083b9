import * as vscode from 'vscode';
import { choosePrompt, type PromptArgument } from '../editor/choosePrompt';
import { plainText } from '../editor/errors';
import { newestInputOf, runDatasetJob } from '../editor/workspace';

/** Opens the plain Prompty file, unsaved. */
export async function exportPrompt(given: PromptArgument): Promise<void> {
  const uri = await choosePrompt(given, 'Export Prompt');
  if (!uri) return;
  const input = await newestInputOf(await vscode.workspace.openTextDocument(uri));
  const { text, notes } = await runDatasetJob('exportPrompt', input);
  await vscode.window.showTextDocument(
    await vscode.workspace.openTextDocument({ language: 'prompty', content: text }),
  );
  if (notes.length) void vscode.window.showInformationMessage(plainText(notes.join(' ')));
}
