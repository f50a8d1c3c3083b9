import * as vscode from 'vscode';
import { inputError, isError } from '../../core/diagnostics';
import { isStudyFile } from '../../core/studies/studyFile';
import { choosePrompt, type PromptArgument } from '../editor/choosePrompt';
import { notifyOf } from '../editor/errors';
import { isTrustedFor } from '../editor/workspace';
import type { ResultsPanel } from '../results/resultsPanel';
import { offerSettingsBeside } from '../start/settingsBeside';
import { setUp } from '../start/setUp';
import { noteProgress } from '../start/walkthrough';
import type { StudyPanel } from '../study/studyPanel';
import type { EvaluationChoices, Evaluations } from './evaluations';

export interface Evaluating {
  evaluations: Evaluations;
  panels: { results: ResultsPanel; study: StudyPanel };
}

export async function evaluateCommand(
  given: PromptArgument,
  choices: EvaluationChoices,
  { evaluations, panels }: Evaluating,
): Promise<void> {
  if (!(await isTrustedFor('Evaluating'))) return;
  const active = given ? undefined : vscode.window.activeTextEditor?.document;
  const beside = active ? await offerSettingsBeside(active) : 'another';
  const takesStudy = !choices.subset && !choices.split && !choices.stability;
  const chosen = beside === 'another' ? await choosePrompt(given, 'Evaluate', takesStudy) : beside;
  if (!chosen) return;
  if (chosen.scheme !== 'file')
    throw inputError(undefined, 'Save the prompt as a .prompty file beside its data first.');
  const uri = isStudyFile(chosen.fsPath) ? chosen : await setUp(chosen);
  if (!uri) return;

  const { result, finished } = evaluations.start(await vscode.workspace.openTextDocument(uri), choices);
  const panel = isStudyFile(uri.fsPath) ? panels.study : panels.results;
  panel.show(result);
  await finished;
  const problem = result.state.problems.find(isError);
  if (problem && !panel.isShowing(result)) notifyOf(problem);
  if (result.state.run) await noteProgress(result.state.run, result.store);
}
