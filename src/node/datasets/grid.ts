import { checkSize, whereIn, type Table, type TableRecord } from '../../core/data/table';
import { inputError, wholeLine } from '../../core/diagnostics';
import { count } from '../../core/format';
import { findName, fold, quote } from '../../core/names';
import type { DatasetSettings } from '../../core/settings/schema';

export type GridSettings = Pick<DatasetSettings, 'file' | 'label' | 'columns' | 'header'>;

const mostTitleRows = 10;

export const isBlank = (cell: string) => cell.trim() === '';

/**
 * Finds the header among the records of a CSV file or a sheet, which are not blank, and gives each row its width.
 * `remedy` is for a row that does not fit.
 */
export function tableOfGrid(
  all: TableRecord[],
  settings: GridSettings,
  remedy: string,
): Pick<Table, 'columns' | 'records' | 'reading'> {
  const { file } = settings;
  const start = headerIndex(all, settings) + 1;
  const header = all[start - 1];
  const names = settings.columns ?? header?.cells.map((name) => name.trim()) ?? [];
  const folded = header?.cells.map(fold);
  const isHeaderAgain = ({ cells }: TableRecord) =>
    names.length > 1 &&
    folded?.every((name, i) => name === fold(cells[i]?.slice(0, 2 * name.length + 20) ?? ''));
  const records = all.slice(start).filter((record) => !isHeaderAgain(record));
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
      `This row has ${count(cells.length, 'cell')}, but ${source} ${names.length}. ${remedy}`,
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

  const repeats = all.length - start - records.length;
  const reading = [
    header ? `header on ${whereIn(file, header.line)}` : 'no header',
    ...(start > 1 ? [`${count(start - 1, 'row')} above it skipped`] : []),
    ...(repeats ? [`${count(repeats, 'repeat')} of it skipped`] : []),
  ];
  return { columns: kept.map((i) => names[i]!), records, reading };
}

/** -1 if there is none. */
function headerIndex(records: TableRecord[], { file, columns, header }: GridSettings): number {
  if (header !== undefined) {
    const index = records.findIndex(({ line }) => line === header);
    if (index >= 0) return index;
    throw inputError(wholeLine(file, header), 'data.header points here, where no row starts. Correct it.');
  }
  if (columns) return columns.every((name, i) => fold(name) === fold(records[0]?.cells[i] ?? '')) ? 0 : -1;
  if (records.length === 0) return -1;

  // A title fills only the first cell of its row, above a header that fills more.
  const start = records.slice(0, mostTitleRows + 1);
  const index = start.findIndex(({ cells }) => !cells.slice(1).every(isBlank));
  const isAsWide = (other: TableRecord) => other.cells.length === start[index]!.cells.length;
  // Otherwise this is a file of one column, in which a row holds the delimiter.
  const below = records.slice(index + 1, index + 21);
  return index > 0 && below.filter(isAsWide).length >= below.length / 2 ? index : 0;
}

/** A first row is no header if one of its cells recurs as a value, and it also holds a number or a sentence. */
function refuseRowAsHeader(header: TableRecord, records: TableRecord[], { file, label }: GridSettings): void {
  const names = header.cells.map((name) => name.trim());
  if (label.some((name) => findName(names, name) >= 0) || names.every((name, i) => name === String(i)))
    return;
  const some = records.slice(0, 1000);
  const value = names.find(
    (name, i) => name && some.filter(({ cells }) => cells[i]?.trim() === name).length > 1,
  );
  if (value === undefined || !names.some((name) => /^-?[\d.]+$|\S \S+ \S/.test(name))) return;
  throw inputError(
    wholeLine(file, header.line),
    `This looks like a row, not a header: ${quote(value)} is also a value below it. Name the columns with data.columns, as in [text, label], or if it is the header, set data.header to ${header.line}.`,
  );
}

function refuseRepeatedNames(columns: string[], file: string, line: number): void {
  const seen = new Set<string>();
  for (const name of columns.filter(Boolean)) {
    if (seen.has(name)) {
      const message = `Two columns are named ${quote(name)}. Rename one, or give other names in data.columns and set data.header to ${line}.`;
      throw inputError(wholeLine(file, line), message);
    }
    seen.add(name);
  }
}
