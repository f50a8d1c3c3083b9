import path from 'node:path';
import type * as vscode from 'vscode';

/** Where a file is now, if it or a folder that holds it was renamed. */
export function pathAfterRename({ files }: vscode.FileRenameEvent, file: string): string | undefined {
  const move = files.find(({ oldUri }) => (file + path.sep).startsWith(oldUri.fsPath + path.sep));
  return move && move.newUri.fsPath + file.slice(move.oldUri.fsPath.length);
}
