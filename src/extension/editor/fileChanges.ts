import path from 'node:path';
import * as vscode from 'vscode';
import { datasetExtensions } from '../../core/data/table';
import { isPromptFile } from '../../core/prompt/prompty';
import { forgetOwners, noteEdit } from './templateOwners';

const pause = 250;

/** Fires soon after any file that a prompt could read has changed, in the editor or on disk. */
export class FileChanges implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly subscriptions: vscode.Disposable;
  private timer: NodeJS.Timeout | undefined;

  constructor() {
    const watcher = vscode.workspace.createFileSystemWatcher(
      `**/*.{prompty,yaml,yml,md,j2,jinja,jinja2,tmpl,tpl,prompt,${datasetExtensions.join()}}`,
    );
    const note = ({ scheme, fsPath }: vscode.Uri) => {
      if (scheme !== 'file' || fsPath.includes(`${path.sep}.assay${path.sep}`)) return;
      noteEdit(fsPath);
      this.fireSoon();
    };
    const noteAll = () => {
      forgetOwners();
      this.fireSoon();
    };
    this.subscriptions = vscode.Disposable.from(
      watcher,
      this.changed,
      ...[watcher.onDidChange, watcher.onDidCreate, watcher.onDidDelete].map((event) => event(note)),
      watcher.onDidCreate(({ fsPath }) => isPromptFile(fsPath) && noteAll()),
      vscode.workspace.onDidRenameFiles(noteAll),
      vscode.workspace.onDidChangeWorkspaceFolders(noteAll),
      vscode.workspace.onDidChangeTextDocument(({ document }) => note(document.uri)),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => note(uri)),
      // Files outside the workspace are not watched.
      vscode.window.onDidChangeWindowState(({ focused }) => {
        if (focused) noteAll();
      }),
    );
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.subscriptions.dispose();
  }

  /** After a pause in typing. */
  private fireSoon(): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.changed.fire(), pause);
  }
}
