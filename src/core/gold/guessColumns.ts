import { max, sum } from 'd3-array';
import { commonest, tally } from '../counting';
import { contentColumns } from '../data/dataset';
import { mostLabels } from '../data/labels';
import type { Table } from '../data/table';
import { isReviewColumn, isStatusColumn, reviewedColumns } from './reviews';

export interface ColumnProfile {
  name: string;
  blank: number;
  distinct: number;
  /** Its first value. */
  firstValue: string;
  /** The mean number of letters in a cell that has a value. */
  letters: number;
}

const longestValue = 200;
const rowsForLetters = 1000;

export function profileColumns({ columns, records }: Table): ColumnProfile[] {
  return columns.map((name, column) => {
    const values = records.map(({ cells }) => cells[column]!.trim()).filter(Boolean);
    const some = values.slice(0, rowsForLetters).map((value) => value.slice(0, 1000));
    return {
      name,
      blank: records.length - values.length,
      distinct: new Set(values).size,
      firstValue: values[0]?.slice(0, longestValue) ?? '',
      letters: some.join('').replace(/\P{L}/gu, '').length / Math.max(1, some.length),
    };
  });
}

const goldName = /label|gold|categor|class|sentiment|intent|target|judg|topic|truth/i;
// A weaker sign, since it can also be a note on the row.
const annotationName = /^annotations?$/i;
export const mostGuessedLabels = 200;

export const isGoldName = (name: string): boolean => goldName.test(name) || annotationName.test(name);

/** The columns that look like gold, the likeliest first: few values that repeat, and best of all a name that says so. */
export function guessGold(table: Table, profiles: ColumnProfile[]): { columns: number[]; isSure: boolean } {
  const fitting = contentColumns({ ...table, gold: [] }).filter((column) => {
    const { name, distinct, blank } = profiles[column]!;
    const filled = table.records.length - blank;
    const isNamed = isGoldName(name);
    return (
      distinct > 1 &&
      distinct <= Math.min(mostGuessedLabels, filled / (isNamed ? 1 : 3)) &&
      !isStatusColumn(table, column)
    );
  });
  const named = (pattern: RegExp) => fitting.filter((column) => pattern.test(profiles[column]!.name));
  const isFew = (column: number) =>
    profiles[column]!.distinct > 1 && profiles[column]!.distinct <= mostLabels;
  const isProdigyAnswer = (column: number) => isReviewColumn('answer', profiles[column]!.firstValue);
  const classes = [...(table.classNames?.keys() ?? [])];
  const declared = [...new Set([...(table.likely?.gold ?? []), ...reviewedColumns(table)])].filter(isFew);
  const tiers = [
    declared,
    named(/^(label|gold)$/i),
    classes.filter(isFew),
    named(goldName),
    [...named(annotationName), ...named(/^answer$/i).filter(isProdigyAnswer)],
    fitting.toReversed(),
  ];
  return { columns: [...new Set(tiers.flat())], isSure: tiers.find(({ length }) => length)?.length === 1 };
}

/** Whether a column is gold by another name, or finer: it has few values, they repeat, and each goes with one label. */
export function givesGoldAway<R extends { cells: string[] }>(
  rows: readonly R[],
  column: number,
  goldOf: (row: R) => string,
): boolean {
  return labelsByValue(rows, column, goldOf) !== undefined;
}

// A blank cell, or a label that was corrected in gold alone, must not hide such a column.
// This is a share of the rows that always giving the commonest label would get wrong.
const mostExceptions = 0.1;

/** The label that goes with each of a column's values, if it `givesGoldAway`. */
export function labelsByValue<R extends { cells: string[] }>(
  rows: readonly R[],
  column: number,
  goldOf: (row: R) => string,
): Map<string, string> | undefined {
  const golds = new Map<string, string[]>();
  for (const row of rows) {
    const value = row.cells[column]!.trim().toLowerCase();
    if (value !== '') (golds.get(value) ?? golds.set(value, []).get(value)!).push(goldOf(row));
    if (golds.size > mostGuessedLabels) return undefined;
  }
  const labels = new Map([...golds].map(([value, all]) => [value, commonest(all)[0]!]));
  const agreeing = sum(golds, ([value, all]) => all.filter((gold) => gold === labels.get(value)).length);
  const filled = sum(golds.values(), ({ length }) => length);
  const distinct = new Set(labels.values()).size;
  const majority = max(tally([...golds.values()].flat()).values()) ?? 0;
  const isGold = filled >= rows.length / 2 && filled - agreeing <= mostExceptions * (filled - majority);
  return isGold && distinct > 1 && labels.size <= Math.min(3 * distinct, rows.length / 2)
    ? labels
    : undefined;
}

/** The columns that hold prose, or else the one with the most letters. */
export function guessText(table: Table, profiles: ColumnProfile[], gold: number[]): number[] {
  const declared = table.likely?.text.filter((column) => !gold.includes(column)) ?? [];
  const others = (declared.length ? declared : contentColumns({ ...table, gold })).filter(
    (column) =>
      !table.jsonColumns.includes(column) &&
      !isReviewColumn(profiles[column]!.name, profiles[column]!.firstValue) &&
      !(gold.length === 1 && givesGoldAway(table.records, column, ({ cells }) => cells[gold[0]!]!)),
  );
  const weightOf = (column: number) => profiles[column]!.letters * Math.log(1 + profiles[column]!.distinct);
  const [best] = others.toSorted((a, b) => weightOf(b) - weightOf(a));
  const isProse = (column: number) =>
    profiles[column]!.letters >= 20 && profiles[column]!.firstValue.includes(' ');
  const texts = others.filter((column) => column === best || isProse(column));
  // Argilla's export has each text twice, as `text` and `inputs.text`.
  return texts.filter(
    (column, i) =>
      !texts.slice(0, i).some((other) => table.records.every(({ cells }) => cells[other] === cells[column])),
  );
}
