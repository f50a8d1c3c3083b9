import * as vscode from 'vscode';
import { cursorAt, type Cursor } from '../../core/authoring/cursor';
import { draftOf, type Draft } from '../../core/authoring/draft';
import type { Facts } from '../../core/authoring/facts';
import { offsetOf, placeOf, spliced, type Span } from '../../core/source';
import { rangeOf } from '../editor/workspace';
import type { Checker } from './checker';

export function draftIn(document: vscode.TextDocument): Draft {
  return draftOf(document.uri.fsPath, document.getText());
}

export function rangeIn({ source }: Draft, span: Span): vscode.Range {
  return rangeOf(placeOf(source, span));
}

export interface Spot {
  draft: Draft;
  cursor: Cursor;
  facts: Facts;
}

/** What is known at a place in a document. */
export async function spotAt(
  document: vscode.TextDocument,
  { line, character }: vscode.Position,
  checker: Checker,
): Promise<Spot | undefined> {
  const typed = draftIn(document);
  const { source } = typed;
  const cursor = cursorAt(typed, offsetOf(source, line + 1, character + 1));
  if (!cursor) return undefined;
  // A half-typed key breaks the YAML, and the rest still says where the data is.
  const text = typed.tree
    ? source.text
    : spliced(source.text, { ...cursor, text: ' '.repeat(cursor.end - cursor.start) });
  const draft = typed.tree ? typed : { ...draftOf(source.file, text), source };
  return { draft, cursor, facts: await checker.ask('readDraftFacts', { file: source.file, text }) };
}
