import type { Table } from '../../core/data/table';
import { InputError, inputError } from '../../core/diagnostics';
import { baseName } from '../../core/format';
import type { CellChange } from '../../core/labelRows/cellChanges';
import { findName, quoteAll } from '../../core/names';
import type { DatasetSettings } from '../../core/settings/datasetSchema';
import type { Splice } from '../../core/source';
import { withoutGuards } from '../outputs/formulaGuard';
import { isSameCell } from './cellEdit';
import { readCsvWithLayout } from './csv';
import { decode } from './decode';
import { delimitedSplices } from './delimitedSplices';
import { jsonSplices } from './jsonSplices';
import { readLines } from './lines';
import { holdsJson, readTable } from './readTable';

interface EditableDataset {
  table: Table;
  /** The file's new bytes. Throws unless they, read again, differ in just these cells. */
  withCells(changes: CellChange[]): Promise<Buffer>;
}

const remedy = 'Save it as CSV or TSV with one header row, or as JSON Lines with an object on each line';

/** For setting many cells at once, also blank ones and those of a new column. */
export async function editableDataset(bytes: Buffer, data: DatasetSettings): Promise<EditableDataset> {
  const { file, encoding } = data;
  const refusal = (message: string) => inputError(undefined, message);
  const text = decode(file, bytes, encoding);
  const isJson = holdsJson(text, data);
  if (!isJson && readLines(text, data, /\.txt$/i.test(file)))
    throw refusal(`${baseName(file)} has a text on each line, and no columns to write labels in. ${remedy}.`);
  const csv = isJson ? undefined : readCsvWithLayout(text, data);
  const table = csv ? await withoutGuards(csv.table) : await readTable(text, data);

  async function withCells(changes: CellChange[]): Promise<Buffer> {
    const { encodeLike } = await import('./encode');
    const added = data.label.filter((name) => findName(table.columns, name) < 0);
    if (added.length && data.columns)
      throw refusal(
        `data.columns names the columns of ${baseName(file)}, so Assay cannot add ${quoteAll(added)}. Give the file a header row, and remove data.columns.`,
      );
    const edited = withSplices(
      text,
      csv ? delimitedSplices(text, csv, changes, added) : jsonSplices(text, table, changes),
    );
    const after = encodeLike(bytes, edited, encoding);
    if (!encodeLike(bytes, text, encoding).equals(bytes) || decode(file, after, encoding) !== edited)
      throw refusal(
        `${baseName(file)} cannot hold these labels in its encoding, or be written back in it unchanged. Save it as UTF-8.`,
      );
    const again = await readTable(edited, data).catch((thrown: unknown) => {
      if (!(thrown instanceof InputError)) throw thrown;
    });
    if (again && differsOnlyIn(table, again, changes, added)) return after;
    throw refusal(
      `Labels cannot be written into ${baseName(file)} without changing its other cells. ${remedy}.`,
    );
  }
  return { table, withCells };
}

function withSplices(text: string, splices: Splice[]): string {
  let at = 0;
  const parts = splices
    .toSorted((a, b) => a.start - b.start)
    .map(({ start, end, text: inserted }) => {
      const part = text.slice(at, start) + inserted;
      at = end;
      return part;
    });
  return parts.join('') + text.slice(at);
}

/** Columns are matched by name, since in JSON a new key can come before one that only later rows have. */
function differsOnlyIn(before: Table, after: Table, changes: CellChange[], added: string[]): boolean {
  const kept = [...after.columns.keys()].filter((column) => !added.includes(after.columns[column]!));
  const unnamed = [...before.columns.keys()].filter((column) => !before.columns[column]);
  const origins = after.columns.map((name) =>
    name ? findName(before.columns, name) : (unnamed.shift() ?? -1),
  );
  if (
    after.records.length !== before.records.length ||
    kept.length !== before.columns.length ||
    kept.some((column) => origins[column]! < 0)
  )
    return false;
  const width = after.columns.length;
  const columnOf = ({ column }: CellChange) => findName(after.columns, column);
  const changed = new Map(changes.map((change) => [change.record * width + columnOf(change), change.value]));
  return (
    changes.every((change) => columnOf(change) >= 0) &&
    after.records.every(({ cells }, record) =>
      cells.every((cell, column) => {
        const value = changed.get(record * width + column);
        return value === undefined
          ? cell === (before.records[record]!.cells[origins[column]!] ?? '')
          : isSameCell(cell.trim(), value);
      }),
    )
  );
}
