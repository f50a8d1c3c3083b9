import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { assay } from '../support/cli';
import { frozenFrom } from '../support/frozen';
import { servedFolder } from '../support/labelling';

/** Of each 100 rows, 7 are good, and the model calls 26 good. */
const rows = (amount: number, name: string) =>
  Array.from(
    { length: amount },
    (_, i) => `${i % 100 < 26 ? 'nice' : 'dull'} ${name} ${i},${i % 100 < 7 ? 'good' : 'bad'}`,
  );
const files = {
  'gold.csv': ['text,label', ...rows(200, 'old')].join('\n'),
  'new.csv': ['text,ignored', ...rows(300, 'new')].join('\n'),
};
const corrected = {
  predicted: 0.26,
  estimate: expect.closeTo(0.07) as number,
  interval: [expect.any(Number), expect.any(Number)],
};
const jsonOf = async (ended: Promise<{ stdout: string }>) =>
  JSON.parse((await ended).stdout) as Record<string, unknown>;

test('a plain count is no share, and --shares corrects it, with a prompt and with a frozen file', async () => {
  const { label, folder } = await servedFolder(files);
  const { stdout } = await label('new.csv', 'out.csv');
  expect(stdout).toMatch(/never been measured[^]*good +78\n.*can be far from/);
  expect(stdout).not.toContain('26');
  expect((await label('new.csv', 'out.csv', '--shares')).stdout).toMatch(
    /good +78 +7\.0% +\d.*\n.*200 labelled rows/,
  );
  const expected = { checkedRows: 200, shares: { good: corrected } };
  expect(await jsonOf(label('new.csv', 'out.csv', '--shares', '--json'))).toMatchObject(expected);
  const elsewhere = await frozenFrom(folder, { 'new.csv': files['new.csv'] });
  expect(
    await jsonOf(assay(elsewhere, ['label', 'p.assay.json', '--data', 'new.csv', '--shares', '--json'])),
  ).toMatchObject(expected);
});

test('shares use the dev and the test part, and no row that the classifier was fitted on', async () => {
  const { label, run } = await servedFolder(files, {
    settings: 'data: { file: gold.csv, split: { dev: 0.3, test: 0.3 } }',
  });
  const { runs } = (await jsonOf(run('eval', 'p.prompty', '--json'))) as { runs: { training: number }[] };
  const sharesWith = (...flags: string[]) =>
    jsonOf(label('new.csv', 'out.csv', '--shares', '--json', ...flags));
  expect(await sharesWith()).toMatchObject({ checkedRows: 200 - runs[0]!.training });
  expect(
    await sharesWith('--set', 'data.split=null', '--set', 'model={ baseline: embedding }'),
  ).toMatchObject({
    checkedRows: 0,
    shares: { good: { estimate: null, interval: null } },
    warnings: [expect.stringContaining('was not fitted on')],
  });
});

test('labelling says how this very prompt measured, and when that no longer holds', async () => {
  const { label, run, at, read } = await servedFolder(
    { 'new.csv': 'text\nnice\n' },
    { settings: 'data: gold.csv' },
  );
  const said = async (...flags: string[]) => (await label('new.csv', 'out.csv', ...flags)).stdout;
  await run('eval', 'p.prompty');
  await run('eval', 'p.prompty', '--limit', '2');
  expect(await said()).toMatch(
    /Measured on \d{4}-\d\d-\d\d: accuracy 50.0% \(95% interval .*\) on 4 rows of gold.csv.\n/,
  );
  expect(await said('--set', 'model.id=other')).toContain('never been measured');
  writeFileSync(at('gold.csv'), `${read('gold.csv')}nice one,good\n`);
  expect(await said()).toContain('The data has changed since.');
  writeFileSync(at('p.prompty'), `${read('p.prompty')}Be brief.\n`);
  expect(await said()).toContain('never been measured');
});
