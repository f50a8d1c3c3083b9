import { sum } from 'd3-array';
import { shareOfRight, type Statistic, type Terms } from '../statistics/statistic';
import type { Average, Figures, LabelFigures } from './figures';

// Precision, recall and F1, from how often something was there, was given, and both.

export interface Hits {
  hits: number;
  support: number;
  predicted: number;
}

export const divide = (part: number, whole: number): number | null => (whole === 0 ? null : part / whole);

export function ratiosOf({ hits, support, predicted }: Hits): Average {
  return {
    precision: divide(hits, predicted),
    recall: divide(hits, support),
    f1: divide(2 * hits, support + predicted),
  };
}

export function labelFiguresOf(
  counts: (Hits & { name: string })[],
): Pick<Figures, 'labels' | 'averages' | 'macroF1' | 'weightedF1'> {
  const labels = counts.map(({ name, ...own }): LabelFigures => ({
    name,
    ...ratiosOf(own),
    support: own.support,
    predicted: own.predicted,
  }));
  const meanBy = (weightOf: (label: LabelFigures) => number): Average => {
    const mean = (key: keyof Average) =>
      divide(
        sum(labels, (label) => (label[key] ?? 0) * weightOf(label)),
        sum(labels, weightOf),
      );
    return { precision: mean('precision'), recall: mean('recall'), f1: mean('f1') };
  };
  const total = (key: keyof Hits) => sum(counts, (own) => own[key]);
  const averages = {
    micro: ratiosOf({ hits: total('hits'), support: total('support'), predicted: total('predicted') }),
    macro: meanBy(({ f1 }) => Number(f1 !== null)),
    weighted: meanBy(({ support }) => support),
  };
  return { labels, averages, macroF1: averages.macro.f1, weightedF1: averages.weighted.f1 };
}

/** F1 is twice the hits, of the gold rows and the predictions together. */
const f1Terms = (hits: number, mentions: number): Terms =>
  mentions
    ? [
        [0, 2 * hits],
        [1, mentions],
      ]
    : [];

/** For precision and recall, a row's counts are 0 or 1. A miss has `mentionsOfMiss`: 2 if it is a false alarm as well. */
export function hitStatistic(
  name: keyof Average,
  mentionsOfMiss = 1,
): Statistic & { termsOf(row: Hits): Terms } {
  if (name === 'f1')
    return {
      size: 2,
      range: [0, 1],
      termsOf: ({ hits, support, predicted }) => f1Terms(hits, support + predicted),
      valueOf: (sums) => shareOfRight.valueOf(sums),
      influentialRows: () => [f1Terms(1, 2), f1Terms(0, mentionsOfMiss)],
    };
  return {
    ...shareOfRight,
    // A prompt that never gives it can still be tested and ranked.
    valueOf: (sums) => shareOfRight.valueOf(sums) ?? (name === 'precision' ? 0 : null),
    termsOf: (row) =>
      row[name === 'recall' ? 'support' : 'predicted'] ? shareOfRight.termsOf(row.hits > 0) : [],
  };
}

/** Gives equal terms as one object, which lets the statistics count such rows together. */
export function sharedTerms(): (terms: Terms) => Terms {
  const distinct = new Map<string, Terms>();
  return (terms) => {
    const key = terms.join();
    return distinct.get(key) ?? distinct.set(key, terms).get(key)!;
  };
}
