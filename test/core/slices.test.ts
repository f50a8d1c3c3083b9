import { range } from 'd3-array';
import { expect, test } from 'vitest';
import { runJson } from '../../src/cli/json';
import { slicesOf } from '../../src/core/analysis/slices';
import { lotOf } from '../../src/core/data/hash';
import { judgeRun } from '../../src/core/runs/judge';
import stored from '../fixtures/evidence.json';
import { csvOf } from '../support/evidence';
import { columnRun } from '../support/runs';

const data = csvOf(
  'text,lang,label,guess',
  stored.slices.rows.map((cells, i) => [`Text ${i}`, ...cells]),
);
const worseIn = (slices: Record<string, { isWorse: boolean }>) =>
  Object.keys(slices).filter((name) => slices[name]!.isWorse);

test("slices have scikit-learn's figures, and Fisher's test under Holm's adjustment", async () => {
  const { lang } = runJson(await columnRun(data), ['Lang']).slices!;
  for (const [name, { interval, recall, ...figures }] of Object.entries(stored.slices.slices)) {
    const own = lang![name]!;
    for (const [key, value] of Object.entries(figures))
      expect(own[key as keyof typeof figures]).toBeCloseTo(value, 10);
    expect(own.labels.a!.recall).toBeCloseTo(recall, 10);
    own.metricInterval!.forEach((end, i) => expect(end).toBeCloseTo(interval[i]!, 10));
  }
  expect(worseIn(lang!)).toEqual(['es']);
});

test.each(['macroF1', 'kappa', 'f1\npositive: a'])('the worse slice is found by %s too', async (metric) => {
  expect(
    worseIn(runJson(await columnRun(data, `data: data.csv\nmetric: ${metric}`), ['lang']).slices!.lang!),
  ).toEqual(['es']);
});

test('a slice is not worse for lacking a label', async () => {
  const rows = range(400).map((i) => [`Text ${i}`, 'ab'[i % 2], i % 10 < 8 ? 'ab'[i % 2] : 'ba'[i % 2]]);
  const json = runJson(await columnRun(csvOf('text,label,guess', rows), 'data: data.csv\nmetric: macroF1'), [
    'label',
  ]);
  expect(json.slices!.label!.a!.macroF1).toBeLessThan(json.macroF1! - 0.3);
  expect(worseIn(json.slices!.label!)).toEqual([]);
});

test.each([
  ['accuracy', 1],
  ['macroF1', 1],
  ['accuracy', 4],
])('by %s, with %i rows a group, chance alone seldom marks one of 12 slices', async (metric, size) => {
  const trials = 100;
  const rows = range(240).map((i) => {
    const group = Math.floor(i / size);
    const gold = 'aab'[i % 3]!;
    return [
      `Text ${i}`,
      group,
      gold,
      lotOf('right', group) < 0.8 ? gold : { a: 'b', b: 'a' }[gold],
      ...range(trials).map((trial) => `s${Math.floor(12 * lotOf(trial, group))}`),
    ];
  });
  const header = ['text,group,label,guess', ...range(trials).map((trial) => `c${trial}`)].join();
  const run = await columnRun(
    csvOf(header, rows),
    `data: { file: data.csv, text: text, group: group }\nmetric: ${metric}`,
  );
  const judged = judgeRun(run);
  const marked = range(trials).filter((trial) =>
    slicesOf(run.header, judged, [4 + trial])[0]!.slices.some(({ isWorse }) => isWorse),
  );
  expect(marked.length).toBeLessThanOrEqual(0.07 * trials);
});
