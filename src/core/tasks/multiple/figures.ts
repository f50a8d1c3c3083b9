import { groupBy } from '../../counting';
import type { Figures, LabelErrors } from '../figures';
import { hitStatistic, labelFiguresOf, sharedTerms, type Hits } from '../hits';
import { accuracyMetric, measure } from '../measure';
import { chosenMetric } from '../metricNames';
import { hitsAt, predictedAt, singleLabelStatistic, supportAt } from '../single/metrics';
import type { Judgement, Metric, TaskSettings } from '../task';
import { setIn } from '../values';
import type { Statistic, Terms } from '../../statistics/statistic';

const mostPairs = 15;

/** A row without an answer has none of the labels. */
export function errorsIn(gold: string, predicted: string | null): Omit<LabelErrors, 'rows'> {
  const [has, given] = [setIn(gold), predicted === null ? [] : setIn(predicted)];
  return {
    missed: has.filter((name) => !given.includes(name)),
    added: given.filter((name) => !has.includes(name)),
  };
}

/** Of the labels that a row has or is given. */
function hitsIn(gold: string, predicted: string | null): Map<string, Hits> {
  const [has, given] = [setIn(gold), predicted === null ? [] : setIn(predicted)];
  return new Map(
    [...has, ...given].map((name) => {
      const [support, times] = [Number(has.includes(name)), Number(given.includes(name))];
      return [name, { hits: support * times, support, predicted: times }];
    }),
  );
}

export function setMetric(settings: TaskSettings): Metric {
  const choice = chosenMetric(settings);
  const { name, positive } = choice;
  const metricOf = (statistic: Statistic, termsOf: (byLabel: [string, Hits][]) => Terms): Metric => {
    const [shared, known] = [sharedTerms(), new Map<string, Terms>()];
    return {
      ...choice,
      statistic,
      termsOf(gold, { predicted }) {
        const key = gold + (predicted ?? '');
        return known.get(key) ?? known.set(key, shared(termsOf([...hitsIn(gold, predicted)]))).get(key)!;
      },
    };
  };
  if (name === 'accuracy') return accuracyMetric((gold, predicted) => gold === predicted);
  if (name === 'macroF1' || name === 'weightedF1') {
    const places = new Map(settings.labels.map((label, i) => [label.name, 3 * i]));
    return metricOf(singleLabelStatistic(name, places.size), (byLabel) =>
      byLabel.flatMap(([label, { hits, support, predicted }]): Terms => {
        const at = places.get(label)!;
        return [
          [at + hitsAt, hits],
          [at + supportAt, support],
          [at + predictedAt, predicted],
        ];
      }),
    );
  }
  const statistic = hitStatistic(name === 'precision' || name === 'recall' ? name : 'f1');
  return metricOf(statistic, (byLabel) => {
    const total = { hits: 0, support: 0, predicted: 0 };
    for (const [label, own] of byLabel) if (label === (positive ?? label)) addHits(total, own, 1);
    return statistic.termsOf(total);
  });
}

function addHits(total: Hits, own: Hits, times: number): void {
  for (const key of ['hits', 'support', 'predicted'] as const) total[key] += times * own[key];
}

export function setFigures(settings: TaskSettings, judgements: readonly Judgement[]): Figures {
  const counts = new Map(
    settings.labels.map(({ name }) => [name, { name, hits: 0, support: 0, predicted: 0 }]),
  );
  const pairs = new Map<string, LabelErrors>();
  for (const alike of groupBy(judgements, ({ gold, predicted }) => gold + (predicted ?? '')).values()) {
    const { gold, predicted } = alike[0]!;
    for (const [name, own] of hitsIn(gold, predicted)) addHits(counts.get(name)!, own, alike.length);
    if (predicted === null) continue;
    const { missed, added } = errorsIn(gold, predicted);
    const wrong = [...missed, ...added];
    for (const both of wrong.flatMap((first, i) => wrong.slice(i + 1).map((second) => [first, second]))) {
      const pair = {
        missed: both.filter((name) => missed.includes(name)),
        added: both.filter((name) => added.includes(name)),
      };
      const key = JSON.stringify(pair);
      pairs.set(key, { ...pair, rows: alike.length + (pairs.get(key)?.rows ?? 0) });
    }
  }
  return {
    ...measure('multiple', setMetric(settings), judgements),
    ...labelFiguresOf([...counts.values()]),
    labelErrors: [...pairs]
      .sort(([a, first], [b, second]) => second.rows - first.rows || (a < b ? -1 : 1))
      .slice(0, mostPairs)
      .map(([, pair]) => pair),
  };
}
