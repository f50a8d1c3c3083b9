import path from 'node:path';
import * as vscode from 'vscode';
import { datasetExtensions } from '../../core/data/table';

const pause = 250;

/** Fires soon after any file that a prompt could read has changed, in the editor or on disk. */
export class FileChanges implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly subscriptions: vscode.Disposable;
  private timer: NodeJS.Timeout | undefined;

  constructor() {
    const watcher = vscode.workspace.createFileSystemWatcher(
      `**/*.{prompty,yaml,yml,md,${datasetExtensions.join()}}`,
    );
    const note = ({ scheme, fsPath }: vscode.Uri) => {
      if (scheme === 'file' && !fsPath.includes(`${path.sep}.assay${path.sep}`)) this.fireSoon();
    };
    this.subscriptions = vscode.Disposable.from(
      watcher,
      this.changed,
      ...[watcher.onDidChange, watcher.onDidCreate, watcher.onDidDelete].map((event) => event(note)),
      vscode.workspace.onDidChangeTextDocument(({ document }) => note(document.uri)),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => note(uri)),
      // Files outside the workspace are not watched.
      vscode.window.onDidChangeWindowState(({ focused }) => {
        if (focused) this.fireSoon();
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
