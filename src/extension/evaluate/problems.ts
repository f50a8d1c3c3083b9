import * as vscode from 'vscode';
import type { Diagnostic } from '../../core/diagnostics';
import { rangeOf } from '../workspace';

/** The squiggles from the last evaluation. A file's go away when it is edited, since they may no longer hold. */
export class Problems implements vscode.Disposable {
  private readonly collection = vscode.languages.createDiagnosticCollection('assay');
  private readonly subscription = vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
    if (contentChanges.length) this.collection.delete(document.uri);
  });

  show(diagnostics: Diagnostic[]): void {
    this.collection.clear();
    this.collection.set(
      diagnostics.flatMap(({ severity, message, place }): [vscode.Uri, vscode.Diagnostic[]][] => {
        if (!place) return [];
        const level =
          severity === 'error' ? vscode.DiagnosticSeverity.Error : vscode.DiagnosticSeverity.Warning;
        const diagnostic = Object.assign(new vscode.Diagnostic(rangeOf(place), message, level), {
          source: 'Assay',
        });
        return [[vscode.Uri.file(place.file), [diagnostic]]];
      }),
    );
  }

  dispose(): void {
    this.subscription.dispose();
    this.collection.dispose();
  }
}
