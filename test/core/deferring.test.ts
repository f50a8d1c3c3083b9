import { describe, expect, test } from 'vitest';
import { missedGates, parseGate } from '../../src/cli/gates';
import { rowsJson, runJson } from '../../src/cli/json';
import { compareRuns } from '../../src/core/comparison/compare';
import { outcomesOf, outcomesOnly } from '../../src/core/runs/outcome';
import type { Run } from '../../src/core/runs/run';
import { summarize } from '../../src/core/runs/summary';
import { rank } from '../../src/core/studies/ranking';
import { dataSaying, scriptedRun, type Said } from '../support/taskRuns';

const times = (amount: number, ...row: [Said, string]) => Array.from({ length: amount }, () => row);
const missed = (run: Run, ...gates: string[]) =>
  missedGates(
    run,
    gates.map((gate) => parseGate(gate)),
  );

/** Ranked as runs of one file, though each has a folder of its own. */
function entriesOf(...runs: Run[]) {
  for (const { header } of runs) header.settings.data = runs[0]!.header.settings.data;
  return rank(runs.map(outcomesOnly))[0]!.entries.map((entry) => ({ ...entry, runs: [] }));
}

// The 20 sure rows are right, and of the 30 others 10 are.
const data = dataSaying([
  ...times(10, [0.95, 0.05], 'a'),
  ...times(10, [0.05, 0.95], 'b'),
  ...times(10, [0.6, 0.4], 'a'),
  ...times(20, [0.6, 0.4], 'b'),
]);

describe.each(['single', 'graded', 'multiple'])('with task: %s', (task) => {
  const runWith = (more = '') => scriptedRun(data, `task: ${task}\nlabels: [a, b]\n${more}`);
  const unsure = 'unsure: { below: 0.8 }';

  test('the figures are on the other rows, and the share deferred is beside them', async () => {
    const run = await runWith(unsure);
    expect(runJson(run)).toMatchObject({
      rows: 50,
      deferred: 30,
      deferredShare: 0.6,
      accuracy: 1,
      unparsed: 0,
      deferredAsMistakes: { accuracy: 0.4 },
    });
    expect(run.ending!.headline.metric).toMatchObject({ value: 1, deferred: 0.6 });
    expect(rowsJson(run).at(-1)).toMatchObject({
      outcome: 'deferred',
      predicted: null,
      guess: task === 'multiple' ? ['a'] : 'a',
    });
  });

  test.each(['accuracy', 'macroF1', 'microF1', 'recall'])(
    'deferring loses a comparison and a study by %s',
    async (metric) => {
      const chosen = `metric: ${metric}\npositive: a`;
      const runs = [await runWith(chosen), await runWith(`${chosen}\n${unsure}`)] as const;
      const { comparison } = compareRuns(outcomesOf(runs[0]), outcomesOf(runs[1]));
      expect(comparison).toMatchObject({ verdict: 'worse', fixed: 0, broke: 10, deferred: [0, 30] });
      expect(entriesOf(...runs)).toMatchObject([
        { standing: 'best' },
        { standing: 'worse', accuracy: { mean: 0.4 }, deferred: { share: 0.6, score: 1 } },
      ]);
    },
  );

  test('deferring passes a gate only beside a floor on the rows that are answered', async () => {
    const run = await runWith(unsure);
    expect(missed(run, 'accuracy=0.5')).toEqual([expect.stringMatching(/accuracy is 0.4,.*60.0% of rows/)]);
    expect(missed(run, 'macroF1=0.9')).toHaveLength(1);
    expect(missed(run, 'accuracy=0.9', 'coverage=0.5')).toEqual([expect.stringMatching(/coverage is 0.4,/)]);
    expect(missed(run, 'accuracy=0.9', 'coverage=0.4')).toEqual([]);
  });

  test('deferring every row gives no figure, and passes no gate', async () => {
    const run = await runWith('unsure: { below: 0.99 }');
    expect(runJson(run)).toMatchObject({
      deferredShare: 1,
      accuracy: null,
      metricValue: null,
      macroF1: null,
    });
    expect(missed(run, 'accuracy=0.1')).toHaveLength(1);
    expect(missed(run, 'accuracy=0.1', 'coverage=0')).toHaveLength(1);
  });
});

test('a label whose rows are all deferred is not said to be missing from the rows', async () => {
  const rows = [...times(5, [0.9, 0.1], 'a'), ...times(5, [0.4, 0.6], 'b')];
  const run = await scriptedRun(dataSaying(rows), 'unsure: { below: 0.8 }');
  expect([...runJson(run).warnings, ...missed(run, 'macroF1=0.4')].join('\n')).not.toMatch(
    /no evaluated row/i,
  );
});

test('deferring right grades wins nothing by weighted kappa', async () => {
  const sure = (grade: number) => [0.02, 0.02, 0.02, 0.02].with(grade, 0.94);
  const graded = dataSaying([
    ...times(50, sure(0), '0'),
    ...times(10, sure(1), '0'),
    ...times(20, sure(2), '0'),
    ...times(20, [0.2, 0.4, 0.2, 0.2], '1'),
  ]);
  const settings = 'task: graded\nlabels: [0, 1, 2, 3]\nmetric: weightedKappa';
  const [plain, deferring] = [
    await scriptedRun(graded, settings),
    await scriptedRun(graded, `${settings}\nunsure: { below: 0.5 }`),
  ];
  expect(missed(plain, 'weightedKappa=0.15')).toHaveLength(1);
  expect.soft(missed(deferring, 'weightedKappa=0.15')).toHaveLength(1);
  expect.soft(compareRuns(outcomesOf(plain), outcomesOf(deferring)).comparison!.verdict).not.toBe('better');
  expect(entriesOf(plain, deferring)[0]!.standing).toBe('best');
});

test('a row at the bound is answered', async () => {
  const run = await scriptedRun(dataSaying([[[0.5, 0.5], 'a']]), 'labels: [a, b]\nunsure: { below: 0.5 }');
  expect(summarize(run).figures.deferred).toBe(0);
});
