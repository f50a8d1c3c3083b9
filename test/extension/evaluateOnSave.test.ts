import { createTextDocument } from 'jest-mock-vscode';
import { expect, test, vi } from 'vitest';
import * as vscode from 'vscode';
import { evaluateCommand, type Evaluating } from '../../src/extension/evaluate/evaluateCommand';
import { evaluateOnSave } from '../../src/extension/evaluate/evaluateOnSave';
import { saveOwnEdit } from '../../src/extension/editor/saveOwnEdit';
import { promptText } from '../support/prompts';

vi.mock('../../src/extension/evaluate/evaluateCommand', () => ({ evaluateCommand: vi.fn() }));

const { Manual, AfterDelay, FocusOut } = vscode.TextDocumentSaveReason;

async function runsAfter(reasons: vscode.TextDocumentSaveReason[], isOnAllRows = false): Promise<number> {
  const workspace = vi.mocked(vscode.workspace);
  Object.defineProperty(workspace, 'isTrusted', { value: true, configurable: true });
  workspace.getConfiguration.mockReturnValue({ get: () => 'sample' } as never);
  vi.mocked(vscode.languages.match).mockReturnValue(10);
  evaluateOnSave({ evaluations: { isOnAllRows: () => isOnAllRows } } as unknown as Evaluating);
  const document = createTextDocument(vscode.Uri.file('/p.prompty'), promptText());
  for (const reason of reasons) {
    await workspace.onWillSaveTextDocument.mock.lastCall![0]({ document, reason, waitUntil: vi.fn() });
    await workspace.onDidSaveTextDocument.mock.lastCall![0](document);
  }
  return vi.mocked(evaluateCommand).mock.calls.length;
}

test('only a deliberate save starts a run', async () => {
  expect(await runsAfter([AfterDelay, FocusOut, Manual, AfterDelay])).toBe(1);
});

test('a save leaves a full run alone, and says so', async () => {
  expect(await runsAfter([Manual], true)).toBe(0);
  expect(vi.mocked(vscode.window.setStatusBarMessage).mock.lastCall![0]).toContain('a full run of p.prompty');
});

test("a save of Assay's own edit starts no run", async () => {
  await runsAfter([]);
  const workspace = vi.mocked(vscode.workspace);
  const document = createTextDocument(vscode.Uri.file('/p.prompty'), promptText());
  vi.spyOn(document, 'save').mockImplementation(async () => {
    await workspace.onWillSaveTextDocument.mock.lastCall![0]({
      document,
      reason: Manual,
      waitUntil: vi.fn(),
    });
    await workspace.onDidSaveTextDocument.mock.lastCall![0](document);
    return true;
  });
  await saveOwnEdit(document);
  expect(evaluateCommand).not.toHaveBeenCalled();
});
