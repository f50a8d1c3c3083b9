import { holm, significance } from '../statistics/paired';
import { pairedPValue } from '../statistics/pairedTest';
import { shareOfRight, valueOn, type Terms } from '../statistics/statistic';
import { ratiosOf } from './hits';
import { groupsIn } from './measure';
import type { JudgedTwice, Judgement, LabelChange, RecallFall } from './task';

/** Gives the labels in a value. */
type LabelsIn = (value: string) => string[];

export const changeOf = (wasRight: boolean, isRight: boolean): JudgedTwice['change'] =>
  wasRight ? (isRight ? 'bothRight' : 'broke') : isRight ? 'fixed' : 'bothWrong';

const sides = ['first', 'second'] as const;

// The fewest rows whose change an exact test can find clear.
const leastChanged = 6;

/** A label is fixed on a row that has it and now gets it. With `countsAlarms`, so is one that is no longer wrongly added. */
export function changesByLabel(
  names: string[],
  pairs: readonly JudgedTwice[],
  labelsIn: LabelsIn,
  countsAlarms = false,
): LabelChange[] {
  const counts = new Map(
    names.map((name) => [name, { support: 0, fixed: 0, broke: 0, hits: [0, 0], predicted: [0, 0] }]),
  );
  for (const pair of pairs) {
    const gold = labelsIn(pair.gold);
    const given = sides.map((side) => (pair[side].predicted === null ? [] : labelsIn(pair[side].predicted)));
    for (const name of new Set([...gold, ...given.flat()])) {
      const [own, has, gets] = [
        counts.get(name)!,
        gold.includes(name),
        given.map((labels) => labels.includes(name)),
      ];
      own.support += Number(has);
      gets.forEach((isGiven, side) => {
        own.predicted[side]! += Number(isGiven);
        own.hits[side]! += Number(isGiven && has);
      });
      if (gets[0] !== gets[1] && (has || countsAlarms)) own[gets[1] === has ? 'fixed' : 'broke']++;
    }
  }
  return [...counts].map(([name, { support, fixed, broke, hits, predicted }]) => {
    const f1Of = (side: number) => ratiosOf({ hits: hits[side]!, support, predicted: predicted[side]! }).f1;
    return { name, support, fixed, broke, f1: [f1Of(0), f1Of(1)] };
  });
}

/** The steepest first. A label in which too little changed is not tested, and so costs the others nothing in Holm's adjustment. */
export function recallFalls(pairs: readonly JudgedTwice[], labelsIn: LabelsIn): RecallFall[] {
  const byLabel = new Map<string, JudgedTwice[]>();
  for (const pair of pairs)
    for (const label of labelsIn(pair.gold))
      (byLabel.get(label) ?? byLabel.set(label, []).get(label)!).push(pair);
  const tested = [...byLabel].flatMap(([label, own]) => {
    const finds = ({ predicted }: Judgement) => predicted !== null && labelsIn(predicted).includes(label);
    if (own.filter((pair) => finds(pair.first) !== finds(pair.second)).length < leastChanged) return [];
    const [first, second] = sides.map((side) =>
      own.map((pair) => shareOfRight.termsOf(finds(pair[side]))),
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
