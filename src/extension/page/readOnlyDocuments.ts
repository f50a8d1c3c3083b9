import * as vscode from 'vscode';

const scheme = 'assay-text';
const texts = new Map<string, string>();
let opened = 0;

/** Texts that are no file: a row of Parquet or xlsx, or a run's prompt. */
export function registerReadOnlyDocuments(): vscode.Disposable {
  return vscode.Disposable.from(
    vscode.workspace.registerTextDocumentContentProvider(scheme, {
      provideTextDocumentContent: ({ query }) => texts.get(query) ?? 'Open this again from its results.',
    }),
    vscode.workspace.onDidCloseTextDocument(
      ({ uri, isClosed }) => uri.scheme === scheme && isClosed && texts.delete(uri.query),
    ),
  );
}

export function readOnlyDocument(name: string, text: string): vscode.Uri {
  const query = `${process.pid}-${opened++}`;
  texts.set(query, text);
  return vscode.Uri.from({ scheme, path: `/${name}`, query });
}
