import * as vscode from 'vscode';
import { anyFileSelector, promptSelector, studySelector } from '../editor/workspace';
import type { Checker } from './checker';
import { completeAt } from './completion';
import type { FileDiagnostics } from './fileDiagnostics';
import { columnAt, hoverAt } from './hover';
import { foldsOf, linksOf, outlineOf } from './structure';

/** By the files' names, so that it works whichever extension gives them their language. */
export function registerLanguage(checker: Checker, diagnostics: FileDiagnostics): vscode.Disposable {
  const { languages } = vscode;
  const both = [promptSelector, studySelector];
  return vscode.Disposable.from(
    languages.registerCodeActionsProvider(anyFileSelector, diagnostics, {
      providedCodeActionKinds: [vscode.CodeActionKind.QuickFix],
    }),
    languages.registerCompletionItemProvider(
      both,
      { provideCompletionItems: (document, position) => completeAt(document, position, checker) },
      ...[' ', '.', '"', '/', '|', '['],
    ),
    languages.registerHoverProvider(both, {
      provideHover: (document, position) => hoverAt(document, position, checker),
    }),
    languages.registerDefinitionProvider(both, {
      provideDefinition: (document, position) => columnAt(document, position, checker),
    }),
    languages.registerDocumentLinkProvider(both, { provideDocumentLinks: linksOf }),
    languages.registerDocumentSymbolProvider(
      promptSelector,
      { provideDocumentSymbols: outlineOf },
      { label: 'Assay' },
    ),
    languages.registerFoldingRangeProvider(promptSelector, { provideFoldingRanges: foldsOf }),
  );
}
