import { commonest } from '../counting';
import { classSpeller } from '../data/classNames';
import type { Dataset, LabelledRow, Row } from '../data/dataset';
import { labelMatcher, relabeller, savedForm, withDecimalPoint, type Label } from '../data/labels';
import { listIn, valuesIn } from '../data/lists';
import { meansNoValue } from '../data/noValue';
import { memory } from '../data/remembered';
import { error, InputError, wholeLine } from '../diagnostics';
import { count } from '../format';
import { quote, suggest } from '../names';
import { scalarText } from '../settings/yamlText';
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

export interface Gold {
  labelled: LabelledRow[];
  /** Rows whose raters have no single commonest label. */
  tied: Row[];
  withoutGold: number;
}

/** The labels with the most votes. Undefined if a vote is no label. */
export function winnersOf(
  votes: string[],
  match: (vote: string) => string | undefined,
): string[] | undefined {
  const labels = votes.map(match);
  if (!labels.every((label) => label !== undefined)) return undefined;
  return labels.length === 1 ? labels : commonest(labels);
}

const mostReportedValues = 10;

const [kindsOfGold, labelled] = [memory(), memory()];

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

/** Matches each vote to a label, and gives each row the one with the most votes. */
export function labelRows(dataset: Dataset, votesOf: Votes, labels: readonly Label[]): Gold {
  const { groups, kinds } = groupByGold(dataset);
  const match = goldMatcher(dataset, votesOf, labels);
  const strays = new Map<string, { line: number; rows: number }>();
  const outcomes = groups.map(({ first, rows: more }) => {
    const votes = votesOf(first);
    const stray = votes.find((vote) => match(vote) === undefined);
    if (stray === undefined) return winnersOf(votes, match)!;
    const { line, rows } = strays.get(stray) ?? { line: first.line, rows: 0 };
    strays.set(stray, { line, rows: rows + more });
    return [];
  });
  if (strays.size === 0)
    return labelled(dataset.rows, [dataset.gold, outcomes], () => {
      const gold: Gold = { labelled: [], tied: [], withoutGold: 0 };
      dataset.rows.forEach((row, i) => {
        const winners = outcomes[kinds[i]!]!;
        const { id, drawKey, index, line, cells, textKey, savedHashes } = row;
        if (winners.length === 1)
          gold.labelled.push({ id, drawKey, index, line, cells, textKey, savedHashes, gold: winners[0]! });
        else if (winners.length) gold.tied.push(row);
        else gold.withoutGold++;
      });
      return gold;
    });
  const names = labels.map(({ name }) => name);
  throw new InputError(
    [...strays].slice(0, mostReportedValues).map(([cell, { line, rows }]) => {
      const where = rows > 1 ? `, here and in ${count(rows - 1, 'more row')},` : '';
      const remedy = meansNoValue(cell)
        ? `If it means that there is none, set data.relabel: { ${scalarText(cell)}: "" }. If it is one, add it to labels.`
        : `${suggest(cell, names, 'labels')} Correct the cell, add it to labels, or map it with data.relabel.`;
      return error(
        wholeLine(dataset.file, line),
        `The gold value ${quote(cell)}${where} is not a label. ${remedy}`,
        { code: 'strayGold', value: cell, labels: names },
      );
    }),
  );
}
