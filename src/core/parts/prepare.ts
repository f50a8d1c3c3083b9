import type { LabelledRow, Row } from '../data/dataset';
import type { Label } from '../data/labels';
import { cleanRows } from '../data/text';
import type { Opened } from '../gold/opened';
import { labelRows, type Gold } from '../gold/votes';
import type { RowCounts } from '../runs/run';
import type { DatasetSettings } from '../settings/schema';
import { withDrawKeys } from './drawKeys';
import { limitRows, splitRows } from './limit';

export interface Prepared extends Gold {
  /** All that pass `where`, with gold or without. */
  cleaned: Row[];
  /** Every labelled row, if there is no split. */
  test: LabelledRow[];
  training?: LabelledRow[];
}

export function prepare(
  { settings, dataset, votesOf }: Opened,
  labels: Label[],
  textColumns: number[],
  comparedWith?: DatasetSettings,
): Prepared {
  const rows = settings.id === undefined ? withDrawKeys(dataset, labels) : dataset.rows;
  const cleaned = cleanRows(rows, textColumns, settings.clean, comparedWith?.clean);
  const gold = labelRows({ ...dataset, rows: cleaned }, votesOf, labels);
  const parts = settings.split
    ? splitRows(gold.labelled, settings.split, textColumns)
    : { test: gold.labelled };
  return { ...gold, ...parts, cleaned };
}

/** The rows to evaluate, and where all the others went. */
export function selectRows({ settings, dataset }: Opened, prepared: Prepared) {
  const rows = limitRows(prepared.test, settings.limit);
  const read = dataset.table.records.length;
  const counts: RowCounts = {
    read,
    filteredOut: read - dataset.rows.length,
    tied: prepared.tied.length,
    withoutGold: prepared.withoutGold,
    training: prepared.training?.length ?? 0,
    planned: rows.length,
  };
  return { rows, counts };
}
