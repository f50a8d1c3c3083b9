import { groupBy } from '../counting';
import { computeFigures } from '../results/figures';
import type { Marked, RowVerdict, Verdict } from '../results/outcome';
import { mcNemar, newcombeInterval, rowsToTell, type PairedCounts } from './paired';

/** A row that both runs have a result for, judged by the newer run's gold. */
export interface Pair<V extends RowVerdict = RowVerdict> {
  first: V;
  second: V;
  gold: string;
  change: keyof PairedCounts;
}

/** The second run against the first, on the rows that they share. */
export interface Comparison extends PairedCounts {
  rows: number;
  /** Rows with different predictions, whether either is right or not. */
  disagreed: number;
  /** Those rows by their two predictions, the commonest first. Null is unparsed. */
  disagreements: { first: string | null; second: string | null; rows: number }[];
  accuracy: [first: number, second: number];
  difference: number;
  interval: [number, number];
  pValue: number;
  verdict: 'better' | 'worse' | 'no clear difference';
  /** For a difference that is not clear. */
  rowsToTell: number | null;
  labels: {
    name: string;
    support: number;
    fixed: number;
    broke: number;
    f1: [number | null, number | null];
  }[];
  /** Rows of either run that the other lacks, or that failed in either. */
  unpaired: number;
  /** Paired rows whose gold differs between the runs. */
  regraded: number;
  hasOtherLabels: boolean;
  /** One run's rows were chosen for being wrong. */
  isUnfair: boolean;
}

export const significance = 0.05;

/** Undefined if they share no row. */
export function compareRuns<V extends RowVerdict>(
  first: Marked<V>,
  second: Marked<V>,
): { comparison: Comparison; pairs: Pair<V>[] } | undefined {
  const isSecondNewer = second.header.started >= first.header.started;
  const earlier = new Map(first.verdicts.map((one) => [one.id, one]));
  let shared = 0;
  const pairs: Pair<V>[] = [];
  for (const after of second.verdicts) {
    const before = earlier.get(after.id);
    if (before) shared++;
    if (!before || before.outcome === 'failed' || after.outcome === 'failed') continue;
    const { gold } = isSecondNewer ? after : before;
    const [was, is] = [before.predicted === gold, after.predicted === gold];
    pairs.push({
      first: before,
      second: after,
      gold,
      change: was ? (is ? 'bothRight' : 'broke') : is ? 'fixed' : 'bothWrong',
    });
  }
  const rows = pairs.length;
  if (rows === 0) return undefined;

  const counts: PairedCounts = { bothRight: 0, fixed: 0, broke: 0, bothWrong: 0 };
  for (const { change } of pairs) counts[change]++;
  const { bothRight, fixed, broke } = counts;
  const pValue = mcNemar(counts);
  const isClear = pValue < significance;
  const names = [...new Set([second, first].flatMap(({ header }) => header.labels.map(({ name }) => name)))];
  const differing = pairs.filter(isDisagreement);
  const comparison: Comparison = {
    rows,
    ...counts,
    disagreed: differing.length,
    disagreements: [
      ...groupBy(differing, ({ first, second }) =>
        JSON.stringify([first.predicted, second.predicted]),
      ).values(),
    ]
      .map((alike) => ({
        first: alike[0]!.first.predicted,
        second: alike[0]!.second.predicted,
        rows: alike.length,
      }))
      .sort((a, b) => b.rows - a.rows),
    accuracy: [(bothRight + broke) / rows, (bothRight + fixed) / rows],
    difference: (fixed - broke) / rows,
    interval: newcombeInterval(counts),
    pValue,
    verdict: isClear ? (fixed > broke ? 'better' : 'worse') : 'no clear difference',
    rowsToTell: isClear ? null : rowsToTell(counts),
    labels: changesByLabel(names, pairs),
    unpaired: first.verdicts.length + second.verdicts.length - shared - rows,
    regraded: pairs.filter((pair) => pair.first.gold !== pair.second.gold).length,
    hasOtherLabels: [first, second].some(({ header }) => header.labels.length < names.length),
    isUnfair: [first, second].some(({ header }) => header.part === 'mistakes'),
  };
  return { comparison, pairs };
}

export function isDisagreement({ first, second }: Pair): boolean {
  return first.predicted !== second.predicted;
}

function changesByLabel(names: string[], pairs: Pair[]): Comparison['labels'] {
  const labels = names.map((name) => ({ name }));
  const figuresOf = (side: 'first' | 'second') =>
    computeFigures(
      labels,
      pairs.map((pair): Verdict => ({
        gold: pair.gold,
        predicted: pair[side].predicted,
        outcome: pair[side].outcome,
      })),
    ).labels;
  const [before, after] = [figuresOf('first'), figuresOf('second')];
  const changes = new Map(names.map((name) => [name, { fixed: 0, broke: 0 }]));
  for (const { gold, change } of pairs)
    if (change === 'fixed' || change === 'broke') changes.get(gold)![change]++;
  return names.map((name, i) => ({
    name,
    support: after[i]!.support,
    ...changes.get(name)!,
    f1: [before[i]!.f1, after[i]!.f1],
  }));
}
