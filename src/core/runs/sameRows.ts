import { groupBy } from '../counting';
import { cellHash } from '../data/cellHash';
import { contentColumns, type Row } from '../data/dataset';
import { labelMatcher } from '../data/labels';
import { holdsLabels, isNamedLikePrediction } from '../data/sideColumns';
import { lookOf } from '../data/textColumns';
import { findName, fold } from '../names';
import type { RunHeader } from './run';

// Which row of one run is which of another. A row is known by its cells before cleaning, and by `data.id` where that
// is set. Its gold, a column of predictions and a column that only one run has play no part.

type Header = Pick<RunHeader, 'columns' | 'textColumns' | 'settings' | 'labels' | 'counts'>;

interface ColumnHashes {
  /** `text` is what a model reads, or prose. `other` is the rest of what describes a row. */
  role: 'text' | 'other' | 'none';
  /** It is among the run's text columns. */
  isText: boolean;
  /** It has the most text. */
  isMain: boolean;
  /** A hash for each row, as the cell was saved. The first release did not keep that for a cell that it cleaned. */
  saved?: Float64Array;
  /** Only for a column that was cleaned. */
  cleaned?: Float64Array;
}

/** All that pairing needs of a run's rows, in their order. Plain data, and small enough to cross from a worker. */
export interface RowIdentities {
  ids: string[];
  indices: number[];
  /** By folded name. */
  columns: Map<string, ColumnHashes>;
  idColumn?: string;
  cleaning: string;
  /** Equal for two readings of a file that has kept its length. */
  fileShape: string;
}

export const fileShapeOf = (file: string, rows: number): string => JSON.stringify([file, rows]);

export function identitiesOf(header: Header, rows: readonly Row[]): RowIdentities {
  const { columns, textColumns, settings, labels, counts } = header;
  const { data, model } = settings;
  const content = contentColumns({
    columns,
    gold: [...data.label, model.column ?? ''].map((name) => findName(columns, name)),
  });
  const isRead = (column: number) =>
    textColumns.includes(column) && (data.text !== undefined || model.column === undefined);
  const match = labelMatcher(labels);
  const holdsPredictions = (column: number) =>
    isNamedLikePrediction(columns[column]!) || holdsLabels(rows, column, (cell) => match(cell) !== undefined);
  const roleOf = (column: number): ColumnHashes['role'] => {
    if (!content.includes(column) || (!isRead(column) && holdsPredictions(column))) return 'none';
    return isRead(column) || lookOf(rows, columns, column).isProse ? 'text' : 'other';
  };
  const roles = columns.map((_, column) => roleOf(column));
  const weightOf = (column: number) => {
    const { length, isIdentifier } = lookOf(rows, columns, column);
    return isIdentifier ? 0 : length;
  };
  const [main] = content
    .filter((column) => roles[column] !== 'none')
    .sort((a, b) => weightOf(b) - weightOf(a));
  const hashes = (of: (row: Row) => number) => Float64Array.from(rows, of);
  const identityOf = (column: number): ColumnHashes => {
    const identity = { role: roles[column]!, isText: textColumns.includes(column), isMain: column === main };
    if (identity.role === 'none') return identity;
    const own = hashes(({ cells }) => cellHash(cells[column]!));
    const place = data.clean?.length ? textColumns.indexOf(column) : -1;
    if (place < 0) return { ...identity, saved: own };
    return {
      ...identity,
      cleaned: own,
      saved: rows[0]?.savedHashes && hashes((row) => row.savedHashes![place]!),
    };
  };
  return {
    ids: rows.map(({ id }) => id),
    indices: rows.map(({ index }) => index),
    columns: new Map(columns.map((name, column) => [fold(name), identityOf(column)])),
    idColumn: data.id === undefined ? undefined : fold(data.id),
    cleaning: (data.clean ?? []).toSorted().join(),
    fileShape: fileShapeOf(data.file, counts.read),
  };
}

interface SharedColumn {
  hashes: Float64Array[];
  isMain: boolean;
  isProse: boolean;
  isText: boolean;
}

/** The columns that describe a row in both runs. Main columns that each have a name of their own are one, renamed. */
function sharedColumns(first: RowIdentities, second: RowIdentities): SharedColumn[] {
  const ownMain = (one: RowIdentities, other: RowIdentities) =>
    [...one.columns].find(([name, { isMain }]) => isMain && !other.columns.has(name))?.[1];
  const pairs = [...first.columns].map(([name, a]) => [a, second.columns.get(name)]);
  return [...pairs, [ownMain(first, second), ownMain(second, first)]].flatMap(([a, b]) => {
    if (!a || !b || a.role === 'none' || b.role === 'none') return [];
    const [before, after] =
      a.saved && b.saved
        ? [a.saved, b.saved]
        : first.cleaning === second.cleaning
          ? [a.cleaned, b.cleaned]
          : [];
    if (!before || !after) return [];
    const isProse = a.role === 'text' || b.role === 'text';
    return { hashes: [before, after], isMain: a.isMain || b.isMain, isProse, isText: a.isText || b.isText };
  });
}

/** Whether the runs have a text that shows a row to be the same. Without one, only its id or its place does. */
export function sharesText(first: RowIdentities, second: RowIdentities): boolean {
  const id = first.columns.get(first.idColumn ?? '');
  return sharedColumns(first, second).some(
    ({ hashes, isMain, isProse }) => (isMain || isProse) && hashes[0] !== id?.saved,
  );
}

/** For each row of `second`, the place of the same row in `first`, or -1. */
export function sameRows(first: RowIdentities, second: RowIdentities): number[] {
  const hasIds = first.idColumn !== undefined && first.idColumn === second.idColumn;
  const sides = [first, second];
  const shared = sharedColumns(first, second);
  const keyOf = (columns: SharedColumn[]) => (side: number, row: number) =>
    columns.map(({ hashes }) => hashes[side]![row]).join();
  // With an id, a row stays itself while its text does.
  const cellsOf = keyOf(hasIds ? shared.filter(({ isProse, isMain }) => isProse || isMain) : shared);
  const idOf = (side: number, row: number) => sides[side]!.ids[row]!;
  const indexOf = (side: number, row: number) => String(sides[side]!.indices[row]);
  // A note or a date may have been edited beside the text.
  const texts = shared.filter(({ isText }) => isText);
  const hasAllTexts =
    texts.length > 0 &&
    sides.every(
      ({ columns }) =>
        [...columns.values()].filter(({ isText, role }) => isText && role !== 'none').length <= texts.length,
    );
  const byText = hasAllTexts && texts.some(({ isMain, isProse }) => isMain || isProse) ? [keyOf(texts)] : [];
  if (hasIds)
    return pairedBy(
      sides,
      [cellsOf, ...byText].map((key) => (side, row) => `${idOf(side, row)}\n${key(side, row)}`),
    );

  if (sides.every(({ columns }) => [...columns.values()].every(({ role }) => role === 'none')))
    return pairedBy(sides, first.fileShape === second.fileShape ? [indexOf] : []);
  // Copies pair with the one in the same place if there is one, and otherwise in the file's order.
  const byCells = [(side: number, row: number) => `${indexOf(side, row)}\n${cellsOf(side, row)}`, cellsOf];
  // Without `data.id`, an id is a hash of the row's cells, which still holds where its column has another name.
  const byId = sides.every(({ idColumn }) => idColumn === undefined) ? [idOf] : [];
  return pairedBy(sides, [...(shared.some(({ isMain }) => isMain) ? byCells : []), ...byId, ...byText]);
}

/** Each key in turn pairs the rows that are still alone. */
function pairedBy(sides: RowIdentities[], keys: ((side: number, row: number) => string)[]): number[] {
  const places = sides[1]!.ids.map(() => -1);
  let [earlier, later] = sides.map(({ indices }) =>
    [...indices.keys()].sort((a, b) => indices[a]! - indices[b]!),
  ) as [number[], number[]];
  for (const keyOf of keys) {
    if (earlier.length === 0 || later.length === 0) break;
    const waiting = groupBy(earlier.toReversed(), (row) => keyOf(0, row));
    for (const row of later) places[row] = waiting.get(keyOf(1, row))?.pop() ?? -1;
    const taken = new Set(places);
    [earlier, later] = [earlier.filter((row) => !taken.has(row)), later.filter((row) => places[row]! < 0)];
  }
  return places;
}

/** For each run, a name for each of its rows, which is the same in every run that has that row. */
export function commonIds(runs: RowIdentities[]): string[][] {
  const all: string[][] = [];
  for (const [number, run] of runs.entries()) {
    const names = new Array<string | undefined>(run.ids.length).fill(undefined);
    for (let earlier = 0; earlier < number && names.includes(undefined); earlier++) {
      const taken = new Set(names);
      sameRows(runs[earlier]!, run).forEach((place, row) => {
        if (!taken.has(all[earlier]![place])) names[row] ??= all[earlier]![place];
      });
    }
    all.push(names.map((name, row) => name ?? `${number} ${row}`));
  }
  return all;
}
