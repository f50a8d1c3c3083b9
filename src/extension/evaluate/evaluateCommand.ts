import * as vscode from 'vscode';
import { inputError, isError } from '../../core/diagnostics';
import { isStudyFile } from '../../core/study/studyFile';
import { choosePrompt, type PromptArgument } from '../choosePrompt';
import { notifyOf } from '../errors';
import type { ResultsPanel } from '../results/resultsPanel';
import type { StudyPanel } from '../study/studyPanel';
import { isTrustedFor } from '../workspace';
import type { Evaluations } from './evaluations';

export interface Panels {
  results: ResultsPanel;
  study: StudyPanel;
}

export async function evaluatePrompt(
  given: PromptArgument,
  { evaluations, panels, useCache }: { evaluations: Evaluations; panels: Panels; useCache: boolean },
): Promise<void> {
  if (!(await isTrustedFor('Evaluating'))) return;
  const uri = await choosePrompt(given, 'Evaluate', true);
  if (!uri) return;
  if (uri.scheme !== 'file')
    throw inputError(undefined, 'Save the prompt as a .prompty file beside its data first.');

  const { result, finished } = evaluations.start(await vscode.workspace.openTextDocument(uri), useCache);
  const panel = isStudyFile(uri.fsPath) ? panels.study : panels.results;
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
