import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { planRuns } from '../../src/core/plans/plan';
import type { RunHeader } from '../../src/core/runs/run';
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
  expect(await stalenessOf([{ header }])).toBe('data.csv has changed');
});
