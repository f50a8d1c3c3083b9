import { corrected, noteOnCorrections } from '../core/correction/corrected';
import type { GoldNow } from '../core/correction/rowsNow';
import type { Run } from '../core/runs/run';
import { staleNote } from '../core/runs/staleness';
import type { Output } from '../node/outputs/checkOutput';
import { delimitedParts } from '../node/outputs/delimitedFormat';
import { writeOutput } from '../node/outputs/writeOutput';
import { writeTable } from '../node/outputs/writeTable';
import { stalenessOf } from '../node/staleness';
import { reportOn, type ReportOptions } from '../report/contents';
import { toHtml } from '../report/html';
import { toLatex } from '../report/latex';
import { toMarkdown } from '../report/markdown';
import { sheetOf, type RowChoice } from '../report/sheet';
import { readRun, type RunAddress } from './storedRuns';

type ReportFormat = 'html' | 'md' | 'latex' | 'csv';

export interface ReportChoices extends ReportOptions {
  format: ReportFormat;
  /** Chooses those of a CSV report. */
  rows?: RowChoice;
}

export async function reportText(
  runs: Run[],
  { format, rows, ...options }: ReportChoices,
): Promise<Iterable<string>> {
  if (format === 'csv') return delimitedParts(sheetOf(runs, rows), ',');
  const noted = [];
  for (const run of runs) {
    const change = await stalenessOf([run]);
    const warnings = [...(change ? [staleNote(change)] : []), ...run.header.warnings];
    noted.push({ ...run, header: { ...run.header, warnings } });
  }
  return [{ html: toHtml, md: toMarkdown, latex: toLatex }[format](await reportOn(noted, options))];
}

export interface ReportRequest extends ReportChoices {
  runs: RunAddress[];
  /** Corrections that the page shows, by row id. */
  gold?: GoldNow['changed'];
  out: Output;
}

/** A table of rows takes the format that the file's name gives. */
export async function writeReport({ runs, gold = new Map(), out, ...choices }: ReportRequest): Promise<void> {
  // The methods tell of the run as it was stored, beside the hash of the data that it read.
  if (choices.methods) gold = new Map();
  const all = [];
  for (const address of runs) {
    const run = await readRun(address);
    const warnings = [...run.header.warnings, ...noteOnCorrections(run.rows, gold)];
    all.push({ ...run, header: { ...run.header, warnings }, rows: corrected(run.rows, gold) });
  }
  if (choices.format === 'csv') await writeTable(out, sheetOf(all, choices.rows));
  else await writeOutput(out, { parts: await reportText(all, choices) });
}
