import { inputError } from '../../core/diagnostics';
import { count } from '../../core/format';
import { quote } from '../../core/names';
import type { TableFormat } from './tableFormat';

// Excel's own.
const sheetLimits = { rows: 1_048_576, columns: 16_384, cellLength: 32_767, digits: 15 };

/** The library drops what XML cannot hold, and XML changes a carriage return. The format has an escape for them. */
function escaped(cell: string): string {
  return cell.replace(
    /_(?=x[\da-fA-F]{4})|[^\P{Cc}\n\t]|[\p{Cs}\p{Noncharacter_Code_Point}\uFFFD]/gu,
    (found) =>
      found
        .split('')
        .map((unit) => `_x${unit.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}_`)
        .join(''),
  );
}

/** A cell is a number only if it reads back as the same text, which 007, 1.50 and a long id would not. */
function valueOf(cell: string): string | number | null {
  if (cell === '') return null;
  const isNumber =
    /^-?[\d.]+$/.test(cell) && String(Number(cell)) === cell && cell.length <= sheetLimits.digits;
  return isNumber ? Number(cell) : escaped(cell);
}

export const workbookFormat: TableFormat = {
  check({ columns, rows }) {
    const tooLarge = (what: string) =>
      inputError(undefined, `A sheet holds at most ${what}. Write a .csv, .tsv or .jsonl file instead.`);
    if (rows.length >= sheetLimits.rows) throw tooLarge(`${count(sheetLimits.rows, 'row')}, with its header`);
    if (columns.length > sheetLimits.columns) throw tooLarge(count(sheetLimits.columns, 'column'));
    for (const [row, cells] of rows.entries()) {
      const column = cells.findIndex(({ length }) => length > sheetLimits.cellLength);
      if (column >= 0)
        throw tooLarge(
          `${count(sheetLimits.cellLength, 'character')} in a cell, and row ${count(row + 1)} has more in the column ${quote(columns[column]!)}`,
        );
    }
  },
  async contentsOf({ columns, rows }) {
    const { default: writeWorkbook } = await import('write-excel-file/node');
    const data = [columns.map(escaped), ...rows.map((cells) => cells.map(valueOf))];
    return { parts: await writeWorkbook(data).toBuffer() };
  },
};
