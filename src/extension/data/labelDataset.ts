import * as vscode from 'vscode';
import { describeLabelled, labelAll } from '../../core/evaluation/labelling';
import type { Activity } from '../../core/evaluation/ports';
import { baseName } from '../../core/format';
import { checkOutput, writeTable } from '../../node/datasets/writeTable';
import { choosePrompt, type PromptArgument } from '../choosePrompt';
import { plainText } from '../errors';
import type { WarmEngine } from '../evaluate/warmEngine';
import { isTrustedFor, newestInputOf, readDatasets, storeOf } from '../workspace';
import { chooseDataset, chooseOutput, isDataset } from './chooseDataset';

const title = 'Label Dataset';

/** `given` is the dataset or the prompt, and the other is asked for. */
export async function labelDataset(given: PromptArgument, engine: WarmEngine): Promise<void> {
  if (!(await isTrustedFor('Labelling'))) return;
  const givenDataset = given instanceof vscode.Uri && isDataset(given) ? given : undefined;
  const prompt = await choosePrompt(givenDataset ? undefined : given, title);
  const dataset = prompt && (givenDataset ?? (await chooseDataset(title, 'Choose the file to label')));
  if (!prompt || !dataset) return;

  const input = await newestInputOf(await vscode.workspace.openTextDocument(prompt));
  const {
    plans: [plan],
  } = await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Window, title: `Reading ${baseName(dataset.fsPath)}` },
    () => readDatasets('label', { input, file: dataset.fsPath }),
  );
  const out = await chooseOutput(title, dataset.fsPath, 'labelled');
  if (out === undefined) return;
  checkOutput(out, plan.inputs);

  const heading = plainText(`Labelling ${baseName(dataset.fsPath)} with ${baseName(input.file)}`);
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
      const result = await engine.withServices(
        storeOf(input.file),
        plan.model.kind === 'local',
        work,
        (services) => labelAll(plan, services, { ...work, useCache: true }),
      );
      await writeTable(out, result);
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
  const message = plainText([describeLabelled(labelled, baseName(out)), ...labelled.serverNotes].join(' '));
  const choice =
    labelled.failed + labelled.unparsed
      ? vscode.window.showWarningMessage(message, 'Open')
      : vscode.window.showInformationMessage(message, 'Open');
  void choice.then((open) => open && vscode.window.showTextDocument(vscode.Uri.file(out)));
}
