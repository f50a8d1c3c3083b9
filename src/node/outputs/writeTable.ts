import path from 'node:path';
import type { Sheet } from '../../core/data/table';
import { inputError } from '../../core/diagnostics';
import { checkOutput, type Output } from './checkOutput';
import { delimitedFormat } from './delimitedFormat';
import { jsonLinesFormat } from './jsonLinesFormat';
import type { TableFormat } from './tableFormat';
import { workbookFormat } from './workbookFormat';
import { writeOutput } from './writeOutput';

const formats = new Map<string, TableFormat>([
  ['csv', delimitedFormat(',')],
  ['tsv', delimitedFormat('\t')],
  ['jsonl', jsonLinesFormat],
  ['xlsx', workbookFormat],
]);

export const writtenExtensions = [...formats.keys()];

/** The name's ending chooses the format. */
function formatOf(file: string): TableFormat {
  const format = formats.get(path.extname(file).slice(1).toLowerCase());
  if (format) return format;
  throw inputError(
    undefined,
    `${file} cannot be written. Choose a name that ends in .${writtenExtensions.join(' or .')}.`,
  );
}

/** `known` is as much of the table as there is before the work. */
export async function checkTableOutput(output: Output, known?: Sheet): Promise<void> {
  const format = formatOf(output.file);
  if (known) format.check?.(known);
  await checkOutput(output);
}

export async function writeTable(output: Output, sheet: Sheet): Promise<void> {
  const format = formatOf(output.file);
  format.check?.(sheet);
  await writeOutput(output, await format.contentsOf(sheet));
}

/** For a file that will be evaluated. Undefined if writing it changes no cell. */
export function noteOnChangedCells(file: string, sheet: Sheet): string | undefined {
  return formatOf(file).noteOnChanges?.(sheet);
}
