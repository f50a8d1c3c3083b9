import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { assay, evalJson } from '../support/cli';
import { promptText } from '../support/prompts';
import { scratchFolder } from '../support/scratch';

const data = [
  'text,label,guess,other,third',
  ...Array.from({ length: 200 }, (_, i) => {
    const [gold, wrong] = i % 2 ? ['a', 'b'] : ['b', 'a'];
    return [`This is post ${i}`, gold, ...[3, 5, 7].map((every) => (i % every ? gold : wrong))].join();
  }),
].join('\n');
const promptWith = (column: string) =>
  promptText(`data: { file: data.csv, split: { dev: 0.4, test: 0.4 } }\nmodel: { column: ${column} }`);

test('--test counts the prompts that were tried, and is never mixed with the dev part', async () => {
  const folder = scratchFolder({ 'data.csv': data, 'p.prompty': promptWith('guess') });
  const dev = await evalJson(folder);
  const first = await evalJson(folder, ['--test']);
  expect(dev).toMatchObject({ split: 'dev', otherPart: first.rows });
  expect(dev).not.toHaveProperty('triedOnTest');
  expect(first).toMatchObject({ split: 'test', triedOnTest: 1, otherPart: dev.rows });
  expect((await evalJson(folder, ['--test'])).triedOnTest).toBe(1);

  const mixed = await assay(folder, ['compare', dev.id, first.id]);
  expect([mixed.status, mixed.stderr]).toEqual([
    2,
    expect.stringContaining('the dev part and the other on the test part'),
  ]);
  const mistakes = await evalJson(folder, ['--mistakes']);
  expect(mistakes).toMatchObject({ split: 'dev', rows: Math.round(dev.rows * (1 - dev.accuracy!)) });

  writeFileSync(path.join(folder, 'p.prompty'), promptWith('other'));
  expect((await assay(folder, ['eval', 'p.prompty'])).stdout).toMatch(
    new RegExp(`Accuracy on the dev part[^]*against the last run.* on ${dev.rows} rows`),
  );
  expect((await assay(folder, ['eval', 'p.prompty', '--test'])).stdout).toMatch(
    new RegExp(`2 different prompts have been tried[^]*against the last test.* on ${first.rows} rows`),
  );

  await assay(folder, ['store', 'prune', '--keep', '1']);
  expect((await evalJson(folder, ['--test', '--set', 'model.column=third'])).triedOnTest).toBe(3);
});

test('a study ranks by the metric, and counts each of its runs on the test part', async () => {
  const study = 'prompts: [p.prompty]\nmetric: kappa\nmodels: [{ column: guess }, { column: third }]\n';
  const folder = scratchFolder({ 'data.csv': data, 'p.prompty': promptWith('guess'), 's.assay.yaml': study });
  const { stdout } = await assay(folder, ['eval', 's.assay.yaml', '--test']);
  expect(stdout).toMatch(
    /the test part\nHighest: column third, at Cohen's kappa 0\.\d+\.[^]*2 different prompts/,
  );
});

test('a dev run under another seed has seen test rows, and --data cannot join the two parts', async () => {
  const folder = scratchFolder({ 'data.csv': data, 'p.prompty': promptWith('guess') });
  await evalJson(folder, ['--set', 'model.column=other']);
  expect((await evalJson(folder, ['--test'])).triedOnTest).toBe(1);
  expect((await evalJson(folder, ['--test', '--set', 'data.split.seed=5'])).triedOnTest).toBe(2);
  expect((await assay(folder, ['eval', 'p.prompty', '--data', 'data.csv'])).stderr).toContain(
    'dev and test parts together',
  );
});

test('--data leaves out the groups that a baseline was trained on', async () => {
  const rowsOf = (word: string) =>
    [
      'text,label,customer',
      ...Array.from({ length: 100 }, (_, i) => `${word} number ${i},${i % 2 ? 'a' : 'b'},c${i % 20}`),
    ].join('\n');
  const prompt = promptText(
    'data: { file: data.csv, group: customer, split: { test: 0.5 } }\nmodel: { baseline: tfidf }',
  );
  const folder = scratchFolder({
    'data.csv': rowsOf('First'),
    'later.csv': rowsOf('Second'),
    'p.prompty': prompt,
  });
  const { rows, training } = await evalJson(folder);
  expect(await evalJson(folder, ['--data', 'later.csv'])).toMatchObject({ rows, training });
});
