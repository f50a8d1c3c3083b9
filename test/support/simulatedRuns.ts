import { bisectRight, cumsum, range, sum } from 'd3-array';
import { uniformFloat64 } from 'pure-rand/distribution/uniformFloat64';
import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus';
import { intervalOf } from '../../src/core/statistics/interval';
import { pairedPValue, pairedTest } from '../../src/core/statistics/pairedTest';
import {
  singleLabelStatistic,
  type SingleLabelMetric,
  type SingleLabelStatistic,
} from '../../src/core/tasks/single/metrics';

/** A population of rows, a prompt's skill on it, and how it is sampled. The last label is the positive one. */
export interface Scenario {
  /** Each label's share of the gold. */
  shares: number[];
  recalls: number[];
  /** The sizes of the groups. */
  sizes: number[];
  /** Between two rows of a group, of both their gold and their being right. At 1 they are copies. */
  correlation: number;
  /** A mistake names a neighbouring label, as with grades. Otherwise it names any other, by its share, or none. */
  isGraded?: boolean;
}

export const repeated = (length: number, value: number) => new Array<number>(length).fill(value);

export const balanced = (labels: number, accuracy: number) => ({
  shares: repeated(labels, 1 / labels),
  recalls: repeated(labels, accuracy),
});

/** The last label has 5% of the rows. */
export const withRareLabel = (labels: number, rareRecall: number, otherRecall: number) => ({
  shares: [...repeated(labels - 1, 0.95 / (labels - 1)), 0.05],
  recalls: [...repeated(labels - 1, otherRecall), rareRecall],
});

export const independent = (rows: number) => ({ sizes: repeated(rows, 1), correlation: 0 });

/** Of the mistakes. */
const unparsedShare = 0.03;

/** For each gold label, the chance of each prediction, given that it is wrong. */
function mistakesOf({ shares, isGraded }: Scenario): number[][] {
  return shares.map((_, gold) => {
    const weights = shares.map((share, label) =>
      isGraded ? Number(Math.abs(label - gold) === 1) : label === gold ? 0 : share,
    );
    const [total, unparsed] = [sum(weights), isGraded ? 0 : unparsedShare];
    return [...weights.map((weight) => ((1 - unparsed) * weight) / total), unparsed];
  });
}

/** The figure on the whole population. */
function trueValue(statistic: SingleLabelStatistic, scenario: Scenario, recalls = scenario.recalls): number {
  const sums = new Float64Array(statistic.size);
  mistakesOf(scenario).forEach((chances, gold) =>
    chances.forEach((ifWrong, predicted) => {
      const chance = predicted === gold ? recalls[gold]! : (1 - recalls[gold]!) * ifWrong;
      for (const [at, amount] of statistic.termsOf(gold, predicted))
        sums[at]! += scenario.shares[gold]! * chance * amount;
    }),
  );
  return statistic.valueOf(sums)!;
}

/** Gives a new sample at each call: its gold, its groups, and the answers of as many prompts as are asked for. */
export function sampler(scenario: Scenario, seed: number) {
  const generator = xoroshiro128plus(seed);
  generator.jump();
  const random = () => uniformFloat64(generator);
  const { shares, sizes, correlation } = scenario;
  const isGrouped = sizes.some((size) => size > 1);
  const groups = isGrouped ? sizes.flatMap((size, group) => repeated(size, group)) : undefined;

  /** A uniform number for each row. Within a group they come from a Pólya urn, so counts are beta-binomial. */
  const uniforms = () => {
    const values: number[] = [];
    for (const size of sizes)
      for (let earlier = 0; earlier < size; earlier++) {
        const isCopy = earlier > 0 && random() < earlier / (earlier + 1 / correlation - 1);
        values.push(isCopy ? values[values.length - 1 - Math.floor(random() * earlier)]! : random());
      }
    return values;
  };
  const chooser = (chances: number[]) => {
    const ends = cumsum(chances).slice(0, -1);
    return (uniform: number) => bisectRight(ends, uniform);
  };
  const [goldAt, mistakeAt] = [chooser(shares), mistakesOf(scenario).map(chooser)];

  return () => {
    const gold = uniforms().map(goldAt);
    const [hardness, lure] = [uniforms(), uniforms()];
    /** Prompts find the same rows hard, but each goes its own way on three rows in ten. */
    const answer = (recalls = scenario.recalls) => {
      const [whim, ownHardness, ownLure] = [uniforms(), uniforms(), uniforms()];
      return range(gold.length).map((row) => {
        const [label, isOwn] = [gold[row]!, whim[row]! < 0.3];
        const isRight = (isOwn ? ownHardness : hardness)[row]! < recalls[label]!;
        return isRight ? label : mistakeAt[label]!((isOwn ? ownLure : lure)[row]!);
      });
    };
    return { gold, groups, answer };
  };
}

export const metricNames: SingleLabelMetric[] = [
  'accuracy',
  'macroF1',
  'weightedF1',
  'microF1',
  'kappa',
  'mcc',
  'weightedKappa',
  'f1',
  'precision',
  'recall',
];

export const statisticFor = (name: SingleLabelMetric, { shares }: Pick<Scenario, 'shares'>) =>
  singleLabelStatistic(name, shares.length, shares.length - 1);

export const rowsOf = (statistic: SingleLabelStatistic, gold: number[], predicted: number[]) =>
  gold.map((label, row) => statistic.termsOf(label, predicted[row]!));

const holds = ([low, high]: [number, number], value: number) => low <= value && value <= high;

/** Of the samples on which the figure is defined. */
const percentOf = (outcomes: boolean[]) => (100 * sum(outcomes, Number)) / outcomes.length;

/** For each metric, the percentage of intervals that hold the true figure. */
export function coverage(
  names: SingleLabelMetric[],
  scenario: Scenario,
  trials: number,
  seed: number,
): number[] {
  const next = sampler(scenario, seed);
  const tallies = names.map((name) => {
    const statistic = statisticFor(name, scenario);
    return { statistic, truth: trueValue(statistic, scenario), outcomes: [] as boolean[] };
  });
  for (let trial = 0; trial < trials; trial++) {
    const { gold, groups, answer } = next();
    const predicted = answer();
    for (const { statistic, truth, outcomes } of tallies) {
      const interval = intervalOf(statistic, rowsOf(statistic, gold, predicted), groups);
      if (interval) outcomes.push(holds(interval, truth));
    }
  }
  return tallies.map(({ outcomes }) => percentOf(outcomes));
}

/** The percentage of comparisons that call two equally good prompts different. */
export function falseAlarms(
  name: SingleLabelMetric,
  scenario: Scenario,
  trials: number,
  seed: number,
): number {
  const [statistic, next] = [statisticFor(name, scenario), sampler(scenario, seed)];
  const outcomes = range(trials).flatMap(() => {
    const { gold, groups, answer } = next();
    const pValue = pairedPValue(
      statistic,
      rowsOf(statistic, gold, answer()),
      rowsOf(statistic, gold, answer()),
      groups,
    );
    return pValue === null ? [] : pValue < 0.05;
  });
  return percentOf(outcomes);
}

/** The percentage of intervals that hold the true difference, when the second prompt is a little worse. */
export function differenceCoverage(
  name: SingleLabelMetric,
  scenario: Scenario,
  trials: number,
  seed: number,
): number {
  const [statistic, next] = [statisticFor(name, scenario), sampler(scenario, seed)];
  const worse = scenario.recalls.map((recall) => recall - 0.3 * Math.min(recall, 1 - recall));
  const truth = trueValue(statistic, scenario, worse) - trueValue(statistic, scenario);
  const outcomes = range(trials).flatMap(() => {
    const { gold, groups, answer } = next();
    const test = pairedTest(
      statistic,
      rowsOf(statistic, gold, answer()),
      rowsOf(statistic, gold, answer(worse)),
      groups,
    );
    return test ? holds(test.interval, truth) : [];
  });
  return percentOf(outcomes);
}
