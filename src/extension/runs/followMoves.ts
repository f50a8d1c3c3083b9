import { existsSync } from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import { baseName, count } from '../../core/format';
import { normalizeLineEnds } from '../../core/source';
import { movedBy, pathAfter, type Move } from '../../node/store/moves';
import { plainText, reportingErrors } from '../editor/errors';
import { editTo } from '../editor/rewrite';
import { saveOwnEdit } from '../editor/saveOwnEdit';
import { findFiles, promptPattern, storeOf, studyPattern } from '../editor/workspace';

/** When files are renamed or moved in the editor, their runs follow, and prompts are offered their new paths. */
export function followMoves(onFollowed: () => void): vscode.Disposable {
  return vscode.workspace.onDidRenameFiles(
    reportingErrors(async ({ files }: vscode.FileRenameEvent) => {
      const moves = files.map(({ oldUri, newUri }) => ({ from: oldUri.fsPath, to: newUri.fsPath }));
      const owners = await findFiles(promptPattern, studyPattern);
      const { moveRuns } = await import('../../node/store/moveRuns');
      const concerned = [
        ...owners.map(({ fsPath }) => fsPath),
        ...moves.flatMap(({ from, to }) => [from, to]),
      ];
      for (const store of new Set(concerned.map(storeOf)))
        if (await moveRuns(store, moves, storeOf)) onFollowed();
      await offerNewPaths(owners, moves);
    }),
  );
}

/** How a prompt or study that is now at `owner` should name what it named as `written`. */
export function mendedPath(moves: Move[], owner: string, written: string): string {
  if (existsSync(path.resolve(path.dirname(owner), written))) return written;
  const back = moves.map(({ from, to }) => ({ from: to, to: from }));
  return pathAfter(moves, { before: movedBy(back, owner), now: owner }, written, existsSync);
}

async function offerNewPaths(owners: vscode.Uri[], moves: Move[]): Promise<void> {
  const { withPaths } = await import('../../core/authoring/movedPaths');
  const outdated = async () => {
    const documents = await Promise.all(owners.map(async (uri) => vscode.workspace.openTextDocument(uri)));
    return documents.flatMap((document) => {
      const [file, before] = [document.uri.fsPath, document.getText()];
      const text = withPaths(file, before, (written) => mendedPath(moves, file, written));
      return text === normalizeLineEnds(before) ? [] : { document, text, wasSaved: !document.isDirty };
    });
  };
  const [first, ...others] = await outdated();
  if (!first) return;
  const who =
    baseName(first.document.fileName) + (others.length ? ` and ${count(others.length, 'other file')}` : '');
  if (
    !(await vscode.window.showInformationMessage(
      plainText(`The move broke a path in ${who}.`),
      'Update Paths',
    ))
  )
    return;
  // The files may have been edited while the question was open.
  for (const { document, text, wasSaved } of await outdated()) {
    const edit = new vscode.WorkspaceEdit();
    edit.set(document.uri, [editTo(document, text)]);
    if ((await vscode.workspace.applyEdit(edit)) && wasSaved) await saveOwnEdit(document);
  }
}
