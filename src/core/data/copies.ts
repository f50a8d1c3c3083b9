import { tally } from '../counting';
import { findName } from '../names';
import { normalizeLineEnds } from '../source';
import { cellHash } from './cellHash';
import { memory } from './remembered';
import type { Table } from './table';

const counts = memory();

/** For each record, how many records of the file have its text and its id, itself included. */
export function countCopies(table: Table, textColumns: number[], id: string | undefined): Uint32Array {
  const columns = id === undefined ? textColumns : [...textColumns, findName(table.columns, id)];
  return counts(table, columns, () => {
    const keys = table.records.map(({ cells }) =>
      cellHash(columns.map((column) => normalizeLineEnds(cells[column]!).trim()).join('\0')),
    );
    const amounts = tally(keys);
    return Uint32Array.from(keys, (key) => amounts.get(key)!);
  });
}
