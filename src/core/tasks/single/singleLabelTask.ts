import { greatest } from 'd3-array';
import type { Dataset } from '../../data/dataset';
import { labelMatcher, type Label } from '../../data/labels';
import { oneHotPlaces } from '../../gold/bits';
import { labelRows, winnersOf } from '../../gold/majority';
import { groupByGold, type Votes } from '../../gold/votes';
import { quoteAll } from '../../names';
import { readJsonValue } from '../../replies/jsonAnswer';
import { Vocabulary } from '../../replies/vocabulary';
import { metricNames } from '../../settings/schema';
import { changesByLabel, recallFalls } from '../labelChanges';
import { measure } from '../measure';
import { chosenMetric } from '../metricNames';
import type { GoldReader, Metric, Task, TaskSettings } from '../task';
import { givenThresholds } from '../thresholds';
import { biasOf, calibrated } from './calibration';
import { countFigures } from './figures';
import { singleLabelStatistic } from './metrics';
import { labelReader } from './reading';
import { fitPositive, withThreshold } from './threshold';

const alone = (value: string) => [value];

/** Each row has one label out of a list. */
export function singleLabelTask(settings: TaskSettings): Task {
  const { labels, task = 'single' } = settings;
  let named: Set<string> | undefined;
  const names = () => labels.map(({ name }) => name);
  return {
    goldOf(dataset, votesOf) {
      const places = oneHotPlaces(dataset, labels, dataset.relabel);
      return {
        ...labelRows(dataset, votesOf, labels),
        reading: places && `one-hot gold, in the order ${quoteAll(places)}`,
      };
    },
    goldReader: (dataset, votesOf) => goldReaderOf(dataset, votesOf, labels),
    isGold: (value) => (named ??= new Set(names())).has(value),
    classesOf: alone,
    expected: (gold) => labels.find(({ name }) => name === gold)!.answers[0]!,

    scoring: () => ({ answers: labels.flatMap(({ answers }) => answers) }),
    choices: () => ({
      sizes: [labels.length],
      picksIn: (value) => [labels.findIndex(({ name }) => name === value)],
      valueOf: ([pick]) => labels[pick!]!.name,
      sharesIn: (probabilities) => [probabilities],
      scoresOf: ([own]) =>
        labels.flatMap(({ answers }, label) => answers.map((_, i) => (i === 0 ? own![label]! : null))),
    }),
    readerFor: (rules) => labelReader(labels, rules),
    jsonReader() {
      const vocabulary = new Vocabulary(labels);
      return (value) => readJsonValue(value, vocabulary).found?.label ?? null;
    },
    extrasOf: () => ({}),

    fit(readings, answer) {
      const [bias, thresholds] = [answer.calibrate && biasOf(readings), givenThresholds(labels, answer)];
      return (bias ?? thresholds) && { ...(bias && { bias }), ...(thresholds && { thresholds }) };
    },
    fitThresholds(rows, answer) {
      // Precision or recall alone is best at an end of the curve.
      const isBalanced = settings.metric && settings.metric !== 'precision' && settings.metric !== 'recall';
      return fitPositive(rows, answer, labels, isBalanced ? metricOf(settings) : undefined);
    },
    decide(reading, { bias, thresholds }) {
      const even = bias ? calibrated(reading, bias, labels) : reading;
      return thresholds ? withThreshold(even, thresholds, labels) : even;
    },

    isRight: (gold, predicted) => gold === predicted,
    distance: () => 1,
    metrics: metricNames,
    metric: () => metricOf(settings),
    figuresOf(judgements, known) {
      const counted = countFigures(labels, judgements);
      const commonest = greatest(counted.labels, ({ support }) => support)!;
      return { ...measure(task, metricOf(settings), judgements, commonest.name, known), ...counted };
    },
    changesByLabel: (pairs) => changesByLabel(names(), pairs, alone),
    recallFalls: (pairs) => recallFalls(pairs, alone),
  };
}

function goldReaderOf(dataset: Dataset, votesOf: Votes, labels: Label[]): GoldReader {
  const match = labelMatcher(labels);
  const goldOf: GoldReader['goldOf'] = (raters) => {
    const winners = winnersOf(raters.flatMap(votesOf), match);
    return winners?.length === 1 ? winners[0] : undefined;
  };
  return {
    goldOf,
    raterForms: oneHotPlaces(dataset, labels, dataset.relabel)
      ? undefined
      : { columns: true, isListOfVotes: () => true },
    cellsFor(gold) {
      const alike = groupByGold(dataset).groups.filter(({ first }) => goldOf([first]) === gold);
      const { cells } = greatest(alike, ({ rows }) => rows)?.first ?? {};
      return dataset.gold.map((column) => [column, cells?.[column]!.trim() ?? gold]);
    },
  };
}

function metricOf(settings: TaskSettings): Metric {
  const { labels } = settings;
  const choice = chosenMetric(settings);
  const indexOf = new Map(labels.map(({ name }, i) => [name, i]));
  // A run that lacks the positive label can be ranked beside one that has it, and then has no such figure.
  const positive = choice.positive === undefined ? undefined : (indexOf.get(choice.positive) ?? -1);
  const statistic = singleLabelStatistic(choice.name, labels.length, positive);
  return {
    ...choice,
    statistic,
    termsOf(gold, { predicted, outcome, guess }) {
      if (choice.name === 'weightedKappa' && guess !== undefined)
        return statistic.termsOf(indexOf.get(gold)!, labels.length + 2 + indexOf.get(guess)!);
      return statistic.termsOf(
        indexOf.get(gold)!,
        predicted === null ? labels.length + Number(outcome === 'failed') : indexOf.get(predicted)!,
      );
    },
  };
}
