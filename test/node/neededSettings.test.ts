import path from 'node:path';
import { describe, expect, test } from 'vitest';
import writeWorkbook from 'write-excel-file/node';
import { neededDataSetting } from '../../src/core/data/neededSetting';
import { diagnosticsIn } from '../../src/core/diagnostics';
import { planLabelling } from '../../src/core/labelling/planLabelling';
import { planRuns } from '../../src/core/plans/plan';
import { parseOverride } from '../../src/core/settings/overrides';
import { diskFiles } from '../../src/node/files';
import { promptText, reviews } from '../support/prompts';
import { scratchFolder } from '../support/scratch';

type Content = string | Uint8Array;

const grid = [
  ['text', 'label'],
  ['fine', 'good'],
];
const twoSheets = writeWorkbook(['One', 'Two'].map((sheet) => ({ sheet, data: grid }))).toBuffer();
const lines = (count: number, line: (i: number) => string) =>
  Array.from({ length: count }, (_, i) => `${line(i)}\n`).join('');

async function settingNeededBy(name: string, content: Content, set: string[] = []) {
  const folder = scratchFolder({ [name]: content });
  const [file, text] = [path.join(folder, 'p.prompty'), promptText(`data: ${name}`)];
  const { diagnostics } = await planRuns(
    { file, text, overrides: set.map(parseOverride) },
    diskFiles(folder),
  );
  expect(diagnostics[0]?.severity).toBe('error');
  return { key: neededDataSetting(diagnostics[0]!.detail), message: diagnostics[0]!.message };
}

describe("a dataset's fault names the setting that its message puts first", () => {
  test.each<[string, key: string, name: string, Content | Promise<Content>, set?: string[]]>([
    ['This is not utf-8', 'encoding', 'd.csv', Buffer.from('text,label\ncafé,a\n', 'latin1')],
    ['cannot be "latin"', 'encoding', 'd.csv', reviews, ['data.encoding=latin']],
    ['a NUL character', 'encoding', 'd.csv', Buffer.from(reviews, 'utf16le')],
    ['the header on line 1 has', 'delimiter', 'd.csv', `${reviews}one,two,three\n`],
    ['data.columns names 3', 'columns', 'd.csv', reviews, ['data.columns=[a, b, c]']],
    ['looks like a row', 'columns', 'd.csv', lines(8, (i) => `this is text ${i},good`)],
    ['Two columns are named', 'columns', 'd.csv', 'text,text,label\na,b,c\n'],
    ['could be one text', 'columns', 'd.txt', lines(12, (i) => `this is text ${i}, good`)],
    ['without names', 'columns', 'd.json', '[["a", "b"], ["c", "d"]]'],
    ['data.columns names 1', 'columns', 'd.json', '[["a", "b"]]', ['data.columns=[text]']],
    ['where no row starts', 'header', 'd.csv', reviews, ['data.header=40']],
    ['must be a whole number', 'header', 'd.csv', reviews, ['data.header=top']],
    [
      'Only the first row',
      'header',
      'd.csv',
      reviews,
      ['data.columns=[body, kind]', 'data.label=kind', 'data.inputs.text=body'],
    ],
    ['There are rows under', 'sheet', 'd.json', '{"train": [{}], "test": [{}]}'],
    ['There is no key', 'sheet', 'd.json', '{"train": [{}]}', ['data.sheet=rows']],
    ['holds no rows', 'sheet', 'd.json', '{"train": [{}], "n": 1}', ['data.sheet=n']],
    [
      'holds no row.',
      'sheet',
      'd.json',
      '{"x": {"text": "a", "label": "b"}, "y": {"text": "c", "label": "d"}, "n": 1}',
    ],
    ['rows in the sheets', 'sheet', 'd.xlsx', twoSheets],
    ['There is no sheet', 'sheet', 'd.xlsx', twoSheets, ['data.sheet=Three']],
    ['unclear whether', 'label', 'd.json', '{"a": {"c": "1", "d": "2"}, "b": {"c": "3", "d": "4"}}'],
    ['has no column "label"', 'label', 'd.csv', 'text,kind\na,b\n'],
    ['names a column twice', 'label', 'd.csv', reviews, ['data.label=[label, label]']],
    ['has a gold label', 'label', 'd.csv', 'text,label\na,\n'],
    ['is an object', 'label', 'd.csv', 'text,label\na,{"b": 1}\n'],
  ])('%s: data.%s', async (said, key, name, content, set) => {
    const found = await settingNeededBy(name, await content, set);
    expect(found.message).toContain(said);
    expect(found.key).toBe(key);
  });
});

test("a setting that is only part of a file's name is not needed", async () => {
  expect(await settingNeededBy('data.labelled.csv', 'text,label\n')).toEqual({
    key: undefined,
    message: expect.stringContaining('data.labelled.csv has no rows') as string,
  });
});

test.each([
  ['none of the columns', 'first,second\na,b\n', 'columns'],
  ['only the gold column', 'body,label\na,\n', undefined],
])('a file to label that has %s', async (_, content, key) => {
  const folder = scratchFolder({ 'data.csv': reviews, 'new.csv': content });
  const input = { file: path.join(folder, 'p.prompty'), text: promptText(), overrides: [] };
  const faults = await planLabelling(input, 'new.csv', diskFiles(folder)).then(() => [], diagnosticsIn);
  expect(faults[0]?.message).toContain('has no column "text"');
  expect(neededDataSetting(faults[0]!.detail)).toBe(key);
});
