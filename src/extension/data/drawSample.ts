import * as vscode from 'vscode';
import { count } from '../../core/format';
import type { Inspection } from '../../core/inspection/inspect';
import type { Subject } from '../../core/inspection/subject';
import { checkTableOutput, noteOnChangedCells, writeTable } from '../../node/outputs/writeTable';
import { runDatasetJob } from '../editor/workspace';
import { chooseOutput, openOutput, tableDialog } from './chooseOutput';

export async function drawSample(subject: Subject, { counts, settings }: Inspection): Promise<void> {
  const title = 'Draw a Sample to Label';
  const most = counts.read - counts.filteredOut;
  const size = await vscode.window.showInputBox({
    title,
    prompt:
      'How many rows? With 250 rows, the margin of error for accuracy is about 6 points. With 1,000 rows, it is about 3.',
    value: String(Math.min(250, most)),
    validateInput: (text) =>
      /^\d+$/.test(text) && Number(text) >= 1 && Number(text) <= most
        ? undefined
        : `Enter a whole number from 1 to ${count(most)}.`,
  });
  if (!size) return;
  const inputs = await runDatasetJob('listNamedFiles', [subject]);
  const output = await chooseOutput(tableDialog(title, settings.file, 'sample'), inputs);
  if (!output) return;
  await checkTableOutput(output);
  const sheet = await runDatasetJob('drawSample', { subject, size: Number(size) });
  await writeTable(output, sheet);
  const note = noteOnChangedCells(output.file, sheet);
  if (note) void vscode.window.showInformationMessage(note);
  await openOutput(output.file, vscode.ViewColumn.One);
}
