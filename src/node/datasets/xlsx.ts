import { unzipSync } from 'fflate';
import readWorkbook from 'read-excel-file/node';
import { limits, type Table, type TableRecord } from '../../core/data/table';
import { inputError, messageOf, wholeLine } from '../../core/diagnostics';
import { baseName, bytes as formatBytes, count } from '../../core/format';
import { findName, quote, quoteAll, suggest } from '../../core/names';
import type { DatasetSettings } from '../../core/settings/schema';
import { dateText } from './dates';
import { isBlank, tableOfGrid, type GridSettings } from './grid';
import { notesOnSheet, type SheetNotes } from './workbookNotes';

type SheetSettings = GridSettings & Pick<DatasetSettings, 'sheet'>;

interface Sheet {
  name: string;
  records: TableRecord[];
}

export async function readXlsx(bytes: Buffer, settings: SheetSettings): Promise<Table> {
  const { file } = settings;
  const sheets = await readSheets(bytes).catch((error: unknown) => {
    throw inputError(
      wholeLine(file, 1),
      `${baseName(file)} cannot be read as xlsx (${messageOf(error)}). Save it again, with no password.`,
    );
  });
  const { name, records } = chooseSheet(sheets, settings);
  const notes = notesOnSheet(bytes, name);
  const byRow = new Map(records.map((record) => [record.line, record]));
  const filled = fillMerged(byRow, notes.merges);
  const margin = records.reduce(
    (least, { cells }) =>
      Math.min(
        least,
        cells.findIndex((cell) => !isBlank(cell)),
      ),
    Infinity,
  );
  if (margin > 0) for (const record of records) record.cells = record.cells.slice(margin);
  const { origins, ...grid } = tableOfGrid(records, settings, 'Name every column that has values.');

  const firstRow = grid.records[0]?.line ?? Infinity;
  const uncomputed = new Map<number, number>();
  for (const { row, column } of notes.uncomputed.toReversed())
    if (row >= firstRow && byRow.has(row)) uncomputed.set(origins.indexOf(column - margin), row);
  uncomputed.delete(-1);
  const merged = filled ? [`${count(filled, 'merged cell')} given the value above`] : [];
  const reading = ['xlsx', `sheet ${quote(name)}`, ...grid.reading, ...merged];
  return { ...grid, file, reading, jsonColumns: [], wantsMark: true, uncomputed };
}

/**
 * A value that is merged down belongs to each row beside it. It stays in its own column, since one that is merged
 * across is a title or a note. Returns how many cells were filled.
 */
function fillMerged(byRow: Map<number, TableRecord>, merges: SheetNotes['merges']): number {
  let filled = 0;
  for (const [first, last] of merges) {
    const value = byRow.get(first.row)?.cells[first.column] ?? '';
    for (let row = first.row + 1; value !== '' && row <= Math.min(last.row, limits.rows); row++) {
      const record = byRow.get(row);
      if (!record) continue;
      record.cells[first.column] = value;
      filled++;
    }
  }
  return filled;
}

async function readSheets(bytes: Buffer): Promise<Sheet[]> {
  let size = 0;
  unzipSync(bytes, { filter: ({ originalSize }) => ((size += originalSize), false) });
  if (size > limits.bytes)
    throw new Error(`unpacked it has ${formatBytes(size)}, and the limit is ${formatBytes(limits.bytes)}`);
  // Long whole numbers are often ids, and keep their digits. Excel writes 2.2 as 2.2000000000000002.
  const parseNumber = (text: string) => (/^-?\d+$/.test(text) ? text : String(Number(text)));
  const sheets = await readWorkbook<string>(bytes, { trim: false, parseNumber });
  return sheets.map(({ sheet, data }) => {
    const records = data
      .map((row, i) => ({ line: i + 1, lastLine: i + 1, cells: row.map(cellText) }))
      .filter(({ cells }) => !cells.every(isBlank));
    return { name: sheet, records };
  });
}

function cellText(value: unknown): string {
  if (typeof value === 'boolean') return value ? 'TRUE' : 'FALSE';
  // A time of day is stored on the day before the calendar begins.
  if (value instanceof Date) return dateText(value).replace(/^1899-12-3[01]T/, '');
  return typeof value === 'string' ? value : '';
}

/** The one that is named, else the only one with cells, else the only one that names the gold column. */
function chooseSheet(sheets: Sheet[], { file, sheet, label }: SheetSettings): Sheet {
  const names = sheets.map(({ name }) => name);
  if (sheet !== undefined) {
    const named = sheets[findName(names, sheet)];
    if (named) return named;
    throw inputError(
      wholeLine(file, 1),
      `There is no sheet ${quote(sheet)}, which data.sheet names. ${suggest(sheet, names, 'sheets')}`,
    );
  }
  const filled = sheets.filter(({ records }) => records.length > 0);
  if (filled.length <= 1) return filled[0] ?? { name: names[0] ?? '', records: [] };
  const [labelled, another] = filled.filter(({ records }) =>
    records.slice(0, 11).some(({ cells }) => findName(cells, label[0]!) >= 0),
  );
  if (labelled && !another) return labelled;
  throw inputError(
    wholeLine(file, 1),
    `There are rows in the sheets ${quoteAll(filled.map(({ name }) => name))}. Choose one with data.sheet.`,
  );
}
