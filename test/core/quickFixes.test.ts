import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { checkFile, checkLengths } from '../../src/core/authoring/check';
import { soundFixesFor } from '../../src/core/authoring/soundFixes';
import type { TokenCounter } from '../../src/core/authoring/tokens';
import { formatDiagnostic } from '../../src/core/diagnostics';
import { diskFiles } from '../../src/node/files';
import { promptText, reviews } from '../support/prompts';
import { scratchFolder } from '../support/scratch';

const wordsIn = (text: string) => text.split(/\s+/).filter(Boolean).length;
const byWords: TokenCounter = ({ prompts, texts }) =>
  Promise.resolve({
    isClassifier: false,
    prompts: prompts.map((messages) => wordsIn(messages.map(({ content }) => content).join(' '))),
    texts: texts.map(wordsIn),
    shared: 0,
    room: 60,
  });

function workspace(files: Record<string, string> = {}, name = 'p.prompty') {
  const folder = scratchFolder({
    'data.csv': reviews,
    'train.csv': 'text,label\nfun,good\ngrim,bad\n',
    ...files,
  });
  const [file, disk] = [path.join(folder, name), diskFiles(folder)];
  return async (text: string, countTokens = byWords) => {
    const { diagnostics, lengths } = await checkFile({ file, text, overrides: [] }, disk);
    const all = [...diagnostics, ...(await checkLengths(lengths, countTokens))];
    const input = { file, text, overrides: [] };
    const fixes = (
      await Promise.all(all.map((diagnostic) => soundFixesFor({ input, diagnostic }, disk)))
    ).flat();
    return {
      messages: all.map((one) => formatDiagnostic(one, (named) => path.basename(named))),
      fixes: new Map(fixes.map((fix) => [fix.title, 'text' in fix ? fix.text : fix.asks])),
    };
  };
}

const odd = { 'data.csv': 'Odd Name,kind\na,good\nb,bad\n' };
const advice = 'Think it over. '.repeat(8).trim();
const labelled = (labels: string) => promptText(`data: data.csv\nlabels:${labels}`);

describe('a quick fix leaves no error, and changes only what it must', () => {
  test.each<
    [detail: string, text: string, title: string, from: string, to: string, files?: Record<string, string>]
  >([
    ['Unknown variable "txet"', promptText(undefined, '{{ txet }}'), 'Change to "text"', 'txet', 'text'],
    [
      'Unknown variable "tweet"',
      promptText(undefined, '{{ tweet }}'),
      'Take it from the column "text", with data.inputs',
      'data: data.csv',
      'data: { file: data.csv, inputs: { tweet: text } }',
    ],
    [
      'Unknown variable "x"',
      promptText('data: { file: data.csv, label: kind }', '{{ x }}'),
      'Change to "Odd Name"',
      '{{ x',
      '{{ row["Odd Name"]',
      odd,
    ],
    [
      'no column "OddName"',
      promptText('data: { file: data.csv, label: kind }', '{{ row.OddName }}'),
      'Change to "Odd Name"',
      '.OddName',
      '["Odd Name"]',
      odd,
    ],
    [
      'no column "label"',
      promptText(undefined, '{{ row["Odd Name"] }}'),
      'Change to "kind"',
      'data: data.csv',
      'data: { file: data.csv, label: kind }',
      odd,
    ],
    [
      'no column "lable"',
      promptText('data:\n  file: data.csv\n  label: lable'),
      'Change to "label"',
      'lable',
      'label',
    ],
    [
      'Unknown setting "limt"',
      promptText('data: { file: data.csv, limt: 4 }'),
      'Change to "limit"',
      'limt',
      'limit',
    ],
    [
      'cannot be "url"',
      promptText('data: { file: data.csv, clean: [url] }'),
      'Change to "urls"',
      '[url]',
      '[urls]',
    ],
    ['There is no file', promptText('data: ./dta.csv'), 'Change to "data.csv"', 'dta', 'data'],
    ['Unknown filter', promptText(undefined, '{{ text | uper }}'), 'Change to "upper"', 'uper', 'upper'],
    [
      'the gold column',
      promptText(undefined, '{{ text }}{{ label | upper }}'),
      'Remove it',
      '{{ label | upper }}',
      '',
    ],
    [
      'reads nothing',
      promptText(undefined, 'Judge it.'),
      'Show the model the column "text"',
      'Judge it.',
      'Judge it.\nuser:\n{{ text }}',
    ],
    ['"bad", here', labelled(' [good] # mine'), 'Add "bad" to labels', '[good]', '[good, bad]'],
    ['"bad", here', labelled('\n  - good # mine'), 'Add "bad" to labels', '# mine', '# mine\n      - bad'],
    ['"bad", here', labelled('\n  good: Yes'), 'Add "bad" to labels', 'Yes', 'Yes\n      bad: bad'],
    [
      '"godo" is not',
      labelled(' [good, bad]'),
      'Count "godo" as "good"',
      'data: data.csv',
      'data: { file: data.csv, relabel: { godo: good } }',
      { 'data.csv': `${reviews}odd,godo\n` },
    ],
    [
      '"?" is not',
      labelled(' [good, bad]'),
      'Skip the rows with "?"',
      'data: data.csv',
      'data: { file: data.csv, relabel: { "?": "" } }',
      { 'data.csv': `${reviews}odd,?\n` },
    ],
    [
      'share the answer',
      labelled(' { good: Fine, bad: Fine }'),
      'Let "bad" be its own answer',
      'bad: Fine',
      'bad: bad',
    ],
    ['warning: No row', labelled(' [good, meh, bad]'), 'Remove the label "meh"', 'meh, ', ''],
    ['warning: No row', labelled(' { good: a, bad: b, meh: c }'), 'Remove the label "meh"', ', meh: c', ''],
    [
      'warning: No row',
      labelled('\n  - meh\n  - good\n  - bad'),
      'Remove the label "meh"',
      '      - meh\n',
      '',
    ],
    [
      'does not use the examples',
      promptText('data: data.csv\nexamples:\n  from: train.csv'),
      'Remove the examples setting',
      '    examples:\n      from: train.csv\n',
      '',
    ],
    [
      'does not use the examples',
      promptText(
        'data: data.csv\nexamples: { from: train.csv, perLabel: 1 }',
        'user:\nIs {{ text }} {{ labels[0] }}?',
      ),
      'Show the examples as earlier turns',
      'user:',
      '{% for example in examples %}\nuser:\nIs {{ example.text }} {{ labels[0] }}?\nassistant:\n{{ example.expected }}\n{% endfor %}\nuser:',
    ],
    [
      '9:1: hint: Fixed text',
      promptText(undefined, `user:\nReview: {{ text }}\n${advice}`),
      'Move it before the row',
      `Review: {{ text }}\n${advice}`,
      `${advice}\nReview: {{ text }}`,
    ],
  ])('%s', async (detail, text, title, from, to, files) => {
    const check = workspace(files);
    const { messages, fixes } = await check(text);
    expect(messages).toEqual([expect.stringContaining(detail)]);
    expect(fixes.get(title)).toBe(text.replace(from, to));
    expect((await check(fixes.get(title)!)).messages).toEqual([]);
  });

  test("in a study, a dataset keeps the prompt's settings, and the others are let be", async () => {
    const prompt = promptText('data: { file: data.csv, relabel: { fine: good } }\nlabels: [good, bad]');
    const check = workspace({ 'p.prompty': prompt, 'b.csv': `${reviews}a,fine\nb,?\n` }, 's.assay.yaml');
    const { fixes } = await check('prompts: [p.prompty]\ndata: [data.csv, b.csv]\n');
    expect(fixes.get('Skip the rows with "?"')).toContain(
      '[data.csv, { file: b.csv, relabel: { fine: good, "?": "" } }]',
    );
  });

  test.each(['examples', 'learn'])("a bare %s.from keeps the data's settings", async (source) => {
    const rows = 'text,team\none,good\ntwo,bad\nthree,good\nfour,bad\n';
    const check = workspace({ 'own.csv': 'text,team\na,good\nb,bad\n', 'b.csv': `${rows}five,?\n` });
    const settings = `data: { file: own.csv, label: team }\nlabels: [good, bad]\n${source}: { from: b.csv }`;
    const { fixes } = await check(promptText(settings));
    expect(fixes.get('Skip the rows with "?"')).toContain(
      'from: { file: b.csv, label: team, relabel: { "?": "" } }',
    );
  });

  test('a fix is offered though it brings another error to light', async () => {
    const check = workspace({ 'b.csv': `${reviews}b,?\n`, 'c.csv': `${reviews}c,?\n` });
    const titles = async (text: string) => [...(await check(text)).fixes.keys()];
    expect(await titles(promptText('data: [b.csv, c.csv]\nlabels: [good, bad]'))).toHaveLength(4);
    expect(await titles(promptText('data: b.csv\nlabels: [good, bad]', undefined, 'gpt-4'))).toHaveLength(4);
  });

  test('in a study, and in a file with other line ends', async () => {
    const check = workspace({ 'p.prompty': promptText() }, 's.assay.yaml');
    const { fixes } = await check('prompts: [p.prompty]\r\nvary: { data.limt: [2, 4] }\r\n');
    expect([...fixes.values()]).toEqual(['prompts: [p.prompty]\nvary: { data.limit: [2, 4] }\n']);
  });
});

test('a missing dataset or model is asked for, and is no error in a file that is not written for Assay', async () => {
  const check = workspace();
  expect([...(await check(promptText('labels: [a, b]'))).fixes.values()]).toEqual(['data']);
  expect([...(await check(promptText(undefined, undefined, 'gpt-4'))).fixes.values()]).toEqual(['model']);
  expect((await check('user:\n{{ anything }}')).messages).toEqual([
    expect.stringContaining('hint: Only the syntax is checked'),
  ]);
  expect((await check(promptText('model: other/model'))).messages).toEqual([
    expect.stringContaining('hint: Only the syntax is checked'),
  ]);
});

test('fixed text is priced by the tokenizer, or else estimated, and a short cue is let be', async () => {
  const check = workspace();
  const late = promptText(undefined, `user:\n{{ text }}\n${advice}`);
  expect((await check(late)).messages[0]).toContain('costs 24 tokens');
  expect((await check(late, () => Promise.resolve(undefined))).messages[0]).toContain(
    'costs about 30 tokens',
  );
  expect((await check(promptText(undefined, `user:\n${advice}\n{{ text }}\nAnswer:`))).messages).toEqual([]);
});

test('rows that are too long for the model are named', async () => {
  const check = workspace({
    'data.csv': `${reviews}${'word '.repeat(60)},good\n${'word '.repeat(61)},bad\n${'word '.repeat(70)},bad\n`,
  });
  expect((await check(promptText())).messages).toEqual([
    expect.stringContaining(
      'p.prompty:2:8: warning: The row on line 8 of data.csv will fail: it comes to 70 tokens, and this model has room for 60. So will at least 1 other.',
    ),
  ]);
});

test('a key of relabel that misses its value by a typo stops the run', async () => {
  const messages = async (relabel: string, more = '') =>
    (
      await workspace({ 'data.csv': reviews + more })(
        promptText(`data: { file: data.csv, relabel: { ${relabel} } }`),
      )
    ).messages;
  expect(await messages('godo: liked')).toEqual([
    expect.stringContaining(':38: No row has the gold value "godo". Did you mean "good"?'),
  ]);
  expect(await messages('goody: liked, 9: ""', 'fine,Goody\n')).toEqual([]);
});
