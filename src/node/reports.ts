import type { Run } from '../core/runs/run';
import { reportOn } from '../report/contents';
import { toHtml } from '../report/html';
import { toLatex } from '../report/latex';
import { toMarkdown } from '../report/markdown';
import { sheetOf, type RowChoice } from '../report/sheet';
import type { Output } from './outputs/checkOutput';
import { delimitedParts } from './outputs/delimitedFormat';
import { writeOutput } from './outputs/writeOutput';
import { writeTable } from './outputs/writeTable';
import { staleNote, stalenessOf } from './staleness';

export type ReportFormat = 'html' | 'md' | 'latex' | 'csv';

/** `rows` chooses those of a CSV report. */
export async function reportText(
  runs: Run[],
  format: ReportFormat,
  rows?: RowChoice,
): Promise<Iterable<string>> {
  if (format === 'csv') return delimitedParts(sheetOf(runs, rows), ',');
  const noted = [];
  for (const run of runs) {
    const change = await stalenessOf([run]);
    const warnings = [...(change ? [staleNote(change)] : []), ...run.header.warnings];
    noted.push({ ...run, header: { ...run.header, warnings } });
  }
  return [{ html: toHtml, md: toMarkdown, latex: toLatex }[format](await reportOn(noted))];
}

/** A table of rows takes the format that the file's name gives. */
export async function saveReport(
  output: Output,
  runs: Run[],
  format: ReportFormat,
  rows?: RowChoice,
): Promise<void> {
  if (format === 'csv') await writeTable(output, sheetOf(runs, rows));
  else await writeOutput(output, { parts: await reportText(runs, format) });
}
