import { range } from 'd3-array';
import type { LabelledRow, Row } from '../../data/dataset';
import { lotOf } from '../../data/hash';
import { ranked } from '../../data/order';
import { memory } from '../../data/remembered';
import { copyKeyOf } from '../../data/text';
import { inputError, warning, type Diagnostic } from '../../diagnostics';
import { count } from '../../format';
import { quoteAll } from '../../names';
import { groupKeyOf, groupsOf, joinedGroups } from '../../parts/groups';
import { taskFor } from '../../tasks/kinds/taskFor';
import type { Lessons, PredictorInput } from '../predictor';
import { inLayout, sourceColumns } from './sourceColumns';

export interface Teaching {
  /** As in "the training part of tickets.csv". */
  source: string;
  /** In a seeded random order, with their cells where the evaluated rows have theirs. */
  rows: LabelledRow[];
  groups: number[];
  /** For cross-validation: the rows that each fold may learn from, and each evaluated row's fold by its index. */
  folds?: { training: number[][]; ofRow: Map<number, number> };
}

const defaultFolds = 5;
const leastRows = 4;
// Their features are held in memory.
export const mostTrainingRows = 50_000;

const planned = memory();

export function planLessons(
  input: PredictorInput,
  columns: number[],
): { teaching: Teaching; warnings: Diagnostic[] } {
  const { read, layout, bound, isMeasured } = input;
  const lessons = input.lessons!;
  const { folds = defaultFolds, seed = 0 } = read.settings.learn ?? {};
  const place = read.placeOf(read.settings.learn ? 'learn' : 'model');
  if (lessons.rows.length > mostTrainingRows)
    throw inputError(
      place,
      `A readout learns from at most ${count(mostTrainingRows, 'row')}, and ${lessons.name} has ${count(lessons.rows.length)}. Set a limit, as in learn: { from: { file: …, limit: 5000 } }.`,
    );
  const sources = sourceColumns({ ...input, lessons }, columns, place);
  const teaching = planned(
    lessons.rows,
    [
      [...sources],
      layout.columns.length,
      lessons.textColumns,
      lessons.layout.groupColumn,
      lessons.areEvaluated,
      folds,
      seed,
    ],
    () => {
      const own = ranked(lessons.rows, 'training');
      const [named, copies] = [lessons.layout.groupColumn, undefined].map((groupColumn) => {
        const firsts = groupsOf(own, { groupColumn, textColumns: lessons.textColumns });
        return own.map(({ index }) => firsts.get(index) ?? index);
      }) as [number[], number[]];
      return {
        source: lessons.name,
        rows: inLayout(own, layout, sources),
        groups: joinedGroups(named, copies),
        folds: lessons.areEvaluated ? foldsOf(own, lessons, folds, seed) : undefined,
      };
    },
  );
  const found = new Set(teaching.rows.map(({ gold }) => gold));
  const isTooFew =
    new Set(teaching.groups).size < 2 || teaching.folds?.training.some(({ length }) => length === 0);
  if (teaching.rows.length < leastRows || found.size < 2 || isTooFew)
    throw inputError(
      place,
      `There is too little to learn from in ${lessons.name}: it takes ${leastRows} labelled rows, with two labels and several distinct texts or groups. Label more rows, or name a file in learn.from.`,
    );
  const classes = new Set([...found].flatMap(taskFor(bound).classesOf));
  const absent = bound.labels.flatMap(({ name }) => (classes.has(name) ? [] : name));
  const notes = [
    absent.length > 0 &&
      `There is no row of ${quoteAll(absent)} to learn from in ${lessons.name}, so the readout will hardly ever answer that.`,
    lessons.copies &&
      `The readout does not learn from ${count(lessons.copies, 'row')} of ${lessons.name} whose text is also judged.`,
    !lessons.areEvaluated &&
      read.settings.learn?.folds &&
      `learn.folds has no effect, since the readout learns from ${lessons.name}.`,
  ];
  // On any other rows than those it learned from, the readout that saw them all is the one to judge.
  const isOwn = isMeasured && !read.own && input.rows === lessons.rows;
  return {
    teaching: isOwn
      ? teaching
      : forOtherRows(teaching, isMeasured && lessons.areEvaluated ? input.rows : [], bound.textColumns),
    warnings: notes.flatMap((note) => (typeof note === 'string' ? warning(place, note) : [])),
  };
}

/** A test part can share texts with a dev part that is split by groups or by a column. */
function forOtherRows({ source, rows, groups }: Teaching, judged: Row[], textColumns: number[]): Teaching {
  const texts = new Set(judged.map((row) => copyKeyOf(row, textColumns)));
  const isKept = (i: number) => texts.size === 0 || !texts.has(copyKeyOf(rows[i]!, textColumns));
  return { source, rows: rows.filter((_, i) => isKept(i)), groups: groups.filter((_, i) => isKept(i)) };
}

/** A row's fold depends on its group or its text alone, so a corrected label or a new row moves no other. */
function foldsOf(
  rows: LabelledRow[],
  { layout, textColumns }: Lessons,
  amount: number,
  seed: number,
): Teaching['folds'] {
  const texts = rows.map((row) => copyKeyOf(row, textColumns));
  const lots = rows.map((row, i) =>
    Math.floor(amount * lotOf('fold', seed, groupKeyOf(row, layout.groupColumn) ?? texts[i]!)),
  );
  const filled = range(amount).filter((lot) => lots.includes(lot));
  return {
    // A copy of a text can be in another group, and so in another fold.
    training: filled.map((lot) => {
      const judged = new Set(texts.filter((_, i) => lots[i] === lot));
      return range(rows.length).filter((i) => !judged.has(texts[i]!));
    }),
    ofRow: new Map(rows.map(({ index }, i) => [index, filled.indexOf(lots[i]!)])),
  };
}
