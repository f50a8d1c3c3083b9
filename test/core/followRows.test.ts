import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { locateById, locateRunRow } from '../../src/core/correction/locate';
import { goldNow } from '../../src/core/correction/rowsNow';
import type { Run } from '../../src/core/runs/run';
import { readTable } from '../../src/node/datasets/readTable';
import { columnRun } from '../support/runs';

/** Each row is a letter for its text, and one for its gold. */
const csv = (rows: string) =>
  ['text,guess,label', ...rows.split(' ').map((row) => `text ${row[0]!},a,${row[1]!}`)].join('\n');
const runOn = (text: string, more = '') => columnRun(text, `data: { file: data.csv, text: text, ${more} }`);
const inOrder = (run: Run) => run.rows.toSorted((a, b) => a.index - b.index);
const tableOf = (text: string, run: Run) => readTable(text, run.header.settings.data);

async function linesIn(text: string, run: Run) {
  const table = await tableOf(text, run);
  return inOrder(run).map(({ id }) => {
    const found = locateRunRow(table, run, id);
    return typeof found === 'string' ? found : found.line;
  });
}

async function changesIn(text: string, run: Run) {
  const { changed, hasOtherChanges } = goldNow(await tableOf(text, run), run);
  return [
    inOrder(run).flatMap(({ id, line }) => (changed.has(id) ? [[line, changed.get(id)]] : [])),
    hasOtherChanges,
  ];
}

const asFirstRelease = (run: Run): Run => ({
  ...run,
  rows: run.rows.map(({ copies, savedHashes, ...row }) => row),
});

describe.each([
  ['today', (run: Run) => run],
  ['by the first release', asFirstRelease],
])('in a run stored %s', (_, stored) => {
  test.each<[string, string, string, (number | string)[]]>([
    ['nothing changed', 'xa xb pa', 'xa xb pa', [2, 3, 4]],
    ['a copy was inserted above', 'pa xa qa xb', 'xb pa xa qa xb', [3, 4, 5, 6]],
    ['a copy was deleted', 'pa xa qa xb', 'pa qa xb', [2, 'gone', 3, 4]],
    ['a text got a copy elsewhere', 'pa qa xb ra', 'xa pa qa xb ra', [3, 4, 5, 6]],
    ['one of two neighbouring copies was deleted', 'pa xa xb qa', 'pa xb qa', [2, 'unclear', 'unclear', 4]],
    ['a copy was inserted beside its text', 'pa xa qb', 'pa xb xa qb', [2, 'unclear', 5]],
    ['another row came between copies', 'xa xb pa', 'xa qa xb pa', [2, 4, 5]],
    ['sorting swapped two copies', 'pa xb xa qb', 'pa xa xb qb', [2, 4, 3, 5]],
    ['the file was sorted', 'xb pa qb xa', 'pa xa xb qb', ['unclear', 2, 5, 'unclear']],
  ])('rows are found, and no gold seems corrected, when %s', async (_, before, now, lines) => {
    const run = stored(await runOn(csv(before)));
    expect([await linesIn(csv(now), run), (await changesIn(csv(now), run))[0]]).toEqual([lines, []]);
  });

  test('rows are found after a column was added, renamed or edited', async () => {
    const run = stored(
      await runOn('n,text,guess,label\n1,One @x,a,a\n2,Two,a,b\n3,Two,a,a\n', 'clean: [mentions]'),
    );
    for (const text of [
      'notes,n,text,guess,label\nhm,1,One @x,a,a\n,2,Two,a,b\n,3,Two,a,a\n',
      'n,body,guess,label\n1,One @x,a,a\n2,Two,a,b\n3,Two,a,a\n',
      'n,text,guess,label\n2,One @x,a,a\n3,Two,a,b\n4,Two,a,a\n',
    ])
      expect(await linesIn(text, run)).toEqual([2, 3, 4]);
  });

  test('a copy that was never evaluated is not taken for the row', async () => {
    const whole = stored(await runOn(csv('pa xa xb qb')));
    const run = { ...whole, rows: whole.rows.filter(({ index }) => index !== 2) };
    expect(await linesIn(csv('pa xb qb'), run)).toEqual([2, 'unclear', 4]);
  });
});

test('after any one insertion or deletion, a row that is found is the same row', async () => {
  const row = fc.constantFrom('xa', 'xb', 'ya', 'yb', 'pa', 'qb', 'ra');
  const edits = [fc.array(row, { minLength: 2, maxLength: 8 }), fc.nat(), fc.option(row), fc.nat(2)] as const;
  const property = fc.asyncProperty(...edits, async (more, pick, inserted, skipped) => {
    const rows = [...more, 'sa', 'tb'];
    const at = pick % rows.length;
    const whole = await runOn(csv(rows.join(' ')));
    const run = { ...whole, rows: whole.rows.filter(({ index }) => index === 0 || index % 3 !== skipped) };
    const now = inserted ? rows.toSpliced(at, 0, inserted) : rows.toSpliced(at, 1);
    const lines = await linesIn(csv(now.join(' ')), run);
    // Of rows that are equal in every cell, any one will do.
    inOrder(run).forEach(({ index }, i) => {
      if (typeof lines[i] === 'number') expect(now[lines[i] - 2]).toBe(rows[index]);
    });
  });
  await fc.assert(property, { seed: 1, numRuns: 150 });
});

test.each<[string, string, unknown[], string?]>([
  [
    'a correction',
    'pb xa xa qb',
    [
      [
        [2, 'b'],
        [4, 'a'],
      ],
      false,
    ],
  ],
  ['one beside an inserted row', 'ra pb xa xb qb', [[[2, 'b']], true]],
  [
    'blank gold and a typo',
    'p\t xa xb qz',
    [
      [
        [2, null],
        [5, null],
      ],
      true,
    ],
  ],
  [
    'one that takes the last rows out of data.where',
    'pa xa xa qa',
    [
      [
        [4, 'a'],
        [5, 'a'],
      ],
      true,
    ],
    'where: { label: [a, b] }',
  ],
])('the gold that a run follows: %s', async (_, now, changes, settings) => {
  expect(await changesIn(csv(now), await runOn(csv('pa xa xb qb'), settings))).toEqual(changes);
});

test('with data.id, gold is followed only while the text is the same', async () => {
  const run = await runOn('id,text,guess,label\n1,v,a,a\n2,w,a,a\n3,v,a,b\n', 'id: id');
  const now = 'label,id,guess,text\nb,3,a,v\n B ,1,a,v\nb,2,a,edited\n';
  expect(await changesIn(now, run)).toEqual([[[2, 'b']], true]);
});

test('a link by id survives a new column and new rows, and does not guess among copies', async () => {
  const run = await runOn(csv('pa xa xb'));
  const { columns, settings } = run.header;
  const found = async (text: string) => {
    const table = await tableOf(text, run);
    return inOrder(run).map(({ id, line }) => locateById(table, { data: settings.data, id, line, columns }));
  };
  expect(await found(csv('pa xa xb').replaceAll(/$/gm, ',more'))).toMatchObject([
    { line: 2 },
    { line: 3 },
    { line: 4 },
  ]);
  expect(await found(csv('xb qa pa xa xb'))).toMatchObject([{ line: 4 }, 'unclear', 'unclear']);
  expect((await found(csv('qa xb')))[0]).toBe('gone');
});
