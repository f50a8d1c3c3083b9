import * as vscode from 'vscode';
import { inputError } from '../../core/diagnostics';
import { isPromptFile } from '../../core/prompt/prompty';
import { isStudyFile } from '../../core/studies/studyFile';
import { ownersOf } from './templateOwners';
import { findFiles, promptPattern, studyPattern } from './workspace';

/** A file from a menu or a CodeLens, a prompt in the side bar, or nothing from the palette. */
export type PromptArgument = vscode.Uri | { resourceUri: vscode.Uri } | undefined;

/** The prompt that a command is about: the one given, else one in sight or whose template is, else the user's choice. */
export async function choosePrompt(
  given: PromptArgument,
  title: string,
  takesStudy = false,
): Promise<vscode.Uri | undefined> {
  if (given) return given instanceof vscode.Uri ? given : given.resourceUri;
  const { activeTextEditor, visibleTextEditors } = vscode.window;
  for (const { document } of [activeTextEditor ?? [], visibleTextEditors].flat()) {
    const { uri, languageId, fileName } = document;
    if (uri.scheme === 'assay-text') continue;
    if (languageId === 'prompty' || isPromptFile(fileName) || (takesStudy && isStudyFile(fileName)))
      return uri;
    const owners = await ownersOf(uri);
    if (owners.length) return owners.length === 1 ? owners[0] : pick(owners, title);
  }

  const prompts = await findFiles(...(takesStudy ? [promptPattern, studyPattern] : [promptPattern]));
  if (prompts.length === 0)
    throw inputError(undefined, 'There is no prompt here. Open or create a .prompty file.');
  return pick(prompts, title);
}

async function pick(prompts: vscode.Uri[], title: string): Promise<vscode.Uri | undefined> {
  const items = prompts.map((uri) => ({ label: vscode.workspace.asRelativePath(uri), uri }));
  items.sort((a, b) => a.label.localeCompare(b.label));
  return (await vscode.window.showQuickPick(items, { title, placeHolder: 'Choose a prompt' }))?.uri;
}
