import * as vscode from 'vscode';
import { formatDiagnostic } from '../../core/diagnostics';
import { baseName } from '../../core/format';
import { describeLabelled, isUnfinished, labelAll, savedSheetOf } from '../../core/labelling/labelAll';
import type { Activity } from '../../core/work';
import { checkTableOutput, writeTable } from '../../node/outputs/writeTable';
import { withoutReplacedAnswers } from '../../node/store/afresh';
import { choosePrompt, type PromptArgument } from '../editor/choosePrompt';
import { plainText } from '../editor/errors';
import type { WarmEngine } from '../host/warmEngine';
import { askingHowToRead } from '../start/questions';
import { isTrustedFor, newestInputOf, readDatasets, storeOf } from '../editor/workspace';
import { chooseDataset, isDataset } from '../editor/chooseDataset';
import { chooseOutput, openOutput, tableDialog } from './chooseOutput';

const title = 'Label Dataset';

/** `given` is the dataset or the prompt, and the other is asked for. */
export async function labelDataset(given: PromptArgument, engine: WarmEngine): Promise<void> {
  if (!(await isTrustedFor('Labelling'))) return;
  const givenDataset = given instanceof vscode.Uri && isDataset(given) ? given : undefined;
  const prompt = await choosePrompt(givenDataset ? undefined : given, title);
  const dataset = prompt && (givenDataset ?? (await chooseDataset(title, 'Choose the file to label')));
  if (!prompt || !dataset) return;

  const input = await newestInputOf(await vscode.workspace.openTextDocument(prompt));
  const file = dataset.fsPath;
  const planned = await askingHowToRead(file, title, (overrides) =>
    readDatasets('label', { input: { ...input, overrides }, file }),
  );
  if (!planned) return;
  const [plan] = planned.plans;
  for (const diagnostic of planned.diagnostics)
    void vscode.window.showWarningMessage(plainText(formatDiagnostic(diagnostic, baseName)));
  const output = await chooseOutput(tableDialog(title, file, 'labelled'), [...plan.inputs, ...plan.named]);
  if (!output) return;
  await checkTableOutput(output, savedSheetOf(plan));

  const heading = plainText(`Labelling ${baseName(file)} with ${baseName(input.file)}`);
  const options = { location: vscode.ProgressLocation.Notification, title: heading, cancellable: true };
  const labelled = await vscode.window.withProgress(options, async (progress, token) => {
    const controller = new AbortController();
    const { signal } = controller;
    token.onCancellationRequested(() => controller.abort());
    let shown = 0;
    const onActivity = ({ title: message, share = shown }: Activity) => {
      const done = /^[\d,]+ of /.test(message) ? share : shown;
      progress.report({ message: plainText(message), increment: 100 * (done - shown) });
      shown = done;
    };
    try {
      const work = { signal, onActivity };
      const store = storeOf(input.file);
      const result = await engine.withServices(store, plan.model.kind === 'local', work, (all) =>
        withoutReplacedAnswers({ store, input, labelling: file, useCache: true }, all, (services) =>
          labelAll(plan, services, { ...work, useCache: true }),
        ),
      );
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
