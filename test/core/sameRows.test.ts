import { expect, test } from 'vitest';
import { compareRuns } from '../../src/core/comparison/compare';
import { outcomesOnly, outcomesOf } from '../../src/core/runs/outcome';
import type { Run } from '../../src/core/runs/run';
import { rank } from '../../src/core/studies/ranking';
import { sheetOf } from '../../src/report/sheet';
import { columnRun } from '../support/runs';

type Cells = Record<string, (row: number) => string | number>;

const labelOf = (row: number) => (row % 2 ? 'a' : 'b');
const rightBelow = (amount: number) => (row: number) => labelOf(row < amount ? row : row + 1);
const base: Cells = {
  text: (row) => `the text of row ${row} http://x.y/${row}`,
  label: labelOf,
  guess: rightBelow(36),
};

function runOn(cells: Cells, settings = '', rows = 40): Promise<Run> {
  const lines = Array.from({ length: rows }, (_, row) =>
    Object.values(cells)
      .map((cell) => cell(row))
      .join(),
  );
  return columnRun([Object.keys(cells).join(), ...lines].join('\n'), `data: { file: data.csv${settings} }`);
}

async function compared(first: Promise<Run>, second: Promise<Run>) {
  const { comparison, pairs } = compareRuns(outcomesOnly(await first), outcomesOf(await second));
  return [pairs.length, comparison?.verdict];
}

const worse = { guess: rightBelow(20) };
const numbered = { n: (row: number) => row };
const otherTexts = { text: (row: number) => `another text, ${row}`.replace(',', '') };

test.each<[string, Cells, Cells, string?, string?]>([
  ['the predictions were overwritten', {}, {}],
  ['their confidence was too', { confidence: () => 0.9 }, { confidence: (row) => row / 50 }],
  ["another model's predictions were too", { other: labelOf }, { other: rightBelow(3) }],
  [
    'a column was added',
    {},
    { notes: (row) => `a far longer note than the text is which someone wrote on row ${row}` },
  ],
  ['the cleaning changed', {}, {}, ', clean: [urls, nonletters]', ', clean: lowercase'],
  ['the cleaning changed, with ids', numbered, numbered, ', id: n, clean: [urls, nonletters]', ', id: n'],
  ['only one run has ids', numbered, numbered, ', id: n'],
  [
    'a row with an id has a new date',
    { ...numbered, seen: () => 1 },
    { ...numbered, seen: () => 2 },
    ', id: n',
    ', id: n',
  ],
  ['every text has copies', { text: (row) => `text ${row >> 1}` }, { text: (row) => `text ${row >> 1}` }],
])('rows are the same when %s', async (_, first, second, firstSettings, secondSettings) => {
  expect(
    await compared(
      runOn({ ...base, ...first }, firstSettings),
      runOn({ ...base, ...second, ...worse }, secondSettings),
    ),
  ).toEqual([40, 'worse']);
});

test('an id whose text has changed is another row, in a comparison, a ranking and a sheet', async () => {
  const runs = [
    runOn({ ...numbered, ...base, ...worse }, ', id: n'),
    runOn({ ...numbered, ...base, ...otherTexts }, ', id: n'),
  ] as const;
  expect(await compared(...runs)).toEqual([0, undefined]);
  const [first, second] = await Promise.all(runs);
  second.header.settings.data.file = first.header.settings.data.file;
  expect(rank([outcomesOf(first), outcomesOf(second)])[0]!.entries.map(({ standing }) => standing)).toEqual([
    null,
    'best',
  ]);
  expect(sheetOf([first, second], 'all').rows).toHaveLength(80);
});

test('texts that differ only in what is cleaned away are other rows', async () => {
  const links = { text: (row: number) => `the text of row ${row} http://other/${row}` };
  expect(await compared(runOn(base, ', clean: urls'), runOn({ ...base, ...links }, ', clean: urls'))).toEqual(
    [0, undefined],
  );
});

test.each<[string, Cells, Cells, string?]>([
  ['a date', { exported: () => '2026-01-01' }, { exported: () => '2026-02-01' }],
  ['notes', { notes: () => '' }, { notes: (row) => (row % 2 ? 'check it' : '') }, ', text: text'],
  [
    "a model's reasons",
    { ...numbered, why: (row) => `since it is row ${row}` },
    { ...numbered, why: (row) => `I think ${row} so` },
    ', id: n',
  ],
])('rows pair by their text when %s beside it changed', async (_, before, after, settings) => {
  expect(
    await compared(runOn({ ...base, ...before }, settings), runOn({ ...base, ...after, ...worse }, settings)),
  ).toEqual([40, 'worse']);
});

test('row numbers do not pair other texts under another name, or files whose gold shows other rows', async () => {
  const { text, ...rest }: Cells = { ...base, ...numbered };
  const renamed = runOn({ body: otherTexts.text, ...rest }, ', id: n, inputs: { text: body }');
  expect(await compared(runOn({ text: text!, ...rest }, ', id: n'), renamed)).toEqual([0, undefined]);
  const bare = (label: (row: number) => string) => runOn({ ...rest, label }, ', id: n, inputs: { text: n }');
  expect(
    await compared(
      bare(labelOf),
      bare((row) => labelOf(row >> 1)),
    ),
  ).toEqual([0, undefined]);
  expect((await compared(bare(labelOf), bare(rightBelow(38))))[0]).toBe(40);
});

test.each([', limit: 20', ', split: { test: 0.5 }'])(
  'with %j, new predictions and notes draw the same rows',
  async (settings) => {
    const notes = {
      notes: (row: number) => `looked at it ${row} times`,
      anna: (row: number) => (row === 3 ? 'ask' : ''),
    };
    expect(
      await compared(runOn(base, settings), runOn({ ...base, guess: rightBelow(0), ...notes }, settings)),
    ).toEqual([(await runOn(base, settings)).rows.length, 'worse']);
  },
);

test('rows do not pair by a minor column alone, and still do when the text has another name', async () => {
  const { text, ...rest }: Cells = { ...base, lang: () => 'en' };
  const first = runOn({ text: text!, ...rest });
  const renamed = ', inputs: { text: tweet }';
  expect(await compared(first, runOn({ tweet: otherTexts.text, ...rest }, renamed))).toEqual([0, undefined]);
  expect(await compared(first, runOn({ tweet: text!, ...rest }, renamed))).toEqual([
    40,
    'no clear difference',
  ]);
});

test.each([
  [1, undefined],
  [9, undefined],
  [10, 'no clear difference'],
])('runs of 40 rows that share %i have the verdict %j', async (shared, verdict) => {
  const text = (row: number) => (row < shared ? base.text! : otherTexts.text)(row);
  expect(await compared(runOn(base), runOn({ ...base, text }))).toEqual([shared, verdict]);
});
