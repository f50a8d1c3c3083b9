import { groupBy } from '../../counting';
import type { Label } from '../../data/labels';
import { holm, significance } from '../../statistics/paired';
import { pairedPValue } from '../../statistics/pairedTest';
import { shareOfRight, valueOn, type Terms } from '../../statistics/statistic';
import { groupsIn } from '../measure';
import type { JudgedTwice, LabelChange, RecallFall } from '../task';
import { countFigures } from './figures';

// The fewest rows whose change an exact test can find clear.
const leastChanged = 6;

export function changesByLabel(labels: readonly Label[], pairs: readonly JudgedTwice[]): LabelChange[] {
  const figuresOf = (side: 'first' | 'second') =>
    countFigures(
      labels,
      pairs.map((pair) => ({
        gold: pair.gold,
        predicted: pair[side].predicted,
        outcome: pair[side].outcome,
      })),
    ).labels;
  const [before, after] = [figuresOf('first'), figuresOf('second')];
  const changes = new Map(labels.map(({ name }) => [name, { fixed: 0, broke: 0 }]));
  for (const { gold, change } of pairs)
    if (change === 'fixed' || change === 'broke') changes.get(gold)![change]++;
  return labels.map(({ name }, i) => ({
    name,
    support: after[i]!.support,
    ...changes.get(name)!,
    f1: [before[i]!.f1, after[i]!.f1],
  }));
}

/** The steepest first. A label in which too little changed is not tested, and so costs the others nothing in Holm's adjustment. */
export function recallFalls(pairs: readonly JudgedTwice[]): RecallFall[] {
  const tested = [...groupBy(pairs, ({ gold }) => gold)].flatMap(([label, own]) => {
    const changed = own.filter(({ change }) => change === 'fixed' || change === 'broke');
    if (changed.length < leastChanged) return [];
    const [first, second] = (['first', 'second'] as const).map((side) =>
      own.map((pair) => shareOfRight.termsOf(pair[side].predicted === label)),
    ) as [Terms[], Terms[]];
    const recall: [number, number] = [valueOn(shareOfRight, first)!, valueOn(shareOfRight, second)!];
    return { label, recall, pValue: pairedPValue(shareOfRight, first, second, groupsIn(own)) ?? 1 };
  });
  const adjusted = holm(tested.map(({ pValue }) => pValue));
  return tested
    .map((one, i) => ({ ...one, pValue: adjusted[i]! }))
    .filter(({ recall, pValue }) => recall[1] < recall[0] && pValue < significance)
    .sort((a, b) => a.recall[1] - a.recall[0] - (b.recall[1] - b.recall[0]));
}
