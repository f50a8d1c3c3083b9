import { requireColumn, type Dataset, type Row } from '../data/dataset';
import { listIn, valuesIn, type ListItem } from '../data/lists';
import { inputError, wholeLine } from '../diagnostics';
import { count } from '../format';
import { quote } from '../names';
import { rowsByItem } from './items';
import type { Opened } from './opened';
import { statusColumnOf } from './reviews';
import { isStatedValue } from './votes';

// Takes a row apart into what each of its raters said.

/** A row that holds only one rater's gold. `name` is absent where only its `place` tells it from the others. */
export interface Rating {
  name?: string;
  place: number;
  row: Row;
}

/** Where a task's gold has several raters within one row. An item's rows are always raters. */
export interface RaterForms {
  /** Each gold column is a rater. */
  columns: boolean;
  /** Each item of such a list is one rater's. */
  isListOfVotes: (items: ListItem[]) => boolean;
}

export function ratersColumnOf({ settings, dataset, placeOf }: Opened): number | undefined {
  return settings.raters === undefined
    ? undefined
    : requireColumn(dataset, settings.raters, placeOf('raters'));
}

/** Gives a voting row's ratings, blank ones included. Throws if `data.raters` does not name each once. */
export function ratingsIn(data: Opened, forms: RaterForms): (row: Row) => Rating[] {
  const { dataset, known } = data;
  const [items, namesColumn] = [rowsByItem(dataset), ratersColumnOf(data)];
  const apart = votesApart(dataset, forms, isStatedValue(dataset.relabel, known));
  const fault = ({ line }: Row, what: string) =>
    inputError(
      wholeLine(dataset.file, line),
      `The column ${quote(dataset.columns[namesColumn!]!)}, which data.raters names, ${what}. Give each vote its own rater, or remove data.raters.`,
    );
  const named = (row: Row): Omit<Rating, 'place'>[] => {
    const votes = apart(row);
    if (namesColumn === undefined) return votes;
    const cell = row.cells[namesColumn]!;
    const names = (listIn(cell) ?? [cell]).map((name) => valuesIn([name]).join().trim());
    if (names.length !== votes.length)
      throw fault(row, `has ${count(names.length, 'name')} here, for ${count(votes.length, 'vote')}`);
    return votes.map((vote, i) => ({ ...vote, name: names[i] }));
  };
  return (voting) => {
    const rows = items?.get(voting.cells[dataset.itemColumn!]!.trim()) ?? [voting];
    const ratings = rows.flatMap(named).map((one, place) => ({ ...one, place }));
    if (namesColumn === undefined)
      // Among an item's rows, a column's name would stand for several people.
      return rows.length > 1 ? ratings.map(({ place, row }) => ({ place, row })) : ratings;
    const given = ratings.filter(({ row }) => dataset.gold.some((column) => row.cells[column]!.trim()));
    const odd = given.find(({ name }, i) => !name || given.findIndex((one) => one.name === name) < i);
    if (odd)
      throw fault(odd.row, odd.name ? `has ${quote(odd.name)} twice for one text` : 'lacks a name here');
    return ratings;
  };
}

function votesApart(
  { gold, columns, table }: Dataset,
  forms: RaterForms,
  isStated: (cell: string) => boolean,
) {
  const statuses = new Map(gold.map((column) => [column, statusColumnOf(table, column)]));
  const inColumn = (row: Row, column: number): Omit<Rating, 'place'>[] => {
    const cells = row.cells.map((cell, i) => (i !== column && statuses.has(i) ? '' : cell));
    const items = isStated(cells[column]!) ? undefined : listIn(cells[column]!);
    if (!items || !forms.isListOfVotes(items))
      return [{ name: gold.length > 1 ? columns[column] : undefined, row: { ...row, cells } }];
    const status = statuses.get(column)!;
    const states = listIn(cells[status] ?? '');
    return items.map((item, i) => {
      const own = cells.with(column, item === null ? '' : JSON.stringify([item]));
      if (states) own[status] = JSON.stringify([states[i] ?? null]);
      return { row: { ...row, cells: own } };
    });
  };
  return (row: Row) =>
    gold.length > 1 && !forms.columns ? [{ row }] : gold.flatMap((column) => inColumn(row, column));
}
