import * as vscode from 'vscode';
import { changedPart, normalizeLineEnds, placeOf, sourceOf } from '../../core/source';
import { rangeOf } from './workspace';

/** The one edit that gives a document this text, whichever line ends it has. */
export function editTo(document: vscode.TextDocument, text: string): vscode.TextEdit {
  const source = sourceOf(document.fileName, document.getText());
  const part = changedPart(source.text, normalizeLineEnds(text));
  return vscode.TextEdit.replace(rangeOf(placeOf(source, part)), part.text);
}

/** An edit that can be undone, and is not saved. It is scrolled into sight. */
export async function rewrite(editor: vscode.TextEditor, text: string): Promise<void> {
  const { range, newText } = editTo(editor.document, text);
  await editor.edit((builder) => builder.replace(range, newText));
  editor.revealRange(
    new vscode.Range(range.start, range.start),
    vscode.TextEditorRevealType.InCenterIfOutsideViewport,
  );
}
