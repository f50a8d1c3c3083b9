import { expect, test } from 'vitest';
import { columnRun } from '../support/runs';

const goldOf = async (data: string, settings: string) =>
  (await columnRun(data, `${settings}\ntask: multiple`)).rows
    .toSorted((a, b) => a.index - b.index)
    .map(({ gold }) => gold);

test('a gold cell that says "none" has no labels, unless that is one', async () => {
  const data = 'text,guess,label\none,a,a;b\ntwo,a,none\nthree,a,\n';
  expect(await goldOf(data, 'data: data.csv')).toEqual(['["a","b"]', '[]']);
  expect(await goldOf(data, 'data: data.csv\nlabels: [a, b, None]')).toEqual(['["a","b"]', '["None"]']);
});

test('where blanks stand for 0, a row of blanks is neither dropped nor guessed at', async () => {
  const settings = 'data: { file: data.csv, label: [a, b] }';
  await expect(goldOf('text,guess,a,b\none,a,x,\ntwo,a,,\n', settings)).rejects.toThrow(
    /data.csv:3:.*no labels or no gold/,
  );
  expect(await goldOf('text,guess,a,b\none,a,x,0\ntwo,a,0,0\nthree,a,,\n', settings)).toEqual([
    '["a"]',
    '[]',
  ]);
});
