import * as vscode from 'vscode';
import { baseName } from '../../core/format';
import { reportingErrors } from '../editor/errors';
import { isOwnSave } from '../editor/saveOwnEdit';
import { ownersOf } from '../editor/templateOwners';
import { lacksOf } from '../start/setUp';
import { isPrompt } from '../editor/workspace';
import { evaluateCommand, type Evaluating } from './evaluateCommand';

const noticeTime = 8000;

/** Only a deliberate save starts a run: Auto Save would send a request for every row whenever typing pauses. */
export function evaluateOnSave(evaluating: Evaluating): vscode.Disposable {
  // Only the event before a save has its reason.
  const deliberate = new WeakSet<vscode.TextDocument>();
  return vscode.Disposable.from(
    vscode.workspace.onWillSaveTextDocument(({ document, reason }) => {
      if (reason === vscode.TextDocumentSaveReason.Manual && !isOwnSave(document)) deliberate.add(document);
      else deliberate.delete(document);
    }),
    vscode.workspace.onDidSaveTextDocument(
      reportingErrors(async (document: vscode.TextDocument) => {
        if (deliberate.delete(document)) await evaluateSaved(document, evaluating);
      }),
    ),
  );
}

/** A save of an application's file evaluates each prompt that takes its messages from it. */
async function evaluateSaved(document: vscode.TextDocument, evaluating: Evaluating): Promise<void> {
  const rows = vscode.workspace.getConfiguration('assay', document).get<string>('evaluateOnSave');
  if ((rows !== 'sample' && rows !== 'all') || !vscode.workspace.isTrusted) return;
  if (isPrompt(document)) return evaluatePrompt(document, rows, evaluating);
  for (const owner of await ownersOf(document.uri))
    await evaluatePrompt(await vscode.workspace.openTextDocument(owner), rows, evaluating);
}

/** Saving asks no questions, so a prompt that lacks its data or model is left alone. */
async function evaluatePrompt(
  document: vscode.TextDocument,
  rows: 'sample' | 'all',
  evaluating: Evaluating,
): Promise<void> {
  const { data, model } = lacksOf(document);
  if (data || model) return;
  const file = document.uri.fsPath;
  if (evaluating.evaluations.isOnAllRows(file))
    vscode.window.setStatusBarMessage(
      `Saved, but not evaluated: a full run of ${baseName(file)} is going on.`,
      noticeTime,
    );
  else await evaluateCommand(document.uri, { subset: rows === 'sample' ? rows : undefined }, evaluating);
}
