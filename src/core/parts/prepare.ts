import type { LabelledRow, Row } from '../data/dataset';
import { withDrawKeys } from '../data/sideColumns';
import { cleanRows } from '../data/text';
import type { Gold } from '../gold/majority';
import type { Opened } from '../gold/opened';
import type { DatasetSettings } from '../settings/datasetSchema';
import { taskFor } from '../tasks/kinds/taskFor';
import type { TaskShape } from '../tasks/task';
import { limitRows } from './limit';
import { splitRows, type Part } from './split';

// From a dataset's rows to those that are evaluated: cleaning, gold, `split` and `limit`.

/** A part that can be evaluated. */
export type JudgedPart = Exclude<Part, 'train'>;

export interface Prepared extends Gold {
  /** How gold was understood, where that could be doubted. */
  reading?: string;
  /** All that pass `where`, with gold or without. */
  cleaned: Row[];
  /** Before the limit. Every labelled row, if there is no split. */
  evaluated: LabelledRow[];
  /** The part that those are. */
  split?: JudgedPart;
  /** The test part beside the dev part, or the reverse. */
  otherPart?: LabelledRow[];
  training?: LabelledRow[];
}

/** Where the file's rows went. What these leave over was left out by the limit. */
export interface RowCounts {
  read: number;
  filteredOut: number;
  /** Further raters of an item. Absent if there are none. */
  merged?: number;
  tied: number;
  withoutGold: number;
  training: number;
  /** Absent unless the split has both a dev and a test part. */
  otherPart?: number;
  /** To be evaluated. */
  planned: number;
}

export function prepare(
  { settings, dataset, votesOf }: Opened,
  shape: TaskShape,
  textColumns: number[],
  /** The datasets among whose rows copies are looked for. */
  comparedWith: (DatasetSettings | undefined)[] = [],
): Prepared {
  const rows = settings.id === undefined ? withDrawKeys(dataset, shape.labels) : dataset.rows;
  const elsewhere = [...new Set(comparedWith.flatMap((other) => other?.clean ?? []))];
  const cleaned = cleanRows(rows, textColumns, settings.clean, elsewhere);
  const gold = taskFor(shape).goldOf({ ...dataset, rows: cleaned }, votesOf);
  if (!settings.split) return { ...gold, cleaned, evaluated: gold.labelled };
  const { train: training, dev, test } = splitRows(dataset, gold.labelled, settings.split);
  return dev
    ? { ...gold, cleaned, training, split: 'dev', evaluated: dev, otherPart: test }
    : { ...gold, cleaned, training, split: 'test', evaluated: test ?? [] };
}

/** Undefined if there is no test part. */
export function onTestPart(prepared: Prepared): Prepared | undefined {
  const { split, evaluated, otherPart } = prepared;
  if (split === 'test') return prepared;
  return otherPart && { ...prepared, split: 'test', evaluated: otherPart, otherPart: evaluated };
}

/** The rows to evaluate, and where all the others went. */
export function selectRows({ settings, dataset }: Opened, prepared: Prepared) {
  const rows = limitRows(prepared.evaluated, settings.limit);
  const read = dataset.table.records.length;
  const counts: RowCounts = {
    read,
    filteredOut: read - dataset.rows.length,
    ...(prepared.merged > 0 && { merged: prepared.merged }),
    tied: prepared.tied.length,
    withoutGold: prepared.withoutGold,
    training: prepared.training?.length ?? 0,
    ...(prepared.otherPart && { otherPart: prepared.otherPart.length }),
    planned: rows.length,
  };
  return { rows, counts };
}
