import path from 'node:path';
import * as vscode from 'vscode';
import { inputError } from '../../core/diagnostics';
import { baseName } from '../../core/format';
import type { RunHeader } from '../../core/results/run';
import type { ReportRequest } from '../../node/runJobs';
import { plainText } from '../errors';
import { readDatasets } from '../workspace';

const title = 'Export Report';

type Choice = vscode.QuickPickItem & Pick<ReportRequest, 'format' | 'rows'> & { ending: string };

/** `gold` has the corrections that the user sees. */
export async function exportReport(
  runs: { store: string; header: RunHeader }[],
  gold?: Map<string, string>,
): Promise<void> {
  if (runs.length === 0)
    throw inputError(undefined, 'There is no finished run to report on. Evaluate a prompt first.');
  const sideBySide: Choice[] = [
    {
      label: 'CSV, side by side',
      description: "Every row, with each run's prediction",
      format: 'csv',
      rows: 'all',
      ending: 'csv',
    },
    {
      label: 'CSV of the disagreements',
      description: 'The rows on which the runs differ',
      format: 'csv',
      rows: 'disagreements',
      ending: 'csv',
    },
  ];
  const choices: Choice[] = [
    { label: 'HTML', description: 'One file, with the charts', format: 'html', ending: 'html' },
    { label: 'Markdown', description: 'For a pull request or a wiki', format: 'md', ending: 'md' },
    { label: 'LaTeX', description: 'Tables for a paper', format: 'latex', ending: 'tex' },
    {
      label: 'CSV of the mistakes',
      description: 'For a spreadsheet',
      format: 'csv',
      rows: 'mistakes',
      ending: 'csv',
    },
    ...(runs.length > 1 ? sideBySide : []),
  ];
  const choice = await vscode.window.showQuickPick(choices, { title, placeHolder: 'Choose a format' });
  if (!choice) return;
  const { format, rows, ending } = choice;
  const { study, prompt } = runs[0]!.header;
  const source = runs.length > 1 && study ? study.file : prompt.file;
  const name = `${baseName(source).replace(/\.(prompty|assay\.ya?ml)$/i, '')}-${rows === 'all' ? 'rows' : (rows ?? 'report')}.${ending}`;
  const defaultUri = vscode.Uri.file(path.join(path.dirname(source), name));
  const out = await vscode.window.showSaveDialog({
    title,
    defaultUri,
    filters: { [choice.label]: [ending] },
  });
  if (!out) return;
  const inputs = runs.flatMap(({ header: { settings } }) => [
    settings.data.file,
    settings.examples?.from.file,
  ]);
  if (inputs.includes(out.fsPath))
    throw inputError(undefined, `${baseName(out.fsPath)} is a dataset of this run. Choose another name.`);

  const addresses = runs.map(({ store, header }) => ({ store, runId: header.id }));
  await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Window, title: 'Writing the report' },
    () => readDatasets('report', { runs: addresses, gold, format, rows, out: out.fsPath }),
  );
  const isForBrowser = format === 'html' && vscode.env.remoteName === undefined;
  void vscode.window
    .showInformationMessage(plainText(`Wrote ${baseName(out.fsPath)}.`), 'Open')
    .then(
      (open) =>
        open &&
        (isForBrowser ? vscode.env.openExternal(out) : vscode.commands.executeCommand('vscode.open', out)),
    );
}
