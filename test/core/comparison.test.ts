import fc from 'fast-check';
import { expect, test } from 'vitest';
import stored from '../fixtures/comparisons.json';
import { compareRuns } from '../../src/core/comparison/compare';
import { describeDifference, describeVerdict, notesOn } from '../../src/core/comparison/describe';
import type { Answer } from '../../src/core/models/answer';
import { lastRunBefore } from '../../src/core/runs/history';
import { outcomesOf, type RunOutcomes } from '../../src/core/runs/outcome';
import { holm, mcNemar, newcombeInterval, rowsToTell } from '../../src/core/statistics/paired';
import { metricDifference } from '../../src/core/tasks/metricNames';
import { planOf } from '../support/prompts';

test.each(stored.cases)(
  "McNemar's test is statsmodels' for $fixed fixed and $broke broken",
  ({ pValue, ...counts }) => {
    expect(mcNemar(counts) / pValue).toBeCloseTo(1, 7);
  },
);

test.each(stored.holm)("Holm's adjustment is statsmodels' for $given", ({ given, adjusted }) => {
  expect(holm(given)).toEqual(adjusted.map((value) => expect.closeTo(value, 12) as number));
});

test("the interval is Newcombe's", () => {
  expect(newcombeInterval({ bothRight: 20, fixed: 12, broke: 2, bothWrong: 16 })).toEqual([
    expect.closeTo(0.0562, 4),
    expect.closeTo(0.3292, 4),
  ]);
});

test('the interval holds the difference, stays possible, and mirrors when the runs swap', () => {
  const amount = fc.nat(30);
  fc.assert(
    fc.property(
      fc.record({ bothRight: amount, fixed: amount, broke: amount, bothWrong: amount }),
      (counts) => {
        const { bothRight, fixed, broke, bothWrong } = counts;
        const rows = bothRight + fixed + broke + bothWrong;
        fc.pre(rows > 0);
        const [low, high] = newcombeInterval(counts);
        const ordered = [-1 - 1e-12, low, (fixed - broke) / rows, high, 1 + 1e-12];
        expect(ordered).toEqual(ordered.toSorted((a, b) => a - b));
        expect(newcombeInterval({ ...counts, fixed: broke, broke: fixed })).toEqual([
          expect.closeTo(-high, 12),
          expect.closeTo(-low, 12),
        ]);
      },
    ),
    { seed: 1, numRuns: 1000 },
  );
});

test('with the rows that it takes to tell, the exact test finds the difference about four times in five', () => {
  const rows = rowsToTell({ bothRight: 60, fixed: 12, broke: 7, bothWrong: 21 })!;
  const draws = fc.sample(fc.noBias(fc.integer({ min: 0, max: 99 })), { seed: 1, numRuns: 300 * rows });
  const found = Array.from({ length: 300 }, (_, trial) => {
    const some = draws.slice(trial * rows, (trial + 1) * rows);
    return (
      mcNemar({
        fixed: some.filter((draw) => draw < 12).length,
        broke: some.filter((draw) => draw >= 93).length,
      }) < 0.05
    );
  });
  expect(found.filter(Boolean).length / 300).toBeCloseTo(0.8, 0.8);
});

/** Each row is "id gold prediction", where ? is unparsed and ! failed. */
async function runOf(day: number, ...rows: string[]): Promise<RunOutcomes> {
  const { header } = await planOf({ data: 'text,label\nx,a\ny,b\nz,c\n' });
  const headline = {
    rows: rows.length,
    failed: 0,
    accuracy: 0,
    accuracyInterval: null,
    macroF1: 0,
    metric: { name: 'accuracy' as const, value: 1, interval: null, ofMajority: null },
  };
  return outcomesOf({
    header: {
      ...header,
      prompt: { ...header.prompt, file: 'p' },
      settings: { ...header.settings, data: { ...header.settings.data, file: 'd' } },
      id: `day ${day}`,
      started: `2026-01-0${day}`,
      model: { kind: 'column', name: 'x' },
    },
    rows: rows.map((row, index) => {
      const [id, gold, value] = row.split(' ') as [string, string, string];
      const answer: Answer = value === '!' ? { kind: 'failed', reason: '' } : { kind: 'cell', value };
      return { id, index, line: index, gold, cells: [id, gold], answer, cached: false };
    }),
    ending: { status: 'finished', seconds: 1, headline },
  });
}

test('runs are paired row by row, with failed rows as mistakes, and judged by the newer gold whichever comes first', async () => {
  const older = await runOf(1, '1 a a', '2 a b', '3 b b', '4 a b', '5 a b', '6 a !', '7 a a', '9 c ?');
  const newer = await runOf(2, '9 c c', '8 a a', '6 a a', '5 b b', '4 a c', '3 b a', '2 a a', '1 a a');
  const comparison = compareRuns(older, newer).comparison!;
  expect(comparison).toMatchObject({
    rows: 7,
    bothRight: 2,
    fixed: 3,
    broke: 1,
    bothWrong: 1,
    disagreed: 5,
    regraded: 1,
    unpaired: 2,
    failed: [1, 0],
    verdict: 'no clear difference',
  });
  expect(comparison.labels[1]).toEqual({ name: 'b', support: 2, fixed: 0, broke: 1, f1: [2 / 3, 2 / 3] });
  expect(notesOn(comparison)).toHaveLength(4);
  expect(compareRuns(newer, older).comparison).toMatchObject({
    bothRight: 2,
    fixed: 1,
    broke: 3,
    difference: -2 / 7,
  });
  expect(compareRuns(older, await runOf(3, 'other a a')).comparison).toBeUndefined();
});

test('five fixed rows of five are not yet clear, and six are', async () => {
  const compare = async (rows: number) => {
    const all = (guess: string) => Array.from({ length: rows }, (_, id) => `${id} a ${guess}`);
    return compareRuns(await runOf(1, ...all('b')), await runOf(2, ...all('a'))).comparison!;
  };
  expect(await compare(5)).toMatchObject({ verdict: 'no clear difference', rowsToTell: 6 });
  expect(await compare(6)).toMatchObject({ verdict: 'better', rowsToTell: null });
  expect(describeDifference(await compare(6))).toMatch(
    /^From 0\.0% to 100\.0% on 6 rows: \+100\.0 points .* p = 0\.031/,
  );
  expect(
    [0, 0.0003, -0.0004, 0.064].map((share) => metricDifference({ name: 'accuracy' }, share, true)),
  ).toEqual(['0', '+0.03', '−0.04', '+6']);
});

test('failed rows alone never make a run better, and the verdict says when they make it worse', async () => {
  const all = (hard: string, easy = 'a') =>
    Array.from({ length: 40 }, (_, id) => `${id} a ${id < 10 ? hard : id < 20 ? easy : 'a'}`);
  const compare = async (first: string[], second: string[]) => {
    const comparison = compareRuns(await runOf(1, ...first), await runOf(2, ...second)).comparison!;
    return [comparison.verdict, describeVerdict(comparison)];
  };
  expect(await compare(all('!'), all('a'))).toEqual([
    'no clear difference',
    'Different only because rows failed',
  ]);
  expect(await compare(all('a'), all('!'))).toEqual(['worse', 'Worse only because rows failed']);
  expect(await compare(all('!', 'b'), all('a'))).toEqual(['better', 'Better']);
  expect(await compare(all('b'), all('!'))).toEqual(['no clear difference', 'No clear difference']);
});

test('the last run is the newest finished one before, of the same prompt and data', async () => {
  const runs = await Promise.all([1, 2, 3, 4, 5, 6, 7].map((day) => runOf(day)));
  runs[2]!.ending!.status = 'cancelled';
  runs[3]!.header.settings.data.file = 'other';
  runs[4]!.header.prompt.file = 'other';
  expect(lastRunBefore(runs[5]!.header, runs.toReversed())!.header.id).toBe('day 2');
});
