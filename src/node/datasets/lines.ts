import { checkSize, type Table, type TableRecord } from '../../core/data/table';
import { inputError, wholeLine } from '../../core/diagnostics';
import type { CsvSettings } from './csv';
import { hasColumnName } from './familiarNames';
import { fence, fenceError } from './fence';
import { detectDelimiter, firstRecords } from './records';
import { isFastText, splitFastText } from './tools/fastText';

// Text files with a row on each line, and no header.

function linesOf(text: string, file: string): Record<'records' | 'empty', TableRecord[]> {
  const [records, empty]: [TableRecord[], TableRecord[]] = [[], []];
  let line = 0;
  for (const [whole, written] of text.matchAll(/([^\r\n]*)(?:\r\n?|\n|$)/g)) {
    line++;
    if (written!.trim() === '') {
      if (whole) checkSize(file, empty.push({ line, lastLine: line, cells: [written!] }) - 1, 1, line);
      continue;
    }
    if (records.length === 0 && fence.test(written!)) throw fenceError(file, line);
    checkSize(file, records.push({ line, lastLine: line, cells: [written!] }), 1, line);
  }
  return { records, empty };
}

/** Undefined if the text is a table, or the settings say that it is. */
export function readLines(text: string, settings: CsvSettings, isPlainText: boolean): Table | undefined {
  const { file, columns, header, delimiter } = settings;
  if (header !== undefined || delimiter !== undefined || (columns && columns.length > 1)) return undefined;
  const common = { file, jsonColumns: [], wantsMark: false };
  if (!columns && isFastText(text)) {
    const { records, empty } = linesOf(text, file);
    return {
      ...common,
      reading: ['fastText'],
      columns: ['text', 'label'],
      records: splitFastText(records),
      emptyRecords: splitFastText(empty),
    };
  }
  if (!isPlainText || isTable(text, settings)) return undefined;
  const { records, empty } = linesOf(text, file);
  const first = records[0]?.cells[0]!.trim() ?? '';
  const isHeader = columns
    ? first === columns[0]
    : /^(text|sentence|comment|review|tweet|message)$/i.test(first);
  return {
    ...common,
    reading: ['a text on each line', isHeader ? `header on line ${records[0]!.line}` : 'no header'],
    columns: columns ?? [isHeader ? first : 'text'],
    records: records.slice(Number(isHeader)),
    emptyRecords: empty.filter(({ line }) => !isHeader || line > records[0]!.line),
  };
}

/** Sentences have commas too, so a table must show more than that its lines have as many. */
function isTable(text: string, { file, label }: CsvSettings): boolean {
  if (/^"?sep=/i.test(text)) return true;
  const delimiter = detectDelimiter(text, '\t');
  const rows = firstRecords(text, delimiter);
  const start = rows.slice(0, 11).findIndex(({ length }) => length > 1);
  if (start < 0) return false;
  const [first, ...others] = rows.slice(start) as [string[], ...string[][]];
  const alike = others.filter(({ length }) => length === first.length);
  const isShort = first.every((cell) => cell.length < 40);
  if (isShort && hasColumnName(first, label) && alike.length >= others.length / 2) return true;
  if (alike.length + 1 < 0.9 * rows.length) return false;
  const isProse = (cells: string[]) => cells.slice(1).every((cell) => cell.startsWith(' '));
  if (delimiter === '\t' || !rows.some((cells) => cells.length > 1 && isProse(cells))) return true;
  const hasFewValues = first.some((_, i) => new Set(alike.map((cells) => cells[i])).size <= alike.length / 4);
  if (!hasFewValues || alike.length === 0) return false;
  throw inputError(
    wholeLine(file, 1),
    `Each line could be one text, or cells with "${delimiter}" between them. Name the columns with data.columns: [text] for the first, or names such as [text, label] for the second.`,
  );
}
