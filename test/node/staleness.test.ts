import { appendFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { planRuns } from '../../src/core/plans/plan';
import type { RunHeader } from '../../src/core/runs/run';
import { describeStaleness } from '../../src/core/runs/staleness';
import { diskFiles } from '../../src/node/files';
import { stalenessOf } from '../../src/node/staleness';
import { promptText, reviews } from '../support/prompts';
import { scratchFolder } from '../support/scratch';

test.each<[string, (text: string) => Buffer]>([
  ['utf-8', (text) => Buffer.from(`\uFEFF${text}`)],
  ['utf-16le', (text) => Buffer.from(`\uFEFF${text}`, 'utf16le')],
  ['windows-1252', (text) => Buffer.from(text, 'latin1')],
])('a run on unsaved rows is current once they are saved as %s', async (encoding, saved) => {
  const text = promptText(`data: { file: data.csv, encoding: ${encoding} }`);
  const folder = scratchFolder({ 'p.prompty': text, 'data.csv': reviews });
  const [data, edited] = [path.join(folder, 'data.csv'), `${reviews}café,good\n`];
  const { plans } = await planRuns(
    { file: path.join(folder, 'p.prompty'), text, overrides: [] },
    diskFiles(folder, { unsaved: new Map([[data, edited]]) }),
  );
  const header = plans[0]!.header as RunHeader;
  writeFileSync(data, saved(edited));
  expect(await stalenessOf([{ header }])).toBeUndefined();
  writeFileSync(data, saved(`${edited}more,bad\n`));
  expect(await stalenessOf([{ header }])).toEqual({ role: 'source', file: data, isMissing: false });
});

test.each([
  ['p.prompty', 'prompt', 'the prompt'],
  ['data.csv', 'source', 'data.csv'],
])('an edit of %s is told from its loss', async (name, role, subject) => {
  const text = promptText();
  const folder = scratchFolder({ 'p.prompty': text, 'data.csv': reviews });
  const input = { file: path.join(folder, 'p.prompty'), text, overrides: [] };
  const header = (await planRuns(input, diskFiles(folder))).plans[0]!.header as RunHeader;
  const file = path.join(folder, name);
  appendFileSync(file, 'more,bad\n');
  const edited = await stalenessOf([{ header }]);
  rmSync(file);
  const lost = await stalenessOf([{ header }]);
  expect([edited, lost]).toEqual([false, true].map((isMissing) => ({ role, file, isMissing })));
  expect([edited!, lost!].map(describeStaleness)).toEqual([
    `${subject} has changed`,
    `${subject} was moved or deleted`,
  ]);
});
