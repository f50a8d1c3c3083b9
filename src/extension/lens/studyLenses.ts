import * as vscode from 'vscode';
import { count, dateAndTime } from '../../core/format';
import { normalizeLineEnds } from '../../core/source';
import type { Evaluations } from '../evaluate/evaluations';
import { describeStudyRuns, studiesAmong } from '../runs/studyRuns';
import type { RunCatalog } from '../runs/runCatalog';
import { readDatasets, storeOf } from '../workspace';

class SizeLens extends vscode.CodeLens {
  constructor(readonly document: vscode.TextDocument) {
    super(new vscode.Range(0, 0, 0, 0));
  }
}

/** "Evaluate Study" with its number of runs, and the last evaluation's result, above a study's first line. */
export class StudyLenses implements vscode.CodeLensProvider {
  readonly onDidChangeCodeLenses: vscode.Event<void>;

  constructor(
    private readonly catalog: RunCatalog,
    private readonly evaluations: Evaluations,
  ) {
    this.onDidChangeCodeLenses = catalog.onDidChange;
  }

  async provideCodeLenses(document: vscode.TextDocument): Promise<vscode.CodeLens[]> {
    const { uri } = document;
    const lensOf = (command: vscode.Command) => new vscode.CodeLens(new vscode.Range(0, 0, 0, 0), command);
    if (this.evaluations.of(uri.fsPath))
      return [
        lensOf({ title: '$(debug-stop) Cancel Evaluation', command: 'assay.cancel', arguments: [uri] }),
      ];
    const [last] = studiesAmong(await this.catalog.inStore(storeOf(uri.fsPath))).filter(
      ({ mark }) => mark.file === uri.fsPath,
    );
    if (!last) return [new SizeLens(document)];
    const remark = last.mark.text === normalizeLineEnds(document.getText()) ? '' : ', before your edits';
    const result = {
      title: describeStudyRuns(last) + remark,
      tooltip: `${dateAndTime(last.started)}. Click to open the results.`,
      command: 'assay.openStudy',
      arguments: [last.bookmark],
    };
    return [new SizeLens(document), lensOf(result)];
  }

  async resolveCodeLens(lens: SizeLens, token: vscode.CancellationToken): Promise<vscode.CodeLens> {
    const { document } = lens;
    const controller = new AbortController();
    token.onCancellationRequested(() => controller.abort());
    const input = { file: document.uri.fsPath, text: document.getText(), overrides: [] };
    const size = await readDatasets('study', input, controller.signal).then(
      ({ steps }) => ` (${count(steps.length, 'run')})`,
      () => '',
    );
    lens.command = {
      title: `$(play) Evaluate Study${size}`,
      command: 'assay.evaluate',
      arguments: [document.uri],
    };
    return lens;
  }
}
