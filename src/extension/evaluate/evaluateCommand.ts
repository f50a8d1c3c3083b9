import * as vscode from 'vscode';
import { inputError, isError } from '../../core/diagnostics';
import { notifyOf } from '../errors';
import type { ResultsPanel } from '../results/resultsPanel';
import { promptPattern } from '../workspace';
import type { Evaluations } from './evaluations';

/** A file from a menu or a CodeLens, a prompt in the side bar, or nothing from the palette. */
export type PromptArgument = vscode.Uri | { resourceUri: vscode.Uri } | undefined;

export async function evaluatePrompt(
  given: PromptArgument,
  { evaluations, panel, useCache }: { evaluations: Evaluations; panel: ResultsPanel; useCache: boolean },
): Promise<void> {
  if (!vscode.workspace.isTrusted) {
    const manage = 'Manage Workspace Trust';
    const choice = await vscode.window.showWarningMessage('Evaluating needs a trusted workspace.', manage);
    if (choice === manage) await vscode.commands.executeCommand('workbench.trust.manage');
    return;
  }
  const uri = given instanceof vscode.Uri ? given : (given?.resourceUri ?? (await choosePrompt()));
  if (!uri) return;
  if (uri.scheme !== 'file')
    throw inputError(undefined, 'Save the prompt as a .prompty file beside its data first.');

  const { result, finished } = evaluations.start(await vscode.workspace.openTextDocument(uri), useCache);
  panel.show(result);
  await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Window, title: 'Assay' },
    async (progress) => {
      const subscription = result.onDidChange(() => {
        progress.report({ message: result.state.activity?.title });
      });
      await finished;
      subscription.dispose();
    },
  );
  const problem = result.state.problems.find(isError);
  if (problem && !panel.isShowing(result)) notifyOf(problem);
}

async function choosePrompt(): Promise<vscode.Uri | undefined> {
  const { activeTextEditor, visibleTextEditors } = vscode.window;
  const open = [activeTextEditor ?? [], visibleTextEditors]
    .flat()
    .find(({ document }) => document.languageId === 'prompty' || document.fileName.endsWith('.prompty'));
  if (open) return open.document.uri;

  const prompts = await vscode.workspace.findFiles(promptPattern, '**/node_modules/**');
  if (prompts.length === 0)
    throw inputError(undefined, 'There is no prompt to evaluate. Open or create a .prompty file.');
  const items = prompts.map((uri) => ({ label: vscode.workspace.asRelativePath(uri), uri }));
  items.sort((a, b) => a.label.localeCompare(b.label));
  return (
    await vscode.window.showQuickPick(items, { title: 'Evaluate Prompt', placeHolder: 'Choose a prompt' })
  )?.uri;
}
