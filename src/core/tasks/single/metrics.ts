import { greatest, least, range } from 'd3-array';
import { shareOfRight, type Statistic, type Terms } from '../../statistics/statistic';

import { hitStatistic, sharedTerms } from '../hits';

/**
 * Labels are known by their indices. A prediction may also be `labelCount` (unparsed) or `labelCount + 1` (failed). For
 * `weightedKappa`, `labelCount + 2 + guess` is a deferred one.
 */
export type SingleLabelStatistic = Statistic & { termsOf(gold: number, predicted: number): Terms };

const metrics = {
  accuracy,
  macroF1,
  weightedF1,
  microF1,
  kappa,
  mcc,
  weightedKappa,
  f1: ofPositive('f1'),
  precision: ofPositive('precision'),
  recall: ofPositive('recall'),
} satisfies Record<string, (labelCount: number, positive?: number) => SingleLabelStatistic>;

export type SingleLabelMetric = keyof typeof metrics;

/**
 * scikit-learn's figures. One that is undefined only because of the predictions is 0, as it is there, so that a prompt
 * which always gives one answer can be tested and ranked.
 */
export function singleLabelStatistic(
  name: SingleLabelMetric,
  labelCount: number,
  positive?: number,
): SingleLabelStatistic {
  const statistic = metrics[name](labelCount, positive);
  const cells = new Map<number, Terms>();
  const shared = sharedTerms();
  return {
    ...statistic,
    termsOf(gold, predicted) {
      const cell = gold * (2 * labelCount + 2) + predicted;
      return cells.get(cell) ?? cells.set(cell, shared(statistic.termsOf(gold, predicted))).get(cell)!;
    },
  };
}

function accuracy(): SingleLabelStatistic {
  return { ...shareOfRight, termsOf: (gold, predicted) => shareOfRight.termsOf(gold === predicted) };
}

function ofPositive(name: 'f1' | 'precision' | 'recall') {
  return (_labelCount: number, positive?: number): SingleLabelStatistic => {
    if (positive === undefined) throw new Error('Precision, recall and F1 need a positive label.');
    const statistic = hitStatistic(name);
    return {
      ...statistic,
      termsOf: (gold, predicted) =>
        statistic.termsOf({
          hits: Number(gold === positive && predicted === positive),
          support: Number(gold === positive),
          predicted: Number(predicted === positive),
        }),
    };
  };
}

function microF1(labelCount: number): SingleLabelStatistic {
  const statistic = hitStatistic('f1', 2);
  return {
    ...statistic,
    termsOf: (gold, predicted) =>
      statistic.termsOf({
        hits: Number(gold === predicted),
        support: 1,
        predicted: Number(predicted < labelCount),
      }),
  };
}

/** Each label has three sums in a row. Unparsed and failed come last, as two classes that are only ever predicted. */
export const [hitsAt, supportAt, predictedAt] = [0, 1, 2];

function fromLabelCounts(
  labelCount: number,
  figure: Pick<Statistic, 'range' | 'valueOf'>,
): SingleLabelStatistic {
  const termsOf = (gold: number, predicted: number): Terms => [
    [3 * gold + supportAt, 1],
    [3 * predicted + predictedAt, 1],
    ...(gold === predicted ? [[3 * gold + hitsAt, 1] as const] : []),
  ];
  return {
    ...figure,
    size: 3 * (labelCount + 2),
    termsOf,
    influentialRows(sums) {
      const mentionsOf = (label: number) => sums[3 * label + supportAt]! + sums[3 * label + predictedAt]!;
      const occurring = range(labelCount).filter((label) => mentionsOf(label) > 0);
      const rarest = least(occurring, mentionsOf) ?? 0;
      const others = range(labelCount + 1).filter((label) => label !== rarest);
      const commonest = greatest(others, mentionsOf)!;
      const falseAlarm = commonest < labelCount ? [termsOf(commonest, rarest)] : [];
      return [termsOf(rarest, rarest), termsOf(rarest, commonest), ...falseAlarm];
    },
  };
}

function meanF1(labelCount: number, isWeighted: boolean): SingleLabelStatistic {
  return fromLabelCounts(labelCount, {
    range: [0, 1],
    valueOf(sums) {
      let total = 0;
      let weights = 0;
      for (let at = 0; at < 3 * labelCount; at += 3) {
        const mentions = sums[at + supportAt]! + sums[at + predictedAt]!;
        if (mentions === 0) continue;
        const weight = isWeighted ? sums[at + supportAt]! : 1;
        total += ((2 * sums[at + hitsAt]!) / mentions) * weight;
        weights += weight;
      }
      return weights === 0 ? null : total / weights;
    },
  });
}

function macroF1(labelCount: number): SingleLabelStatistic {
  return meanF1(labelCount, false);
}

function weightedF1(labelCount: number): SingleLabelStatistic {
  return meanF1(labelCount, true);
}

/** What kappa and MCC are made of, each times the square of the number of rows. */
function agreementOf(sums: Float64Array) {
  let rows = 0;
  let right = 0;
  let chance = 0;
  let goldSquares = 0;
  let predictedSquares = 0;
  for (let at = 0; at < sums.length; at += 3) {
    const support = sums[at + supportAt]!;
    const predicted = sums[at + predictedAt]!;
    rows += support;
    right += sums[at + hitsAt]!;
    chance += support * predicted;
    goldSquares += support * support;
    predictedSquares += predicted * predicted;
  }
  return {
    aboveChance: right * rows - chance,
    mostAboveChance: rows * rows - chance,
    goldSpread: rows * rows - goldSquares,
    predictedSpread: rows * rows - predictedSquares,
  };
}

function kappa(labelCount: number): SingleLabelStatistic {
  return fromLabelCounts(labelCount, {
    range: [-1, 1],
    valueOf(sums) {
      const { aboveChance, mostAboveChance } = agreementOf(sums);
      return mostAboveChance > 0 ? aboveChance / mostAboveChance : null;
    },
  });
}

function mcc(labelCount: number): SingleLabelStatistic {
  return fromLabelCounts(labelCount, {
    range: [-1, 1],
    valueOf(sums) {
      const { aboveChance, goldSpread, predictedSpread } = agreementOf(sums);
      if (goldSpread <= 0) return null;
      return predictedSpread > 0 ? aboveChance / Math.sqrt(goldSpread * predictedSpread) : 0;
    },
  });
}

export const farthestGrade = (gold: number, labelCount: number): number =>
  gold > labelCount - 1 - gold ? 0 : labelCount - 1;

/** With quadratic weights, kappa needs only the moments of the two grades, however many labels there are. */
function weightedKappa(labelCount: number): SingleLabelStatistic {
  const [rowsAt, goldAt, gradeAt, squaresAt, squaredErrorAt] = [0, 1, 2, 3, 4];
  const top = labelCount - 1;
  const termsOf = (gold: number, predicted: number): Terms => {
    const judged = predicted < labelCount ? predicted : farthestGrade(gold, labelCount);
    // A far grade also raises what chance would get wrong, which can raise kappa. Deferring must not gain by that.
    const grade = predicted >= labelCount + 2 ? predicted - labelCount - 2 : judged;
    return [
      [rowsAt, 1],
      [goldAt, gold],
      [gradeAt, grade],
      [squaresAt, gold ** 2 + grade ** 2],
      [squaredErrorAt, (gold - judged) ** 2],
    ];
  };
  const middle = top >> 1;
  return {
    size: 5,
    range: [-1, 1],
    termsOf,
    valueOf(sums) {
      const rows = sums[rowsAt]!;
      const squares = rows * sums[squaresAt]!;
      const byChance = squares - 2 * sums[goldAt]! * sums[gradeAt]!;
      // Where both grades are one constant, the two products differ only by rounding.
      return byChance > 1e-14 * squares ? Math.max(-1, 1 - (rows * sums[squaredErrorAt]!) / byChance) : null;
    },
    influentialRows: () => [termsOf(0, 0), termsOf(top, top), termsOf(top, middle), termsOf(middle, top)],
  };
}
