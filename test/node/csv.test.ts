import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { stringify } from 'csv-stringify/sync';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { locateById } from '../../src/core/correction/locate';
import type { DatasetSettings } from '../../src/core/settings/datasetSchema';
import { readCsv } from '../../src/node/datasets/csv';
import { diskFiles } from '../../src/node/files';
import { outsideFile } from '../support/outsideFiles';
import { planOf } from '../support/prompts';
import { scratchFolder } from '../support/scratch';

const readFile = (file: string, settings?: Partial<DatasetSettings>) =>
  diskFiles('/').readTable({ file, label: ['label'], ...settings }, undefined);
const read = (content: string | Uint8Array, settings?: Partial<DatasetSettings>) =>
  readFile(path.join(scratchFolder({ 'd.csv': content }), 'd.csv'), settings);

describe('a file as people save it gives the same rows as a clean one', () => {
  const clean = 'text,label\n"café, 5"" wide",a\n"two\nlines",b\nplain,a\n';
  const rows = async (data: string | Uint8Array, set?: string[]) =>
    (await planOf({ data, set })).rows.map(({ id, gold }) => [id, gold]);
  test.each<[string, string | Uint8Array, string[]?]>([
    ['CRLF', clean.replaceAll('\n', '\r\n')],
    ['CR', clean.replaceAll('\n', '\r')],
    ['a byte-order mark', `\uFEFF${clean}`],
    ['UTF-16', Buffer.from(`\uFEFF${clean}`, 'utf16le')],
    ['a stated encoding', Buffer.from(clean, 'latin1'), ['data.encoding=windows-1252']],
    ['semicolons', 'text;label\n"café, 5"" wide";a\n"two\nlines";b\nplain;a'],
    ['tabs and a stray quote', 'text\tlabel\ncafé, 5" wide\ta\n"two\nlines"\tb\nplain\ta\n'],
    ["Excel's sep line", `sep=,\n${clean}`],
    ['a title', `Survey export,\n\n${clean}`],
    ['empty rows', `\n${clean.replace('plain', ',\n\nplain')},\n`],
    ['padded headers and labels', clean.replace('text,label', ' Text , LABEL').replace(',b', ', b ')],
    ['a space after each comma', 'label, text\na, "café, 5"" wide"\nb, "two\nlines"\na, plain'],
    ['trailing delimiters', clean.replace(/(label|,a|,b)\n/g, '$1,\n')],
    ['no header', clean.replace('text,label\n', ''), ['data.columns=[text, label]']],
    ['a header that data.columns repeats', clean, ['data.columns=[Text, label]']],
    ['the header again, where two files were joined', clean.replace('plain', '\uFEFFText,Label\nplain')],
    [
      'an index saved twice',
      ',Unnamed: 0,text,label\n0,0,"café, 5"" wide",a\n1,1,"two\nlines",b\n2,2,plain,a',
    ],
    ['notes above the header', `Export,2024\nBy,team\n${clean}`, ['data.header=3']],
    [
      'two columns of one name, renamed',
      clean.replace('text,label', 'x,x'),
      ['data.header=1', 'data.columns=[text, label]'],
    ],
  ])('%s', async (_, data, set) => {
    expect(await rows(data, set)).toEqual(await rows(clean));
  });
});

test('two stray quotes do not make one cell of several rows', async () => {
  const { records } = await read('text\tlabel\n"so bad\ty\nfine\tx\nhe is 6"\ty\nok\tx\n');
  expect(records.map(({ cells }) => cells[0])).toEqual(['"so bad', 'fine', 'he is 6"', 'ok']);
});

test('quotes that open and never close do not swallow rows', async () => {
  const { records } = await read('text\tlabel\n"so good\t1\nfine\t1\nthe "worst" film\t0\n');
  expect(records.map(({ cells }) => cells[0])).toEqual(['"so good', 'fine', 'the "worst" film']);
});

test.each<[string, string | Uint8Array, RegExp]>([
  [
    'a ragged row',
    'text,label\n"a\nb",x\nc,d,y\ne,z\n',
    /d\.csv:4:1: This row has 3 cells, but the header on line 1 has 2/,
  ],
  ['a short row', 'text,label\na,x\nb\nc,y\n', /d\.csv:3:1: This row has 1 cell/],
  ['an unclosed quote', 'text,label\n"a, b",x\n"c,y\nd,z\n', /d\.csv:3:1: A quote opens a cell here/],
  ['two columns of one name', 'text,text,label\na,b,c\n', /d\.csv:1:1: Two columns are named "text"/],
  [
    'no header',
    'what a fine film,1\nnot for me,0\nso good,1\ngreat,1\n',
    /d\.csv:1:1: This looks like a row.*data\.columns/,
  ],
  [
    'a huge cell',
    `text,label\na,x\n${'b'.repeat(5_000_001)},y\n`,
    /d\.csv:3:1: A cell .* 5,000,000 characters/,
  ],
  ['too many rows', `text\n${'a\n'.repeat(1_100_000)}`, /more than 1,048,576 rows/],
  ['another encoding', Buffer.from('text,label\na,x\ncafé,y\n', 'latin1'), /d\.csv:3:1: .*data\.encoding/],
  ['UTF-16 without a mark', Buffer.from('text,label\na,x\n', 'utf16le'), /data\.encoding/],
])('%s is refused with its line', async (_, content, message) => {
  await expect(read(content)).rejects.toThrow(message);
});

test('any written table reads back, with the right lines', () => {
  const cell = fc
    .array(fc.constantFrom('a', 'é', '😀', ',', ';', '"', ' ', '\n', '\r\n', '\t'))
    .map((all) => `x${all.join('')}`);
  const table = fc.array(fc.tuple(cell, cell, cell), { minLength: 1, maxLength: 8 });
  fc.assert(
    fc.property(
      table,
      fc.constantFrom(',', ';', '\t'),
      fc.constantFrom('\n', '\r\n'),
      (rows, delimiter, end) => {
        const write = (part: string[][]) =>
          stringify(part, { delimiter, record_delimiter: end, quoted_match: /\n/ });
        const all = [['a', 'b', 'c'], ...rows];
        const lineAfter = (count: number) => write(all.slice(0, count)).split('\n').length;
        expect(readCsv(write(all), { file: 'd.csv', label: ['a'] }).records).toEqual(
          rows.map((cells, i) => ({ cells, line: lineAfter(i + 1), lastLine: lineAfter(i + 2) - 1 })),
        );
      },
    ),
    { seed: 1, numRuns: 500 },
  );
});

test('a row is found again after rows were inserted above it, saved or not', async () => {
  const data = 'text,label\nfirst,a\n"two\r\nlines",b\n';
  const { header, rows } = await planOf({ data });
  const { id, line } = rows.find(({ gold }) => gold === 'b')!;
  const settings = header.settings.data;
  const locate = async (text: string) => {
    const files = diskFiles('/', { unsaved: new Map([[settings.file, text]]) });
    return locateById(await files.readTable(settings, undefined), { data: settings, id, line });
  };
  expect(await locate(data.replace('\n', '\n"new\n\nrow",a\n'))).toMatchObject({ line: 6, lastLine: 7 });
  expect(await locate(data.replace('two', 'other'))).toBe('gone');
});

const formats = outsideFile('formats');

describe.skipIf(!formats)("other people's files", () => {
  test.each<[string, number, string[]?]>([
    ['as-saved/imdb-no-header-stray-quotes.tsv', 1000, ['text', 'label']],
    ['../data/sexism/a2_test.csv', 300],
    ['../data/sexism/demonstrations.csv', 1000],
    ['../data/exist/test.json', 312],
    ['../data/exist/validation.json', 726],
    ['../data/payees/sample.csv', 250],
    ['../data/relevance/judgments.jsonl', 314],
    ['../data/banking77/test.csv', 3080],
    ['../data/snips/intents.csv', 700],
    ['as-saved/reviews-utf16.csv', 1500],
    ['as-saved/korean-bom.csv', 362],
    ['as-saved/clickbait-unnamed-index.csv', 2000],
    ['../data/tweets/fifa_world_cup_2022_tweets.csv', 22_524],
    ['../data/banking77/train.csv', 10_003],
    ['../data/payees/unlabelled.csv', 16_793],
  ])('%s has %i rows', async (name, rows, columns) => {
    expect((await readFile(path.join(formats!, name), { columns })).records).toHaveLength(rows);
  });

  test("csv-spectrum's cases match", async () => {
    const folder = path.join(formats!, 'csv-spectrum');
    const names = readdirSync(folder).filter((name) => name.endsWith('.csv'));
    expect(names).toHaveLength(11);
    for (const name of names) {
      const { columns, records } = await readFile(path.join(folder, name));
      const objects = records.map(({ cells }) =>
        Object.fromEntries(columns.map((column, i) => [column, cells[i]])),
      );
      expect(objects).toEqual(
        JSON.parse(readFileSync(path.join(folder, name.replace('.csv', '.json')), 'utf8')),
      );
    }
  });
});
