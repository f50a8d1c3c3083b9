import { sum } from 'd3-array';
import { namedColumns } from '../data/dataset';
import { inputError } from '../diagnostics';
import { baseName, count } from '../format';
import { findName, quote, unknownName } from '../names';
import type { JudgedRow } from '../runs/judge';
import { taskOf, type RunHeader } from '../runs/run';
import { lowerThanPValue } from '../statistics/lowerThan';
import { holm, significance } from '../statistics/paired';
import { isAnswered } from '../tasks/deferring';
import type { Figures } from '../tasks/figures';
import { accuracyMetric, groupsIn } from '../tasks/measure';
import { needsPositive } from '../tasks/metricNames';

/** A column's index, or the length of the text. */
export type SliceBy = number | 'length';

/** Rows with one value, or with a number from `range[0]` to `range[1]`, both included. */
export type SliceChoice = { by: SliceBy; name: string } & ({ value: string } | { range: [number, number] });

interface Members {
  /** Absent for the rest of a column with too many values. */
  choice?: SliceChoice;
  name: string;
  rows: JudgedRow[];
}

export interface Slice<F = Figures> extends Omit<Members, 'rows'> {
  figures: F;
  /** One-sided, against the other rows, and adjusted for the number of slices. */
  pValue: number;
  isWorse: boolean;
}

export interface Slicing<F = Figures> {
  /** The column's name. */
  name: string;
  slices: Slice<F>[];
}

const mostNumbers = 20;
const bands = 5;
const longestName = 80;

/** A column by its name. `length` is that of the text, unless a column has that name. */
export function sliceByName(
  { columns, settings }: Pick<RunHeader, 'columns' | 'settings'>,
  name: string,
): SliceBy {
  const column = findName(columns, name);
  if (column >= 0 && name.trim()) return column;
  if (name === 'length') return name;
  throw inputError(
    undefined,
    ...unknownName(
      `${baseName(settings.data.file)} has no column ${quote(name)} to slice by.`,
      name,
      namedColumns({ columns }),
      'columns',
    ),
  );
}

/** The figures by each value of each column. Past `mostValues`, the rarer values are one slice. */
export function slicesOf(
  header: RunHeader,
  judged: readonly JudgedRow[],
  columns: SliceBy[],
  mostValues = 100,
): Slicing[] {
  const task = taskOf(header);
  const all = [...new Set(columns)].map((by) => ({
    name: by === 'length' ? by : header.columns[by]!,
    members: membersOf(judged, by, header.textColumns, mostValues),
  }));
  const pValues = holm(all.flatMap(({ members }) => members).map(worseTest(header, judged))).values();
  return all.map(({ name, members }) => ({
    name,
    slices: members.map(({ rows, ...slice }) => {
      const pValue = pValues.next().value!;
      return { ...slice, figures: task.figuresOf(rows), pValue, isWorse: pValue < significance };
    }),
  }));
}

/**
 * A figure such as macro F1 or kappa falls when some label is absent, however good the model is. So a slice that lacks a
 * label of the other rows, or has one that they lack, is tested on accuracy.
 */
function worseTest(header: RunHeader, judged: readonly JudgedRow[]): (members: Members) => number {
  const task = taskOf(header);
  const [chosen, answered] = [task.metric(), judged.filter(isAnswered)];
  const isGrouped = new Set(groupsIn(answered)).size < answered.length;
  const isAveraged = chosen.name !== 'accuracy' && !needsPositive(chosen.name);
  const labelCount = (rows: JudgedRow[]) =>
    new Set([...new Set(rows.map(({ gold }) => gold))].flatMap(task.classesOf)).size;
  const allLabels = isAveraged ? labelCount(answered) : 0;
  return ({ rows }) => {
    const own = new Set(rows);
    const sides = [rows.filter(isAnswered), answered.filter((one) => !own.has(one))];
    const lacksLabels = isAveraged && sides.some((side) => labelCount(side) < allLabels);
    const metric = lacksLabels ? accuracyMetric((gold, predicted) => task.isRight(gold, predicted)) : chosen;
    const [some, others] = sides.map((side) => ({
      terms: side.map((one) => metric.termsOf(one.gold, one)),
      groups: isGrouped ? groupsIn(side) : undefined,
    }));
    return lowerThanPValue(metric.statistic, some!, others!);
  };
}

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

/** The commonest value first. Many different numbers go in bands of about equal size. */
function membersOf(
  judged: readonly JudgedRow[],
  by: SliceBy,
  textColumns: number[],
  mostValues: number,
): Members[] {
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
  if (areNumbers && (by === 'length' || filled.length > mostNumbers))
    return [...inBands(filled, by), ...blank];
  const rest = filled.slice(mostValues);
  const others = rest.length ? [sliceOf(rest, count(rest.length, 'other value'))] : [];
  return [...filled.slice(0, mostValues).map(ofValue), ...others, ...blank];
}

interface Tally {
  value: string | number;
  rows: JudgedRow[];
}

function inBands(sorted: Tally[], by: SliceBy): Members[] {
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

function sliceOf(tallies: Tally[], name: string, choice?: SliceChoice): Members {
  return { choice, name, rows: tallies.flatMap((tally) => tally.rows) };
}
