import { labelRows } from '../../gold/majority';
import { measure } from '../measure';
import { chosenMetric } from '../metricNames';
import type { Metric, Task, TaskSettings } from '../task';
import { biasOf, calibrated } from './calibration';
import { countFigures, type SingleLabelFigures } from './figures';
import { changesByLabel, recallFalls } from './labelChanges';
import { singleLabelStatistic } from './metrics';
import { labelReader } from './reading';

/** Each row has one label out of a list. */
export function singleLabelTask(settings: TaskSettings): Task<SingleLabelFigures> {
  const { labels } = settings;
  return {
    goldOf: (dataset, votesOf) => labelRows(dataset, votesOf, labels),
    candidates: () => labels.flatMap(({ answers }) => answers),
    expected: (gold) => labels.find(({ name }) => name === gold)!.answers[0]!,
    readerFor: (rules) => labelReader(labels, rules),
    fit(readings, { calibrate }) {
      const bias = calibrate && biasOf(readings);
      return bias && { bias };
    },
    decide: (reading, { bias }) => (bias ? calibrated(reading, bias, labels) : reading),
    isRight: (gold, predicted) => gold === predicted,
    metric: () => metricOf(settings),
    figuresOf(judgements) {
      const counted = countFigures(labels, judgements);
      return { ...counted, ...measure(metricOf(settings), judgements, counted.majority?.label) };
    },
    changesByLabel: (pairs) => changesByLabel(labels, pairs),
    recallFalls,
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
    termsOf: (gold, { predicted, outcome }) =>
      statistic.termsOf(
        indexOf.get(gold)!,
        predicted === null ? labels.length + Number(outcome === 'failed') : indexOf.get(predicted)!,
      ),
  };
}
