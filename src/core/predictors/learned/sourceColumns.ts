import { holdsGold, type LabelledRow, type Layout } from '../../data/dataset';
import { inputError, type Place } from '../../diagnostics';
import type { Pool } from '../../examples/examples';
import { baseName } from '../../format';
import { quote } from '../../names';
import { columnFor } from '../../prompt/variables';
import type { PredictorInput } from '../predictor';

// Training rows can come from a file with other columns than the evaluated one.

/** For each of the `columns` that the model reads of an evaluated row, the column that holds the same in a training row. */
export function sourceColumns(
  { layout, bound, lessons }: Pick<PredictorInput, 'layout' | 'bound'> & { lessons: Pool },
  columns: number[],
  place: Place | undefined,
): Map<number, number> {
  const other = lessons.layout;
  const sourceOf = (column: number) => {
    const variables = [...layout.inputs]
      .filter(([, input]) => input === column)
      .map(([variable]) => variable);
    const named = [...variables, layout.columns[column]!]
      .map((name) => columnFor(other, name))
      .find((found) => found >= 0 && !holdsGold(other, found));
    const isPaired = bound.textColumns.length === lessons.textColumns.length;
    const source = named ?? (isPaired ? lessons.textColumns[bound.textColumns.indexOf(column)] : undefined);
    if (source !== undefined) return source;
    throw inputError(
      place,
      `${baseName(other.file)} has no column ${quote(layout.columns[column]!)}, which the model reads of each row. Add it, or name it with inputs under learn.from.`,
    );
  };
  return new Map(columns.map((column) => [column, sourceOf(column)]));
}

/** The rows with their cells where the evaluated rows have theirs. */
export function inLayout(rows: LabelledRow[], layout: Layout, sources: Map<number, number>): LabelledRow[] {
  return rows.map((row) => ({
    ...row,
    textKey: undefined,
    cells: layout.columns.map((_, column) => row.cells[sources.get(column) ?? -1] ?? ''),
  }));
}
