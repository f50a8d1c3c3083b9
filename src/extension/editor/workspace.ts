import { existsSync } from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import type { JobName, JobRequest } from '../../api/datasetJobs';
import { runOnNewThread, type DatasetJob } from '../../api/datasetThread';
import type { Place } from '../../core/diagnostics';
import type { PromptInput } from '../../core/plans/plan';
import type { RunSummary } from '../../core/runs/run';
import type { Staleness } from '../../core/runs/staleness';
import { storeFor } from '../../node/store/location';

export const promptPattern = '**/*.prompty';
export const studyPattern = '**/*.assay.{yaml,yml}';

export const promptSelector = { scheme: 'file', pattern: promptPattern };
export const studySelector = { scheme: 'file', pattern: studyPattern };
/** An application's template can have any name. */
export const anyFileSelector = { scheme: 'file' };

export const bundleFolder = __dirname;

export async function findFiles(...patterns: string[]): Promise<vscode.Uri[]> {
  return (
    await Promise.all(
      patterns.map(async (pattern) => vscode.workspace.findFiles(pattern, '**/node_modules/**')),
    )
  ).flat();
}

export function storeOf(file: string): string {
  const folder = vscode.workspace.getWorkspaceFolder(vscode.Uri.file(file));
  return storeFor(file, folder?.uri.fsPath ?? path.dirname(file));
}

/** Files as the editor has them, saved or not. */
export function editorFiles(): DatasetJob['files'] {
  const edited = vscode.workspace.textDocuments.filter(
    ({ isDirty, uri }) => isDirty && uri.scheme === 'file',
  );
  return {
    unsaved: new Map(edited.map((document) => [document.uri.fsPath, document.getText()])),
    workspaces: (vscode.workspace.workspaceFolders ?? []).map(({ uri }) => uri.fsPath),
  };
}

/** On a thread of its own, so that the editor is not blocked. */
export function runDatasetJob<Name extends JobName>(
  name: Name,
  request: JobRequest<Name>,
  signal?: AbortSignal,
) {
  return runOnNewThread(bundleFolder, { name, request, files: editorFiles() }, signal);
}

export function inputOf(document: vscode.TextDocument): PromptInput {
  return { file: document.uri.fsPath, text: document.getText(), overrides: [] };
}

/** For running it. Without edits the disk counts, as it does for data: the editor reloads a file late, or once it is in sight. */
export async function newestInputOf(document: vscode.TextDocument): Promise<PromptInput> {
  const input = inputOf(document);
  if (document.isDirty || !existsSync(input.file)) return input;
  const { textOnDisk } = await import('../../node/datasets/decode');
  return { ...input, text: await textOnDisk(input.file) };
}

/** What has changed since these runs. Undefined if nothing has. */
export async function staleness(runs: RunSummary[], accountedFor?: string): Promise<Staleness | undefined> {
  return (await import('../../node/staleness')).stalenessOf(
    runs,
    (file) => {
      const document = openDocumentOf(file);
      return document?.isDirty ? document.getText() : undefined;
    },
    accountedFor,
  );
}

export function openDocumentOf(file: string): vscode.TextDocument | undefined {
  return vscode.workspace.textDocuments.find(({ uri }) => uri.scheme === 'file' && uri.fsPath === file);
}

/** For a change in the editor or on disk, and for an edit that is discarded. */
export function onDidEditFile(file: string, listener: () => void): vscode.Disposable {
  const watcher = vscode.workspace.createFileSystemWatcher(
    new vscode.RelativePattern(path.dirname(file), '*'),
  );
  const check = ({ fsPath, scheme }: vscode.Uri) => {
    if (scheme === 'file' && fsPath === file) listener();
  };
  return vscode.Disposable.from(
    watcher,
    ...[watcher.onDidChange, watcher.onDidCreate, watcher.onDidDelete].map((event) => event(check)),
    vscode.workspace.onDidChangeTextDocument(({ document }) => check(document.uri)),
  );
}

/** If the workspace is not trusted, it tells the user that `work` needs trust. */
export async function isTrustedFor(work: string): Promise<boolean> {
  if (vscode.workspace.isTrusted) return true;
  const manage = 'Manage Workspace Trust';
  const choice = await vscode.window.showWarningMessage(`${work} needs a trusted workspace.`, manage);
  if (choice === manage) await vscode.commands.executeCommand('workbench.trust.manage');
  return false;
}

export function isPrompt(document: vscode.TextDocument): boolean {
  return vscode.languages.match(promptSelector, document) > 0;
}

export function isPromptOrStudy(document: vscode.TextDocument): boolean {
  return vscode.languages.match([promptSelector, studySelector], document) > 0;
}

export function rangeOf({ line, column, endLine, endColumn }: Place): vscode.Range {
  return new vscode.Range(line - 1, column - 1, endLine - 1, endColumn - 1);
}
