import { fold } from '../names';
import { contentColumns, contentIds, type Dataset, type Row } from './dataset';
import { labelMatcher, type Label } from './labels';
import { memory } from './remembered';
import { lookOf } from './textColumns';

// Columns that people and programs write beside a row, and that are no part of what it says.

const predictionName =
  /^(predicted|prediction|confidence|conf|failure|probability|prob|score|why|reason|reasoning|rationale|explanation)(_\d+)?$/;
const noteName = /(?:^|[ _.-])(?:notes?|comments?|remarks?|todo|checked|reviewed|reviewer)(?:$|[ _.-])/;
// Whatever its name, a column that is this empty holds remarks.
const mostFilled = 0.2;
const rowsLookedAt = 1000;

export const isNamedLikePrediction = (name: string): boolean => predictionName.test(fold(name));

export const isNamedLikeNote = (name: string): boolean => noteName.test(fold(name));

export function holdsLabels(
  rows: readonly Pick<Row, 'cells'>[],
  column: number,
  isLabel: (cell: string) => boolean,
): boolean {
  const some = rows.slice(0, rowsLookedAt);
  return (
    some.filter(({ cells }) => cells[column]!.length < 200 && isLabel(cells[column]!)).length >
    some.length / 2
  );
}

const drawn = memory();

/**
 * Limits and examples are drawn by a hash of a row's cells. New predictions or notes must not draw other rows,
 * or a comparison would see only the rows that stayed the same. This depends on no prompt or model, so that all runs of
 * a study have the same rows.
 */
export function withDrawKeys(dataset: Dataset, labels: readonly Label[]): Row[] {
  const { rows, columns, gold, table } = dataset;
  const match = labelMatcher(labels);
  const golds = new Set(
    table.records.slice(0, rowsLookedAt).flatMap(({ cells }) => gold.map((column) => cells[column]!)),
  );
  const isLabel = (cell: string) => cell !== '' && (golds.has(cell) || match(cell) !== undefined);
  const content = contentColumns(dataset);
  const kept = new Set(content);
  for (const column of content.toReversed()) {
    const name = columns[column]!;
    const isSparse =
      table.records.filter(({ cells }) => cells[column]!.trim()).length < mostFilled * table.records.length;
    const isBeside =
      isSparse ||
      isNamedLikePrediction(name) ||
      isNamedLikeNote(name) ||
      holdsLabels(table.records, column, isLabel);
    // A column named "comment" may be the text itself.
    const hasOtherText = () =>
      [...kept].some((other) => other !== column && lookOf(table.records, columns, other).isProse);
    if (isBeside && hasOtherText()) kept.delete(column);
  }
  if (kept.size === content.length) return rows;
  return drawn(rows, [...kept], () => {
    const keyOf = contentIds({ ...dataset, columns: columns.map((name, i) => (kept.has(i) ? name : '')) });
    return rows.map((row) => ({ ...row, drawKey: keyOf(row.cells) }));
  });
}
