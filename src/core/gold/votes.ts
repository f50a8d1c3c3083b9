import { classSpeller } from '../data/classNames';
import type { Dataset, Row } from '../data/dataset';
import { labelMatcher, relabeller, savedForm, withDecimalPoint, type Label } from '../data/labels';
import { listIn, valuesIn } from '../data/lists';
import { memory } from '../data/remembered';
import { bitsIn, oneHotPlaces } from './bits';
import { isRejected, statusColumnOf } from './reviews';

/** A row's gold values after `relabel`, one for each rater who gave one. */
export type Votes = (row: Pick<Row, 'cells'>) => string[];

const cellsOfColumn = memory();

/** A cell that is one of the `labels`, or a key of `relabel`, is that value, even if it looks like a list or a number. */
export function isStatedValue(
  relabel: Record<string, string> = {},
  labels: readonly Label[],
): (cell: string) => boolean {
  const stated = new Set([...labels.map(({ name }) => name), ...Object.keys(relabel)]);
  return (cell) => stated.has(cell.trim());
}

/** `labels` are those that the settings give, if they give any. */
export function votesIn(
  dataset: Pick<Dataset, 'gold' | 'table'>,
  relabel: Record<string, string> = {},
  labels: readonly Label[] = [],
): Votes {
  const written = writtenVotesIn(dataset, relabel, labels);
  const places = oneHotPlaces(dataset, labels, relabel)?.map(relabeller(relabel));
  if (!places) return written;
  return ({ cells }) => [places[bitsIn(cells, dataset.gold).indexOf(true)] ?? ''].filter(Boolean);
}

/** The same, where every value stands for itself. */
export function writtenVotesIn(
  { gold, table }: Pick<Dataset, 'gold' | 'table'>,
  relabel: Record<string, string> = {},
  labels: readonly Label[] = [],
): Votes {
  const isStated = isStatedValue(relabel, labels);
  const raters = gold.map((column) => {
    const names = table.classNames?.get(column);
    const spelt = names
      ? classSpeller(names, labels, Object.keys(relabel))
      : (value: string) => (table.hasDecimalCommas && !isStated(value) ? withDecimalPoint(value) : value);
    const valuesOf = (cell: string, states = '') => {
      const items = (isStated(cell) ? undefined : listIn(cell)) ?? [cell];
      const rejected = (listIn(states) ?? []).map((state) => typeof state === 'string' && isRejected(state));
      return valuesIn(items.filter((_, i) => !rejected[i])).map(spelt);
    };
    const cells = () =>
      cellsOfColumn(table, column, () => [...new Set(table.records.map((row) => row.cells[column]!))]);
    return { column, status: statusColumnOf(table, column), valuesOf, cells };
  });
  const present = Object.keys(relabel).length
    ? raters.flatMap(({ cells, valuesOf }) => cells().flatMap((cell) => valuesOf(cell)))
    : [];
  const relabelled = relabeller(relabel, present);
  const readers = raters.map(({ column, status, valuesOf }): Votes => {
    const readings = new Map<string, string[]>();
    return ({ cells }) => {
      const key = status < 0 ? cells[column]! : JSON.stringify([cells[column], cells[status]]);
      if (!readings.has(key))
        readings.set(
          key,
          valuesOf(cells[column]!, cells[status])
            .map(relabelled)
            .filter((value) => value.trim() !== ''),
        );
      return readings.get(key)!;
    };
  });
  return readers.length === 1 ? readers[0]! : (row) => readers.flatMap((read) => read(row));
}

const kindsOfGold = memory();

/** The rows by their gold cells, which most share. `kinds` has each row's group. */
export function groupByGold({ rows, gold: raters, table }: Pick<Dataset, 'rows' | 'gold' | 'table'>) {
  const gold = [
    ...raters,
    ...raters.map((column) => statusColumnOf(table, column)).filter((column) => column >= 0),
  ];
  return kindsOfGold(rows, gold, () => {
    const groups = new Map<string, { first: Row; rows: number; index: number }>();
    const kinds = rows.map((row) => {
      const key =
        gold.length === 1 ? row.cells[gold[0]!]! : JSON.stringify(gold.map((column) => row.cells[column]));
      const group = groups.get(key) ?? groups.set(key, { first: row, rows: 0, index: groups.size }).get(key)!;
      group.rows++;
      return group.index;
    });
    return { groups: [...groups.values()], kinds };
  });
}

/** Gives the label that one of this dataset's votes is for, if any. */
export function goldMatcher(dataset: Dataset, votesOf: Votes, labels: readonly Label[]) {
  const { groups } = groupByGold(dataset);
  const matchAny = labelMatcher(labels);
  const written = new Set(groups.flatMap(({ first }) => votesOf(first)).map(savedForm));
  // Where the column has 3.1 as well, 3.10 is another value.
  return (vote: string) => {
    const name = matchAny(vote);
    const isLonger =
      name !== undefined &&
      /\.\d/.test(name) &&
      Number(vote) === Number(name) &&
      savedForm(vote) !== savedForm(name);
    return isLonger && written.has(savedForm(name)) ? undefined : name;
  };
}
