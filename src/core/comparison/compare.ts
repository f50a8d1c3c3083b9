import { groupBy } from '../counting';
import type { Judgement, RowOutcome, RunOutcomes } from '../runs/outcome';
import { modelsSpannedBy, type SpannedModels } from '../runs/serverModels';
import { mcNemar, newcombeInterval, rowsToTell, type PairedCounts } from '../statistics/paired';
import { predictionOf, type Prediction } from '../tasks/single/confusion';
import { computeFigures } from '../tasks/single/figures';
import { sameRows, sharesText } from './sameRows';

/** A row that both runs have, judged by the newer run's gold. */
export interface Pair<V extends RowOutcome = RowOutcome> {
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
  /** Those rows by their two predictions, the commonest first. */
  disagreements: { first: Prediction; second: Prediction; rows: number }[];
  accuracy: [first: number, second: number];
  difference: number;
  interval: [number, number];
  pValue: number;
  verdict: 'better' | 'worse' | 'no clear difference';
  /** Paired rows that failed in the first run, and in the second. They are mistakes. */
  failed: [first: number, second: number];
  /** The difference is clear only because of them, or of empty replies. The verdict is then never "better". */
  decidedByFailures: boolean;
  /** For a difference that is not clear. */
  rowsToTell: number | null;
  labels: {
    name: string;
    support: number;
    fixed: number;
    broke: number;
    f1: [number | null, number | null];
  }[];
  /** Rows of either run that the other lacks. */
  unpaired: number;
  /** Paired rows whose gold differs between the runs. */
  regraded: number;
  hasOtherLabels: boolean;
  /** One run's rows were chosen for being wrong. */
  isUnfair: boolean;
  /** What the server reported in each run, if that is more than one model under a name. */
  spannedModels: SpannedModels | null;
}

export const significance = 0.05;
const mostRegraded = 0.2;

/** A few rows that two runs happen to have in common say nothing about either. */
export function sharesEnoughRows(shared: number, ...sizes: [number, number]): boolean {
  return shared >= Math.max(2, Math.min(10, Math.max(...sizes) / 2), Math.min(30, Math.min(...sizes) / 4));
}

function countsOf(pairs: Pair[]): PairedCounts {
  const counts: PairedCounts = { bothRight: 0, fixed: 0, broke: 0, bothWrong: 0 };
  for (const { change } of pairs) counts[change]++;
  return counts;
}

function verdictOn(counts: PairedCounts): Comparison['verdict'] {
  if (mcNemar(counts) >= significance) return 'no clear difference';
  return counts.fixed > counts.broke ? 'better' : 'worse';
}

/** There is no `comparison` if they share too few rows. */
export function compareRuns<V extends RowOutcome>(
  first: RunOutcomes<V>,
  second: RunOutcomes<V>,
): { comparison?: Comparison; pairs: Pair<V>[] } {
  const isSecondNewer = second.header.started >= first.header.started;
  const pairs = sameRows(first.identities, second.identities).flatMap((place, row): Pair<V> | [] => {
    const [before, after] = [first.outcomes[place], second.outcomes[row]!];
    if (!before) return [];
    const { gold } = isSecondNewer ? after : before;
    const [was, is] = [before.predicted === gold, after.predicted === gold];
    return {
      first: before,
      second: after,
      gold,
      change: was ? (is ? 'bothRight' : 'broke') : is ? 'fixed' : 'bothWrong',
    };
  });
  const rows = pairs.length;
  const regraded = pairs.filter((pair) => pair.first.gold !== pair.second.gold).length;
  // Row numbers alone pair any two files. That many corrections at once are other rows.
  if (regraded > Math.max(2, mostRegraded * rows) && !sharesText(first.identities, second.identities))
    return { pairs: [] };
  if (!sharesEnoughRows(rows, first.outcomes.length, second.outcomes.length)) return { pairs };

  const counts = countsOf(pairs);
  const { bothRight, fixed, broke } = counts;
  const hasFailed = ({ outcome }: Judgement) => outcome === 'failed';
  const hasAnswer = (one: Judgement) => !hasFailed(one) && !one.isEmpty;
  const verdict = verdictOn(counts);
  const isClear = verdict !== 'no clear difference';
  const decidedByFailures =
    isClear &&
    verdict !== verdictOn(countsOf(pairs.filter((pair) => hasAnswer(pair.first) && hasAnswer(pair.second))));
  const names = [...new Set([second, first].flatMap(({ header }) => header.labels.map(({ name }) => name)))];
  const differing = pairs.filter(isDisagreement);
  const comparison: Comparison = {
    rows,
    ...counts,
    disagreed: differing.length,
    disagreements: [
      ...groupBy(differing, ({ first, second }) =>
        JSON.stringify([predictionOf(first), predictionOf(second)]),
      ).values(),
    ]
      .map((alike) => ({
        first: predictionOf(alike[0]!.first),
        second: predictionOf(alike[0]!.second),
        rows: alike.length,
      }))
      .sort((a, b) => b.rows - a.rows),
    accuracy: [(bothRight + broke) / rows, (bothRight + fixed) / rows],
    difference: (fixed - broke) / rows,
    interval: newcombeInterval(counts),
    pValue: mcNemar(counts),
    verdict: decidedByFailures && verdict === 'better' ? 'no clear difference' : verdict,
    failed: [
      pairs.filter((pair) => hasFailed(pair.first)).length,
      pairs.filter((pair) => hasFailed(pair.second)).length,
    ],
    decidedByFailures,
    rowsToTell: isClear ? null : rowsToTell(counts),
    labels: changesByLabel(names, pairs),
    unpaired: first.outcomes.length + second.outcomes.length - 2 * rows,
    regraded,
    hasOtherLabels: [first, second].some(({ header }) => header.labels.length < names.length),
    isUnfair: [first, second].some(({ header }) => header.subset === 'mistakes'),
    spannedModels: modelsSpannedBy(first, second),
  };
  return { comparison, pairs };
}

export function isDisagreement({ first, second }: Pair): boolean {
  return predictionOf(first) !== predictionOf(second);
}

function changesByLabel(names: string[], pairs: Pair[]): Comparison['labels'] {
  const labels = names.map((name) => ({ name }));
  const figuresOf = (side: 'first' | 'second') =>
    computeFigures(
      labels,
      pairs.map((pair): Judgement => ({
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
