import { expect, test } from 'vitest';
import { assay, evalJson } from '../support/cli';
import { promptText } from '../support/prompts';
import { scratchFolder } from '../support/scratch';

// Newcombe's example: both right 20, fixed 12, broke 2, both wrong 16.
const rows = Object.entries({ 'a,a': 20, 'b,a': 12, 'a,b': 2, 'b,c': 16 }).flatMap(([guesses, times]) =>
  Array<string>(times).fill(guesses),
);

test('compare gives the second run against the first, and eval compares with the last', async () => {
  const folder = scratchFolder({
    'p.prompty': promptText('data: data.csv\nlabels: [a, b, c]\nmodel: { column: old }'),
    'data.csv': `text,old,new,label\n${rows.map((guesses, i) => `row ${i},${guesses},a\n`).join('')}`,
  });
  const first = await evalJson(folder);
  const { stdout } = await assay(folder, ['eval', 'p.prompty', '--set', 'model.column=new']);
  expect(stdout).toContain(
    'Better, against the last run. From 44.0% to 64.0% on 50 rows: +20.0 points (95% interval +5.6 to +32.9, p = 0.013).',
  );
  const ids = [first.id, /Run (\S+)/.exec(stdout)![1]!];
  expect(JSON.parse((await assay(folder, ['compare', ...ids, '--json'])).stdout)).toMatchObject({
    rows: 50,
    fixed: 12,
    broke: 2,
    disagreed: 30,
    difference: 0.2,
    interval: [expect.closeTo(0.0562, 4), expect.closeTo(0.3292, 4)],
    pValue: expect.closeTo(0.01294, 5) as number,
  });
  expect((await assay(folder, ['compare', ...ids.toReversed()])).stdout).toMatch(
    /Worse, and recall of "a" fell[^]*Fixed \(2 of 2\)\ndata\.csv:34 +b → a +row 32/,
  );
  expect(await assay(folder, ['compare', first.id, 'gone'])).toMatchObject({ status: 2 });
});
