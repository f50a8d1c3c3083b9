import type { Sheet } from '../../core/data/table';
import { rowsAtOnce, type TableFormat } from './tableFormat';

/**
 * Writes a row as a JSON object, from the column `first` on. Numbers keep their digits, and a column without a name gets
 * the one that pandas gives it.
 */
export function jsonRowWriter({ columns, jsonColumns }: Pick<Sheet, 'columns' | 'jsonColumns'>, first = 0) {
  const keys = columns.map((name, i) => JSON.stringify(name || `Unnamed: ${i}`));
  const isJson = new Set(jsonColumns);
  const fieldOf = (cell: string, i: number) =>
    `${keys[i]!}:${isJson.has(i) ? cell || 'null' : JSON.stringify(cell)}`;
  return (cells: string[]) => `{${cells.map(fieldOf).slice(first).join(',')}}`;
}

function joined(first: string, second: string): string {
  if (first === '{}' || second === '{}') return first === '{}' ? second : first;
  return `${first.slice(0, -1)},${second.slice(1)}`;
}

function* linesOf(sheet: Sheet): Generator<string> {
  const { rows, records } = sheet;
  const objectOf = jsonRowWriter(sheet, records?.columns);
  for (let first = 0; first < rows.length; first += rowsAtOnce) {
    yield rows
      .slice(first, first + rowsAtOnce)
      .map((cells, i) => `${joined(records?.json[first + i] ?? '{}', objectOf(cells))}\n`)
      .join('');
  }
}

export const jsonLinesFormat: TableFormat = { contentsOf: (sheet) => ({ parts: linesOf(sheet) }) };
