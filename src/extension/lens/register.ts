import * as vscode from 'vscode';
import { count } from '../../core/format';
import { isPrompt, promptSelector, studySelector } from '../editor/workspace';
import type { Evaluations } from '../evaluate/evaluations';
import type { FileDiagnostics } from '../language/fileDiagnostics';
import type { RunCatalog } from '../runs/runCatalog';
import { promptLenses } from './promptLenses';
import { studyLenses } from './studyLenses';

const promptActions = ({ uri }: vscode.TextDocument): vscode.Command[] => [
  { title: 'Preview', tooltip: 'The messages for a row', command: 'assay.preview', arguments: [uri] },
  { title: 'Improve', tooltip: 'Search for a better prompt', command: 'assay.improve', arguments: [uri] },
];

const labelRowsAction = ({ uri }: vscode.TextDocument): vscode.Command => ({
  title: 'Label Rows',
  tooltip: 'Give gold to the rows that have none',
  command: 'assay.labelRows',
  arguments: [uri],
});

export function registerLenses(
  catalog: RunCatalog,
  evaluations: Evaluations,
  diagnostics: FileDiagnostics,
  onDidChangeFiles: vscode.Event<void>,
): vscode.Disposable {
  const changed = new vscode.EventEmitter<void>();
  const evaluateLens = (document: vscode.TextDocument): vscode.Command => {
    const { uri } = document;
    if (evaluations.of(uri.fsPath))
      return { title: '$(debug-stop) Cancel Evaluation', command: 'assay.cancel', arguments: [uri] };
    const size = diagnostics.sizeOf(document);
    const what = isPrompt(document) ? 'Prompt' : size ? `Study (${count(size.runs, 'run')})` : 'Study';
    return {
      title: `$(play) Evaluate ${what}`,
      tooltip: size?.description,
      command: 'assay.evaluate',
      arguments: [uri],
    };
  };
  return vscode.Disposable.from(
    changed,
    ...[catalog.onDidChange, diagnostics.onDidChangeLenses, onDidChangeFiles].map((event) =>
      event(() => changed.fire()),
    ),
    vscode.languages.registerCodeLensProvider([promptSelector, studySelector], {
      onDidChangeCodeLenses: changed.event,
      async provideCodeLenses(document) {
        const results = await (isPrompt(document) ? promptLenses : studyLenses)(document, catalog);
        const actions = [
          evaluateLens(document),
          ...(diagnostics.hasRowsToLabel(document) ? [labelRowsAction(document)] : []),
          ...(isPrompt(document) ? promptActions(document) : []),
        ];
        const above = (line: number, command: vscode.Command) =>
          new vscode.CodeLens(document.lineAt(Math.min(line, document.lineCount - 1)).range, command);
        // Lenses above one line share a row, whose end is cut off in a narrow editor. So each result takes a line.
        return [
          ...actions.map((command) => above(0, command)),
          ...results.map((command, i) => above(i + 1, command)),
        ];
      },
    }),
  );
}
