import * as vscode from 'vscode';
import { isResult } from '../../core/comparison/history';
import { describeBriefly } from '../../core/comparison/describe';
import { baseName, count, dateAndTime } from '../../core/format';
import { describeHeadline, describeModel } from '../../core/results/describe';
import type { RunCatalog } from '../runs/runCatalog';
import { staleness } from '../workspace';

/** "Preview", and the last result, above a prompt's first line. */
export async function promptLenses(
  { uri }: vscode.TextDocument,
  catalog: RunCatalog,
): Promise<vscode.Command[]> {
  const preview = {
    title: 'Preview',
    tooltip: 'The messages for a row',
    command: 'assay.preview',
    arguments: [uri],
  };
  const last = (await catalog.ofPrompt(uri.fsPath)).find((run) => isResult(run) && !run.header.ownData);
  if (!last) return [preview];
  const { header, ending } = last;
  const stale = await staleness([last]);
  const rows = count(ending!.headline.rows, 'row');
  const data = header.part ? `a sample of ${rows}` : `${rows} of ${baseName(header.settings.data.file)}`;
  const change = stale ? undefined : await catalog.changeIn(last);
  // Short enough to be read beside the results.
  const rest = change ? `${header.part ? ' on a sample' : ''}, ${describeBriefly(change)}` : ` on ${data}`;
  const result = {
    title: stale ? `${describeHeadline(last)}, stale: ${stale}` : `${describeHeadline(last)}${rest}`,
    tooltip: `Accuracy on ${data}, with its 95% interval: ${describeModel(header.model)}, ${dateAndTime(header.started)}. Click to open the results.`,
    command: 'assay.openRun',
    arguments: [{ run: last }],
  };
  return [preview, result];
}
