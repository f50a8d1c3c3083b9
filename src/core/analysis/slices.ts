import { mean, sum } from 'd3-array';
import { count } from '../format';
import type { JudgedRow } from '../runs/judge';
import { isAnswered } from '../tasks/deferring';
import { accuracyIntervalOf } from '../tasks/measure';

/** A column's index, or the length of the text. */
export type SliceBy = number | 'length';

/** Rows with one value, or with a number from `range[0]` to `range[1]`, both included. */
export type SliceChoice = { by: SliceBy; name: string } & ({ value: string } | { range: [number, number] });

export interface Slice {
  /** Absent for the rest of a column with too many values. */
  choice?: SliceChoice;
  name: string;
  rows: number;
  accuracy: number | null;
  interval: [number, number];
  /** The share of its rows that were deferred, and that `accuracy` is not on. */
  deferred?: number;
}

const mostValues = 20;
const bands = 5;
const longestName = 80;

export function sliceValue(
  { row: { cells } }: JudgedRow,
  by: SliceBy,
  textColumns: number[],
): string | number {
  return by === 'length' ? sum(textColumns, (column) => cells[column]!.length) : cells[by]!.trim();
}

export function isInSlice(value: string | number, choice: SliceChoice): boolean {
  if ('value' in choice) return value === choice.value;
  return value !== '' && Number(value) >= choice.range[0] && Number(value) <= choice.range[1];
}

/** Accuracy by value, the commonest first. Many different numbers go in bands of about equal size. */
export function slicesOf(judged: readonly JudgedRow[], by: SliceBy, textColumns: number[]): Slice[] {
  const values = new Map<string | number, Tally>();
  for (const one of judged) {
    const value = sliceValue(one, by, textColumns);
    const tally = values.get(value) ?? values.set(value, { value, rows: [] }).get(value)!;
    tally.rows.push(one);
  }
  const ofValue = (tally: Tally) => {
    const value = String(tally.value);
    const name = value.slice(0, longestName) || '(blank)';
    return sliceOf([tally], name, { by, name, value });
  };
  const blank = values.has('') ? [ofValue(values.get('')!)] : [];
  const filled = [...values.values()].filter(({ value }) => value !== '');
  const areNumbers = filled.every(({ value }) =>
    /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d{1,2})?$/i.test(String(value)),
  );
  filled.sort((a, b) =>
    areNumbers
      ? Number(a.value) - Number(b.value)
      : b.rows.length - a.rows.length || (a.value < b.value ? -1 : 1),
  );
  if (areNumbers && (by === 'length' || filled.length > mostValues))
    return [...inBands(filled, by), ...blank];
  const rest = filled.slice(mostValues);
  const others = rest.length ? [sliceOf(rest, count(rest.length, 'other value'))] : [];
  return [...filled.slice(0, mostValues).map(ofValue), ...others, ...blank];
}

interface Tally {
  value: string | number;
  rows: JudgedRow[];
}

function inBands(sorted: Tally[], by: SliceBy): Slice[] {
  const total = sum(sorted, ({ rows }) => rows.length);
  const groups: Tally[][] = Array.from({ length: bands }, () => []);
  let [before, band] = [0, 0];
  sorted.forEach((tally, i) => {
    // Two spellings of one number stay together.
    if (Number(tally.value) !== Number(sorted[i - 1]?.value)) band = Math.floor((bands * before) / total);
    groups[band]!.push(tally);
    before += tally.rows.length;
  });
  return groups.flatMap((group) => {
    if (group.length === 0) return [];
    const range = [group[0]!, group.at(-1)!].map(({ value }) => Number(value)) as [number, number];
    const name = [...new Set(range)].join(' to ') + (by === 'length' ? ' characters' : '');
    return sliceOf(group, name, { by, name, range });
  });
}

function sliceOf(tallies: Tally[], name: string, choice?: SliceChoice): Slice {
  const rows = tallies.flatMap((tally) => tally.rows);
  const answered = rows.filter(isAnswered);
  return {
    choice,
    name,
    rows: rows.length,
    accuracy: mean(answered, ({ outcome }) => Number(outcome === 'right')) ?? null,
    interval: accuracyIntervalOf(answered) ?? [0, 1],
    ...(answered.length < rows.length && { deferred: 1 - answered.length / rows.length }),
  };
}
