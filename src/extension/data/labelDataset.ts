import * as vscode from 'vscode';
import type { Host } from '../../api/host';
import { checkLabelling } from '../../api/label';
import { formatDiagnostic } from '../../core/diagnostics';
import { baseName, interval, percent } from '../../core/format';
import { describeLabelled, isUnfinished, type Labelled } from '../../core/labelling/labelAll';
import { describeMeasured } from '../../core/labelling/measured';
import { writeTable } from '../../node/outputs/writeTable';
import { describeLabelCounts } from '../../report/labelCounts';
import { chooseDataset, isDataset } from '../editor/chooseDataset';
import { choosePrompt, type PromptArgument } from '../editor/choosePrompt';
import { plainText } from '../editor/errors';
import { isTrustedFor, newestInputOf } from '../editor/workspace';
import { confirmCost } from '../host/confirmCost';
import { readOnlyDocument } from '../page/readOnlyDocuments';
import { askingHowToRead } from '../start/questions';
import { chooseOutput, openOutput, tableDialog } from './chooseOutput';
import { withRowProgress } from './rowProgress';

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
    checkLabelling({ input: { ...input, overrides }, file, useCache: true, shares: true }, host),
  );
  if (!checked) return;
  for (const diagnostic of checked.warnings)
    void vscode.window.showWarningMessage(plainText(formatDiagnostic(diagnostic, baseName)));
  const output = await chooseOutput(tableDialog(title, file, 'labelled'), checked.inputs);
  if (!output) return;
  await checked.checkOutput(output);

  const heading = `Labelling ${baseName(file)} with ${baseName(input.file)}`;
  const labelled = await withRowProgress(heading, async (work) => {
    if (!(await confirmCost(checked, 'Label', baseName(file), work))) return 'declined';
    const result = await checked.run(work);
    await writeTable(output, result);
    return result;
  });
  if (labelled === 'declined') return;
  if (!labelled) {
    void vscode.window.showInformationMessage(
      'Labelling was cancelled. Finished rows are kept: label again to continue.',
    );
    return;
  }
  const name = baseName(output.file);
  const message = plainText(
    [describeLabelled(labelled, name), ...labelled.serverNotes, describeEvidence(labelled)].join(' '),
  );
  const actions = ['Open', ...(labelled.shares ? ['Show Shares'] : [])];
  const choice =
    isUnfinished(labelled) || labelled.unparsed
      ? vscode.window.showWarningMessage(message, ...actions)
      : vscode.window.showInformationMessage(message, ...actions);
  void choice.then((action) => {
    if (action !== 'Show Shares') return action && openOutput(output.file);
    return vscode.window.showTextDocument(
      readOnlyDocument(`Shares in ${name}.txt`, describeLabelCounts(labelled)),
      { preview: false },
    );
  });
}

// A notification has room for no more.
const mostSharesShown = 4;

function describeEvidence({ measured, shares }: Labelled): string {
  const estimates = (shares?.byLabel ?? []).flatMap(([label, share]) =>
    share.interval ? `${label} ${percent(share.estimate)} (${interval(share.interval)})` : [],
  );
  const isShown = estimates.length > 0 && estimates.length <= mostSharesShown;
  return (
    describeMeasured(measured) +
    (isShown ? ` Estimated true shares, with 95% intervals: ${estimates.join(', ')}.` : '')
  );
}
