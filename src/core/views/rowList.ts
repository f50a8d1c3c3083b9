import { quickselect } from 'd3-array';
import { isWithin } from '../analysis/confidence';
import { isInSlice, sliceValue, type SliceChoice } from '../analysis/slices';
import type { Flip } from '../analysis/stability';
import { wordsIn } from '../analysis/words';
import type { Pair } from '../comparison/pairs';
import { textOf } from '../data/text';
import { repliesOf } from '../models/answer';
import { findName, literalPattern } from '../names';
import type { ChangeName } from '../runs/further';
import type { JudgedRow } from '../runs/judge';
import type { RunHeader } from '../runs/run';
import { isMistake } from '../tasks/deferring';
import { judgedIn } from '../tasks/fields/parts';
import { taskFor } from '../tasks/kinds/taskFor';
import { errorsIn } from '../tasks/multiple/figures';
import { predictionOf, type Prediction } from '../tasks/single/confusion';
import type { TaskShape } from '../tasks/task';

/** What is known of rows beyond their own run, by id. */
export interface RowContext {
  /** Rows that the compared run gave another prediction. */
  changed?: Map<string, Pair>;
  /** Each with how many models go against its gold, if that is why. */
  suspects?: Map<string, number | undefined>;
  /** The gold that rows had in the run, where it has been corrected since. */
  corrected?: Map<string, string>;
  /** The rows that hold each word that the page has listed. */
  rowsWith?: Map<string, string[]>;
  /** The rows that flip after the change that the list is narrowed by. */
  flips?: Map<string, Flip>;
}

export function saidMore({ replies }: JudgedRow): boolean {
  return replies?.some((reply) => reply.saidMore) ?? false;
}

export const rowKinds = {
  all: () => true,
  mistakes: isMistake,
  right: ({ outcome }) => outcome === 'right',
  unparsed: ({ isUnread }) => isUnread,
  failed: ({ outcome }) => outcome === 'failed',
  deferred: ({ outcome }) => outcome === 'deferred',
  suspect: ({ id }, { suspects }) => suspects?.has(id) === true,
  fixed: ({ id }, { changed }) => changed?.get(id)?.change === 'fixed',
  broke: ({ id }, { changed }) => changed?.get(id)?.change === 'broke',
  disagreed: ({ id }, { changed }) => changed?.has(id) === true,
  corrected: ({ id }, { corrected }) => corrected?.has(id) === true,
} satisfies Record<string, (one: JudgedRow, context: RowContext) => boolean>;

export type RowKind = keyof typeof rowKinds;

/** In one pass, since each pass over a large run waits on memory. */
export function countKinds(judged: readonly JudgedRow[], context: RowContext): Record<RowKind, number> {
  const tests = Object.values<(one: JudgedRow, context: RowContext) => boolean>(rowKinds);
  const counts = tests.map(() => 0);
  for (const one of judged) for (let i = 0; i < tests.length; i++) if (tests[i]!(one, context)) counts[i]!++;
  return Object.fromEntries(Object.keys(rowKinds).map((kind, i) => [kind, counts[i]!])) as Record<
    RowKind,
    number
  >;
}

/** A row must pass all that are given. */
export interface Narrowing {
  /** The next six are then about this field alone. */
  field?: string;
  /** The whole value, or a label in it. */
  gold?: string;
  predicted?: Prediction;
  /** Labels that the prediction lacks, and that it should not have. */
  missed?: string[];
  added?: string[];
  /** False for right rows. */
  isWrong?: boolean;
  /** It has a prediction. */
  isRead?: true;
  /** The compared run's prediction, where it is another. */
  before?: Prediction;
  /** Above the first, and up to the second. */
  confidence?: [number, number];
  word?: string;
  slice?: SliceChoice;
  flippedBy?: ChangeName;
  /** The reply said more than the label. */
  saidMore?: true;
  /** In any cell but gold, or in a reply, whatever the letter case. */
  search?: string;
}

export function narrowRows(
  judged: JudgedRow[],
  by: Narrowing,
  header: RunHeader,
  { changed, rowsWith, flips }: RowContext,
): JudgedRow[] {
  const { before, confidence, word, slice } = by;
  const { textColumns } = header;
  const search = by.search?.trim();
  const holders = word !== undefined && rowsWith?.has(word) ? new Set(rowsWith.get(word)) : undefined;
  const tests: (((one: JudgedRow) => boolean) | undefined | false | '')[] = [
    answerTest(by, header),
    before !== undefined &&
      ((one) => changed?.has(one.id) === true && predictionOf(changed.get(one.id)!.first) === before),
    confidence && ((one) => isWithin(one.confidence, confidence)),
    slice && ((one) => isInSlice(sliceValue(one, slice.by, textColumns), slice)),
    by.flippedBy && (({ id }) => flips?.has(id) === true),
    by.saidMore && saidMore,
    search && searcher(search, header),
    word !== undefined &&
      (({ id, row }) => holders?.has(id) ?? wordsIn(textOf(row, textColumns, '\n')).includes(word)),
  ];
  return tests.reduce((rows, test) => (test ? rows.filter(test) : rows), judged);
}

/** Undefined if nothing is asked of the gold or the prediction. */
function answerTest(
  { field: name, gold, predicted, missed, added, isWrong, isRead }: Narrowing,
  header: RunHeader,
) {
  if ([gold, predicted, missed, added, isWrong].every((one) => one === undefined)) return undefined;
  const field = header.fields?.find((one) => one.name === name);
  const task = taskFor(field ?? header);
  const has = (value: Prediction, wanted: Prediction | undefined) =>
    wanted === undefined ||
    value === wanted ||
    (typeof value === 'string' && task.classesOf(value).includes(wanted as string));
  const hasErrors = (one: JudgedRow) => {
    const errors = errorsIn(one.gold, one.predicted);
    return (
      isMistake(one) &&
      (missed ?? []).every((label) => errors.missed.includes(label)) &&
      (added ?? []).every((label) => errors.added.includes(label))
    );
  };
  return (whole: JudgedRow) => {
    const one = field ? judgedIn({ field, task }, whole) : whole;
    return (
      has(one.gold, gold) &&
      has(predictionOf(one), predicted) &&
      (isWrong === undefined || (isWrong ? isMistake(one) : one.outcome === 'right')) &&
      (!isRead || one.predicted !== null) &&
      (!(missed ?? added) || hasErrors(one))
    );
  };
}

function searcher(search: string, { columns, settings }: RunHeader): (one: JudgedRow) => boolean {
  const pattern = new RegExp(literalPattern(search).replace(/\s+/g, '\\s+'), 'iu');
  const gold = settings.data.label.map((name) => findName(columns, name));
  const searched = [...columns.keys()].filter((column) => !gold.includes(column));
  return ({ row }) =>
    searched.some((column) => pattern.test(row.cells[column]!)) ||
    repliesOf(row.answer).some(({ text }) => pattern.test(text));
}

export const rowOrders = {
  // The most confident mistakes say most about the prompt, or about the gold label.
  mistakes: 'Mistakes first',
  surest: 'Most confident',
  leastSure: 'Least confident',
  gold: 'Gold label',
  predicted: 'Predicted label',
  file: "The file's order",
};

export type RowOrder = keyof typeof rowOrders;

const outcomeRanks = { wrong: 0, unparsed: 2, failed: 4, deferred: 6, right: 8 };

/** The rows from place `from` up to `to` in this order. The others are not sorted. */
export function sortRows(
  judged: readonly JudgedRow[],
  order: RowOrder,
  shape: TaskShape,
  [from, to] = [0, Infinity],
): JudgedRow[] {
  const [{ labels }, task] = [shape, taskFor(shape)];
  const places = new Map(labels.map(({ name }, i) => [name, i]));
  const placeOf = (value: string | null) => {
    const [first] = value === null ? [] : task.classesOf(value);
    return first === undefined
      ? Number.MAX_SAFE_INTEGER
      : (places.get(first) ?? places.set(first, places.size).get(first)!);
  };
  const rankOf: Record<RowOrder, (one: JudgedRow) => number> = {
    mistakes: ({ outcome, confidence, gold, predicted }) =>
      outcomeRanks[outcome] -
      (confidence ?? 0) -
      (outcome === 'wrong' ? 2 * task.distance(gold, predicted!) : 0),
    surest: ({ confidence }) => -(confidence ?? -1),
    leastSure: ({ confidence }) => confidence ?? 2,
    gold: ({ gold }) => placeOf(gold),
    predicted: ({ predicted }) => placeOf(predicted),
    file: () => 0,
  };
  // Sorting numbers that lie side by side is several times quicker than following each row's pointers.
  const [ranks, indices] = [new Float64Array(judged.length), new Uint32Array(judged.length)];
  judged.forEach((one, i) => {
    ranks[i] = rankOf[order](one);
    indices[i] = one.row.index;
  });
  const compare = (a: number, b: number) => ranks[a]! - ranks[b]! || indices[a]! - indices[b]!;
  const all = [...judged.keys()];
  for (const [place, last] of [
    [to, all.length],
    [from, Math.min(to, all.length)],
  ] as const)
    if (place > 0 && place < last) quickselect(all, place, 0, last - 1, compare as never);
  return all
    .slice(from, to)
    .sort(compare)
    .map((i) => judged[i]!);
}
