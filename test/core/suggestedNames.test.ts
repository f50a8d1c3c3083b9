import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { checkFile } from '../../src/core/authoring/check';
import { fixesFor } from '../../src/core/authoring/fixes';
import { faultsOf } from '../../src/core/diagnostics';
import { parseOverride } from '../../src/core/settings/overrides';
import { readSettings } from '../../src/core/settings/read';
import { allSettings, anyName } from '../../src/core/settings/reference';
import { mapOf } from '../../src/core/settings/tree';
import { diskFiles } from '../../src/node/files';
import { promptText, reviews } from '../support/prompts';
import { scratchFolder } from '../support/scratch';

const longName = 'how much did you enjoy the film that you saw most recently at the cinema';

/** The first diagnostic of a text, and the fixes that it gives without its message. */
async function firstFault(text: string, name = 'p.prompty') {
  const folder = scratchFolder({
    'data.csv': reviews,
    'long.csv': `text,${longName}\na,good\nb,bad\n`,
    'rows.json': '{"train": [{"text": "a", "label": "good"}]}',
    'guide.txt': 'Be fair.',
    'response_format.json': '{"type": "json_object"}',
    'a.prompty': promptText(),
  });
  const file = path.join(folder, name);
  const diagnostic = (await checkFile({ file, text, overrides: [] }, diskFiles(folder))).diagnostics[0]!;
  return { ...diagnostic, fixes: fixesFor({ ...diagnostic, message: '' }, file, text) };
}

const withBody = (body: string) => promptText(undefined, body);
const withSetting = (setting: string) => promptText(`data: data.csv\n${setting}`);
const withData = (setting: string) => promptText(`data: { file: data.csv, ${setting} }`);
const withInput = (input: string, body: string) =>
  withBody(body).replace('metadata:', `inputs:\n  ${input}\nmetadata:`);

describe('a suggested name is a field, from which the quick fix is made', () => {
  test.each<[kind: string, text: string, typed: string, meant: string, file?: string]>([
    ['a variable', withBody('{{ txet }}'), 'txet', 'text'],
    ["a row's column", withBody('{{ row.txet }}'), 'txet', 'text'],
    ['a tag', withBody('{% if text %}a{% endfi %}'), 'endfi', 'endif'],
    ['a filter', withBody('{{ text | uper }}'), 'uper', 'upper'],
    ["a filter's argument", withBody('{{ text | truncate(lenght=2) }}'), 'lenght', 'length'],
    ["a loop's field", withBody('{% for one in labels %}{{ loop.idnex }}{% endfor %}'), 'idnex', 'index'],
    ['the section', promptText().replace('assay:', 'asay:'), 'asay', 'assay'],
    ['a setting', withSetting('postive: good'), 'postive', 'positive'],
    ["a dataset's setting", withData('limt: 2'), 'limt', 'limit'],
    [
      "a setting of the examples' file",
      withSetting('examples: { from: { fiel: data.csv } }'),
      'fiel',
      'file',
    ],
    ['a choice', withSetting('answer: { mode: scoer }'), 'scoer', 'score'],
    ['a choice in a list', withData('clean: [ursl]'), 'ursl', 'urls'],
    ['a file', promptText('data: dta.csv'), 'dta.csv', 'data.csv'],
    ['a column', withData('label: lable'), 'lable', 'label'],
    ['a value to keep', withData('where: { label: godo }'), 'godo', 'good'],
    ['a label', withSetting('positive: godo'), 'godo', 'good'],
    ["a study's setting", 'prompts: [a.prompty]\nmodles: [a/b]\n', 'modles', 'models', 's.assay.yaml'],
    [
      'a name that the message cuts short',
      promptText(`data: { file: long.csv, label: ${longName}s }`),
      `${longName}s`,
      longName,
    ],
  ])('%s', async (_, text, typed, meant, file) => {
    const { message, detail, fixes } = await firstFault(text, file);
    expect(message).toContain(`Did you mean "${meant.slice(0, 50)}`);
    expect(detail).toMatchObject({ meant });
    expect(fixes[0]).toMatchObject({ text: text.replace(typed, meant), isPreferred: true });
  });
});

test.each([
  ['a key of a JSON file', promptText('data: { file: rows.json, sheet: trian }'), 'train'],
  ['a gold value', withSetting('labels: [good, bda]'), 'bda'],
])('%s has its suggestion too, though its place is in the dataset', async (_, text, meant) => {
  expect((await firstFault(text)).detail).toMatchObject({ meant });
});

test.each([
  ['a variable', withInput('guide: { default: "${file:giude.txt}" }', '{{ guide }} {{ text }}'), 'guide.txt'],
  [
    'a parameter',
    promptText(
      undefined,
      undefined,
      '{ id: m, url: "http://localhost/v1", parameters: { response_format: "${file:response_format.jsn}" } }',
    ),
    'response_format.json',
  ],
])('%s is not renamed after the file that it should have included', async (_, text, meant) => {
  const { detail, fixes } = await firstFault(text);
  expect(detail).toMatchObject({ cause: { meant } });
  expect(fixes).toEqual([]);
});

test('every setting is suggested for a typo of its own name', () => {
  for (const [key] of allSettings().filter(([name]) => !name.endsWith(anyName))) {
    const overrides = [parseOverride(`${key}${key.at(-1)!}=x`)];
    const [fault] = faultsOf(() => readSettings(mapOf([]), overrides));
    expect(fault?.detail, key).toEqual({ code: 'unknownName', meant: key.split('.').at(-1) });
  }
});

test.each<[string[], object]>([
  [[], { code: 'noData' }],
  [['data.label=gold'], { code: 'noData' }],
  [['data.file=[a, b]'], { code: 'needsSetting', setting: 'data.file' }],
  [['data=a.csv', 'data.header=top'], { code: 'needsSetting', setting: 'data.header' }],
])('only settings that name no file ask for a dataset: %j', (given, detail) => {
  const faults = faultsOf(() => readSettings(mapOf([]), given.map(parseOverride)));
  expect(faults).toMatchObject([{ detail }]);
});
