import type { Run } from '../core/results/run';
import { reportOn } from '../report/contents';
import { toHtml } from '../report/html';
import { toLatex } from '../report/latex';
import { toMarkdown } from '../report/markdown';
import { sheetOf, type RowChoice } from '../report/sheet';
import { tableParts } from './datasets/writeTable';
import { staleNote, stalenessOf } from './staleness';

export type ReportFormat = 'html' | 'md' | 'latex' | 'csv';

/** `rows` chooses those of a CSV report. */
export async function reportText(
  runs: Run[],
  format: ReportFormat,
  rows?: RowChoice,
): Promise<Iterable<string>> {
  if (format === 'csv') return tableParts('.csv', sheetOf(runs, rows));
  const noted = [];
  for (const run of runs) {
    const change = await stalenessOf([run]);
    const warnings = [...(change ? [staleNote(change)] : []), ...run.header.warnings];
    noted.push({ ...run, header: { ...run.header, warnings } });
  }
  return [{ html: toHtml, md: toMarkdown, latex: toLatex }[format](await reportOn(noted))];
}
