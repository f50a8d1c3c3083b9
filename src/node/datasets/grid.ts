import { needsDataSetting } from '../../core/data/neededSetting';
import { checkSize, whereIn, type Table, type TableRecord } from '../../core/data/table';
import { inputError, wholeLine, type DiagnosticDetail } from '../../core/diagnostics';
import { count } from '../../core/format';
import { findName, fold, quote } from '../../core/names';
import type { DatasetSettings } from '../../core/settings/datasetSchema';
import { hasColumnName, hasGoldName } from './familiarNames';
import { headsRepeatingColumn, unspacedScript } from './headings';
import { groupedHeader } from './tools/groupedHeader';
import type { HeaderTool } from './tools/headerTool';
import { qualtrics } from './tools/qualtrics';
import { surveyMonkey } from './tools/surveyMonkey';

export type GridSettings = Pick<DatasetSettings, 'file' | 'label' | 'columns' | 'header'>;

const mostTitleRows = 10;
const rowsLookedAt = 1000;
const headerTools: HeaderTool[] = [qualtrics, surveyMonkey];

export const isBlank = (cell: string) => cell.trim() === '';

/** The records that are not blank, which carry the others along. */
export type FilledRecords = TableRecord[] & { empty?: TableRecord[] };

export function filledRecords(all: TableRecord[]): FilledRecords {
  const [filled, empty]: [TableRecord[], TableRecord[]] = [[], []];
  for (const record of all) (record.cells.every(isBlank) ? empty : filled).push(record);
  return Object.assign(filled, { empty });
}

/**
 * Finds the header among the records of a CSV file or a sheet, which are not blank, and gives each row its width.
 * `remedy` is for a row that does not fit. `origins` has each column's place in the records as they were given.
 */
export function tableOfGrid(
  all: FilledRecords,
  settings: GridSettings,
  remedy: { advice: string; detail?: DiagnosticDetail },
  formatTools: HeaderTool[] = [],
): Pick<Table, 'columns' | 'records' | 'emptyRecords' | 'reading'> & {
  origins: number[];
  header?: TableRecord;
} {
  const { file } = settings;
  const start = headerIndex(all, settings) + 1;
  const header = all[start - 1];
  const headings = header?.cells.map((name) => name.trim()) ?? [];
  const top = header ? all.slice(start - 1, start + 2) : [];
  const [below, lines] = [top.slice(1).map(({ cells }) => cells), top.map(({ line }) => line)];
  const [more] = [...headerTools, ...formatTools, groupedHeader].flatMap((tool) => {
    const found = tool.inspect(headings, below, lines);
    return found ? { ...found, tool: tool.name } : [];
  });
  const extraRows = more?.extraRows ?? 0;
  const names = settings.columns ?? more?.names ?? headings;
  const headerRows = (header ? all.slice(start - 1, start + extraRows) : []).map(({ cells }) =>
    cells.map(fold),
  );
  const isHeaderAgain = ({ cells }: TableRecord) =>
    names.length > 1 &&
    headerRows.some((row) =>
      row.every((name, i) => name === fold(cells[i]?.slice(0, 2 * name.length + 20) ?? '')),
    );
  const records = all.slice(start + extraRows).filter((record) => !isHeaderAgain(record));
  checkSize(file, records.length, names.length);
  if (header && !settings.columns && !settings.header) refuseRowAsHeader(header, records, settings);
  refuseRepeatedNames(names, file, header?.line ?? 1);

  // A header that ends in a delimiter does not oblige the rows to.
  const least = names.findLastIndex(Boolean) + 1;
  for (const { cells, line } of records) {
    if (cells.length >= least && cells.slice(names.length).every(isBlank)) continue;
    const source = settings.columns
      ? 'data.columns names'
      : `the header on ${whereIn(file, header!.line)} has`;
    throw inputError(
      wholeLine(file, line),
      `This row has ${count(cells.length, 'cell')}, but ${source} ${names.length}. ${remedy.advice}`,
      settings.columns ? needsDataSetting('columns') : remedy.detail,
    );
  }
  const kept = [...names.keys()].filter(
    (i) => names[i] || records.some(({ cells }) => !isBlank(cells[i] ?? '')),
  );
  for (const record of records) {
    const { cells } = record;
    if (cells.length !== kept.length || kept.length !== names.length)
      record.cells = kept.map((i) => cells[i] ?? '');
  }

  const repeats = all.length - start - extraRows - records.length;
  const headerEnd = all[start + extraRows - 1]?.lastLine ?? 0;
  const emptyRecords = [
    ...(all.empty ?? []).filter(({ line }) => line > headerEnd),
    ...(repeats ? all.slice(start + extraRows).filter(isHeaderAgain) : []),
  ];
  for (const record of emptyRecords) record.cells = kept.map((i) => record.cells[i] ?? '');
  const reading = [
    header ? `header on ${whereIn(file, header.line)}` : 'no header',
    ...(start > 1 ? [`${count(start - 1, 'row')} above it skipped`] : []),
    ...(more ? [`${count(extraRows, 'more header row')} of ${more.tool} skipped`] : []),
    ...(repeats ? [`${count(repeats, 'repeat')} of it skipped`] : []),
  ];
  return { columns: kept.map((i) => names[i]!), records, emptyRecords, reading, origins: kept, header };
}

/** -1 if there is none. */
function headerIndex(records: TableRecord[], { file, columns, header, label }: GridSettings): number {
  if (header !== undefined) {
    const index = records.findIndex(({ line }) => line === header);
    if (index >= 0) return index;
    throw inputError(
      wholeLine(file, header),
      'data.header points here, where no row starts. Correct it.',
      needsDataSetting('header'),
    );
  }
  if (columns) return columns.every((name, i) => fold(name) === fold(records[0]?.cells[i] ?? '')) ? 0 : -1;
  if (records.length === 0) return -1;

  // A title fills only the first cell of its row, above a header that fills more.
  const start = records.slice(0, mostTitleRows + 1);
  const index = start.findIndex(({ cells }) => !cells.slice(1).every(isBlank));
  const isAsWide = (other: TableRecord) => other.cells.length === start[index]!.cells.length;
  // Otherwise this is a file of one column, in which a row holds the delimiter.
  const below = records.slice(index + 1, index + 21);
  if (index <= 0 || below.filter(isAsWide).length < below.length / 2) return 0;
  const rows = records.slice(index + 1, index + 1 + rowsLookedAt).map(({ cells }) => cells);
  return isTitled(start.slice(0, index), start[index]!, rows, label) ? index : 0;
}

/** The other reading is one column, whose rows have a comma. A title needs a sign that it is none. */
function isTitled(
  above: TableRecord[],
  { cells, line }: TableRecord,
  below: string[][],
  gold: string[],
): boolean {
  const title = above[0]!.cells[0]!.trim();
  if (hasGoldName(cells, gold) || above.some((record) => record.cells.length > 1)) return true;
  if (hasColumnName(cells, gold))
    return !hasColumnName([title], gold) || !cells.some((cell) => /^ |\S \S/.test(cell));
  if (!hasColumnName([title], gold) && headsRepeatingColumn(cells, below)) return true;
  const isSentence = cells.some((cell, i) => (i > 0 && cell.startsWith(' ')) || /[.!?]$/.test(cell));
  const standsApart = line > above.at(-1)!.lastLine + 1 || title.split(/\s+/).length > 2 || /^#/.test(title);
  return !isSentence && standsApart;
}

/** A first row is no header if one of its cells recurs as a value, and it also holds a number or a sentence. */
function refuseRowAsHeader(header: TableRecord, records: TableRecord[], { file, label }: GridSettings): void {
  const names = header.cells.map((name) => name.trim());
  if (label.some((name) => findName(names, name) >= 0) || names.every((name, i) => name === String(i)))
    return;
  const some = records.slice(0, rowsLookedAt);
  // Under a header with familiar names, one cell may happen to say "text".
  const least = hasColumnName(names, label) ? 2 : 1;
  const isData = (name: string) =>
    /^-?[\d.]+$|\S \S+ \S/.test(name) || (unspacedScript.test(name) && name.length > 6);
  const value = names.find(
    (name, i) => name && some.filter(({ cells }) => cells[i]?.trim() === name).length >= least,
  );
  if (value === undefined || !names.some(isData)) return;
  throw inputError(
    wholeLine(file, header.line),
    `This looks like a row, not a header: ${quote(value)} is also a value below it. Name the columns with data.columns, as in [text, label], or if it is the header, set data.header to ${header.line}.`,
    needsDataSetting('columns'),
  );
}

function refuseRepeatedNames(columns: string[], file: string, line: number): void {
  const seen = new Set<string>();
  for (const name of columns.filter(Boolean)) {
    if (seen.has(name)) {
      const message = `Two columns are named ${quote(name)}. Rename one, or give other names in data.columns and set data.header to ${line}.`;
      throw inputError(wholeLine(file, line), message, needsDataSetting('columns'));
    }
    seen.add(name);
  }
}
