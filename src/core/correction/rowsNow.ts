import { tally } from '../counting';
import { cellHash } from '../data/cellHash';
import { contentColumns, openDataset, type Row } from '../data/dataset';
import type { Table, TableRecord } from '../data/table';
import { cleanRows } from '../data/text';
import { unlessBroken } from '../diagnostics';
import { rowsByItem } from '../gold/items';
import { votesIn } from '../gold/votes';
import { findName } from '../names';
import { judgeRun, type JudgedRow } from '../runs/judge';
import { taskOf, type Run, type RunHeader } from '../runs/run';
import { shownValue } from '../tasks/values';
import { followRows, type Described, type Earlier, type Whereabouts } from './followRows';

// A run's rows in its dataset as that is now.

/** Where each of the run's columns is now, or -1. One with a new name in the same place was renamed. */
function columnsNow(before: string[], now: string[]): number[] {
  return before.map((name, i) => {
    const isRenamed = now.length === before.length && findName(before, now[i]!) < 0;
    const found = findName(now, name);
    return found < 0 && isRenamed ? i : found;
  });
}

/** All of the file's rows, since an edit may have taken one out of `data.where`. */
function datasetNow(table: Table, header: RunHeader) {
  const { file, label, relabel, separator, item, where } = header.settings.data;
  const open = (more = {}) =>
    openDataset(table, { file, label, relabel, separator, ...more }, () => undefined, false);
  const dataset = open();
  const votesOf = votesIn(dataset, relabel, header.labels);
  const reader = taskOf(header).goldReader(dataset, votesOf);
  // Only the raters that pass `where` have a vote.
  const items = item === undefined ? undefined : unlessBroken(() => rowsByItem(open({ item, where })));
  const ratersOf = (row: Row) =>
    item === undefined ? [row] : (items?.get(row.cells[findName(table.columns, item)]!.trim()) ?? []);
  return { dataset, votesOf, reader, goldOf: (row: Row) => reader.goldOf(ratersOf(row)) };
}

/** `isUnchanged` if the file is known to be the one that the run read. `places` are in the order of the run's rows. */
export function rowsNow(table: Table, { header, rows }: Run, isUnchanged = false) {
  const now = datasetNow(table, header);
  if (isUnchanged) return { ...now, places: rows.map(({ index }): Whereabouts => index) };

  const { columns, textColumns, counts } = header;
  const { data } = header.settings;
  const moved = columnsNow(columns, table.columns);
  const texts = textColumns.map((column) => moved[column]!);
  if (texts.includes(-1)) return { ...now, places: rows.map((): Whereabouts => 'gone') };
  const idColumn = data.id === undefined ? -1 : findName(columns, data.id);
  const content = contentColumns(now.dataset);
  const others = [...columns.keys()].filter(
    (column) => !textColumns.includes(column) && content.includes(moved[column]!),
  );
  // The first release kept a text only as it was cleaned.
  const hasSaved = rows[0]?.savedHashes !== undefined;
  const describe = (row: Pick<Row, 'cells' | 'savedHashes'>, at: (column: number) => number) => ({
    text: [
      ...(hasSaved ? row.savedHashes! : textColumns.map((column) => cellHash(row.cells[at(column)]!))),
      others.includes(idColumn) ? row.cells[at(idColumn)]!.trim() : '',
    ].join(),
    others: others.map((column) => row.cells[at(column)]!),
  });
  const earlier = rows.map((row): Earlier => {
    const { index, gold, copies } = row;
    return { index, gold, copies, ...describe(row, (column) => column) };
  });
  // A run that has every row shows its copies by itself.
  if (rows.length === counts.read) {
    const seen = tally(earlier.map(({ text }) => text));
    for (const row of earlier) row.copies ??= seen.get(row.text);
  }
  const current = cleanRows(now.dataset.rows, texts, data.clean).map((row): Described => ({
    ...describe(row, (column) => moved[column]!),
    gold: now.goldOf(row),
  }));
  return { ...now, places: followRows(earlier, counts.read, current) };
}

export interface GoldNow {
  /** By id, the rows whose gold is another. It is null where that is blank, tied or no label of the run. */
  changed: Map<string, string | null>;
  /** The file differs from the run's in more than the labels of its rows, or other rows would now be evaluated. */
  hasOtherChanges: boolean;
}

export function goldNow(table: Table, run: Run, isUnchanged = false): GoldNow {
  const { dataset, goldOf, places } = rowsNow(table, run, isUnchanged);
  const changed = new Map<string, string | null>();
  if (dataset.gold.length === 0) return { changed, hasOtherChanges: true };
  const { columns, settings, counts } = run.header;
  // These decide which rows are evaluated, and what a column predicts.
  const deciding = [
    ...Object.keys(settings.data.where ?? {}),
    settings.model.column ?? [],
    settings.data.group ?? [],
    settings.data.split?.column ?? [],
  ]
    .flat()
    .filter((name) => findName(settings.data.label, name) < 0)
    .map((name) => [findName(columns, name), findName(table.columns, name)] as const);
  let hasOtherChanges = table.records.length !== counts.read;
  for (const [i, known] of run.rows.entries()) {
    const place = places[i]!;
    const row = typeof place === 'number' ? dataset.rows[place]! : undefined;
    const gold = row && (goldOf(row) ?? null);
    if (gold !== undefined && gold !== known.gold) changed.set(known.id, gold);
    hasOtherChanges ||= !row || !gold || deciding.some(([was, is]) => known.cells[was] !== row.cells[is]);
  }
  const choosesByGold = Object.keys(settings.data.where ?? {}).some(
    (name) => findName(settings.data.label, name) >= 0,
  );
  return { changed, hasOtherChanges: hasOtherChanges || (choosesByGold && changed.size > 0) };
}

export type LocatedMistake = Omit<TableRecord, 'cells'> &
  Pick<JudgedRow, 'gold' | 'predicted' | 'confidence'>;

/** Where the rows are whose prediction is not their gold now, in the file's order. */
export function mistakesNow(table: Table, run: Run, isUnchanged = false): LocatedMistake[] {
  const { dataset, goldOf, places } = rowsNow(table, run, isUnchanged);
  const task = taskOf(run.header);
  const mistakes = judgeRun(run).flatMap(({ outcome, predicted, confidence }, i) => {
    const place = places[i]!;
    if (typeof place !== 'number' || outcome === 'failed' || outcome === 'deferred') return [];
    const gold = goldOf(dataset.rows[place]!);
    if (gold === undefined || task.isRight(gold, predicted)) return [];
    const { line, lastLine, within } = table.records[place]!;
    const shown = (value: string) => shownValue(run.header.task, value);
    return {
      line,
      lastLine,
      within,
      gold: shown(gold),
      predicted: predicted === null ? null : shown(predicted),
      confidence,
    };
  });
  return mistakes.sort((a, b) => a.line - b.line);
}
