import { cellHash } from '../data/cellHash';
import type { Row } from '../data/dataset';
import { memory } from '../data/remembered';
import type { Table } from '../data/table';
import { copyKeyOf } from '../data/text';
import { lookOf } from '../data/textColumns';
import { fold } from '../names';
// Rows that are not independent, and so are one unit in an interval or a test.

interface Grouping {
  /** The column that `data.group` names. */
  groupColumn?: number;
  /** The columns whose copies are a group where that gives none. */
  textColumns: number[];
  /** Gives a row's cells as they were saved, so that `data.clean` plays no part. */
  table?: Pick<Table, 'records'>;
}

const leastLikelyGroups = 10;
const [grouped, likely] = [memory(), memory()];

/** Undefined without `data.group`, or where the cell is blank. A number that a spreadsheet saved as 7.0 is still 7. */
export function groupKeyOf(
  { cells }: Pick<Row, 'cells'>,
  groupColumn: number | undefined,
): string | undefined {
  const value = groupColumn === undefined ? '' : cells[groupColumn]!.trim().replace(/^(-?\d+)\.0+$/, '$1');
  return value === '' ? undefined : `group ${value}`;
}

interface Grouped<R> {
  rows: readonly R[];
  groupColumn?: number;
}

/** The rows whose `data.group` value is also among the others'. */
export function inGroupsOf<R extends Row>({ rows, groupColumn }: Grouped<R>, others: Grouped<Row>): R[] {
  if (groupColumn === undefined || others.groupColumn === undefined) return [];
  const keys = new Set(others.rows.flatMap((row) => groupKeyOf(row, others.groupColumn) ?? []));
  return rows.filter((row) => keys.has(groupKeyOf(row, groupColumn) ?? ''));
}

/**
 * Of a row's several texts, one that many rows share, as a query is shared by its passages. A few values that repeat are
 * more likely a topic or a target, whose rows are no more alike than others.
 */
export function likelyGroupColumn(
  rows: readonly Row[],
  columns: string[],
  textColumns: number[],
): number | undefined {
  if (textColumns.length < 2) return undefined;
  return likely(rows, textColumns, () =>
    textColumns.find((column) => {
      const { size } = new Set(rows.map(({ cells }) => cells[column]));
      return size >= leastLikelyGroups && size <= rows.length / 3 && lookOf(rows, columns, column).isProse;
    }),
  );
}

/** For each row that shares its group, the index of that group's first row. Both are places in the file. */
export function groupsOf(
  rows: readonly Row[],
  { groupColumn, textColumns, table }: Grouping,
): Map<number, number> {
  return grouped(rows, [groupColumn, textColumns], () => {
    const keyOf = (row: Row) => {
      const saved = table?.records[row.index] ?? row;
      return (
        groupKeyOf(saved, groupColumn) ??
        (textColumns.length ? `text ${copyKeyOf(saved, textColumns)}` : String(row.index))
      );
    };
    // Keeping a million texts for keys would take more memory than the rows do.
    const firsts = new Map<number, number>();
    const groups = new Map<number, number>();
    for (const row of rows.toSorted((a, b) => a.index - b.index)) {
      const key = cellHash(keyOf(row));
      const first = firsts.get(key);
      if (first === undefined) firsts.set(key, row.index);
      else groups.set(first, first).set(row.index, first);
    }
    return groups;
  });
}

/**
 * The text columns, if they really hold a text. Beside a column of predictions there may be only a language or a date,
 * whose equal values are no copies.
 */
export function copiedColumns(
  rows: readonly Row[],
  { columns, textColumns }: { columns: string[]; textColumns: number[] },
  isKnownText: boolean,
): number[] {
  const isText = (column: number) =>
    lookOf(rows, columns, column).isProse || fold(columns[column]!) === 'text';
  return isKnownText || textColumns.some(isText) ? textColumns : [];
}

/** For rows that two runs have: one numbering, in which rows that either run groups are a group. */
export function joinedGroups(first: readonly number[], second: readonly number[]): number[] {
  const parents = [...first.keys()];
  const rootOf = (row: number) => {
    while (parents[row] !== row) row = parents[row] = parents[parents[row]!]!;
    return row;
  };
  for (const groups of [first, second]) {
    const firstRows = new Map<number, number>();
    groups.forEach((group, row) => {
      const other = firstRows.get(group);
      if (other === undefined) firstRows.set(group, row);
      else parents[rootOf(row)] = rootOf(other);
    });
  }
  return parents.map((_, row) => rootOf(row));
}
