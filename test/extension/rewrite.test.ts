import { createTextDocument } from 'jest-mock-vscode';
import { expect, test } from 'vitest';
import * as vscode from 'vscode';
import { editTo } from '../../src/extension/editor/rewrite';

test('a rewrite touches only what differs, whichever line ends the document has', () => {
  const document = createTextDocument(vscode.Uri.file('/p.prompty'), 'one\r\ntwo\r\nthree\r\n');
  const { range, newText } = editTo(document, 'one\n2\nthree\n');
  expect([range.start.line, range.end.line, range.end.character, newText]).toEqual([1, 1, 3, '2']);
});
