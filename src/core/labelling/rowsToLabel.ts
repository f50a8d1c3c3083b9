import type { Row } from '../data/dataset';
import type { Table, TableRecord } from '../data/table';
import { lookOf } from '../data/textColumns';

export interface RowToLabel extends Row {
  /** As the file has it, before cleaning. */
  saved: Pick<TableRecord, 'cells' | 'json'>;
  /** One without text only keeps its place, and no model is asked about it. */
  hasText: boolean;
}

/** A channel or a date beside an empty message is no text. */
export function columnsWithText({ records, columns }: Table, textColumns: number[]): number[] {
  const prose = textColumns.filter((column) => lookOf(records, columns, column).isProse);
  return prose.length ? prose : textColumns;
}

/** With no columns `needed`, every row has text. */
export function hasTextIn({ cells }: Row, needed: number[]): boolean {
  return needed.length === 0 || needed.some((column) => /\S/.test(cells[column]!));
}

/** `cleaned` has a row for each of the table's records. Its empty rows keep their places among them. */
export function rowsToLabel(
  { records, emptyRecords = [] }: Table,
  cleaned: Row[],
  needed: number[],
): RowToLabel[] {
  const filled = cleaned.map((row) => {
    const { cells, json } = records[row.index]!;
    return { ...row, saved: { cells, json }, hasText: hasTextIn(row, needed) };
  });
  const empty = emptyRecords.map(({ line, cells }) => ({
    id: '',
    line,
    cells,
    saved: { cells },
    hasText: false,
  }));
  return [...filled, ...empty].sort((a, b) => a.line - b.line).map((row, index) => ({ ...row, index }));
}
