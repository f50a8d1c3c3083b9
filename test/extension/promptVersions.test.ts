import path from 'node:path';
import { createTextDocument } from 'jest-mock-vscode';
import { expect, test, vi } from 'vitest';
import * as vscode from 'vscode';
import type { RunHeader } from '../../src/core/runs/run';
import { rewrite } from '../../src/extension/editor/rewrite';
import { restorePrompt } from '../../src/extension/runs/promptVersions';
import { scratchFolder } from '../support/scratch';

vi.mock('../../src/extension/editor/rewrite', () => ({ rewrite: vi.fn() }));

test.each([
  ['Restore Both', 'New {text}', ['p.prompty: Old settings', 'p.txt: Old {text}']],
  ['Only the Settings', 'New {text}', ['p.prompty: Old settings']],
  [undefined, 'New {text}', []],
  [undefined, 'Old {text}', ['p.prompty: Old settings']],
])("restoring edits the application's file only if asked to (%s, %s)", async (answer, current, edits) => {
  const folder = scratchFolder({ 'p.prompty': '', 'p.txt': current });
  const documentAt = (uri: vscode.Uri) => createTextDocument(uri, current);
  vi.spyOn(vscode.workspace, 'openTextDocument').mockResolvedValue(documentAt(vscode.Uri.file('p.txt')));
  vi.spyOn(vscode.window, 'showTextDocument').mockImplementation((uri) =>
    Promise.resolve({ document: documentAt(uri) } as vscode.TextEditor),
  );
  vi.mocked(vscode.window.showInformationMessage).mockResolvedValue(answer as never);
  const template = { file: path.join(folder, 'p.txt'), text: 'Old {text}' };
  await restorePrompt({
    prompt: { file: path.join(folder, 'p.prompty'), text: 'Old settings', template },
  } as RunHeader);
  expect(
    vi
      .mocked(rewrite)
      .mock.calls.map(([{ document }, text]) => `${path.basename(document.fileName)}: ${text}`),
  ).toEqual(edits);
});
