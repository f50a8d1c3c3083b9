import * as vscode from 'vscode';
import { completeStep } from './walkthrough';

/** Copies the bundled example into the workspace, unless it is there already, and opens its first prompt. */
export async function openExample(extensionUri: vscode.Uri): Promise<void> {
  const [folder] = vscode.workspace.workspaceFolders ?? [];
  const options = { canSelectFiles: false, canSelectFolders: true, openLabel: 'Put the Example Here' };
  const parent = folder?.uri ?? (await vscode.window.showOpenDialog(options))?.[0];
  if (!parent) return;
  const target = vscode.Uri.joinPath(parent, 'assay-example');
  const exists = await vscode.workspace.fs.stat(target).then(
    () => true,
    () => false,
  );
  if (!exists)
    await vscode.workspace.fs.copy(vscode.Uri.joinPath(extensionUri, 'examples', 'tickets'), target);
  await completeStep('example');
  // Beside the walkthrough or another page, if one is in front.
  const isBeside = vscode.window.tabGroups.activeTabGroup.activeTab && !vscode.window.activeTextEditor;
  if (folder)
    await vscode.window.showTextDocument(vscode.Uri.joinPath(target, 'to-improve.prompty'), {
      preview: false,
      viewColumn: isBeside ? vscode.ViewColumn.Beside : undefined,
    });
  else await vscode.commands.executeCommand('vscode.openFolder', target);
}
