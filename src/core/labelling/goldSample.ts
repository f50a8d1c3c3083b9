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
  /** A hash of each text that anything was fitted on. */
  fittedTexts: string[];
}

export const textHashOf = (row: Row, textColumns: number[]): string =>
  hash(copyKeyOf(row, textColumns)).slice(0, 12);

export function fittedTextsOf(own: Bound, read: ReadSettings): string[] {
  const all = fittedRows(own, read).flatMap(({ rows, textColumns }) =>
    rows.map((row) => textHashOf(row, textColumns)),
  );
  return [...new Set(all)].sort();
}

export function goldSampleOf(runs: readonly Run[], fittedTexts: string[]): GoldSample {
  const fitted = new Set(fittedTexts);
  const rows = runs.flatMap((run) => {
    const { textColumns, split, settings } = run.header;
    // Copies of a text were drawn one by one, unless a split took them together.
    const areGrouped = split !== undefined || settings.data.group !== undefined;
    return judgeRun(run)
      .filter(({ row }) => fitted.size === 0 || !fitted.has(textHashOf(row, textColumns)))
      .sort((a, b) => a.row.index - b.row.index)
      .map(({ gold, predicted, guess, group, row }): GoldSample['rows'][number] => [
        gold,
        guess ?? predicted,
        areGrouped ? group : row.index,
      ]);
  });
  return { rows, fittedTexts };
}
