import { sum } from 'd3-array';
import { groupBy } from '../counting';
import { contentColumns, type Dataset, type LabelledRow, type Row } from '../data/dataset';
import { lotOf } from '../data/hash';
import { memory } from '../data/remembered';
import { holdsLabels, isNamedLikeNote, isNamedLikePrediction } from '../data/sideColumns';
import { whereIn } from '../data/table';
import { copyKeyOf } from '../data/text';
import { lookOf } from '../data/textColumns';
import { inputError, wholeLine } from '../diagnostics';
import { fold, quote } from '../names';
import type { DatasetSettings } from '../settings/datasetSchema';
import { groupKeyOf } from './groups';
// A row's part depends on that row alone, so no new row, corrected label or edit of the prompt moves it.

export type Part = 'train' | 'dev' | 'test';

type Split = NonNullable<DatasetSettings['split']>;

const partNames = new Map<string, Part>([
  ['train', 'train'],
  ['training', 'train'],
  ['dev', 'dev'],
  ['validation', 'dev'],
  ['valid', 'dev'],
  ['val', 'dev'],
  ['test', 'test'],
]);
const rowsLookedAt = 1000;
const [splits, lots, longestColumns] = [memory(), memory(), memory()];

/** Each part's rows, in their given order. A part that the split does not have is absent. */
export function splitRows(
  dataset: Dataset,
  rows: LabelledRow[],
  split: Split,
): { train: LabelledRow[]; dev?: LabelledRow[]; test?: LabelledRow[] } {
  const { text, groupColumn, splitColumn } = dataset;
  return splits(rows, [split, text, groupColumn], () => {
    const partOf =
      splitColumn === undefined ? partByLot(dataset, split) : partInColumn(dataset, rows, splitColumn);
    const parts = groupBy(rows, partOf);
    const part = (name: 'dev' | 'test') => parts.get(name) ?? (split[name] === undefined ? undefined : []);
    return { train: parts.get('train') ?? [], dev: part('dev'), test: part('test') };
  });
}

/** For rows without gold, whose cell in the split's column may be blank. */
export function rowsInPart(dataset: Dataset, rows: Row[], split: Split, part: Part): Row[] {
  const { table, splitColumn } = dataset;
  const partOf =
    splitColumn === undefined
      ? partByLot(dataset, split)
      : ({ index }: Row) => partNames.get(fold(table.records[index]!.cells[splitColumn]!));
  return rows.filter((row) => partOf(row) === part);
}

/** The test part is at one end of the lots and the dev part at the other, so changing one's share moves no row of the other. */
function partByLot(dataset: Dataset, { dev = 0, test = 0, seed }: Split): (row: Row) => Part {
  const { table, gold, text, groupColumn } = dataset;
  const drawn = lots(table, [seed, gold, text, groupColumn], () =>
    new Float64Array(table.records.length).fill(-1),
  );
  return ({ index }) => {
    if (drawn[index]! < 0) drawn[index] = lotOf('split', seed, splitKeyOf(dataset, index));
    return drawn[index]! < test ? 'test' : drawn[index]! >= 1 - dev ? 'dev' : 'train';
  };
}

/** Of the cells as they were saved, so that `data.clean` plays no part. */
function splitKeyOf(dataset: Dataset, index: number): string {
  const { table, text, groupColumn } = dataset;
  const record = table.records[index]!;
  const group = groupKeyOf(record, groupColumn);
  if (group !== undefined) return group;
  if (text) return copyKeyOf(record, text);
  const column = columnsByLength(dataset).find((one) => /\S/.test(record.cells[one]!));
  return column === undefined ? String(index) : copyKeyOf(record, [column]);
}

/** The most text first. Notes and ids come late, since they get added to a file that is in use. */
function columnsByLength(dataset: Dataset): number[] {
  const { table, columns, gold } = dataset;
  const { records } = table;
  return longestColumns(table, gold, () => {
    const ranks = contentColumns(dataset).flatMap((column) => {
      const { isProse, isIdentifier } = lookOf(records, columns, column);
      const isBeside = isNamedLikePrediction(columns[column]!) || isNamedLikeNote(columns[column]!);
      // Splitting by a language or a prediction would put all of one kind of row into one part.
      if (!isProse && (isBeside || isCategory(dataset, column))) return [];
      const tier = isProse ? Number(isBeside) : isIdentifier ? 3 : 2;
      return { column, tier, length: sum(records, ({ cells }) => cells[column]!.length) };
    });
    return ranks.sort((a, b) => a.tier - b.tier || b.length - a.length).map(({ column }) => column);
  });
}

/** It has a few words that repeat, or gold's values. */
function isCategory({ table, columns, gold }: Dataset, column: number): boolean {
  const some = table.records.slice(0, rowsLookedAt);
  const values = new Set(some.map(({ cells }) => cells[column]!));
  const golds = new Set(some.flatMap(({ cells }) => gold.map((one) => cells[one]!)));
  const areFewWords =
    values.size <= Math.min(20, some.length / 4) && [...values].every((value) => !value.includes(' '));
  return (
    fold(columns[column]!) !== 'text' && (areFewWords || holdsLabels(some, column, (cell) => golds.has(cell)))
  );
}

function partInColumn(
  { table, file, columns, groupColumn }: Dataset,
  rows: Row[],
  column: number,
): (row: Row) => Part {
  const cellOf = ({ index }: Row) => table.records[index]!.cells[column]!.trim();
  const partOf = (row: Row) => partNames.get(fold(cellOf(row)));
  const firstOfGroup = new Map<string, Row>();
  for (const row of rows) {
    if (!partOf(row))
      throw inputError(
        wholeLine(file, row.line),
        `The column ${quote(columns[column]!)} ${cellOf(row) ? `says ${quote(cellOf(row))}` : 'is blank'} in this row, and data.split needs train, dev or test. Correct the cell, or leave such rows out with data.where.`,
      );
    const group = groupKeyOf(table.records[row.index]!, groupColumn);
    if (group === undefined) continue;
    const first = firstOfGroup.get(group) ?? firstOfGroup.set(group, row).get(group)!;
    if (partOf(first) !== partOf(row))
      throw inputError(
        wholeLine(file, row.line),
        `This row is in the ${partOf(row)!} part, and another of the group ${quote(row.cells[groupColumn!]!)}, on ${whereIn(file, first.line)}, is in the ${partOf(first)!} part. A group must stay in one part. Correct the column ${quote(columns[column]!)}, or give data.split shares in its place.`,
      );
  }
  return (row) => partOf(row)!;
}
