import type { Row } from '../data/dataset';
import { hash } from '../data/hash';
import { copyKeyOf } from '../data/text';
import type { Bound } from '../plans/bind';
import { fittedRows } from '../plans/otherData';
import { judgeRun } from '../runs/judge';
import type { Run } from '../runs/run';
import type { ReadSettings } from '../settings/read';

// The labelled rows whose errors correct a file's shares. A classifier flatters itself on rows that it was fitted on.

export interface GoldSample {
  /** `predicted` is null for a row without an answer. Rows with one `group` are not independent. */
  rows: [gold: string, predicted: string | null, group: number][];
  /** For each row that anything was fitted on, a hash of its text, and its gold. */
  fitted: [text: string, gold: string][];
}

export const textHashOf = (row: Row, textColumns: number[]): string =>
  hash(copyKeyOf(row, textColumns)).slice(0, 12);

export function fittedGoldOf(own: Bound, read: ReadSettings): GoldSample['fitted'] {
  const all = fittedRows(own, read).flatMap(({ rows, textColumns }) =>
    rows.map((row): [string, [string, string]] => {
      const text = textHashOf(row, textColumns);
      // One row can be both an example and a lesson.
      return [`${text} ${row.index}`, [text, row.gold]];
    }),
  );
  return [...new Map(all).values()].sort();
}

/** A row that failed says nothing about the model's mistakes. */
export function goldSampleOf(runs: readonly Run[], fitted: GoldSample['fitted']): GoldSample {
  const texts = new Set(fitted.map(([text]) => text));
  const rows = runs.flatMap((run) => {
    const { textColumns, split, settings } = run.header;
    // Copies of a text were drawn one by one, unless a split took them together.
    const areGrouped = split !== undefined || settings.data.group !== undefined;
    return judgeRun(run)
      .filter(({ row, outcome }) => outcome !== 'failed' && !texts.has(textHashOf(row, textColumns)))
      .sort((a, b) => a.row.index - b.row.index)
      .map(({ gold, predicted, guess, group, row }): GoldSample['rows'][number] => [
        gold,
        guess ?? predicted,
        areGrouped ? group : row.index,
      ]);
  });
  return { rows, fitted };
}
