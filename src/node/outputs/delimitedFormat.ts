import { stringify } from 'csv-stringify/sync';
import type { Sheet } from '../../core/data/table';
import { count } from '../../core/format';
import { cellsToGuard, guardsOf } from './formulaGuard';
import { rowsAtOnce, type TableFormat } from './tableFormat';

export function* delimitedParts(
  sheet: Sheet,
  delimiter: string,
  guarded = cellsToGuard(sheet),
): Generator<string> {
  // The parser takes a lone carriage return for a line end, which the writer would not quote.
  const options = {
    delimiter,
    quoted_match: /\r/,
    cast: { string: (cell: string) => (guarded.has(cell) ? `'${cell}` : cell) },
  };
  yield stringify([sheet.columns], { ...options, bom: sheet.wantsMark });
  for (let first = 0; first < sheet.rows.length; first += rowsAtOnce)
    yield stringify(sheet.rows.slice(first, first + rowsAtOnce), options);
}

export function delimitedFormat(delimiter: string): TableFormat {
  return {
    contentsOf(sheet) {
      const guarded = cellsToGuard(sheet);
      return { parts: delimitedParts(sheet, delimiter, guarded), guards: guardsOf(sheet, guarded) };
    },
    noteOnChanges(sheet) {
      const guarded = cellsToGuard(sheet);
      if (guarded.size === 0) return undefined;
      const changed = [sheet.columns, ...sheet.rows].flat().filter((cell) => guarded.has(cell)).length;
      return `A ' was put before ${count(changed, 'cell')} that a spreadsheet would run as a formula. Assay takes it off when it reads the file on this machine. An .xlsx or .jsonl file keeps every text as it is, wherever it is read.`;
    },
  };
}
