import { classNamesOf, withClassAliases } from '../data/classNames';
import { openDataset, type Dataset, type PlaceOf } from '../data/dataset';
import type { Files } from '../data/files';
import {
  labelMatcher,
  labelsFromGold,
  mostLabels,
  relabeller,
  resolveLabels,
  statedLabels,
  type Label,
} from '../data/labels';
import { memory } from '../data/remembered';
import type { KeepsJson } from '../data/table';
import { inputError, type Diagnostic } from '../diagnostics';
import { count } from '../format';
import { quoteAll } from '../names';
import type { ReadSettings } from '../settings/read';
import type { DatasetSettings } from '../settings/datasetSchema';
import type { LabelSetting } from '../settings/schema';
import { oneHotPlaces } from './bits';
import { doubtsAboutGold } from './doubtfulGold';
import { refuseOtherLists } from './goldShape';
import { refuseUnlabelled } from './noGoldYet';
import { refuseIgnoredGold, refuseRejectedGold, type DatasetRole } from './reviews';
import { isStatedValue, votesIn, type Votes } from './votes';

// From a dataset's settings to its rows: `where`, `relabel`, the raters' vote, `split`, `limit`.

export interface Opened {
  /** With an absolute path. */
  settings: DatasetSettings;
  dataset: Dataset;
  votesOf: Votes;
  /** Set if `votesOf` reads the cells in another way than as raters' votes, to keep its results apart. */
  kind?: string;
  /** The labels that the settings give, if they give any. */
  known: Label[];
  placeOf: PlaceOf;
}

export async function openLabelled(
  given: DatasetSettings & KeepsJson,
  placeOf: PlaceOf,
  files: Files,
  { needsGold = true, labels = [] }: { needsGold?: boolean; labels?: LabelSetting[] } = {},
): Promise<Opened> {
  const place = placeOf('file');
  const settings = { ...given, file: files.resolve(given.file, place?.file) };
  const table = await files.readTable(settings, place);
  if (needsGold && labels.length && table.records.length)
    refuseUnlabelled(table, settings, labels, placeOf('label', 0));
  const dataset = openDataset(table, settings, placeOf, needsGold);
  const known = statedLabels(labels);
  return { settings, dataset, votesOf: votesIn(dataset, settings.relabel, known), known, placeOf };
}

/** The prompt's datasets with absolute paths, unopened. */
export function datasetsIn({ settings, placeOf }: ReadSettings, files: Files): DatasetSettings[] {
  return settings.data.map((data, i) => ({
    ...data,
    file: files.resolve(data.file, placeOf('data', i, 'file')?.file),
  }));
}

const [checkedLists, checkedReviews, doubts] = [memory(), memory(), memory()];

/** Throws if the gold cells are not one label each, or the votes of raters. */
export function checkGoldLists({ dataset, settings, known }: Opened): void {
  if (oneHotPlaces(dataset, known, settings.relabel)) return;
  checkedLists(dataset.rows, [dataset.gold, settings.relabel, known], () => {
    refuseOtherLists(dataset, isStatedValue(settings.relabel, known), relabeller(settings.relabel));
  });
}

/** Throws if rows whose label was turned down are still among the dataset's. */
export function checkReviews({ dataset, settings, known }: Opened, role: DatasetRole = 'data'): void {
  checkedReviews(dataset.rows, [dataset.gold, settings.where, settings.relabel, known], () => {
    refuseIgnoredGold(dataset, isStatedValue(settings.relabel, known), role);
    refuseRejectedGold(dataset, settings, role);
  });
}

/** About labels that were taken from the gold column, and probably are none. */
export function doubtsAbout(
  { dataset, settings, votesOf, known, kind }: Opened,
  labels: Label[],
): Diagnostic[] {
  if (known.length) return [];
  const names = labels.map(({ name }) => name);
  return doubts(dataset.rows, [dataset.gold, settings.relabel, kind], () =>
    doubtsAboutGold(dataset, votesOf, names, settings.relabel),
  );
}

const foundLabels = memory();

/** What gives the labels: a prompt's settings, or one field's. */
export interface LabelSource extends Pick<ReadSettings, 'placeOf'> {
  settings: { labels?: LabelSetting[] };
}

export function labelsFor(opened: Opened, read: LabelSource): Label[] {
  const { dataset, votesOf } = opened;
  const labels = namedLabels(opened, read);
  const names = classNamesOf(dataset.table, dataset.gold);
  if (!names) return labels;
  const match = labelMatcher(labels);
  const labelOf = (cell: string) => match(votesOf({ cells: dataset.columns.map(() => cell) })[0] ?? '');
  return withClassAliases(labels, names, labelOf);
}

function namedLabels({ settings, dataset, votesOf, placeOf, kind }: Opened, read: LabelSource): Label[] {
  if (read.settings.labels) return resolveLabels(read.settings.labels, (i) => read.placeOf('labels', i));
  const names = foundLabels(dataset.rows, [dataset.gold, settings.relabel, kind], () =>
    labelsFromGold(dataset.rows.flatMap(votesOf)),
  );
  if (names.length > mostLabels) {
    throw inputError(
      placeOf('label'),
      `The column ${quoteGoldColumns(dataset)} has ${count(names.length)} distinct values, and there can be at most 1,000 labels. Is it the gold column?`,
    );
  }
  return resolveLabels(
    names.map((name) => ({ name, answer: name })),
    () => placeOf('label'),
  );
}

export function quoteGoldColumns({ gold, columns }: Dataset): string {
  return quoteAll(gold.map((column) => columns[column]!));
}
