import { openDataset } from '../data/dataset';
import { whereIn, type Table, type TableRecord } from '../data/table';
import { baseName } from '../format';
import { findName } from '../names';
import type { Run } from '../runs/run';
import type { DatasetSettings } from '../settings/datasetSchema';
import type { Whereabouts } from './followRows';
import { rowsNow } from './rowsNow';

// Where a link leads, in a dataset that may have been edited since the link was made.

interface Located extends TableRecord {
  columns: string[];
  /** The row's id in the file as it is now. */
  id: string;
}

type Lost = Exclude<Whereabouts, number>;

export function describeLost(how: Lost, file: string, line: number): string {
  const place = `${whereIn(file, line)} of ${baseName(file)}`;
  const cause =
    how === 'gone'
      ? `The row from ${place} was edited or removed.`
      : `The row from ${place} has copies, and since the file was edited, Assay cannot tell which of them it is.`;
  return `${cause} Evaluate again to bring the results up to date.`;
}

export function locateRunRow(table: Table, run: Run, id: string, isUnchanged = false): Located | Lost {
  const { dataset, places } = rowsNow(table, run, isUnchanged);
  const place = places[run.rows.findIndex((row) => row.id === id)] ?? 'gone';
  if (typeof place !== 'number') return place;
  const idNow = run.header.settings.data.id === undefined ? dataset.rows[place]!.id : id;
  return { ...table.records[place]!, columns: table.columns, id: idNow };
}

/** A row of which only the id and the line were kept, such as an example. */
export interface RowLink {
  data: DatasetSettings;
  id: string;
  line: number;
  /** Those that the file had, if some may have been added since. */
  columns?: string[];
}

export function locateById(
  table: Table,
  { data, id, line, columns = table.columns }: RowLink,
): Located | Lost {
  const known = table.columns.map((name) => (findName(columns, name) < 0 ? '' : name));
  const { file, label, id: idColumn } = data;
  const settings = idColumn === undefined ? { file, label } : data;
  const { rows } = openDataset({ ...table, columns: known }, settings, () => undefined, false);
  // The ids of copies differ only in a number, which moves to another copy when one is added or removed.
  const contentOf = (one: string) => (idColumn === undefined ? one.replace(/-\d+$/, '') : one);
  const copies = rows.filter((row) => contentOf(row.id) === contentOf(id));
  const row = copies.find((one) => one.id === id && (copies.length === 1 || one.line === line));
  if (row) return { ...table.records[row.index]!, columns: table.columns, id };
  return copies.length ? 'unclear' : 'gone';
}
