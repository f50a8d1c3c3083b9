import { inputError, wholeLine, type Place } from '../diagnostics';
import { baseName } from '../format';
import { findName, fold, quote, suggest } from '../names';
import type { DatasetSettings } from '../settings/datasetSchema';
import type { Path } from '../settings/tree';
import { normalizeLineEnds } from '../source';
import { hash } from './hash';
import { needsDataSetting } from './neededSetting';
import { memory } from './remembered';
import { whereIn, type Table } from './table';
import { cellsWith } from './where';

export interface Row {
  id: string;
  /** Its place among the file's records, from 0. Lines cannot order them, since JSON may be all on one. */
  index: number;
  line: number;
  cells: string[];
  /** What it is drawn by, where that is not its id: see `withDrawKeys`. */
  drawKey?: string;
  /** Only where it does not follow from the cells: see `cleanRows`. */
  textKey?: string;
  /** For a row that was cleaned, a `cellHash` of each text column as it was saved. */
  savedHashes?: number[];
  /** For a row that is not cross-validated itself, the index of one in its group that is. */
  inFoldOf?: number;
}

export interface LabelledRow extends Row {
  gold: string;
}

/** What a dataset's settings make of its columns. Numbers are indices into `columns`. */
export interface Layout extends Pick<
  Table,
  'file' | 'columns' | 'derived' | 'uncomputed' | 'hasDecimalCommas' | 'classNames'
> {
  /** One for each rater. None in a file that is to be labelled. */
  gold: number[];
  /** What `data.label` names, whether or not the file has it. */
  goldNames: string[];
  relabel?: Record<string, string>;
  separator?: string;
  /** Template variable to column. */
  inputs: Map<string, number>;
  text?: number[];
  /** The columns that `data.item`, `data.group` and `data.split.column` name. */
  itemColumn?: number;
  groupColumn?: number;
  splitColumn?: number;
  /** Those that a template can loop over. */
  lists: number[];
  /** Folded names that stand for nested fields, such as `meta` for `meta.lang`. */
  groups: string[];
}

export interface Dataset extends Layout {
  table: Table;
  /** Those that pass `where`. */
  rows: Row[];
}

export type PlaceOf = (...path: Path) => Place | undefined;

export function layoutOf(dataset: Dataset): Layout {
  const { table, rows, ...layout } = dataset;
  return layout;
}

export function namedColumns({ columns }: Pick<Table, 'columns'>): string[] {
  return columns.filter(Boolean);
}

/** Whether a column is gold, or what a tool's gold was taken from. */
export function holdsGold({ gold, derived }: Pick<Layout, 'gold' | 'derived'>, column: number): boolean {
  return gold.some((own) => own === column || derived?.get(own) === column);
}

/** The columns other than gold and a saved index, which pandas names when it saves a file again. */
export function contentColumns(layout: Pick<Layout, 'columns' | 'gold' | 'derived'>): number[] {
  const { columns, gold, derived } = layout;
  // A tool's derived columns repeat the file's own, so they count only in place of one that holds gold.
  const isRepeat = (i: number) => derived?.has(i) && !gold.some((own) => derived.get(own) === derived.get(i));
  return [...columns.keys()].filter(
    (i) =>
      !holdsGold(layout, i) && !isRepeat(i) && !/^(|Unnamed: \d+|__index_level_\d+__)$/.test(columns[i]!),
  );
}

/** Throws if one of these columns, which are about to be used, has formulas without results. */
export function requireComputed(
  { file, columns, uncomputed }: Pick<Table, 'file' | 'columns' | 'uncomputed'>,
  used: number[],
): void {
  const column = used.find((one) => uncomputed?.has(one));
  if (column === undefined) return;
  throw inputError(
    wholeLine(file, uncomputed!.get(column)!),
    `The column ${quote(columns[column]!)} has formulas that were never computed, as happens when a program writes a workbook. Open ${baseName(file)} in a spreadsheet, recalculate it and save it, or write values in place of the formulas.`,
  );
}

export function requireColumn(
  table: Pick<Table, 'file' | 'columns' | 'uncomputed'>,
  name: string,
  place: Place | undefined,
  remedy?: { advice: string; setting: string },
): number {
  const index = findName(table.columns, name);
  requireComputed(table, [index]);
  if (index >= 0) return index;
  const columns = namedColumns(table);
  const { advice, meant } = suggest(name, columns, 'columns');
  const more = meant === undefined ? remedy : undefined;
  throw inputError(
    place,
    `${baseName(table.file)} has no column ${quote(name)}. ${advice}${more ? ` ${more.advice}` : ''}`,
    { code: 'unknownColumn', name, columns, meant, setting: more?.setting },
  );
}

const [withIds, filtered, checkedIds] = [memory(), memory(), memory()];

/** Unless it `needsGold`, a file may lack its gold columns. */
export function openDataset(
  table: Table,
  settings: DatasetSettings,
  placeOf: PlaceOf,
  needsGold = true,
): Dataset {
  const { file, columns, records, derived, uncomputed, hasDecimalCommas, classNames } = table;
  if (records.length === 0) {
    throw inputError(placeOf('file'), `${baseName(file)} has no rows. Add some, or name another file.`);
  }
  const column = (name: string, ...path: Path) => requireColumn(table, name, placeOf(...path));
  const remedy = {
    advice:
      'Set data.label to the one with the gold label, or data.header if the header is further down, or data.columns if there is none.',
    setting: 'data.label',
  };
  const gold = settings.label
    .filter((name) => needsGold || findName(columns, name) >= 0)
    .map((name, i) => requireColumn(table, name, placeOf('label', i), remedy));
  if (new Set(gold).size < gold.length)
    throw inputError(
      placeOf('label'),
      'data.label names a column twice. Remove one.',
      needsDataSetting('label'),
    );
  const inputs = Object.entries(settings.inputs ?? {}).map(
    ([variable, name]) => [variable, column(name, 'inputs', variable)] as const,
  );
  const text = settings.text?.map((name, i) => column(name, 'text', i));
  if (text?.some((one) => holdsGold({ gold, derived }, one)))
    throw inputError(
      placeOf('text'),
      'data.text names the gold column, which gives the answer away. Remove it.',
    );
  const lists = table.jsonColumns.filter(
    (i) => records.every(({ cells }) => /^(\[|$)/.test(cells[i]!)) && records.some(({ cells }) => cells[i]),
  );

  const idColumn = settings.id === undefined ? undefined : column(settings.id, 'id');
  const notGold = (name: string | undefined, ...path: string[]) => {
    const index = name === undefined ? undefined : column(name, ...path);
    if (index === undefined || !holdsGold({ gold, derived }, index)) return index;
    throw inputError(placeOf(...path), `data.${path.join('.')} names the gold column. Name another.`);
  };
  const itemColumn = notGold(settings.item, 'item');
  const contentId = contentIds({ columns, gold, derived });
  const all = withIds(table, [gold, idColumn], () =>
    records.map(({ line, cells: saved }, index) => {
      const cells = saved.some((cell) => cell.includes('\r')) ? saved.map(normalizeLineEnds) : saved;
      return { id: idColumn === undefined ? contentId(cells) : cells[idColumn]!.trim(), index, line, cells };
    }),
  );
  const rows = filterRows(table, all, settings.where ?? {}, placeOf);
  if (idColumn !== undefined && idColumn !== itemColumn)
    checkedIds(rows, idColumn, () => checkIds(table, rows, idColumn));
  return {
    table,
    file,
    columns,
    derived,
    uncomputed,
    hasDecimalCommas,
    classNames,
    gold,
    goldNames: settings.label,
    relabel: settings.relabel,
    separator: settings.separator,
    inputs: new Map(inputs),
    text,
    itemColumn,
    groupColumn: notGold(settings.group, 'group'),
    splitColumn: notGold(settings.split?.column, 'split', 'column'),
    lists,
    groups: groupsIn(table),
    rows,
  };
}

/** A name that is also a column stays that column, unless it is always blank, as a nested object that may be null is. */
function groupsIn({ columns, records }: Table): string[] {
  const starts = columns.flatMap((name) =>
    [...name.matchAll(/\./g)].map(({ index }) => fold(name.slice(0, index))),
  );
  return [...new Set(starts)].filter((name) => {
    const column = findName(columns, name);
    return column < 0 || records.every(({ cells }) => cells[column] === '');
  });
}

/** Ids that survive correcting a label, moving rows or columns, and saving with an index column. */
export function contentIds(layout: Pick<Layout, 'columns' | 'gold' | 'derived'>) {
  const { columns } = layout;
  const hashed = contentColumns(layout).sort((a, b) => (fold(columns[a]!) < fold(columns[b]!) ? -1 : 1));
  const seen = new Map<string, number>();
  return (cells: string[]) => {
    const content = hash(...hashed.map((i) => cells[i]!));
    const number = (seen.get(content) ?? 0) + 1;
    seen.set(content, number);
    return number === 1 ? content : `${content}-${number}`;
  };
}

function checkIds({ file, columns }: Table, rows: Row[], column: number): void {
  const lines = new Map<string, number>();
  for (const { id, line } of rows) {
    if (id === '' || lines.has(id)) {
      const fault = id === '' ? 'is blank' : `repeats ${quote(id)} from ${whereIn(file, lines.get(id)!)}`;
      const message = `The id column ${quote(columns[column]!)} ${fault}. Give each row its own id, or remove data.id. If each is one rater's label for the same thing, name the column in data.item.`;
      throw inputError(wholeLine(file, line), message);
    }
    lines.set(id, line);
  }
}

function filterRows(table: Table, all: Row[], where: Record<string, string[]>, placeOf: PlaceOf) {
  let rows = all;
  for (const [name, values] of Object.entries(where)) {
    const place = placeOf('where', name);
    const column = requireColumn(table, name, place);
    const present = [...new Set(all.map(({ cells }) => cells[column]!))];
    const kept = new Set<string>();
    for (const value of values) {
      const matching = cellsWith(value, present, table, column);
      for (const cell of matching) kept.add(cell);
      if (matching.length) continue;
      const { advice, meant } = suggest(value, present.slice(0, 1000), 'values');
      throw inputError(
        placeOf('where', name, values.indexOf(value)) ?? place,
        `No row has ${quote(value)} in the column ${quote(name)}. ${advice}`,
        { code: 'absentValue', value, meant },
      );
    }
    const before = rows;
    rows = filtered(before, [column, [...kept]], () =>
      before.filter(({ cells }) => kept.has(cells[column]!)),
    );
  }
  if (rows.length) return rows;
  throw inputError(placeOf('where'), `No row of ${baseName(table.file)} passes data.where. Loosen it.`);
}
