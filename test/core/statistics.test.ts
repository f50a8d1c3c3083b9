import { range } from 'd3-array';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import stored from '../fixtures/statistics.json';
import { intervalOf } from '../../src/core/statistics/interval';
import { holm, mcNemar, newcombeInterval } from '../../src/core/statistics/paired';
import { pairedPValue, pairedTest } from '../../src/core/statistics/pairedTest';
import { shareOfRight, valueOn, type Terms } from '../../src/core/statistics/statistic';
import { t95 } from '../../src/core/statistics/student';
import { wilsonInterval } from '../../src/core/statistics/wilson';
import { countFigures } from '../../src/core/tasks/single/figures';
import { singleLabelStatistic, type SingleLabelMetric } from '../../src/core/tasks/single/metrics';
import type { Judgement } from '../../src/core/tasks/task';
import {
  balanced,
  coverage,
  differenceCoverage,
  falseAlarms,
  independent,
  metricNames,
  repeated,
  rowsOf,
  sampler,
  withRareLabel,
} from '../support/simulatedRuns';

const indicesOf = (text: string) => [...text].map((character) => character.charCodeAt(0) - 48);
const byMetric = (values: object) => Object.entries(values) as [SingleLabelMetric, number][];
const rightWhere = (rows: number, isRight: (row: number) => boolean) =>
  range(rows).map((row) => shareOfRight.termsOf(isRight(row)));
const groupsOf = (rows: number, size: number) => range(rows).map((row) => Math.floor(row / size));

function expectNear(actual: readonly number[] | null, expected: readonly number[], within: number): void {
  expected.forEach((value, i) => expect(Math.abs(actual![i]! - value)).toBeLessThan(within));
}

/** Rows of gold, two runs' predictions and a group, with three labels. */
const anyRows = fc.array(fc.tuple(fc.nat(2), fc.nat(4), fc.nat(4), fc.nat(30)), {
  maxLength: 50,
  size: 'max',
});

function runsOf(name: SingleLabelMetric, rows: number[][]) {
  const statistic = singleLabelStatistic(name, 3, 2);
  const run = (column: number) => rows.map((row) => statistic.termsOf(row[0]!, row[column]!));
  return { statistic, first: run(1), second: run(2), groups: rows.map((row) => row[3]!) };
}

describe('a metric', () => {
  test.each(stored.values)("is scikit-learn's for $name", ({ labels, gold, predicted, values }) => {
    for (const [name, value] of byMetric(values)) {
      const statistic = singleLabelStatistic(name, labels, labels - 1);
      expect(valueOn(statistic, rowsOf(statistic, indicesOf(gold), indicesOf(predicted))), name).toBeCloseTo(
        value,
        12,
      );
    }
  });

  test('equals the figure of a run wherever that is defined', () => {
    const names = ['a', 'b', 'c'];
    const judged = ([gold, predicted]: number[]): Omit<Judgement, 'group'> => ({
      gold: names[gold!]!,
      predicted: names[predicted!] ?? null,
      outcome:
        predicted === gold ? 'right' : predicted === 3 ? 'unparsed' : predicted === 4 ? 'failed' : 'wrong',
    });
    fc.assert(
      fc.property(anyRows, (rows) => {
        const figures = countFigures(
          names.map((name) => ({ name })),
          rows.map(judged),
        );
        const expected = { ...figures, ...figures.labels[2]!, microF1: figures.averages.micro.f1 };
        for (const name of metricNames.filter((name) => name !== 'weightedKappa')) {
          const { statistic, first } = runsOf(name, rows);
          const [value, figure] = [valueOn(statistic, first), expected[name]];
          if (figure === null) expect([null, 0]).toContain(value);
          else expect(value, name).toBeCloseTo(figure, 12);
        }
      }),
      { seed: 1 },
    );
  });

  test.each(['recall', 'f1', 'kappa', 'mcc', 'weightedKappa'] as const)(
    '%s is undefined with one gold label that is always given',
    (name) => {
      const { statistic, first } = runsOf(
        name,
        range(7).map(() => [1, 1, 1, 0]),
      );
      expect([
        valueOn(statistic, first),
        intervalOf(statistic, first),
        pairedTest(statistic, first, first),
      ]).toEqual([null, null, null]);
    },
  );

  test.each(metricNames)('%s is undefined on no rows', (name) => {
    const { statistic } = runsOf(name, []);
    expect([valueOn(statistic, []), intervalOf(statistic, []), pairedPValue(statistic, [], [])]).toEqual([
      null,
      null,
      null,
    ]);
  });

  test('gives equal rows one object', () => {
    const statistic = singleLabelStatistic('f1', 1000, 7);
    expect(statistic.termsOf(7, 1001)).toBe(statistic.termsOf(999, 7));
  });
});

describe('an interval', () => {
  test("uses SciPy's t quantiles", () => {
    for (const [degrees, quantile] of stored.student) expect(t95(degrees!)).toBeCloseTo(quantile!, 3);
  });

  test.each([0, 1, 240, 299, 300])(
    "is Wilson's for %i of 300 independent rows, and hardly moves for one copy",
    (right) => {
      const [rows, wilson] = [rightWhere(300, (row) => row < right), wilsonInterval(right, 300)];
      expect(intervalOf(shareOfRight, rows)).toEqual(wilson);
      expect(
        intervalOf(
          shareOfRight,
          rows,
          range(300).map((row) => row * 6000),
        ),
      ).toEqual(wilson);
      expectNear(intervalOf(shareOfRight, rows, range(300).with(101, 100)), wilson, 0.001);
    },
  );

  test("follows statsmodels' cluster-robust standard error", () => {
    const { right, groupSize, interval } = stored.clustered;
    const rows = rightWhere(right.length, (row) => right[row] === '1');
    expectNear(intervalOf(shareOfRight, rows, groupsOf(rows.length, groupSize)), interval, 1e-6);
  });

  test('claims no more than its groups allow', () => {
    const allRight = rightWhere(600, () => true);
    expectNear(intervalOf(shareOfRight, allRight, groupsOf(600, 20)), wilsonInterval(30, 30), 1e-9);
    expect(intervalOf(shareOfRight, allRight, groupsOf(600, 600))).toEqual([0, 1]);
    const equalGroups = rightWhere(600, (row) => row % 2 === 0);
    expect(intervalOf(shareOfRight, equalGroups, groupsOf(600, 20))).toEqual(wilsonInterval(300, 600));
  });

  test("rests on a rare label's few rows when all are right", () => {
    const gold = range(1000).map((row) => Number(row < 5));
    const lowEnd = (name: SingleLabelMetric) => {
      const statistic = singleLabelStatistic(name, 2, 1);
      return intervalOf(statistic, rowsOf(statistic, gold, gold))![0];
    };
    for (const name of ['f1', 'kappa', 'mcc'] as const) expect(lowEnd(name)).toBeLessThan(0.76);
    expect(lowEnd('macroF1')).toBeLessThan(0.88);
  });
});

describe('a paired test', () => {
  test.each(stored.permutations)(
    "is SciPy's for $name",
    ({ labels, gold, first, second, groups, isExact, pValues }) => {
      for (const [name, pValue] of byMetric(pValues)) {
        const statistic = singleLabelStatistic(name, labels, labels - 1);
        const run = (predicted: string) => rowsOf(statistic, indicesOf(gold), indicesOf(predicted));
        const sampleError = Math.sqrt((pValue * (1 - pValue)) / 2000);
        expectNear(
          [pairedPValue(statistic, run(first), run(second), groups ?? undefined)!],
          [pValue],
          isExact ? 1e-12 : 3 * sampleError,
        );
      }
    },
  );

  test.each([
    [0, 0],
    [2, 1],
    [6, 0],
    [30, 15],
    [60, 60],
  ])("is McNemar's with %i fixed and %i broken, and hardly moves for one copy", (fixed, broke) => {
    const first = rightWhere(300, (row) => row >= fixed && row < 240);
    const second = rightWhere(300, (row) => row < fixed || (row >= fixed + broke && row < 240));
    const counts = { fixed, broke, bothRight: 240 - fixed - broke, bothWrong: 60 };
    const released = {
      difference: (fixed - broke) / 300,
      interval: newcombeInterval(counts),
      pValue: mcNemar(counts),
    };
    expect(pairedTest(shareOfRight, first, second)).toEqual(released);
    expect(pairedTest(shareOfRight, first, second, range(300))).toEqual(released);
    const withCopy = pairedTest(shareOfRight, first, second, range(300).with(201, 200))!;
    expect(withCopy.pValue).toBeCloseTo(released.pValue, 12);
    expectNear(withCopy.interval, released.interval, 0.001);
  });

  test('counts three copies of a text once', () => {
    const [first, second] = [rightWhere(18, (row) => row >= 6), rightWhere(18, () => true)];
    expect(pairedPValue(shareOfRight, first, second)).toBeCloseTo(0.03125, 12);
    expect(pairedPValue(shareOfRight, first, second, groupsOf(18, 3))).toBe(0.5);
  });

  test('claims no more than its groups allow', () => {
    const [first, second] = [rightWhere(600, (row) => row % 7 > 0), rightWhere(600, () => true)];
    expect(pairedTest(shareOfRight, first, second, groupsOf(600, 600))).toMatchObject({
      interval: [-1, 1],
      pValue: 1,
    });
    expect(pairedTest(shareOfRight, first, first, groupsOf(600, 20))!.interval[1]).toBeGreaterThan(0.1);
  });

  test.each(['macroF1', 'kappa', 'mcc', 'weightedKappa', 'f1', 'precision', 'recall'] as const)(
    'sees %s fall when a rare label is no longer given',
    (name) => {
      const statistic = singleLabelStatistic(name, 2, 1);
      const gold = range(500).map((row) => Number(row < 25));
      const before = range(500).map((row) => Number(row < 17 || row > 490));
      const { pValue, interval } = pairedTest(
        statistic,
        rowsOf(statistic, gold, before),
        rowsOf(statistic, gold, repeated(500, 0)),
      )!;
      expect(pValue).toBeLessThan(0.001);
      expect(interval[1]).toBeLessThan(0);
    },
  );

  test.each([300, 5000])(
    "survives Holm's adjustment over 100 tests for a gulf on %i rows, in any order",
    (rows) => {
      const statistic = singleLabelStatistic('macroF1', 77);
      const { gold, answer } = sampler({ ...balanced(77, 0.9), ...independent(rows) }, 1)();
      const [first, second] = [
        rowsOf(statistic, gold, answer()),
        rowsOf(statistic, gold, answer(repeated(77, 0.5))),
      ];
      const pValue = pairedPValue(statistic, first, second)!;
      expect(holm([pValue, ...repeated(99, 1)])[0]).toBeLessThan(0.05);
      expect(pairedPValue(statistic, second.toReversed(), first.toReversed())).toBe(pValue);
    },
  );

  test("takes rows that are the mean of several seeds' runs", () => {
    const meanOfThree = (right: number) =>
      range(3).flatMap((seed): Terms =>
        shareOfRight.termsOf(seed < right).map(([sum, amount]) => [sum, amount / 3]),
      );
    // The changes are 2, 1, 1, 1 and -1 thirds, and 10 of their 32 swaps add up to 4 thirds or more either way.
    const [first, second] = [[1, 0, 1, 2, 3, 2, 1].map(meanOfThree), [3, 1, 2, 3, 2, 2, 1].map(meanOfThree)];
    const { difference, pValue } = pairedTest(shareOfRight, first, second)!;
    expectNear([difference, pValue], [4 / 21, 10 / 32], 1e-12);
  });
});

describe.each(metricNames)('%s', (name) => {
  test('has intervals with width, which hold the figure and agree with the test', () => {
    fc.assert(
      fc.property(anyRows, fc.boolean(), (rows, isGrouped) => {
        const { statistic, first, second, groups } = runsOf(name, rows);
        const [value, interval] = [
          valueOn(statistic, first),
          intervalOf(statistic, first, isGrouped ? groups : undefined),
        ];
        expect(interval === null).toBe(value === null);
        const expectInOrder = (...values: number[]) =>
          values.slice(1).forEach((next, i) => expect(next - values[i]!).toBeGreaterThan(-1e-12));
        if (interval) {
          expectInOrder(statistic.range[0], interval[0], value!, interval[1], statistic.range[1]);
          expect(interval[1] - interval[0]).toBeGreaterThan(0.01);
        }
        const tested = pairedTest(statistic, first, second, isGrouped ? groups : undefined);
        if (!tested) return;
        const [low, high] = tested.interval;
        expectInOrder(low, tested.difference, high);
        expect(high - low).toBeGreaterThan(0.01);
        const mayBeNewcombes = name === 'accuracy' || name === 'recall';
        if (!mayBeNewcombes) expect(low > 0 || high < 0).toBe(tested.pValue < 0.05);
      }),
      { seed: 1, numRuns: 60 },
    );
  });

  test("owes nothing to the rows' order, the groups' numbers or which run is first", () => {
    fc.assert(
      fc.property(anyRows, (rows) => {
        const { statistic, first, second, groups } = runsOf(name, rows);
        const other = runsOf(name, rows.toReversed());
        const renumbered = other.groups.map((group) => 2_000_000 - 977 * group);
        const tested = pairedTest(statistic, first, second, groups);
        expect(intervalOf(other.statistic, other.first, renumbered)).toEqual(
          intervalOf(statistic, first, groups),
        );
        expect(pairedTest(other.statistic, other.first, other.second, renumbered)).toEqual(tested);
        expect(pairedPValue(statistic, second, first, groups)).toBe(tested?.pValue ?? null);
      }),
      { seed: 2, numRuns: 20 },
    );
  });
});

// `npm run bench -- statistics` has the whole grid.
describe('in simulation', () => {
  const ungrouped = { ...withRareLabel(5, 0.6, 0.8), ...independent(300) };
  const grouped = { ...balanced(3, 0.75), sizes: repeated(30, 8), correlation: 0.3 };

  describe.each([
    ['independent rows', ungrouped],
    ['groups', grouped],
  ])('with %s', (_, scenario) => {
    test('intervals cover 93 to 97% of the time', () => {
      for (const percent of coverage(metricNames, scenario, 1000, 1)) expectNear([percent], [95], 2.01);
    });

    test('intervals of a difference cover at least 93% of the time', () => {
      expect(differenceCoverage('kappa', scenario, 300, 1)).toBeGreaterThanOrEqual(93);
    });

    test('equal prompts are called different at most 6% of the time', () => {
      expect(falseAlarms('macroF1', scenario, 600, 1)).toBeLessThanOrEqual(6);
    });
  });

  test('intervals that ignore the groups cover far less', () => {
    const next = sampler(grouped, 1);
    const covered = range(300).filter(() => {
      const { gold, answer } = next();
      const predicted = answer();
      const [low, high] = intervalOf(
        shareOfRight,
        rightWhere(gold.length, (row) => predicted[row] === gold[row]),
      )!;
      return low <= 0.75 && 0.75 <= high;
    });
    expect(covered.length / 300).toBeLessThan(0.85);
  });
});
