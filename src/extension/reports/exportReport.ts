import path from 'node:path';
import * as vscode from 'vscode';
import type { ReportRequest } from '../../api/report';
import { inputError } from '../../core/diagnostics';
import { baseName } from '../../core/format';
import type { Subject } from '../../core/inspection/subject';
import type { RunHeader } from '../../core/runs/run';
import { chooseOutput, openOutput } from '../data/chooseOutput';
import { plainText } from '../editor/errors';
import { runDatasetJob } from '../editor/workspace';

const title = 'Export Report';

type Choice = vscode.QuickPickItem & Pick<ReportRequest, 'format' | 'rows' | 'methods'> & { ending: string };

/** `gold` has the corrections that the user sees, and `by` the column whose slices they see. */
export async function exportReport(
  runs: { store: string; header: RunHeader }[],
  gold?: ReportRequest['gold'],
  by?: string[],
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
    {
      label: 'Markdown with methods',
      description: 'All that is needed to repeat the run',
      format: 'md',
      methods: true,
      ending: 'md',
    },
    {
      label: 'LaTeX with methods',
      description: 'The same, for a paper',
      format: 'latex',
      methods: true,
      ending: 'tex',
    },
  ];
  const choice = await vscode.window.showQuickPick(choices, { title, placeHolder: 'Choose a format' });
  if (!choice) return;
  const { format, rows, methods, ending } = choice;
  const { study, prompt } = runs[0]!.header;
  const source = runs.length > 1 && study ? study.file : prompt.file;
  const name = `${baseName(source).replace(/\.(prompty|assay\.ya?ml)$/i, '')}-${rows === 'all' ? 'rows' : (rows ?? 'report')}.${ending}`;
  const defaultUri = vscode.Uri.file(path.join(path.dirname(source), name));
  const endings = format === 'csv' ? ['csv', 'xlsx'] : [ending];
  const named = await runDatasetJob(
    'listNamedFiles',
    runs.flatMap(({ header }) => subjectsOf(header)),
  );
  const output = await chooseOutput({ title, defaultUri, filters: { [choice.label]: endings } }, [
    ...runs.flatMap(({ header }) => filesReadBy(header)),
    ...named,
  ]);
  if (!output) return;

  const addresses = runs.map(({ store, header }) => ({ store, runId: header.id }));
  await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Window, title: 'Writing the report' },
    () => runDatasetJob('writeReport', { runs: addresses, gold, format, rows, methods, by, out: output }),
  );
  void vscode.window
    .showInformationMessage(plainText(`Wrote ${baseName(output.file)}.`), 'Open')
    .then((open) => open && openOutput(output.file));
}

function subjectsOf({ prompt, study }: RunHeader): Subject[] {
  return [prompt, ...(study ? [study] : [])].map(({ file, text }) => ({ file, text, overrides: [] }));
}

function filesReadBy({ settings, sources = [] }: RunHeader): string[] {
  return [settings.data, settings.examples?.from, ...sources].flatMap((one) => one?.file ?? []);
}
