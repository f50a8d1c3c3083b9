import { zipSync } from 'fflate';
import readWorkbook from 'read-excel-file/node';
import { sum } from 'd3-array';
import { checkCellLengths, checkUnpackedSize, type Table, type TableRecord } from '../../core/data/table';
import { unknownSheet, whichSheet } from '../../core/data/whichSheet';
import { InputError, inputError, messageOf, wholeLine } from '../../core/diagnostics';
import { baseName, count } from '../../core/format';
import { findName, quote, quoteAll } from '../../core/names';
import type { DatasetSettings } from '../../core/settings/datasetSchema';
import { dateText } from './dates';
import { filledRecords, isBlank, tableOfGrid, type FilledRecords, type GridSettings } from './grid';
import { checkSheetExtents } from './sheetExtent';
import { mergedHeader } from './tools/mergedHeader';
import { notesOnSheet, sheetsIn, xmlOf, type SheetNotes } from './workbookNotes';
import { unpackWorkbook, type WorkbookParts } from './workbookParts';

type SheetSettings = GridSettings & Pick<DatasetSettings, 'sheet'>;

interface Sheet {
  name: string;
  records: FilledRecords;
}

export async function readXlsx(bytes: Buffer, settings: SheetSettings): Promise<Table> {
  const { file } = settings;
  const refuse = (error: unknown) => {
    if (error instanceof InputError) throw error;
    throw inputError(
      wholeLine(file, 1),
      `${baseName(file)} cannot be read as xlsx (${messageOf(error)}). Save it again, with no password.`,
    );
  };
  const parts = await unpackWorkbook(bytes).catch(refuse);
  const sheets = await readSheets(parts, settings).catch(refuse);
  const { name, records } = chooseSheet(sheets, settings);
  const notes = notesOnSheet(parts, name);
  const byRow = new Map(records.map((record) => [record.line, record]));
  const filled = fillMerged(byRow, notes.merges);
  checkCellLengths({ file, records });
  const margin = records.reduce(
    (least, { cells }) =>
      Math.min(
        least,
        cells.findIndex((cell) => !isBlank(cell)),
      ),
    Infinity,
  );
  if (margin > 0) for (const record of records) record.cells = record.cells.slice(margin);
  const { origins, header, ...grid } = tableOfGrid(
    records,
    settings,
    { advice: 'Name every column that has values.' },
    [mergedHeader(notes.merges, margin, settings.label)],
  );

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
  const lastRow = [...byRow.keys()].at(-1) ?? 0;
  const reachedIn = new Map<number, number>();
  let filled = 0;
  for (const [first, last] of merges.toSorted(([a], [b]) => a.row - b.row)) {
    const value = byRow.get(first.row)?.cells[first.column] ?? '';
    if (value === '' || !(last.row > first.row)) continue;
    // Ranges that overlap must not each take a pass over the rows.
    const reached = Math.max(first.row, reachedIn.get(first.column) ?? 0);
    reachedIn.set(first.column, Math.max(reached, last.row));
    for (let row = reached + 1; row <= Math.min(last.row, lastRow); row++) {
      const record = byRow.get(row);
      if (!record) continue;
      record.cells[first.column] = value;
      filled++;
    }
  }
  return filled;
}

/** If the settings name a sheet, the others are given no records. */
async function readSheets(parts: WorkbookParts, { file, sheet: named }: SheetSettings): Promise<Sheet[]> {
  const all = sheetsIn(parts);
  const chosen =
    named === undefined
      ? -1
      : findName(
          all.map(({ name }) => name),
          named,
        );
  const wanted = all.filter((_, i) => named === undefined || i === chosen);
  checkUnpackedSize(
    file,
    sum(wanted, ({ part }) => parts.get(part)?.length ?? 0),
  );
  checkSheetExtents(
    file,
    wanted.map(({ name, part }) => ({ name, xml: xmlOf(parts, part) })),
  );

  // The library gets a zip file of exactly what was checked.
  const checked = new Map(parts);
  for (const { part } of all)
    if (!wanted.some((one) => one.part === part))
      checked.set(part, Buffer.from('<worksheet><sheetData/></worksheet>'));
  const zip = zipSync(Object.fromEntries(checked), { level: 0 });
  // Long whole numbers are often ids, and keep their digits. Excel writes 2.2 as 2.2000000000000002.
  const parseNumber = (text: string) => (/^-?\d+$/.test(text) ? text : String(Number(text)));
  const sheets = await readWorkbook<string>(Buffer.from(zip.buffer), { trim: false, parseNumber });
  let size = 0;
  return sheets.map(({ sheet, data }) => {
    const records = filledRecords(
      data.map((row, i) => {
        const cells = row.map(cellText);
        // A workbook stores a text once, however many cells have it.
        checkUnpackedSize(file, (size += sum(cells, ({ length }) => length)));
        return { line: i + 1, lastLine: i + 1, cells };
      }),
    );
    return { name: sheet, records };
  });
}

function cellText(value: unknown): string {
  if (typeof value === 'boolean') return value ? 'TRUE' : 'FALSE';
  if (!(value instanceof Date)) return typeof value === 'string' ? value : '';
  // A time is a fraction of a day, which the library rounds down, so a whole second can come a millisecond early.
  const time = new Date(value.getTime() + Number(value.getUTCMilliseconds() === 999));
  // A time of day is stored on the day before the calendar begins.
  return dateText(time).replace(/^1899-12-3[01]T/, '');
}

/** The one that is named, else the only one with cells, else the only one that names the gold column. */
function chooseSheet(sheets: Sheet[], { file, sheet, label }: SheetSettings): Sheet {
  const names = sheets.map(({ name }) => name);
  if (sheet !== undefined) {
    const named = sheets[findName(names, sheet)];
    if (named) return named;
    throw unknownSheet(file, 'sheet', sheet, names);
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
    whichSheet(filled.map(({ name }) => name)),
  );
}
