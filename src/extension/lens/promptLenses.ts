import * as vscode from 'vscode';
import { describeBriefly } from '../../core/comparison/describe';
import { baseName, count, dateAndTime } from '../../core/format';
import { describeHeadline, describeModel } from '../../core/results/describe';
import { normalizeLineEnds } from '../../core/source';
import type { Evaluations } from '../evaluate/evaluations';
import type { RunCatalog } from '../runs/runCatalog';

/** "Evaluate Prompt", and the last finished run's result, above a prompt's first line. */
export class PromptLenses implements vscode.CodeLensProvider {
  readonly onDidChangeCodeLenses: vscode.Event<void>;

  constructor(
    private readonly catalog: RunCatalog,
    private readonly evaluations: Evaluations,
  ) {
    this.onDidChangeCodeLenses = catalog.onDidChange;
  }

  async provideCodeLenses(document: vscode.TextDocument): Promise<vscode.CodeLens[]> {
    const { uri } = document;
    const commands: vscode.Command[] = [
      this.evaluations.of(uri.fsPath)
        ? { title: '$(debug-stop) Cancel Evaluation', command: 'assay.cancel', arguments: [uri] }
        : { title: '$(play) Evaluate Prompt', command: 'assay.evaluate', arguments: [uri] },
    ];
    const last = (await this.catalog.ofPrompt(uri.fsPath)).find(
      ({ ending }) => ending?.status === 'finished',
    );
    if (last?.ending) {
      const { header, ending } = last;
      const isEdited = header.prompt.text !== normalizeLineEnds(document.getText());
      const data = `${count(ending.headline.rows, 'row')} of ${baseName(header.settings.data.file)}`;
      const change = isEdited ? undefined : await this.catalog.changeIn(last);
      const remark = isEdited ? ', before your edits' : change ? `, ${describeBriefly(change)}` : '';
      commands.push({
        title: `${describeHeadline(ending.headline)} on ${data}${remark}`,
        tooltip: `Accuracy, with its 95% interval: ${describeModel(header.model)}, ${dateAndTime(header.started)}. Click to open the results.`,
        command: 'assay.openRun',
        arguments: [{ run: last }],
      });
    }
    return commands.map((command) => new vscode.CodeLens(new vscode.Range(0, 0, 0, 0), command));
  }
}
