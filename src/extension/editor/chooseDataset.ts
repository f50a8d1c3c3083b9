import path from 'node:path';
import * as vscode from 'vscode';
import { datasetExtensions } from '../../core/data/table';
import { isFrozenFile } from '../../core/frozen/fileName';

const mostListed = 500;

export function isDataset({ scheme, fsPath }: vscode.Uri): boolean {
  return scheme === 'file' && datasetExtensions.includes(path.extname(fsPath).slice(1).toLowerCase());
}

/** The workspace's datasets, or any other file. */
export async function chooseDataset(title: string, placeHolder: string): Promise<vscode.Uri | undefined> {
  const pattern = `**/*.{${datasetExtensions
    .filter((ending) => !['txt', 'gz'].includes(ending))
    .flatMap((ending) => [ending, `${ending}.gz`])
    .join()}}`;
  const found = await vscode.workspace.findFiles(pattern, '**/{node_modules,.*}/**', mostListed);
  const items = found
    .filter(({ fsPath }) => !isFrozenFile(fsPath))
    .map((uri) => ({ label: vscode.workspace.asRelativePath(uri), uri }))
    .sort(
      (a, b) =>
        Number(a.label.endsWith('.json')) - Number(b.label.endsWith('.json')) ||
        a.label.localeCompare(b.label),
    );
  const other = { label: 'Another File…', alwaysShow: true, uri: undefined };
  const chosen = await vscode.window.showQuickPick([...items, other], { title, placeHolder });
  if (chosen !== other) return chosen?.uri;
  return (await vscode.window.showOpenDialog({ title, filters: { Datasets: datasetExtensions } }))?.[0];
}
