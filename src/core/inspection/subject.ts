import { requireComputed } from '../data/dataset';
import type { Files } from '../data/files';
import { ranked } from '../data/order';
import { sheetOfRecords, type Sheet } from '../data/table';
import { inputError } from '../diagnostics';
import { baseName, count } from '../format';
import { openLabelled } from '../gold/opened';
import { readPrompt } from '../plans/plan';
import { textOverride, type Override } from '../settings/overrides';
import { readSettings } from '../settings/read';
import { mapOf } from '../settings/tree';

/** A dataset, or with `text` a prompt, which stands for its dataset. */
export interface Subject {
  file: string;
  text?: string;
  overrides: Override[];
}

/** With `checksGold`, a gold column that a setting names must be there. */
export async function openSubject(
  { file, text, overrides }: Subject,
  files: Files,
  { checksGold = false, keepsJson = false } = {},
) {
  const read =
    text === undefined
      ? readSettings(mapOf([]), [textOverride('data', file), ...overrides])
      : readPrompt({ file, text, overrides }).read;
  const needsGold = checksGold && read.isGiven('data', 0, 'label');
  const placeOf = (...path: PropertyKey[]) => read.placeOf('data', 0, ...path);
  return {
    opened: await openLabelled(
      { ...read.settings.data[0]!, ...(keepsJson && { keepsJson }) },
      placeOf,
      files,
      {
        needsGold,
      },
    ),
    read,
  };
}

/**
 * A seeded sample of the rows that pass `where`, as they were saved, with an empty gold column if there is none.
 * They come in the order drawn, so the part that has been labelled is a fair sample too.
 */
export async function drawSample(
  subject: Subject,
  size: number,
  seed: number,
  files: Files,
): Promise<Sheet & { source: string }> {
  const { dataset, settings } = (await openSubject(subject, files, { keepsJson: true })).opened;
  const { file, columns, records } = dataset.table;
  if (size > dataset.rows.length)
    throw inputError(
      undefined,
      `${baseName(file)} has only ${count(dataset.rows.length, 'row')} to draw from. Ask for fewer.`,
    );
  // Every column is written out again.
  requireComputed(dataset, [...columns.keys()]);
  const added = dataset.gold.length ? [] : settings.label;
  const drawn = ranked(dataset.rows, seed).slice(0, size);
  const sheet = sheetOfRecords(
    dataset.table,
    drawn.map(({ index }) => records[index]!),
  );
  const rows = sheet.rows.map((cells) => [...cells, ...added.map(() => '')]);
  return { ...sheet, source: file, columns: [...columns, ...added], rows };
}
