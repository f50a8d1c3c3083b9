import * as vscode from 'vscode';
import { inputError, isError } from '../../core/diagnostics';
import { choosePrompt, type PromptArgument } from '../choosePrompt';
import { notifyOf } from '../errors';
import type { ResultsPanel } from '../results/resultsPanel';
import { isTrustedFor } from '../workspace';
import type { Evaluations } from './evaluations';

export async function evaluatePrompt(
  given: PromptArgument,
  { evaluations, panel, useCache }: { evaluations: Evaluations; panel: ResultsPanel; useCache: boolean },
): Promise<void> {
  if (!(await isTrustedFor('Evaluating'))) return;
  const uri = await choosePrompt(given, 'Evaluate Prompt');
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
