import { openDataset, type Dataset, type LabelledRow, type PlaceOf, type Row } from '../data/dataset';
import { labelRows, votesIn, type Gold, type Votes } from '../data/gold';
import { labelsFromGold, mostLabels, resolveLabels, type Label } from '../data/labels';
import { memory } from '../data/remembered';
import { splitRows, stratifiedSample } from '../data/sample';
import { cleanRows } from '../data/text';
import { inputError } from '../diagnostics';
import { count } from '../format';
import { quoteAll } from '../names';
import type { RowCounts } from '../results/run';
import type { ReadSettings } from '../settings/read';
import type { DatasetSettings } from '../settings/schema';
import type { Files } from './ports';

// From a dataset's settings to its rows: `where`, `relabel`, the raters' vote, `split`, `limit`.

export interface Opened {
  /** With an absolute path. */
  settings: DatasetSettings;
  dataset: Dataset;
  votesOf: Votes;
  placeOf: PlaceOf;
}

export async function open(
  given: DatasetSettings,
  placeOf: PlaceOf,
  files: Files,
  { needsGold = true, known = [] }: { needsGold?: boolean; known?: string[] } = {},
): Promise<Opened> {
  const place = placeOf('file');
  const settings = { ...given, file: files.resolve(given.file, place?.file) };
  const dataset = openDataset(await files.readTable(settings, place), settings, placeOf, needsGold);
  return { settings, dataset, votesOf: votesIn(dataset, settings.relabel, known), placeOf };
}

const foundLabels = memory();

export function labelsFor({ settings, dataset, votesOf, placeOf }: Opened, read: ReadSettings): Label[] {
  if (read.settings.labels) return resolveLabels(read.settings.labels, (i) => read.placeOf('labels', i));
  const names = foundLabels(dataset.rows, [dataset.gold, settings.relabel], () =>
    labelsFromGold(dataset.rows.flatMap(votesOf)),
  );
  if (names.length > mostLabels) {
    throw inputError(
      placeOf('label'),
      `The column ${goldNames(dataset)} has ${count(names.length)} distinct values, and there can be at most 1,000 labels. Is it the gold column?`,
    );
  }
  return resolveLabels(
    names.map((name) => ({ name, answer: name })),
    () => placeOf('label'),
  );
}

export function goldNames({ gold, columns }: Dataset): string {
  return quoteAll(gold.map((column) => columns[column]!));
}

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
  const cleaned = cleanRows(dataset.rows, textColumns, settings.clean, comparedWith?.clean);
  const gold = labelRows({ ...dataset, rows: cleaned }, votesOf, labels);
  const parts = settings.split
    ? splitRows(gold.labelled, settings.split, textColumns)
    : { test: gold.labelled };
  return { ...gold, ...parts, cleaned };
}

/** The rows to evaluate, and where all the others went. */
export function selectRows({ settings, dataset }: Opened, prepared: Prepared) {
  const rows = stratifiedSample(prepared.test, settings.limit);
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
