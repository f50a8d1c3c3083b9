import * as vscode from 'vscode';
import { baseName, count } from '../../core/format';
import { ownersOf } from '../editor/templateOwners';
import { anyFileSelector, isPrompt, isPromptOrStudy } from '../editor/workspace';
import type { Evaluations } from '../evaluate/evaluations';
import type { FileDiagnostics } from '../language/fileDiagnostics';
import type { RunCatalog } from '../runs/runCatalog';
import { promptLenses } from './promptLenses';
import { studyLenses } from './studyLenses';

const promptActions = ({ uri }: vscode.TextDocument): vscode.Command[] => [
  {
    title: 'Preview',
    tooltip: 'Show the messages that the model gets for a row',
    command: 'assay.preview',
    arguments: [uri],
  },
  { title: 'Improve', tooltip: 'Search for a better prompt', command: 'assay.improve', arguments: [uri] },
];

const labelRowsAction = ({ uri }: vscode.TextDocument): vscode.Command => ({
  title: 'Label Rows',
  tooltip: 'Label the rows that have no gold label yet',
  command: 'assay.labelRows',
  arguments: [uri],
});

const settingsAction = ({ uri }: vscode.TextDocument): vscode.Command => ({
  title: baseName(uri.fsPath),
  tooltip: 'Open the settings that this file is measured with',
  command: 'vscode.open',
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
  /** The commands of a prompt or study, as rows. Lenses above one line share a row, whose end a narrow editor cuts off. */
  const rowsOf = async (document: vscode.TextDocument, more: vscode.Command[] = []) => {
    const results = await (isPrompt(document) ? promptLenses : studyLenses)(document, catalog);
    const actions = [
      evaluateLens(document),
      ...(diagnostics.hasRowsToLabel(document) ? [labelRowsAction(document)] : []),
      ...(isPrompt(document) ? promptActions(document) : []),
    ];
    return [[...actions, ...more], ...results.map((result) => [result])];
  };
  const rowsOfOwners = async ({ uri }: vscode.TextDocument) => {
    const rows: vscode.Command[][] = [];
    for (const owner of await ownersOf(uri)) {
      const prompt = await vscode.workspace.openTextDocument(owner);
      rows.push(...(await rowsOf(prompt, [settingsAction(prompt)])));
    }
    return rows;
  };
  /** The keys that evaluate a prompt work in its template too. */
  const markTemplate = async () => {
    const uri = vscode.window.activeTextEditor?.document.uri;
    const isTemplate = uri !== undefined && (await ownersOf(uri)).length > 0;
    if (uri === vscode.window.activeTextEditor?.document.uri)
      await vscode.commands.executeCommand('setContext', 'assay.isTemplate', isTemplate);
  };
  void markTemplate();
  return vscode.Disposable.from(
    changed,
    vscode.window.onDidChangeActiveTextEditor(markTemplate),
    onDidChangeFiles(markTemplate),
    ...[catalog.onDidChange, diagnostics.onDidChangeLenses, onDidChangeFiles].map((event) =>
      event(() => changed.fire()),
    ),
    vscode.languages.registerCodeLensProvider(anyFileSelector, {
      onDidChangeCodeLenses: changed.event,
      async provideCodeLenses(document) {
        const rows = await (isPromptOrStudy(document) ? rowsOf(document) : rowsOfOwners(document));
        return rows.flatMap((row, line) => {
          const { range } = document.lineAt(Math.min(line, document.lineCount - 1));
          return row.map((command) => new vscode.CodeLens(range, command));
        });
      },
    }),
  );
}
