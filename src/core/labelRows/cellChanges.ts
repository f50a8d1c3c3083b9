import { groupBy } from '../counting';
import { openDataset } from '../data/dataset';
import type { Table } from '../data/table';
import { baseName } from '../format';
import type { Cells } from '../gold/sets';
import { votesIn } from '../gold/votes';
import { quote } from '../names';
import { taskFor } from '../tasks/kinds/taskFor';
import { shownValue } from '../tasks/values';
import { countsBlankAsGold } from './blankGold';
import type { Destination, GivenLabel } from './labels';
import { rowKeysOf, withColumns } from './rowKeys';

export interface CellChange {
  /** Its place among the file's records. */
  record: number;
  /** A name, since the file may not have the column yet. */
  column: string;
  value: string;
}

/**
 * The cells that these labels change, which are in the order given. Doing it twice changes nothing more. A row that
 * someone else has edited or labelled is left alone, and `refusals` says so.
 */
export function cellChangesFor(
  saved: Table,
  { data, shape, keyColumns }: Destination,
  labels: GivenLabel[],
): { changes: CellChange[]; refusals: string[] } {
  const table = withColumns(saved, data.label);
  // Without `where`, so that every record is a row.
  const { file, label, relabel, separator } = data;
  const dataset = openDataset(table, { file, label, relabel, separator }, () => undefined);
  const reader = taskFor(shape).goldReader(dataset, votesIn(dataset, relabel, shape.labels));
  const records = new Map(rowKeysOf(table, keyColumns).map((key, record) => [key, record]));
  const changes: CellChange[] = [];
  const refusals: string[] = [];

  for (const [key, own] of groupBy(labels, ({ row }) => row.key)) {
    const { row: seen, gold, isUndo } = own.at(-1)!;
    const refuse = (cause: string) =>
      refusals.push(
        `The label ${quote(shownValue(shape.task, gold))} for ${quote(seen.cells.join(' · '))} was not ${isUndo ? 'taken back' : 'saved'}, since ${cause}`,
      );
    const row = dataset.rows[records.get(key) ?? -1];
    if (!row) {
      refuse(`that row of ${baseName(file)} was edited or removed.`);
      continue;
    }
    const before: Cells = dataset.gold.map((column, i) => [column, seen.goldCells[i]!]);
    const isAsSeen = before.every(([column, cell]) => row.cells[column]!.trim() === cell.trim());
    const now = isAsSeen ? undefined : reader.goldOf([row]);
    const goldWith = (cells: Cells) =>
      reader.goldOf([{ ...row, cells: Object.assign([...row.cells], Object.fromEntries(cells)) }]);
    // A typed value such as " 12" or "n/a" reads back in another form.
    const readBack = (given: string) => (isTyped(shape) ? goldWith(reader.cellsFor(given, row)) : given);
    if (!isAsSeen && !own.some((one) => now !== undefined && readBack(one.gold) === now)) {
      refuse(`line ${row.line} of ${baseName(file)} has been given other gold.`);
      continue;
    }
    let cells = isUndo ? before : reader.cellsFor(gold, row);
    if (!isUndo && (goldWith(cells) === undefined || goldWith(cells) !== readBack(gold))) {
      refuse(
        `it would be read back as a different label. Check data.relabel, or edit line ${row.line} of ${baseName(file)}.`,
      );
      continue;
    }
    // A blank cell would be offered again, so having no value is written out.
    if (!isUndo && countsBlankAsGold(shape)) {
      const written = new Map(cells);
      cells = dataset.gold.map((column) => [
        column,
        (written.get(column) ?? row.cells[column]!).trim() || 'none',
      ]);
    }
    for (const [column, value] of cells)
      if (value.trim() !== row.cells[column]!.trim())
        changes.push({ record: row.index, column: table.columns[column]!, value: value.trim() });
  }
  return { changes, refusals };
}

function isTyped({ task, fields }: Destination['shape']): boolean {
  return task === 'text' || fields?.some((field) => field.task === 'text') === true;
}
