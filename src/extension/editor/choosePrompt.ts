import * as vscode from 'vscode';
import { inputError } from '../../core/diagnostics';
import { isPromptFile } from '../../core/prompt/prompty';
import { isStudyFile } from '../../core/studies/studyFile';
import { findFiles, promptPattern, studyPattern } from './workspace';

/** A file from a menu or a CodeLens, a prompt in the side bar, or nothing from the palette. */
export type PromptArgument = vscode.Uri | { resourceUri: vscode.Uri } | undefined;

/** The prompt that a command is about: the one given, else one in sight, else the user's choice. */
export async function choosePrompt(
  given: PromptArgument,
  title: string,
  takesStudy = false,
): Promise<vscode.Uri | undefined> {
  if (given) return given instanceof vscode.Uri ? given : given.resourceUri;
  const { activeTextEditor, visibleTextEditors } = vscode.window;
  const open = [activeTextEditor ?? [], visibleTextEditors]
    .flat()
    .find(
      ({ document }) =>
        document.uri.scheme !== 'assay-text' &&
        (document.languageId === 'prompty' ||
          isPromptFile(document.fileName) ||
          (takesStudy && isStudyFile(document.fileName))),
    );
  if (open) return open.document.uri;

  const prompts = await findFiles(...(takesStudy ? [promptPattern, studyPattern] : [promptPattern]));
  if (prompts.length === 0)
    throw inputError(undefined, 'There is no prompt here. Open or create a .prompty file.');
  const items = prompts.map((uri) => ({ label: vscode.workspace.asRelativePath(uri), uri }));
  items.sort((a, b) => a.label.localeCompare(b.label));
  return (await vscode.window.showQuickPick(items, { title, placeHolder: 'Choose a prompt' }))?.uri;
}
