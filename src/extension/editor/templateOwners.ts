import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import * as vscode from 'vscode';
import { isPromptFile } from '../../core/prompt/prompty';
import { editorFiles, findFiles, openDocumentOf, promptPattern } from './workspace';

// Which prompts take their messages from which of the application's files. Nothing is read until it is asked for.

let prompts: Promise<vscode.Uri[]> | undefined;
const templates = new Map<string, Promise<string[]>>();
/** Every file that a prompt has been seen to take messages from. */
const known = new Set<string>();

/** The reader of templates, with files as the editor has them. Activation should not wait for it. */
export async function templateReader() {
  const [survey, { diskFiles }] = await Promise.all([
    import('../../core/prompt/templateFile/survey'),
    import('../../node/files'),
  ]);
  return { ...survey, files: diskFiles('', editorFiles()) };
}

/** The application's files that a prompt takes its messages from. */
export function templatesOf(prompt: string): Promise<string[]> {
  if (!templates.has(prompt)) templates.set(prompt, readTemplatesOf(prompt));
  return templates.get(prompt)!;
}

async function readTemplatesOf(prompt: string): Promise<string[]> {
  const document = openDocumentOf(prompt);
  const text = document?.isDirty ? document.getText() : await readFile(prompt, 'utf8').catch(() => '');
  if (!text.includes('template')) return [];
  const { templateFilesOf, files } = await templateReader();
  const found = templateFilesOf(prompt, text, files);
  for (const file of found) known.add(file);
  return found;
}

/** The prompts that take their messages from this file, in the workspace or open. */
export async function ownersOf({ scheme, fsPath }: vscode.Uri): Promise<vscode.Uri[]> {
  if (scheme !== 'file' || isPromptFile(fsPath)) return [];
  const open = vscode.workspace.textDocuments.map(({ uri }) => uri).filter((uri) => uri.scheme === 'file');
  const all = [...(await (prompts ??= findFiles(promptPattern))), ...open].map((uri) => uri.fsPath);
  const owners: vscode.Uri[] = [];
  for (const prompt of new Set(all.filter(isPromptFile).sort()))
    if ((await templatesOf(prompt)).includes(fsPath) && existsSync(prompt))
      owners.push(vscode.Uri.file(prompt));
  return owners;
}

/** After an edit of this file. A LangChain file may name another, so an edit of a template counts too. */
export function noteEdit(file: string): void {
  if (known.has(file)) templates.clear();
  else templates.delete(file);
}

/** After files may have come, gone or moved. */
export function forgetOwners(): void {
  prompts = undefined;
  templates.clear();
}
