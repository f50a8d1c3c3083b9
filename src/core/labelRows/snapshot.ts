import type { Row } from '../data/dataset';
import { findName } from '../names';
import { copiedColumns, groupsOf } from '../parts/groups';
import { prepare, type JudgedPart } from '../parts/prepare';
import { splitRows } from '../parts/split';
import { isOpenIn, knownFieldsIn } from './blankGold';
import type { Destination, RowToLabel } from './labels';
import type { OpenedToLabel } from './openToLabel';
import { rowKeysOf } from './rowKeys';

/** How far a dataset is labelled, as it is on disk. Plain data, and small whatever the file's size. */
export interface Snapshot {
  destination: Destination;
  /** The names of the columns that are shown. */
  columns: string[];
  /** The gold columns that the first label will add. */
  added: string[];
  /** The first of the rows that have no gold, in the order of labelling. */
  rows: RowToLabel[];
  /** Both count only the rows that pass `where`. */
  total: number;
  labelled: number;
  /** The group of each labelled row that is in the evaluated part. */
  evaluated: number[];
  /** Absent if there is no split. */
  part?: JudgedPart;
}

/** More than anyone labels between two readings of the file, and as far as the forecast looks. */
const rowsAhead = 2000;
const longestCell = 20_000;

/** `skipped` rows do not count against the rows ahead. */
export function snapshotOf({ data, shape, prompt, shown, added }: OpenedToLabel, skipped = 0): Snapshot {
  const { dataset, settings } = data;
  const { columns, gold } = dataset;
  const deciding = [settings.id ?? [], Object.keys(settings.where ?? {})].flat();
  const keyColumns = [...new Set([...shown, ...deciding.map((name) => findName(columns, name))])]
    .filter((column) => !gold.includes(column))
    .map((column) => columns[column]!)
    .sort();
  const keys = rowKeysOf(dataset.table, keyColumns);
  const isOpen = isOpenIn(dataset, shape);
  const open = dataset.rows.filter(isOpen);
  const ahead = open
    .toSorted((a, b) => (keys[a.index]! < keys[b.index]! ? -1 : 1))
    .slice(0, rowsAhead + skipped);

  const { evaluated: withGold, split: part } = prepare(data, shape, prompt.textColumns);
  const evaluated = withGold.filter((row) => !isOpen(row));
  // A row's part does not depend on its gold, so it is known before the row is labelled.
  const pending = ahead.map((row) => ({ ...row, gold: '' }));
  const coming = settings.split && part ? (splitRows(dataset, pending, settings.split)[part] ?? []) : pending;
  const all = [...evaluated, ...coming];
  const isKnownText = dataset.text !== undefined || prompt.bindings.columnsRead.length > 0;
  const textColumns = copiedColumns(all, { columns, textColumns: prompt.textColumns }, isKnownText);
  const groups = groupsOf(all, { ...dataset, textColumns });
  const groupOf = ({ index }: Row) => groups.get(index) ?? index;
  const comingGroups = new Map(coming.map((row) => [row.index, groupOf(row)]));

  const knownOf = knownFieldsIn(dataset, shape);
  return {
    destination: { data: settings, shape, keyColumns },
    columns: shown.map((column) => columns[column]!),
    added,
    rows: ahead.map((row) => ({
      key: keys[row.index]!,
      line: row.line,
      cells: shown.map((column) => shortened(row.cells[column]!)),
      goldCells: gold.map((column) => row.cells[column]!),
      known: knownOf(row),
      group: comingGroups.get(row.index),
    })),
    total: dataset.rows.length,
    labelled: dataset.rows.length - open.length,
    evaluated: evaluated.map(groupOf),
    part,
  };
}

function shortened(cell: string): string {
  return cell.length > longestCell ? `${cell.slice(0, longestCell)}… (the rest is in the file)` : cell;
}
