import type { Table, TableRecord } from '../../core/data/table';
import { inputError, wholeLine } from '../../core/diagnostics';
import { count } from '../../core/format';
import { quote } from '../../core/names';
import type { DatasetSettings } from '../../core/settings/schema';
import { detectDelimiter, readRecords } from './records';

type CsvSettings = Pick<DatasetSettings, 'file' | 'delimiter' | 'columns'>;

const mostTitleRows = 10;

export function readCsv(saved: string, settings: CsvSettings): Table {
  const { file } = settings;
  if (saved.includes('\0')) {
    throw inputError(
      wholeLine(file, saved.split('\0', 1)[0]!.split(/\r\n?|\n/).length),
      'There is a NUL character here. Remove it, or if the file is UTF-16 without a byte-order mark, set data.encoding to utf-16le.',
    );
  }
  // Excel reads and writes a first line that names the delimiter.
  const [separatorLine = '', named] = /^"?sep=(.)"?[,;\t]*(?:\r\n?|\n)/i.exec(saved) ?? [];
  const text = saved.slice(separatorLine.length);
  const given = settings.delimiter?.replace(/^(\\t|tab)$/, '\t');
  const delimiter = given ?? named ?? detectDelimiter(text, /\.(tsv|tab)$/i.test(file) ? '\t' : ',');
  const records = readRecords(file, text, delimiter, separatorLine ? 2 : 1);

  const header = settings.columns ? undefined : records.splice(0, titleRows(records) + 1).at(-1);
  const columns = settings.columns ?? header?.cells.map((name) => name.trim()) ?? [];
  refuseRepeatedNames(columns, file, header?.line ?? 1);
  // A header that ends in a delimiter does not oblige the rows to.
  const least = columns.findLastIndex(Boolean) + 1;
  for (const record of records) {
    const { cells, line } = record;
    if (cells.length < least || cells.slice(columns.length).some((cell) => cell.trim() !== '')) {
      const source = header ? `the header on line ${header.line} has` : 'data.columns names';
      throw inputError(
        wholeLine(file, line),
        `This row has ${count(cells.length, 'cell')}, but ${source} ${columns.length}. Put quotes around a cell that holds ${quote(delimiter)} or a line break, or set data.delimiter if the file uses another.`,
      );
    }
    if (cells.length !== columns.length) record.cells = columns.map((_, i) => cells[i] ?? '');
  }
  return { file, columns, records };
}

/** A title fills only the first cell of its row, above a header that fills more. */
function titleRows(records: TableRecord[]): number {
  const start = records.slice(0, mostTitleRows + 1);
  const header = start.findIndex(({ cells }) => cells.slice(1).some((cell) => cell.trim() !== ''));
  const isAsWide = (other: TableRecord) => other.cells.length === start[header]!.cells.length;
  // Otherwise this is a file of one column, in which a row holds the delimiter.
  const below = records.slice(header + 1, header + 21);
  return header > 0 && below.filter(isAsWide).length >= below.length / 2 ? header : 0;
}

function refuseRepeatedNames(columns: string[], file: string, line: number): void {
  const seen = new Set<string>();
  for (const name of columns.filter(Boolean)) {
    if (seen.has(name)) {
      const message = `Two columns are named ${quote(name)}. Rename one, or set data.columns if the file has no header.`;
      throw inputError(wholeLine(file, line), message);
    }
    seen.add(name);
  }
}
