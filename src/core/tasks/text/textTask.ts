import { sum } from 'd3-array';
import { fold } from '../../names';
import type { JsonValue } from '../../replies/looseJson';
import { positiveMetrics } from '../../settings/schema';
import type { ValueFigures } from '../figures';
import { hitStatistic, ratiosOf, sharedTerms, type Hits } from '../hits';
import { accuracyMetric, measure } from '../measure';
import { valueAtPath, wholeReplyReader } from '../readings';
import type { Field, Judgement, Metric, Task, TaskSettings } from '../task';
import { noText, someText } from '../values';
import { goldValuesOf, valueIn, valueReaderOf } from './gold';

// pandas saves a column of whole numbers in this way once one cell is blank.
const withoutPoint = (value: string) => value.replace(/^(-?\d+)\.0$/, '$1');

/** Only where a schema says that a value is a number is 12.50 the same as 12.5. Elsewhere it may be a version. */
function keyOf(value: string, type?: Field['type']): string {
  const isNumber = type === 'number' && /^-?\d+\.\d+$/.test(value);
  return isNumber ? value.replace(/\.?0*$/, '') : withoutPoint(fold(value));
}

type HitCounter = (gold: string, predicted: string | null) => Hits;

const json = (value: JsonValue) => (value.kind === 'scalar' ? valueIn(value.text) : null);

/** Each row has a short value to extract, or none. */
export function textTask({ metric: name = 'accuracy', type }: TaskSettings & Pick<Field, 'type'>): Task {
  const isRight: Task['isRight'] = (gold, predicted) =>
    predicted !== null && keyOf(gold, type) === keyOf(predicted, type);
  const hitsIn: HitCounter = (gold, predicted) => ({
    hits: Number(gold !== '' && isRight(gold, predicted)),
    support: Number(gold !== ''),
    predicted: Number(Boolean(predicted)),
  });
  const metric = (): Metric => {
    if (name !== 'f1' && name !== 'precision' && name !== 'recall') return accuracyMetric(isRight);
    const [statistic, shared] = [hitStatistic(name, 2), sharedTerms()];
    return {
      name,
      statistic,
      termsOf: (gold, { predicted }) => shared(statistic.termsOf(hitsIn(gold, predicted))),
    };
  };
  return {
    goldOf: goldValuesOf,
    goldReader: valueReaderOf,
    isGold: () => true,
    classesOf: (value) => [value === '' ? noText : someText],
    expected: (gold) => withoutPoint(gold) || 'none',

    choices: () => undefined,
    readerFor: (rules) =>
      wholeReplyReader(rules, {
        json,
        keyOf,
        text(text) {
          // A JSON object is no short value, so it is read only by a key that is named like the gold column.
          if (!/^(?:```\w*\s*)?\{[^]*:/.test(text.trim())) return valueIn(text);
          const values = (rules.data?.label ?? []).map((column) => valueAtPath(text, column, json));
          return values.find((value) => typeof value === 'string') ?? { reason: 'noField' };
        },
      }),
    jsonReader: () => json,
    extrasOf: () => ({}),

    fit: () => undefined,
    decide: (reading) => reading,

    isRight,
    distance: () => 1,
    metrics: ['accuracy', ...positiveMetrics],
    metric,
    figuresOf: (judgements) => ({
      ...measure('text', metric(), judgements),
      values: valueFigures(judgements, hitsIn),
    }),
    changesByLabel(pairs) {
      const f1Of = (side: 'first' | 'second') =>
        valueFigures(
          pairs.map((pair) => ({ ...pair[side], gold: pair.gold })),
          hitsIn,
        ).f1;
      const changed = (change: string) => pairs.filter((pair) => pair.change === change).length;
      const support = pairs.filter(({ gold }) => gold !== '').length;
      return [
        {
          name: someText,
          support,
          fixed: changed('fixed'),
          broke: changed('broke'),
          f1: [f1Of('first'), f1Of('second')],
        },
      ];
    },
    recallFalls: () => [],
  };
}

function valueFigures(judgements: readonly Judgement[], hitsIn: HitCounter): ValueFigures {
  const all = judgements.map(({ gold, predicted }) => ({
    ...hitsIn(gold, predicted),
    isRead: predicted !== null,
  }));
  const total = (key: keyof Hits) => sum(all, (one) => one[key]);
  const having = (support: number, predicted: number) =>
    all.filter((one) => one.isRead && one.support === support && one.predicted === predicted).length;
  const found = total('hits');
  return {
    ...ratiosOf({ hits: found, support: total('support'), predicted: total('predicted') }),
    rows: {
      found,
      other: having(1, 1) - found,
      missed: having(1, 0),
      invented: having(0, 1),
      rightlyNone: having(0, 0),
    },
  };
}
