import type { Table } from '../data/table';
import { diagnosticsIn } from '../diagnostics';
import { bitOf } from '../gold/bits';
import { needsMultiple } from '../gold/goldShape';
import type { ColumnProfile } from '../gold/guessColumns';
import { fold } from '../names';
import type { ValueTask } from '../settings/schema';

// What kind of task a dataset's gold is for.

const gradeName = /grade|score|rating|stars|relevance|level|severity|priority/i;
const mostGrades = 11;
const leastLabelColumns = 3;
// Under this share, cells such as "a, b" are more likely a few raters' doubts than the way the file works.
const leastShareWithSeveral = 0.02;
const leastShareInText = 0.8;
const rowsLookedAt = 1000;
const longestValue = 100;

const cellsOf = ({ records }: Table, column: number) =>
  records.slice(0, rowsLookedAt).map(({ cells }) => cells[column]!.trim());

/** Columns of zeros and ones, if there are enough for each to be a label. */
export function labelColumnsIn(table: Table, candidates: number[]): number[] {
  const areBits = (cells: string[]) =>
    cells.some(bitOf) && cells.every((cell) => cell === '' || bitOf(cell) !== undefined);
  const found = candidates.filter((column) => areBits(cellsOf(table, column)));
  return found.length < leastLabelColumns ? [] : found;
}

/** Whether its values are short and varied, and stand in the row's text. */
export function isExtracted(
  table: Table,
  column: number,
  { distinct }: ColumnProfile,
  texts: number[],
): boolean {
  const rows = table.records.slice(0, rowsLookedAt).filter(({ cells }) => cells[column]!.trim());
  const isInText = ({ cells }: (typeof rows)[number]) =>
    cells[column]!.length <= longestValue &&
    texts.some(
      (text) => text !== column && fold(cells[text]!).includes(fold(cells[column]!).replace(/\.0$/, '')),
    );
  return (
    distinct > Math.max(3, rows.length / 2) && rows.filter(isInText).length >= leastShareInText * rows.length
  );
}

/** Numbers in a column that is named like a grade. Other numbers may only stand for classes. */
export function areGrades(column: string, labels: string[]): boolean {
  return (
    gradeName.test(column) &&
    labels.length > 2 &&
    labels.length <= mostGrades &&
    labels.every((name) => Number.isFinite(Number(name)))
  );
}

/** The task that would get past this error of planning one label a row. */
export function taskThatSettles(thrown: unknown): ValueTask | undefined {
  const details = diagnosticsIn(thrown).map(({ detail }) => detail);
  const isSeveral = details.some((detail) =>
    detail?.code === 'doubtfulGold'
      ? detail.joinsLabels
      : JSON.stringify(detail) === JSON.stringify(needsMultiple),
  );
  return isSeveral ? 'multiple' : undefined;
}

export function hasSeveralOften(sizes: number[]): boolean {
  return sizes.filter((size) => size > 1).length >= Math.max(2, leastShareWithSeveral * sizes.length);
}
