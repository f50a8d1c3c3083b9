import { hash } from '../data/hash';
import type { Table } from '../data/table';
import { findName } from '../names';
import { normalizeLineEnds } from '../source';

const seed = 'label rows';

/**
 * A key for each record, from these columns alone, so that it survives sorting, new rows and new columns. Keys are
 * hashes, so their order is the seeded order of labelling. Copies are numbered, and each draws its own place.
 */
export function rowKeysOf({ columns, records }: Table, keyColumns: string[]): string[] {
  const places = keyColumns.map((name) => findName(columns, name));
  const seen = new Map<string, number>();
  return records.map(({ cells }) => {
    const content = hash(seed, ...places.map((place) => normalizeLineEnds(cells[place] ?? '')));
    const copies = seen.get(content) ?? 0;
    seen.set(content, copies + 1);
    return copies ? hash(content, copies) : content;
  });
}

/** The table as it will be once it has these columns. Those that it lacks are blank. */
export function withColumns(table: Table, names: string[]): Table {
  const added = names.filter((name) => findName(table.columns, name) < 0);
  if (added.length === 0) return table;
  const blanks = added.map(() => '');
  return {
    ...table,
    columns: [...table.columns, ...added],
    records: table.records.map((record) => ({ ...record, cells: [...record.cells, ...blanks] })),
  };
}
