import { tally } from '../counting';
import { openDataset, type Row } from '../data/dataset';
import { votesIn, winnersOf } from '../data/gold';
import { labelMatcher, valueMatcher } from '../data/labels';
import { listIn } from '../data/lists';
import { whereIn, type Table, type TableRecord } from '../data/table';
import { cleanRows } from '../data/text';
import { inputError } from '../diagnostics';
import { baseName } from '../format';
import { findName, quote } from '../names';
import { judgeRun, type JudgedRow } from '../results/outcome';
import type { Run, RunHeader, RunRow } from '../results/run';

// A run's rows in its dataset as that is now.

type Known = Pick<RunRow, 'id' | 'line' | 'gold' | 'cells'>;

function datasetNow(table: Table, { settings: { data }, labels, columns, textColumns }: RunHeader) {
  // A correction must not filter its own row out.
  const where = Object.fromEntries(
    Object.entries(data.where ?? {}).filter(([name]) => findName(data.label, name) < 0),
  );
  const dataset = openDataset(table, { ...data, where }, () => undefined);
  const texts = textColumns.map((column) => findName(table.columns, columns[column]!));
  const rows = new Map(cleanRows(dataset.rows, texts, data.clean).map((row) => [row.id, row]));
  const votesOf = votesIn(dataset, data.relabel, labels);
  const match = labelMatcher(labels);
  return {
    dataset,
    votesOf,
    /** Undefined if it is gone, or its text is another. */
    find({ id, cells }: Known): Row | undefined {
      const row = rows.get(id);
      return row && textColumns.every((column, i) => row.cells[texts[i]!] === cells[column])
        ? row
        : undefined;
    },
    goldOf(row: Row): string | undefined {
      const winners = winnersOf(votesOf(row), match);
      return winners?.length === 1 ? winners[0] : undefined;
    },
  };
}

/** By id, the gold of the rows that now have another label, and the same text. */
export function changedGold(table: Table, { header, rows }: Run): Map<string, string> {
  const now = datasetNow(table, header);
  const changed = new Map<string, string>();
  for (const known of rows) {
    const row = now.find(known);
    const gold = row && now.goldOf(row);
    if (gold !== undefined && gold !== known.gold) changed.set(known.id, gold);
  }
  return changed;
}

export type MarkedMistake = Omit<TableRecord, 'cells'> & Pick<JudgedRow, 'gold' | 'predicted' | 'confidence'>;

/** Where the rows are whose prediction is not their gold now, in the file's order. */
export function mistakesNow(table: Table, run: Run): MarkedMistake[] {
  const now = datasetNow(table, run.header);
  const mistakes = judgeRun(run).flatMap(({ row: known, outcome, predicted, confidence }) => {
    const row = outcome === 'failed' ? undefined : now.find(known);
    const gold = row && now.goldOf(row);
    if (gold === undefined || gold === predicted) return [];
    const { line, lastLine, within } = table.records[row!.index]!;
    return { line, lastLine, within, gold, predicted, confidence };
  });
  return mistakes.sort((a, b) => a.line - b.line);
}

export interface Correction {
  header: RunHeader;
  /** With the gold that the user saw. */
  row: Known;
  label: string;
}

/** The cell to change, and how the file writes the label: in several ways only where `data.relabel` merges values. */
export function cellToCorrect(table: Table, { header, row: known, label }: Correction) {
  const now = datasetNow(table, header);
  const row = now.find(known);
  const place = `${whereIn(table.file, known.line)} of ${baseName(table.file)}`;
  if (!row || now.goldOf(row) !== known.gold)
    throw inputError(
      undefined,
      `The row from ${place} has changed since the run, so it was left alone. Evaluate again, and then correct it.`,
    );

  const { relabel = {} } = header.settings.data;
  const match = labelMatcher(header.labels);
  // A value means what it would in the gold column. A list is no one value.
  const relabelled = (value: string) =>
    match(value) === undefined && !Object.hasOwn(relabel, value) && listIn(value)
      ? ''
      : (now.votesOf({ cells: table.columns.map(() => value) })[0] ?? '');
  const [column, ...otherRaters] = now.dataset.gold;
  if (otherRaters.length || match(relabelled(row.cells[column!]!)) === undefined)
    throw inputError(
      undefined,
      `The gold on ${place} is a vote of several raters, and Assay cannot tell whose to change. Edit the row in the file.`,
    );

  const isLabel = (value: string) => value !== '' && match(relabelled(value)) === label;
  const inUse = [...tally(now.dataset.rows.map(({ cells }) => cells[column!]!.trim()))]
    .sort((a, b) => b[1] - a[1])
    .map(([value]) => value)
    .filter(isLabel);
  const merged = Object.keys(relabel).filter(isLabel);
  const sourceOf = valueMatcher(merged);
  const spellings = new Map<string | undefined, string>();
  for (const value of inUse.length ? inUse : merged.length ? merged : [label].filter(isLabel))
    if (!spellings.has(sourceOf(value))) spellings.set(sourceOf(value), value);
  if (spellings.size === 0)
    throw inputError(
      undefined,
      `With data.relabel as it is, no gold value means ${quote(label)}. Change that setting.`,
    );
  return { record: row.index, column: column!, values: [...spellings.values()] };
}
