import { needsDataSetting } from '../../core/data/neededSetting';
import { checkSize, type Table, type TableRecord } from '../../core/data/table';
import { inputError, wholeLine } from '../../core/diagnostics';
import type { CsvSettings } from './csv';
import { hasColumnName } from './familiarNames';
import { fence, fenceError } from './fence';
import { isBlank } from './grid';
import { headsRepeatingColumn, unspacedScript } from './headings';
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
  const hasHeader = columns
    ? first === columns[0]
    : /^(text|sentence|comment|review|tweet|message)$/i.test(first);
  return {
    ...common,
    reading: ['a text on each line', hasHeader ? `header on line ${records[0]!.line}` : 'no header'],
    columns: columns ?? [hasHeader ? first : 'text'],
    records: records.slice(Number(hasHeader)),
    emptyRecords: empty.filter(({ line }) => !hasHeader || line > records[0]!.line),
  };
}

// The commas of $1,000 divide no cells.
const thousandsMarks = /(?<=\d),(?=\d{3}(?!\d))/g;

/** Sentences have commas too, so a table must show more than that its lines have as many. */
function isTable(text: string, { file, label }: CsvSettings): boolean {
  if (/^"?sep=/i.test(text)) return true;
  const delimiter = detectDelimiter(text, '\t');
  const rows = firstRecords(text, delimiter);
  const start = rows.slice(0, 11).findIndex((cells) => !cells.slice(1).every(isBlank));
  if (start < 0) return false;
  const [first, ...others] = rows.slice(start) as [string[], ...string[][]];
  const alike = others.filter(({ length }) => length === first.length);
  const isShort = first.every((cell) => cell.length < 40);
  if (isShort && hasColumnName(first, label) && alike.length >= others.length / 2) return true;
  // Lines above count against a table, unless a column shows that they are a title over its header.
  const isHeaded = headsRepeatingColumn(first, alike);
  if (alike.length + 1 < 0.9 * (rows.length - (isHeaded ? start : 0))) return false;
  const isProse = (cells: string[]) => cells.slice(1).every((cell) => cell.startsWith(' '));
  if (delimiter === '\t') return true;
  if (!first.join(delimiter).replace(thousandsMarks, '').includes(delimiter)) return false;
  const isSpaced = rows.some((cells) => cells.length > 1 && isProse(cells));
  const areWords = first.every((cell) => !/\S \S/.test(cell));
  if (isProse(first) ? isHeaded && areWords : isHeaded || areNames(first, alike, isSpaced)) return true;
  const hasFewValues = first.some((_, i) => new Set(alike.map((cells) => cells[i])).size <= alike.length / 4);
  if (!hasFewValues || alike.length === 0) return false;
  throw inputError(
    wholeLine(file, 1),
    `Each line could be one text, or cells with "${delimiter}" between them. Name the columns with data.columns: [text] for the first, or names such as [text, label] for the second.`,
    needsDataSetting('columns'),
  );
}

/** Whether unfamiliar cells look like a header: they stand over a column of numbers, or each is one word. */
function areNames(cells: string[], below: string[][], hasSpacedRows: boolean): boolean {
  const isNumber = (cell: string) => /^\s*-?\d+(?:[.,]\d+)?\s*$/.test(cell);
  if (cells.some((cell) => cell.length >= 40 || isNumber(cell) || /[.!。！]$/.test(cell))) return false;
  if (below.length > 0 && cells.some((_, i) => below.every((row) => isNumber(row[i]!)))) return true;
  const recurs = (cell: string, i: number) => below.some((row) => row[i] === cell);
  return (
    !hasSpacedRows &&
    cells.every(
      (cell, i) => /^[\p{L}\p{M}\p{N}_.-]*$/u.test(cell) && !unspacedScript.test(cell) && !recurs(cell, i),
    )
  );
}
