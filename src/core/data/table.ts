import { inputError, wholeLine, type InputError } from '../diagnostics';
import { baseName, bytes, count } from '../format';

/** A dataset file as it was read. */
export interface Table {
  file: string;
  /** Its format, and whatever else was decided in reading it, a phrase each. */
  reading: string[];
  /** Trimmed names. A column without one, such as a saved index, has "". */
  columns: string[];
  /** The columns whose cells are JSON: numbers, booleans or lists. All others hold text. */
  jsonColumns: number[];
  /** It came from a spreadsheet, which needs a byte-order mark to open UTF-8. */
  wantsMark: boolean;
  records: TableRecord[];
  /** The rows below the header that hold no data: empty ones, and the header again. Labelling keeps their places. */
  emptyRecords?: TableRecord[];
  /** `1,5` is a number, as it is wherever semicolons stand between cells. */
  hasDecimalCommas?: boolean;
  /** For columns that hold a class's number, the classes' names. */
  classNames?: Map<number, string[]>;
  /** Columns that Assay worked out from a tool's nested export, each with the column that it came from. */
  derived?: Map<number, number>;
  /** Columns that are an object in some rows, each with the columns that hold that object's fields. */
  objectFields?: Map<number, number[]>;
  /** Columns with a formula that was never computed, each with the first row that has one. */
  uncomputed?: Map<number, number>;
  /** Where the format itself says which columns can be gold, or the text. */
  likely?: { gold: number[]; text: number[] };
}

export interface TableRecord {
  /** The first and the last line that it takes up, from 1. In a file without lines, its row's number. */
  line: number;
  lastLine: number;
  /** Where it starts and ends on those lines, from 0, if it may share them. */
  within?: [number, number];
  cells: string[];
  /** The object that it was, as JSON on one line. Only where the reader was asked for it. */
  json?: string;
}

/** For a table that will be written again. */
export interface KeepsJson {
  keepsJson?: boolean;
}

/** A table to write. */
export interface Sheet extends Pick<Table, 'columns' | 'jsonColumns' | 'wantsMark'> {
  rows: string[][];
  /** For rows that were objects: each as it was, and how many of the first columns stand for its fields. */
  records?: { json: string[]; columns: number };
}

/** A table's records as they were saved, for more columns to be added to. */
export function sheetOfRecords(
  { columns, jsonColumns, wantsMark }: Omit<Sheet, 'rows' | 'records'>,
  saved: Pick<TableRecord, 'cells' | 'json'>[],
): Sheet {
  const json = saved.flatMap((record) => record.json ?? []);
  const records = json.length ? { json, columns: columns.length } : undefined;
  return { columns, jsonColumns, wantsMark, records, rows: saved.map(({ cells }) => cells) };
}

export const datasetExtensions = [
  'csv',
  'tsv',
  'tab',
  'txt',
  'jsonl',
  'ndjson',
  'json',
  'parquet',
  'pq',
  'xlsx',
  'xlsm',
  'gz',
];

/** The name that says what format a file has, which is without the ending of gzip. */
export function unpackedName(file: string): string {
  return file.replace(/\.gz$/i, '');
}

export function hasLines(file: string): boolean {
  return !/\.(parquet|pq|xls[xm])$/i.test(unpackedName(file));
}

/** Whether an editor can show the file's lines, and change them. */
export function opensAsText(file: string): boolean {
  return hasLines(file) && file === unpackedName(file);
}

/** As in "line 7". */
export function whereIn(file: string, line: number): string {
  return `${hasLines(file) ? 'line' : 'row'} ${line}`;
}

export const limits = {
  // A file is decoded into one string, and V8's longest has 536 million characters.
  bytes: 500e6,
  // As many as a spreadsheet holds.
  rows: 1_048_576,
  columns: 10_000,
  cells: 50_000_000,
  cellLength: 5_000_000,
  // Empty cells take no room in a workbook or in JSON, but do in a table.
  mostlyEmptyCells: 1_000_000,
};

/** Whether a table is past the limit for those in which fewer than one cell in 500 has a value. */
export function isMostlyEmpty(cells: number, values: number): boolean {
  return cells > limits.mostlyEmptyCells && cells > 500 * values;
}

export function pastLimit(file: string, what: 'rows' | 'columns' | 'cells', line = 1): InputError {
  const remedy = what === 'rows' ? 'Split it' : 'Keep only the columns that you need';
  return inputError(
    wholeLine(file, line),
    `${baseName(file)} has more than ${count(limits[what])} ${what}, which is the limit. ${remedy}.`,
  );
}

export function checkSize(file: string, rows: number, columns: number, line?: number): void {
  if (rows > limits.rows) throw pastLimit(file, 'rows', line);
  if (columns > limits.columns) throw pastLimit(file, 'columns', line);
  if (rows * columns > limits.cells) throw pastLimit(file, 'cells', line);
}

export function checkUnpackedSize(file: string, size: number): void {
  if (size > limits.bytes)
    throw inputError(
      wholeLine(file, 1),
      `Unpacked, ${baseName(file)} has more than ${bytes(limits.bytes)}, which is the limit. Split it.`,
    );
}

export function cellTooLong(file: string, line: number): InputError {
  return inputError(
    wholeLine(file, line),
    `A cell of this row has more than ${count(limits.cellLength)} characters, which is the limit. Shorten it.`,
  );
}

/** Some formats store a text once for all the cells that have it, so the cells' sum is checked too. */
export function checkCellLengths({ file, records }: Pick<Table, 'file' | 'records'>): void {
  let size = 0;
  for (const { cells, line } of records) {
    for (const { length } of cells) {
      if (length > limits.cellLength) throw cellTooLong(file, line);
      size += length;
    }
    checkUnpackedSize(file, size);
  }
}
