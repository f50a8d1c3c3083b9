import { existsSync } from 'node:fs';
import * as vscode from 'vscode';
import { normalizeLineEnds } from '../../core/source';
import { broughtUpToDate, quantizationStudy } from '../../core/studies/quantization';
import { choosePrompt, type PromptArgument } from '../editor/choosePrompt';
import { rewrite } from '../editor/rewrite';
import { isTrustedFor } from '../editor/workspace';

/** Writes the study beside the prompt, and evaluates it. One that is there already is brought up to date, and not saved. */
export async function checkQuantization(given: PromptArgument): Promise<void> {
  const prompt = (await isTrustedFor('Evaluating')) && (await choosePrompt(given, 'Check Quantization'));
  if (!prompt) return;
  const text = (await vscode.workspace.openTextDocument(prompt)).getText();
  const study = quantizationStudy({ file: prompt.fsPath, text, overrides: [] });
  const uri = vscode.Uri.file(study.file);
  if (!existsSync(study.file)) await vscode.workspace.fs.writeFile(uri, Buffer.from(study.text));
  const editor = await vscode.window.showTextDocument(uri, { preview: false });
  await rewrite(editor, broughtUpToDate(normalizeLineEnds(editor.document.getText()), study.text));
  await vscode.commands.executeCommand('assay.evaluate', uri);
}
