import * as vscode from 'vscode';
import type { Located } from '../../core/evaluation/locate';
import { baseName } from '../../core/format';

const scheme = 'assay-row';
const texts = new Map<string, string>();
let opened = 0;

/** Rows of Parquet and xlsx files, which the editor cannot open, as read-only documents. */
export function registerRowDocuments(): vscode.Disposable {
  return vscode.Disposable.from(
    vscode.workspace.registerTextDocumentContentProvider(scheme, {
      provideTextDocumentContent: ({ query }) => texts.get(query) ?? 'Open this row again from its results.',
    }),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => uri.scheme === scheme && texts.delete(uri.query)),
  );
}

export function rowDocument(file: string, { line, columns, cells }: Located): vscode.Uri {
  const query = `${process.pid}-${opened++}`;
  const fields = columns.map((name, i) => `${name || '(no name)'}:\n${cells[i]!.replace(/^/gm, '    ')}`);
  texts.set(query, `${fields.join('\n\n')}\n`);
  return vscode.Uri.from({ scheme, path: `/${baseName(file)}, row ${line}`, query });
}
