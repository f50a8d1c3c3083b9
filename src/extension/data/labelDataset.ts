import * as vscode from 'vscode';
import type { Host } from '../../api/host';
import { checkLabelling } from '../../api/label';
import { formatDiagnostic } from '../../core/diagnostics';
import { baseName } from '../../core/format';
import { describeLabelled, isUnfinished } from '../../core/labelling/labelAll';
import type { Activity } from '../../core/work';
import { writeTable } from '../../node/outputs/writeTable';
import { chooseDataset, isDataset } from '../editor/chooseDataset';
import { choosePrompt, type PromptArgument } from '../editor/choosePrompt';
import { plainText } from '../editor/errors';
import { isTrustedFor, newestInputOf } from '../editor/workspace';
import { askingHowToRead } from '../start/questions';
import { chooseOutput, openOutput, tableDialog } from './chooseOutput';

const title = 'Label Dataset';

/** `given` is the dataset or the prompt, and the other is asked for. */
export async function labelDataset(given: PromptArgument, host: Host): Promise<void> {
  if (!(await isTrustedFor('Labelling'))) return;
  const givenDataset = given instanceof vscode.Uri && isDataset(given) ? given : undefined;
  const prompt = await choosePrompt(givenDataset ? undefined : given, title);
  const dataset = prompt && (givenDataset ?? (await chooseDataset(title, 'Choose the file to label')));
  if (!prompt || !dataset) return;

  const input = await newestInputOf(await vscode.workspace.openTextDocument(prompt));
  const file = dataset.fsPath;
  const checked = await askingHowToRead(file, title, (overrides) =>
    checkLabelling({ input: { ...input, overrides }, file, useCache: true }, host),
  );
  if (!checked) return;
  for (const diagnostic of checked.warnings)
    void vscode.window.showWarningMessage(plainText(formatDiagnostic(diagnostic, baseName)));
  const output = await chooseOutput(tableDialog(title, file, 'labelled'), checked.inputs);
  if (!output) return;
  await checked.checkOutput(output);

  const heading = plainText(`Labelling ${baseName(file)} with ${baseName(input.file)}`);
  const options = { location: vscode.ProgressLocation.Notification, title: heading, cancellable: true };
  const labelled = await vscode.window.withProgress(options, async (progress, token) => {
    const controller = new AbortController();
    const { signal } = controller;
    token.onCancellationRequested(() => controller.abort());
    let shown = 0;
    const onActivity = ({ title: message, step, isCalibrating }: Activity) => {
      const done = step?.code === 'rows' && !isCalibrating ? step.done / step.total : shown;
      progress.report({ message: plainText(message), increment: 100 * (done - shown) });
      shown = done;
    };
    try {
      const result = await checked.run({ signal, onActivity });
      await writeTable(output, result);
      return result;
    } catch (error) {
      if (signal.aborted) return undefined;
      throw error;
    }
  });
  if (!labelled) {
    void vscode.window.showInformationMessage(
      'Labelling was cancelled. Finished rows are kept: label again to continue.',
    );
    return;
  }
  const message = plainText(
    [describeLabelled(labelled, baseName(output.file)), ...labelled.serverNotes].join(' '),
  );
  const choice =
    isUnfinished(labelled) || labelled.unparsed
      ? vscode.window.showWarningMessage(message, 'Open')
      : vscode.window.showInformationMessage(message, 'Open');
  void choice.then((open) => open && openOutput(output.file));
}
