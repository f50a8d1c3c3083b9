import { describe, expect, test } from 'vitest';
import type { GoldSample } from '../../src/core/labelling/goldSample';
import { sharesOf } from '../../src/core/labelling/shares';
import { homogeneityPValue } from '../../src/core/statistics/homogeneity';
import { poweredShare } from '../../src/core/statistics/poweredShare';
import stored from '../fixtures/shares.json';
import { simulateShares } from '../support/simulatedShares';

const times = <T>(amount: number, item: T) => new Array<T>(amount).fill(item);

describe('a corrected share', () => {
  test.each(stored.shares)(
    "is ppi-python's, for the counts $counts",
    ({ counts, given, rows, estimate, interval }) => {
      const checked = counts
        .flatMap((amount, cell) => times(amount, { has: cell > 1, isGiven: cell % 2 === 1 }))
        .map((row, group) => ({ ...row, group }));
      const own = poweredShare(checked, given, rows);
      expect(own.estimate).toBeCloseTo(estimate, 10);
      const [neither, extra, missed, both] = counts as [number, number, number, number];
      if (Math.min(extra + missed, missed + both, neither + extra) >= 20)
        expect(own.interval).toEqual(interval.map((end) => expect.closeTo(end, 10) as number));
      else {
        expect(own.interval[0]).toBeLessThanOrEqual(Math.max(0, interval[0]!) + 1e-12);
        expect(own.interval[1]).toBeGreaterThan(interval[1]!);
      }
    },
  );

  test.each([
    { checked: 300, share: 0.07, recall: 0.9, falseAlarms: 0.21 },
    { checked: 50, share: 0.02, recall: 0.8, falseAlarms: 0.1 },
    { checked: 40, share: 0.3, recall: 0.97, falseAlarms: 0.02 },
    { checked: 400, share: 0.3, recall: 0.8, falseAlarms: 0.2, groupSize: 5 },
  ])('has an interval that holds the truth, for %j', (world) => {
    expect(simulateShares(world, 400, 1000).coverage).toBeGreaterThan(0.91);
  });
});

test.each(stored.homogeneity)("the test of two samples is SciPy's, for $table", ({ table, pValue }) => {
  expect(homogeneityPValue(table as [number, number][])).toBeCloseTo(pValue, 9);
});

describe("a file's shares", () => {
  const labels = ['a', 'b'].map((name) => ({ name, answers: [name] }));
  const sample = (...cells: [number, string, string | null][]): GoldSample => ({
    rows: cells
      .flatMap(([amount, gold, predicted]) => times(amount, [gold, predicted] as const))
      .map((row, i) => [...row, i]),
    fitted: [
      ['known', 'a'],
      ['known', 'b'],
    ],
  });
  const file = (...cells: [number, string | null, string?][]) =>
    cells.flatMap(([amount, predicted, text = '']) => times(amount, { predicted, text }));
  const skewed = sample([14, 'a', 'a'], [38, 'b', 'a'], [148, 'b', 'b']);

  test('correct a count of 26% to the 7% that is true', () => {
    const [[, a], [, b]] = sharesOf({ labels }, file([520, 'a'], [1480, 'b']), skewed).byLabel as never as [
      [string, object],
      [string, object],
    ];
    expect([a, b]).toMatchObject([
      { predicted: 0.26, estimate: expect.closeTo(0.07) as number },
      { predicted: 0.74, estimate: expect.closeTo(0.93) as number },
    ]);
  });

  test('are not estimated from rows that are no sample of it', () => {
    const { byLabel, obstacle } = sharesOf({ labels }, file([1000, 'a'], [1000, 'b']), skewed);
    expect(byLabel[0]![1]).toEqual({ predicted: 0.5, estimate: null, interval: null });
    expect(obstacle).toContain('not a random sample');
    expect(sharesOf({ labels }, file([520, 'a'], [480, 'b'], [1000, null]), skewed).obstacle).toContain(
      'not a random sample',
    );
  });

  test('count a text that the classifier was fitted on by its gold', () => {
    const { byLabel } = sharesOf({ labels }, file([520, 'a'], [1480, 'b'], [2000, 'a', 'known']), skewed);
    expect(byLabel[0]![1]).toMatchObject({ predicted: 0.63, estimate: expect.closeTo(0.285, 5) as number });
  });

  test('leave out the rows that failed', () => {
    const rows = [
      ...file([520, 'a'], [1480, 'b']),
      ...times(60, { predicted: null, text: '', isFailed: true }),
    ];
    const { byLabel, failedRows } = sharesOf({ labels }, rows, skewed);
    expect([byLabel[0]![1].estimate, failedRows]).toEqual([expect.closeTo(0.07, 5), 60]);
  });

  test('count each of several labels by itself', () => {
    const gold = sample([50, '["a","b"]', '["a"]'], [50, '["b"]', '["b"]']);
    const { byLabel } = sharesOf({ task: 'multiple', labels }, file([500, '["a"]'], [500, '["b"]']), gold);
    expect(byLabel.map(([, { estimate }]) => estimate)).toEqual([0.5, 1]);
  });
});
