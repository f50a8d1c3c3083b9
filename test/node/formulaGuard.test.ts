import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { diskFiles } from '../../src/node/files';
import { writeTable } from '../../src/node/outputs/writeTable';
import { scratchFolder } from '../support/scratch';

async function written(texts: string[], name = 's.csv', columns = ['text', 'label']) {
  const file = path.join(scratchFolder(), name);
  const rows = texts.map((text) => [text, '']);
  await writeTable({ file, inputs: [] }, { columns, jsonColumns: [], wantsMark: false, rows });
  return file;
}

const tableIn = (file: string) => diskFiles('/').readTable({ file, label: ['label'] }, undefined);
const textsIn = async (file: string) => (await tableIn(file)).records.map(({ cells }) => cells[0]);

test('only what a spreadsheet would run is guarded', async () => {
  const run = ['=1+1', '+A1', '-5 degrees', '@bob', ' =x', '\t=x', '-2+3'];
  const left = ['+', '-', '=', '--', '+/-', '-1', '+1.5e3', '-5%', '\tword', "'=y", 'a=b'];
  expect(readFileSync(await written([...run, ...left]), 'utf8')).toBe(
    `text,label\n${[...run.map((text) => `'${text}`), ...left].map((text) => `${text},\n`).join('')}`,
  );
});

test('whatever is written reads back, in any format', async () => {
  const start = fc.constantFrom('', "'", "''", '=', "'=", "''=", '-', "'-", '@', ' +');
  const end = fc.constantFrom('a', '5 b', '1', '007', '1.50', '_x000D_', 'a\x1b\x9b\uFFFD', 'a\r\nb ');
  await fc.assert(
    fc.asyncProperty(
      fc.array(
        fc.tuple(start, end).map((parts) => parts.join('')),
        { minLength: 1, maxLength: 20 },
      ),
      fc.constantFrom('s.csv', 's.tsv', 's.xlsx', 's.jsonl'),
      async (texts, name) => {
        const { columns, records } = await tableIn(await written(texts, name, ['@text', 'label']));
        expect([columns[0], ...records.map(({ cells }) => cells[0])]).toEqual(['@text', ...texts]);
      },
    ),
    { seed: 1, numRuns: 200 },
  );
});

const texts = ['-5 degrees', "'=typed so", 'mild', 'warm', 'hot'];

test('a sample is still known once it is filled in, sorted or cut short, and under another name', async () => {
  const file = await written(texts);
  const lines = readFileSync(file, 'utf8').trimEnd().split('\n');
  const [header, ...rows] = lines.map((line) => line.replace(',', ';').replace(/;$/, ';cold'));
  const save = (to: string, some: string[]) => {
    writeFileSync(to, `\uFEFF${[header!, ...some].join('\r\n')}\r\n`);
    return textsIn(to);
  };
  expect(await save(path.join(scratchFolder(), 'gold.csv'), rows)).toEqual(texts);
  expect(await save(file, rows.toReversed())).toEqual(texts.toReversed());
  expect(await save(file, rows.slice(0, 2))).toEqual(texts.slice(0, 2));
});

test("any other file keeps its ', also where it has replaced one of Assay's", async () => {
  const file = await written(texts);
  const other = ["'-5 degrees", 'rain', 'snow', 'hail'];
  for (const to of [path.join(path.dirname(file), 'other.csv'), file]) {
    writeFileSync(to, `text,label\n${other.map((text) => `${text},\n`).join('')}`);
    expect(await textsIn(to)).toEqual(other);
  }
});
