import { expect, test } from 'vitest';
import { broughtUpToDate } from '../../src/core/studies/quantization';
import { withSettingsOfRun } from '../../src/core/studies/useRun';
import { diskFiles } from '../../src/node/files';
import { promptText, reviews, studyHeaders } from '../support/prompts';
import { scratchFolder } from '../support/scratch';

const parts = `text,lang,label\n${['en', 'de'].map((lang) => `fine @a,${lang},good\ngrim @b,${lang},bad\n`).join('')}`;
const folder = scratchFolder({
  'data.csv': reviews,
  'sub/other.csv': 'text,label\nfun,good\ngrim,bad\n',
  'parts.csv': parts,
});
const use = (...[header, text]: [Parameters<typeof withSettingsOfRun>[0] | undefined, string]) =>
  withSettingsOfRun(header!, text, diskFiles(folder));

test("the study's trial limit is not written, and is named as a difference", async () => {
  const text = promptText();
  const [same, other] = await studyHeaders(
    folder,
    'data: { limit: 2 }\nmodels: [some/model, other/model]',
    text,
  );
  expect(use(same, text)).toEqual({ text, differing: ['data.limit'] });
  expect(use(other, text).text).toBe(text.replace('some/model', 'other/model'));
});

test.each([
  'models: [some/model, { baseline: majority }]\nexamples: sub/other.csv',
  'models: [some/model, { id: other/model, weights: int4 }]',
  'vary: { answer: [{ calibrate: batch }, { maxTokens: 5 }] }',
  'vary: { labels.good: [yes, fine], labels.bad: [no] }',
  'vary: { data.limit: [null, 2] }',
])("each line's settings are written over another's, for %j", async (study) => {
  const text = promptText();
  const headers = await studyHeaders(folder, study, text);
  for (const [first, second] of [headers, headers.toReversed()]) {
    const edited = use(first, text).text;
    const after = use(second, edited);
    expect(after.text).not.toBe(edited);
    expect(after.differing.filter((key) => key !== 'examples.from')).toEqual([]);
  }
});

test('a setting that was edited since the study stays, and is named', async () => {
  const [header] = await studyHeaders(folder, 'models: [some/model]', promptText());
  const text = promptText('data: data.csv\npositive: good');
  expect(use(header, text)).toEqual({ text, differing: ['positive'] });
});

test('a line changes only its own part of a file', async () => {
  const text = promptText(
    'data:\n  - { file: parts.csv, where: { lang: en } }\n  - { file: parts.csv, where: { lang: de } }',
  );
  const headers = await studyHeaders(folder, 'vary: { data.clean: [mentions] }', text);
  expect(use(headers[1], text)).toEqual({
    text: text.replace('de } }', 'de }, clean: mentions }'),
    differing: [],
  });
});

test("a study's datasets never replace the prompt's", async () => {
  const text = promptText();
  const headers = await studyHeaders(folder, 'vary: { data.file: [parts.csv, sub/other.csv] }', text);
  expect(use(headers[1], text)).toEqual({ text, differing: ['data.file'] });
});

test("a prompt with no data gets the study's, without its limit", async () => {
  const text = 'user:\n{{ text }}\n';
  const [header] = await studyHeaders(folder, 'model: a/b\ndata: { file: sub/other.csv, limit: 2 }', text);
  expect(use(header, text).text).toBe(
    `---\nmetadata:\n  assay:\n    data:\n      file: sub/other.csv\nmodel: a/b\n---\n${text}`,
  );
});

test('Check Quantization keeps what was added to its study', () => {
  const study = 'name: Old # mine\ndata: { limit: 100, clean: urls }\npositive: a\n';
  expect(broughtUpToDate(study, 'name: New\ndata: { limit: 50 }\n')).toBe(
    study.replace('Old', 'New').replace('100', '50'),
  );
});
