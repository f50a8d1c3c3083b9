import { tally } from '../counting';
import { labelMatcher, valueMatcher } from '../data/labels';
import { listIn } from '../data/lists';
import { opensAsText, whereIn, type Table } from '../data/table';
import { inputError } from '../diagnostics';
import { baseName } from '../format';
import type { Cells } from '../gold/sets';
import { isStatedValue } from '../gold/votes';
import { findName, quote } from '../names';
import type { Run, RunHeader, RunRow } from '../runs/run';
import { hasOneLabel, type TaskShape } from '../tasks/task';
import { shownValue } from '../tasks/values';
import { describeLost } from './locate';
import { rowsNow } from './rowsNow';

export interface Correction {
  id: string;
  /** The gold that the user saw. */
  gold: string;
  label: string;
}

/** Whether a row's gold can be changed in its text file. A vote of several raters cannot. */
export function isCorrectable(header: RunHeader, { cells }: RunRow): boolean {
  const { data } = header.settings;
  const isOneRater = (shape: TaskShape, names: string[]) => {
    const cell = cells[findName(header.columns, names[0] ?? '')] ?? '';
    const items = isStatedValue(data.relabel, shape.labels)(cell) ? undefined : listIn(cell);
    return shape.task === 'multiple'
      ? !items?.some(Array.isArray)
      : names.length <= 1 && (!items || !hasOneLabel(shape));
  };
  const areSingle =
    header.fields?.every((field) => isOneRater(field, field.columns)) ?? isOneRater(header, data.label);
  return opensAsText(data.file) && data.item === undefined && areSingle;
}

/** The cells to change, in each way that the file could write the gold. There are several ways only where `data.relabel` merges values. */
export function cellsToCorrect(
  table: Table,
  run: Run,
  { id, gold, label }: Correction,
): { record: number; ways: Cells[] } {
  const { header, rows } = run;
  const now = rowsNow(table, run);
  const number = rows.findIndex((one) => one.id === id);
  const [{ line }, found] = [rows[number]!, now.places[number]!];
  if (typeof found !== 'number')
    throw inputError(undefined, `Nothing was corrected. ${describeLost(found, table.file, line)}`);
  const row = now.dataset.rows[found]!;
  const place = `${whereIn(table.file, row.line)} of ${baseName(table.file)}`;
  if (now.goldOf(row) !== gold)
    throw inputError(
      undefined,
      `Nothing was corrected, since the gold on ${place} is no longer ${quote(shownValue(header.task, gold))}.`,
    );
  if (!hasOneLabel(header)) {
    const cells = now.reader
      .cellsFor(label, row)
      .filter(([column, cell]) => cell !== row.cells[column]!.trim());
    if (now.goldOf({ ...row, cells: Object.assign([...row.cells], Object.fromEntries(cells)) }) === label)
      return { record: row.index, ways: [cells] };
    throw inputError(
      undefined,
      `Nothing was corrected, since Assay cannot write that gold as the file does. Edit the row on ${place}.`,
    );
  }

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
  return { record: row.index, ways: [...spellings.values()].map((value) => [[column!, value]]) };
}
