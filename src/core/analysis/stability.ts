import { groupBy } from '../counting';
import { changesPrompt, type ChangedAnswer, type ChangeName } from '../runs/further';
import { applyFitted, judgeUnfitted, type JudgedRow } from '../runs/judge';
import { taskOf, type Run } from '../runs/run';
import type { Summary } from '../runs/summary';
import type { MetricFigure } from '../tasks/figures';
import { accuracyIntervalOf } from '../tasks/measure';

export interface Flip {
  /** Null if the reply could not be read. */
  predicted: string | null;
  /** The row's text, if the change was to that. */
  text?: string;
}

export interface ChangeEffect {
  change: ChangeName;
  /** Those that got an answer both times. */
  rows: number;
  failed: number;
  /** The share of `rows` whose label changed. */
  flipped: number | null;
  interval: [number, number] | null;
  /** After the change, on all rows. */
  metric: MetricFigure;
  accuracy: number | null;
  /** By row id. */
  flips: Map<string, Flip>;
}

/** A row that only crosses the bound of `unsure` keeps its label. */
const labelOf = ({ guess, predicted }: JudgedRow) => guess ?? predicted;

/** Undefined unless the run had a stability check, and finished it. */
export function stabilityOf(
  { header, ending, further = [] }: Run,
  summary: Pick<Summary, 'judged' | 'fitted'>,
): ChangeEffect[] | undefined {
  const task = taskOf(header);
  const answers = groupBy(further, ({ of }) => of);
  return ending?.stability?.made.map(({ change, fitted: given }) => {
    const byIndex = new Map(((answers.get(change) ?? []) as ChangedAnswer[]).map((one) => [one.index, one]));
    const before = summary.judged.filter(({ row }) => byIndex.has(row.index));
    const unfitted = before
      .map(({ row }) => ({ ...row, answer: byIndex.get(row.index)!.answer }))
      .map(judgeUnfitted(header));
    const fitted = changesPrompt(change)
      ? (given ?? task.fit(unfitted, header.settings.answer))
      : summary.fitted;
    const decided = applyFitted(header, unfitted, fitted);
    const after = change === 'swap' ? decided.map(swappedBack(header)) : decided;

    const pairs = after.flatMap((one, i) =>
      one.outcome === 'failed' || before[i]!.outcome === 'failed'
        ? []
        : { one, isFlipped: !isSame(labelOf(before[i]!), labelOf(one)) },
    );
    const flips = new Map(
      pairs.flatMap(({ one, isFlipped }) =>
        isFlipped
          ? [[one.id, { predicted: labelOf(one), text: byIndex.get(one.row.index)!.text }] as const]
          : [],
      ),
    );
    const { metric, accuracy } = task.figuresOf(after);
    return {
      change,
      rows: pairs.length,
      failed: after.length - pairs.length,
      flipped: pairs.length ? flips.size / pairs.length : null,
      interval: accuracyIntervalOf(
        pairs.map(({ one, isFlipped }) => ({ group: one.group, outcome: isFlipped ? 'right' : 'wrong' })),
      ),
      metric,
      accuracy,
      flips,
    };
  });

  /** By the task's own rule, under which an extracted value may have another letter case. */
  function isSame(first: string | null, second: string | null): boolean {
    if (first === second || first === null || second === null) return first === second;
    return !task.unreadPartsOf?.(first).length && task.isRight(first, second);
  }
}

/** With the inputs swapped, the first label stands for the second input. A label given to an unparsed row stands for neither. */
function swappedBack({ labels: [first, second] }: Run['header']) {
  const other = (label: string) =>
    label === first!.name ? second!.name : label === second!.name ? first!.name : label;
  return (one: JudgedRow): JudgedRow => {
    if (one.guess !== undefined) return { ...one, guess: other(one.guess) };
    if (one.predicted === null || one.isUnread) return one;
    const predicted = other(one.predicted);
    return { ...one, predicted, outcome: predicted === one.gold ? 'right' : 'wrong' };
  };
}
