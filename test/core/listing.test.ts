import { expect, test } from 'vitest';
import { findRow } from '../../src/core/authoring/findRow';
import type { Comparison } from '../../src/core/comparison/compare';
import { planRuns } from '../../src/core/plans/plan';
import { lastResults, lastRunBefore } from '../../src/core/runs/history';
import { describeDataset } from '../../src/core/runs/listing';
import type { RunSummary } from '../../src/core/runs/run';
import { describeInLens, longestLensTitle } from '../../src/core/views/lensTitle';
import { diskFiles } from '../../src/node/files';
import { promptText } from '../support/prompts';
import { scratchFolder } from '../support/scratch';

const data = 'text,other,lang,label\nw,1,en,a\nx,2,en,b\ny,3,de,a\nz,4,de,b\n';
const long = 'the-support-tickets-of-the-second-half-of-last-year.csv';
const folder = scratchFolder({
  'd.csv': data,
  'e.csv': data,
  'test/d.csv': data,
  'dev/d.csv': data,
  [long]: data,
});
const inputOf = (listed: string[]) => ({
  file: `${folder}/p.prompty`,
  text: promptText(`data: [${listed.join(', ')}]`),
  overrides: [],
});
const part = (lang: string, file = 'd.csv') => `{ file: ${file}, where: { lang: ${lang} } }`;
const [en, de] = [part('en'), part('de')];

let clock = 0;
/** The finished runs of one evaluation. */
async function evaluation(...listed: string[]): Promise<RunSummary[]> {
  const { plans } = await planRuns(inputOf(listed), diskFiles(folder));
  return plans.map(({ header }) => ({
    header: {
      ...header,
      id: String(++clock),
      started: new Date(clock).toISOString(),
      model: { kind: 'column', name: 'x' },
    },
    ending: {
      status: 'finished',
      seconds: 1,
      headline: {
        rows: 400,
        failed: 0,
        accuracy: 0.73,
        accuracyInterval: [0.68, 0.78],
        macroF1: 0.7,
        metric: { name: 'accuracy' as const, value: 0.73, interval: [0.68, 0.78], ofMajority: null },
      },
    },
  }));
}

const byInput = ['{ file: d.csv, inputs: { text: text } }', '{ file: d.csv, inputs: { text: other } }'];

test.each([
  [
    [en, de],
    ['d.csv (lang: en)', 'd.csv (lang: de)'],
  ],
  [
    ['d.csv', '{ file: d.csv, limit: 2 }'],
    ['d.csv', 'd.csv (limit 2)'],
  ],
  [byInput, ['d.csv (inputs text: text)', 'd.csv (inputs text: other)']],
  [
    ['dev/d.csv', 'test/d.csv', 'e.csv'],
    ['dev/d.csv', 'test/d.csv', 'e.csv'],
  ],
])('datasets that are listed together have their own names and histories: %j', async (listed, names) => {
  const [first, second] = [await evaluation(...listed), await evaluation(...listed)];
  expect(first.map(({ header }) => describeDataset(header))).toEqual(names);
  const all = [...first, ...second];
  expect(all.map(({ header }) => lastRunBefore(header, all))).toEqual([
    ...first.map(() => undefined),
    ...first,
  ]);
});

test('an edit of where continues a history, and a part that is added starts one', async () => {
  const all = [...(await evaluation('d.csv')), ...(await evaluation(en)), ...(await evaluation(en, de))];
  expect(all.map(({ header }) => lastRunBefore(header, all))).toEqual([undefined, all[0], all[1], undefined]);
});

test('parts are told apart in runs that were stored without their listing', async () => {
  const runs = await evaluation(en, de);
  for (const { header } of runs) delete header.listing;
  expect(lastRunBefore(runs[1]!.header, runs)).toBeUndefined();
  expect(lastResults(runs.toReversed())).toEqual(runs);
});

test('the last results are one for each dataset that the prompt last had', async () => {
  const before = await evaluation(en, de, 'e.csv');
  const [cancelledAfter] = await evaluation(part('[en]'), de);
  expect(lastResults([...before, cancelledAfter!].reverse())).toEqual([cancelledAfter, before[1]]);
  const alone = await evaluation('e.csv');
  expect(lastResults([...before, ...alone].reverse())).toEqual(alone);
});

test('a CodeLens fits a narrow editor, and always says that its result is stale or a sample', async () => {
  const change = {
    verdict: 'no clear difference',
    difference: -0.12,
    disagreed: 9,
    metric: { name: 'accuracy' },
    recallFalls: [],
  } as unknown as Comparison;
  for (const run of await evaluation('e.csv', part('en', long)))
    for (const isOneOfSeveral of [false, true])
      for (const facts of [
        {},
        { change },
        { stale: { role: 'source', file: long, isMissing: false } as const },
      ])
        for (const kind of [undefined, 'sample'] as const) {
          const shown = { ...run, header: { ...run.header, subset: kind } };
          const { title, tooltip } = describeInLens(shown, { ...facts, isOneOfSeveral });
          expect(title.length).toBeLessThanOrEqual(longestLensTitle);
          expect([title.includes('sample'), title.includes('stale')]).toEqual([
            kind === 'sample',
            'stale' in facts,
          ]);
          if (isOneOfSeveral) expect(title).toMatch(/(e\.csv|\(lang: en\)): 73% \(68–78\)/);
          expect(tooltip).toContain(describeDataset(run.header));
        }
});

test('the preview finds a row in any dataset, and in the right part of a file', async () => {
  const find = (choice: object) =>
    findRow({ input: inputOf([en, de, 'e.csv']), choice: { number: 1, ...choice } }, diskFiles(folder));
  expect(await find({ dataset: 1, file: `${folder}/d.csv` })).toMatchObject({
    row: { line: 4 },
    datasets: { index: 1, names: ['d.csv (lang: en)', 'd.csv (lang: de)', 'e.csv'] },
  });
  expect((await find({ dataset: 0, file: `${folder}/e.csv` })).datasets.index).toBe(2);
  expect((await find({ dataset: 7 })).datasets.index).toBe(0);
});
