import { mean, sum } from 'd3-array';
import { groupBy, tally } from '../counting';
import { count } from '../format';
import { homogeneityPValue } from '../statistics/homogeneity';
import { poweredShare } from '../statistics/poweredShare';
import { taskFor } from '../tasks/kinds/taskFor';
import { hasOneLabel, type TaskShape } from '../tasks/task';
import type { GoldSample } from './goldSample';

// A classifier's mistakes seldom cancel out, so the share of rows that it gives a label is not that label's share.

export interface Share {
  /** The share of the rows that were given the label. */
  predicted: number;
  /** Null, with the interval, where the labelled rows cannot correct it. */
  estimate: number | null;
  interval: [number, number] | null;
}

export interface Shares {
  byLabel: [label: string, share: Share][];
  /** How many labelled rows the estimates rest on. */
  checkedRows: number;
  /** Rows of the file that failed, and so are left out. */
  failedRows: number;
  /** Why there are no estimates. */
  obstacle?: string;
}

interface PredictedRow {
  /** A deferred row's guess counts. */
  predicted: string | null;
  /** Its hash, as in `GoldSample`. */
  text: string;
  isFailed?: boolean;
}

const leastRows = 10;
const mismatchLevel = 0.001;
const remedy =
  'Label a random sample of this file, with Label Rows or "assay data --sample", and name it in the prompt\'s data.';

export function sharesOf(shape: TaskShape, asked: readonly PredictedRow[], sample: GoldSample): Shares {
  const all = asked.filter(({ isFailed }) => !isFailed);
  const fitted = groupBy(sample.fitted, ([text]) => text);
  const known = [...tally(all.flatMap(({ text }) => (fitted.has(text) ? text : [])))];
  const { classesOf } = taskFor(shape);
  const has = (value: string | null, label: string) => value !== null && classesOf(value).includes(label);
  const countsIn = (values: (string | null)[]) =>
    tally(values.flatMap((value) => (value === null ? [] : classesOf(value))));
  const unseen = all.filter(({ text }) => !fitted.has(text)).map(({ predicted }) => predicted);
  const checked = sample.rows.map(([, predicted]) => predicted);
  const [inAll, inUnseen, inChecked] = [
    countsIn(all.map(({ predicted }) => predicted)),
    countsIn(unseen),
    countsIn(checked),
  ];
  const names = shape.labels.map(({ name }) => name);

  const counts = names.map((name): [number, number] => [inChecked.get(name) ?? 0, inUnseen.get(name) ?? 0]);
  const withRest = (some: typeof counts): typeof counts => [
    ...some,
    some.reduce(([first, second], [a, b]) => [first - a, second - b], [checked.length, unseen.length]),
  ];
  const pValue = () =>
    hasOneLabel(shape)
      ? homogeneityPValue(withRest(counts))
      : names.length * Math.min(...counts.map((one) => homogeneityPValue(withRest([one]))));

  let obstacle: string | undefined;
  if (checked.length < leastRows)
    obstacle = fitted.size
      ? `it takes ${leastRows} labelled rows that the classifier was not fitted on, and there are ${count(checked.length)}. Keep some apart, with data.split or a file of its own to learn from.`
      : `it takes ${leastRows} labelled rows, and the prompt has ${count(checked.length)}. ${remedy}`;
  else if (all.length === 0) obstacle = 'no row of this file got an answer.';
  else if (unseen.length === 0)
    obstacle = 'the classifier was fitted on every row of this file. Count its gold labels instead.';
  else if (pValue() < mismatchLevel)
    obstacle = `the model's answers on this file differ from those on the ${count(checked.length, 'labelled row')} (p < ${mismatchLevel}), so those rows are not a random sample of the file. ${remedy}`;

  const byLabel = names.map((name): [string, Share] => {
    const predicted = (inAll.get(name) ?? 0) / (all.length || 1);
    if (obstacle) return [name, { predicted, estimate: null, interval: null }];
    const rows = sample.rows.map(([gold, given, group]) => ({
      has: has(gold, name),
      isGiven: has(given, name),
      group,
    }));
    const { estimate, interval } = poweredShare(rows, inUnseen.get(name) ?? 0, unseen.length);
    // A text that was fitted on counts with its own gold, since one common text can be much of a file.
    const having = sum(
      known,
      ([text, copies]) => copies * mean(fitted.get(text)!, ([, gold]) => Number(has(gold, name)))!,
    );
    const ofAll = (share: number) => (share * unseen.length + having) / all.length;
    return [
      name,
      { predicted, estimate: ofAll(estimate), interval: [ofAll(interval[0]), ofAll(interval[1])] },
    ];
  });
  return { byLabel, checkedRows: checked.length, failedRows: asked.length - all.length, obstacle };
}

export const plainCountWarning =
  "The model makes mistakes, so its counts can be far from each label's true share.";

export function describeShares({ obstacle, checkedRows, failedRows }: Shares): string {
  const without = failedRows ? ` They leave out the ${count(failedRows, 'row')} that failed.` : '';
  return obstacle
    ? `${plainCountWarning} No share can be estimated, since ${obstacle}`
    : `The estimates correct the model's answers by its mistakes on ${count(checkedRows, 'labelled row')}. They hold if those are a random sample of this file.${without}`;
}
