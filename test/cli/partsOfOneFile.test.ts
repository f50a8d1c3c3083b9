import { expect, test } from 'vitest';
import type { RunJson } from '../../src/cli/json';
import { assay, evalJson } from '../support/cli';
import { promptText } from '../support/prompts';
import { scratchFolder } from '../support/scratch';

const rows = Array.from({ length: 200 }, (_, i) => {
  const gold = i % 2 ? 'a' : 'b';
  return `row ${i},${i < 100 ? 'en' : 'de'},${gold},${i % 5 ? gold : 'a'},${i % 50 ? gold : 'a'}\n`;
});
const folderWith = (data: string) =>
  scratchFolder({
    'p.prompty': promptText(`data: ${data}\nmodel: { column: guess }`),
    'data.csv': `text,lang,label,guess,better\n${rows.join('')}`,
  });

test('a report calls a sample that, and does not rank it or a limited run against a full one', async () => {
  const folder = folderWith('data.csv');
  const better = ['--set', 'model.column=better'];
  const full = await evalJson(folder);
  const sample = await evalJson(folder, ['--sample', ...better]);
  const limited = await evalJson(folder, ['--limit', '60', ...better]);
  expect(Math.min(sample.accuracy!, limited.accuracy!)).toBeGreaterThan(full.accuracy!);

  const { stdout } = await assay(folder, ['report', sample.id, limited.id, full.id]);
  expect(stdout).toContain('Highest: column guess');
  expect(stdout.split('\n').filter((line) => /best|not ranked/.test(line) && line.startsWith('|'))).toEqual([
    expect.stringMatching(/guess.*200.*best/),
    expect.stringContaining('not ranked'),
    expect.stringContaining('not ranked'),
  ]);
  const alone = (await assay(folder, ['report', sample.id])).stdout;
  expect(alone).toMatch(/^# p, on a sample of 50 rows[^]*Accuracy on a sample/);
  expect((await assay(folder, ['compare', full.id, sample.id])).stdout).toContain(
    'a sample of 50 rows of data.csv',
  );
});

test('mistakes that come from a sample say so', async () => {
  const folder = folderWith('data.csv');
  await evalJson(folder, ['--sample']);
  const note =
    'data.csv has no finished run of all its rows, so these are only the mistakes in a sample of 50 rows.';
  expect((await evalJson(folder, ['--mistakes'])).warnings).toContain(note);
  await evalJson(folder);
  expect((await evalJson(folder, ['--mistakes'])).warnings).not.toContain(note);
});

test('two parts of one file have their own names, histories and rankings', async () => {
  const folder = folderWith(
    '[{ file: data.csv, where: { lang: en } }, { file: data.csv, where: { lang: de } }]',
  );
  const { stdout } = await assay(folder, ['eval', 'p.prompty']);
  expect(stdout).toMatch(/on data\.csv \(lang: en\)[^]*on data\.csv \(lang: de\)/);
  expect(stdout).not.toContain('last run');
  const { runs } = JSON.parse((await assay(folder, ['runs', '--json'])).stdout) as { runs: RunJson[] };
  expect(runs.map(({ dataset }) => dataset).sort()).toEqual(['data.csv (lang: de)', 'data.csv (lang: en)']);
  const report = await assay(folder, ['report', ...runs.map(({ id }) => id)]);
  expect(report.stdout.match(/Accuracy on data\.csv \(lang: ..\)/g)).toHaveLength(2);
});
