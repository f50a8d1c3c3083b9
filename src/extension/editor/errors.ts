import * as vscode from 'vscode';
import { error, formatDiagnostic, InputError, messageOf, type Diagnostic } from '../../core/diagnostics';
import { baseName } from '../../core/format';

export function diagnosticsOf(thrown: unknown): Diagnostic[] {
  return thrown instanceof InputError ? thrown.diagnostics : [error(undefined, messageOf(thrown))];
}

/** A notification turns "[text](command:…)" into a link, and messages quote users' text. */
export function plainText(message: string): string {
  return message.replaceAll('](', '] (');
}

export function notifyOf(diagnostic: Diagnostic): void {
  void vscode.window.showErrorMessage(plainText(formatDiagnostic(diagnostic, baseName)));
}

/** For commands and event handlers, whose errors would otherwise be lost or shown raw. */
export function reportingErrors<Arguments extends unknown[]>(act: (...given: Arguments) => unknown) {
  return async (...given: Arguments) => {
    try {
      return await act(...given);
    } catch (thrown) {
      notifyOf(diagnosticsOf(thrown)[0]!);
      return undefined;
    }
  };
}
