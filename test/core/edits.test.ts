import path from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { checkFile, checkLengths } from '../../src/core/authoring/check';
import { soundFixesFor } from '../../src/core/authoring/soundFixes';
import { isError } from '../../src/core/diagnostics';
import { withLocalModel } from '../../src/core/prompt/modelEdit';
import { parsePrompt } from '../../src/core/prompt/prompty';
import { withSecretsOf, withoutSecrets } from '../../src/core/prompt/secrets';
import { withData, withFrontMatter } from '../../src/core/prompt/settingEdit';
import { applyOverrides } from '../../src/core/settings/overrides';
import { entriesOf, mapOf, treeOf, type Tree } from '../../src/core/settings/tree';
import { withSettingsOfRun } from '../../src/core/studies/useRun';
import { diskFiles } from '../../src/node/files';
import { studyHeaders } from '../support/prompts';
import { scratchFolder } from '../support/scratch';
import { dice, laidOut, notesIn, type Data, type Dice } from '../support/yamlLayouts';

// Every edit by Assay changes what its title says and nothing else, keeps comments, and leaves no new error.

const rows = (name: string, more = '') =>
  `text,lang,kind,guess,label\n${Array.from({ length: 44 }, (_, i) => `${name} No ${i},${i % 4 < 2 ? 'en' : 'de'},${i % 2 ? 'k1,good,good' : 'k2,bad,bad'}\n`).join('')}${more}`;
const folder = scratchFolder({
  'data.csv': rows('row'),
  'other.csv': rows('other'),
  'train.csv': rows('example'),
  'stray.csv': rows('stray', 'odd one,de,k1,good,meh\n'),
  'typo.csv': rows('typo', 'odd one,en,k1,good,godo\n'),
  'named.csv': rows('named').replace('label', 'team'),
  'reviewed.csv':
    'text,label,answer\na,good,accept\nb,bad,accept\nc,bad,reject\nd,good,accept\ne,bad,accept\n',
  'sheets.json': JSON.stringify({
    dev: ['good', 'bad'].map((label) => ({ text: label, label })),
    test: ['good', 'bad'].map((label) => ({ text: label, label })),
  }),
});
const [file, files] = [path.join(folder, 'p.prompty'), diskFiles(folder)];

const row = '{# the row #}\nuser:\n{{ text }}';
const loop = (shown: string, answer = 'example.expected') =>
  `{% for example in examples %}\nuser:\n{{ ${shown} }}\nassistant:\n{{ ${answer} }}\n{% endfor %}\n${row}`;
const advice = 'Think it over with care. '.repeat(6).trim();
const labels = ['good', 'bad'];

interface Prompt {
  settings?: Record<string, Data>;
  body?: string;
  top?: Record<string, Data>;
}

function textOf({ settings, body = row, top }: Prompt, roll: Dice): string {
  const assay = {
    data: 'data.csv',
    ...settings,
    ...(roll(2) && !top?.model && { answer: { calibrate: 'none' } }),
  };
  const yaml = laidOut({ name: 'p', model: 'some/model', ...top, metadata: { assay, tags: ['mine'] } }, roll);
  return `---\n${yaml}---\n${body}\n`;
}

/** Everything that a file says, by dotted key, with shorthands written out. */
function factsIn(text: string): Map<string, string> {
  const { frontMatter, settings, bodyStart } = parsePrompt(file, text).prompt;
  const flat = (tree: Tree, key: string): [string, string][] => {
    if ('text' in tree)
      return tree.kind === 'null' ? [] : [[key.replace(/^examples\.from$/, '$&.file'), tree.text]];
    const children = tree.kind === 'list' ? [...tree.items.entries()] : [...tree.entries];
    return children.flatMap(([name, child]) => flat(child, key ? `${key}.${name}` : String(name)));
  };
  const isOthers = ([key]: [string, string]) =>
    !/^file\.(metadata\.assay|model$|model\.(id|weights|device|revision|url|timeout)$)/.test(key);
  return new Map([
    ...flat(applyOverrides(settings, []), ''),
    ...flat(mapOf(entriesOf(frontMatter)), 'file').filter(isOthers),
    ['template', text.slice(bodyStart)],
  ]);
}

async function diagnosticsOf(text: string) {
  const { diagnostics, lengths } = await checkFile({ file, text, overrides: [] }, files);
  return [...diagnostics, ...(await checkLengths(lengths, () => Promise.resolve(undefined)))];
}

/** `may` matches the keys that the edit may change. */
async function expectSound(before: string, after: string, may: RegExp) {
  const [was, is] = [factsIn(before), factsIn(after)];
  const changed = [...new Set([...was.keys(), ...is.keys()])].filter((key) => was.get(key) !== is.get(key));
  const both = `${before}\n${after}`;
  expect(changed, both).not.toEqual([]);
  expect(
    changed.filter((key) => !may.test(key)),
    both,
  ).toEqual([]);
  expect(notesIn(after), both).toEqual(notesIn(before));
  expect((await diagnosticsOf(after)).filter(isError), both).toEqual([]);
}

function inEveryLayout(prompt: Prompt, check: (text: string) => Promise<void>) {
  const property = fc.asyncProperty(dice, (newDice) => check(textOf(prompt, newDice())));
  return fc.assert(property, { seed: 1, numRuns: 4, endOnFailure: true });
}

const template = /^template$/;
const relabels = (dataset: string, may = new RegExp(`^${dataset}\\.relabel\\.meh$`)) => ({
  'Count "meh" as "good"': may,
  'Count "meh" as "bad"': may,
  'Skip the rows with "meh"': may,
});
const addsMeh = { 'Add "meh" to labels': /^labels\.(2|meh)$/ };
const toColumns = (may: RegExp, title: (name: string) => string, names = ['text', 'lang', 'kind', 'guess']) =>
  Object.fromEntries(names.map((name) => [title(name), may]));

describe('quick fixes', () => {
  test.each<[string, Prompt, Record<string, RegExp>]>([
    [
      'a mistyped variable',
      { body: 'user:\n{{ txet }}' },
      {
        'Change to "text"': template,
        'Take it from the column "text", with data.inputs': /^data\.0\.inputs\.txet$/,
      },
    ],
    [
      'an unknown variable',
      { body: 'user:\n{{ tweet }}' },
      {
        ...toColumns(template, (name) => `Change to "${name}"`),
        ...toColumns(
          /^data\.0\.inputs\.tweet$/,
          (name) => `Take it from the column "${name}", with data.inputs`,
        ),
      },
    ],
    ['a mistyped filter', { body: 'user:\n{{ text | uper }}' }, { 'Change to "upper"': template }],
    [
      'a mistyped setting',
      { settings: { data: { file: 'data.csv', limt: '9' } } },
      { 'Change to "limit"': /^data\.0\.limi?t$/ },
    ],
    [
      'a mistyped file',
      { settings: { data: ['data.csv', 'othr.csv'] } },
      { 'Change to "other.csv"': /^data\.1\.file$/ },
    ],
    [
      'a mistyped column of where',
      { settings: { data: { file: 'data.csv', where: { lagn: ['en', 'de'] } } } },
      { 'Change to "lang"': /^data\.0\.where\.la/ },
    ],
    [
      'a value of where that no row has',
      { settings: { data: { file: 'data.csv', where: { lang: ['en', 'fr'] } } } },
      { 'Remove "fr" from the list': /^data\.0\.where\.lang\.1$/ },
    ],
    [
      'a second dataset with another gold column',
      { settings: { data: ['data.csv', 'named.csv'], labels } },
      toColumns(/^data\.1\.label$/, (name) => `Change to "${name}"`, ['guess', 'team']),
    ],
    [
      'examples with another gold column',
      { settings: { examples: 'named.csv' }, body: loop('example.text') },
      toColumns(/^examples\.from\.label$/, (name) => `Change to "${name}"`, ['guess', 'team']),
    ],
    ['gold in the template', { body: `${row} {{ row.label | upper }}` }, { 'Remove it': template }],
    [
      'gold in a condition',
      { body: `${row}\n{% if label == "good" %}{# hint #}Nice.{% endif %}` },
      { 'Remove it, with its block': template },
    ],
    ['gold alone', { body: 'user:\n{{ label }}' }, toColumns(template, (name) => `Change to "${name}"`)],
    [
      'gold among the examples',
      { settings: { examples: 'train.csv' }, body: loop('example.text', 'label') },
      { 'Change to example.expected': template },
    ],
    [
      'the row among the examples',
      { settings: { examples: 'train.csv' }, body: loop('text') },
      { 'Change to example.text': template },
    ],
    [
      'gold by another name',
      { body: `${row} {{ kind }}` },
      { 'Let the model read "kind", with data.text': /^data\.0\.text/ },
    ],
    [
      'a prompt that reads nothing',
      { body: 'user:\nJudge it.\nassistant:' },
      toColumns(template, (name) => `Show the model the column "${name}"`),
    ],
    [
      'a role with its text',
      { body: `system: Be brief\n${row}` },
      { 'Move the text to the next line': template, 'Keep it as text': template },
    ],
    ['a stray brace', { body: `${row}{# note #}}` }, { 'Remove it': template }],
    ['late text', { body: `${row}\n${advice} {# why #}\nAnswer:` }, { 'Move it before the row': template }],
    [
      'unused examples',
      { settings: { examples: { from: 'train.csv', perLabel: '1' } } },
      { 'Show the examples as earlier turns': template, 'Remove the examples setting': /^examples\./ },
    ],
    [
      'turned-down labels in the examples',
      { settings: { examples: 'reviewed.csv', data: { file: 'data.csv' } }, body: `${row} {{ lang }}` },
      { 'Leave out the labels that were turned down': /^examples\.from\.where\.answer$/ },
    ],
    [
      'stray gold in the second dataset',
      { settings: { data: ['data.csv', 'stray.csv'], labels } },
      { ...relabels('data.1'), ...addsMeh },
    ],
    [
      'stray gold in one part of a file',
      {
        settings: {
          data: ['en', 'de'].map((lang) => ({ file: 'stray.csv', where: { lang } })),
          labels: { good: 'yes', bad: 'no' },
        },
      },
      { ...relabels('data.1'), ...addsMeh },
    ],
    [
      'stray gold in the examples',
      { settings: { examples: { from: { file: 'stray.csv' } }, labels }, body: loop('example.text') },
      relabels('examples.from'),
    ],
    [
      "stray gold in examples that take the data's settings",
      {
        settings: { data: { file: 'data.csv', clean: 'urls', limit: '9' }, examples: 'stray.csv' },
        body: loop('example.text'),
      },
      relabels('', /^examples\.from\.(relabel\.meh|clean)$/),
    ],
    [
      'stray gold that has no examples',
      { settings: { data: 'stray.csv', examples: 'train.csv', labels }, body: loop('example.text') },
      relabels('data.0'),
    ],
    [
      'doubtful gold',
      { settings: { data: ['data.csv', 'typo.csv'] } },
      toColumns(/^data\.1\.relabel\.godo$/, (title) => title, [
        'Count "godo" as "good"',
        'Treat "godo" as no label',
        'Keep "godo" as a label',
      ]),
    ],
    [
      'a mistyped key of relabel',
      { settings: { data: { file: 'data.csv', relabel: { goood: 'liked' } } } },
      {
        'Change to "good"': /^data\.0\.relabel\./,
        'Remove "goood" from data.relabel': /^data\.0\.relabel\.goood$/,
      },
    ],
    [
      'a header that is read as a row',
      { settings: { data: { file: 'data.csv', columns: ['text', 'a', 'b', 'c', 'label'] } } },
      {
        'Take line 1 as the header': /^data\.0\.header$/,
        'Keep "label" as a label, and list the labels': /^labels\./,
      },
    ],
    [
      'predictions that can be read in two ways',
      {
        settings: { data: { file: 'data.csv', relabel: { good: 'bad', bad: 'good' } } },
        top: { model: { column: 'guess' } },
      },
      {
        'Read the predictions as gold is read': /^(file\.)?model\.relabel$/,
        'Read the predictions as labels': /^(file\.)?model\.relabel$/,
      },
    ],
    [
      'rows under several keys',
      { settings: { data: ['data.csv', 'sheets.json'] } },
      toColumns(/^data\.1\.sheet$/, (name) => `Read the rows in "${name}"`, ['dev', 'test']),
    ],
    [
      'an unused label',
      { settings: { labels: [...labels, 'meh'] } },
      { 'Remove the label "meh"': /^labels\.2$/ },
    ],
    [
      'an unused label that a setting needs',
      { settings: { labels: [...labels, 'meh'], positive: 'meh' } },
      {},
    ],
    [
      'a label that only one dataset lacks',
      { settings: { labels: [...labels, 'meh'], data: ['data.csv', 'stray.csv'] } },
      {},
    ],
    [
      'a shared answer',
      { settings: { labels: { good: 'bad', bad: 'bad' } } },
      { 'Let "good" be its own answer': /^labels\.good$/ },
    ],
  ])('%s', (_, prompt, offered) =>
    inEveryLayout(prompt, async (text) => {
      const [diagnostic] = await diagnosticsOf(text);
      const fixes = await soundFixesFor(
        { input: { file, text, overrides: [] }, diagnostic: diagnostic! },
        files,
      );
      expect(fixes.map(({ title }) => title).sort(), `${diagnostic!.message}\n${text}`).toEqual(
        Object.keys(offered).sort(),
      );
      for (const fix of fixes) if ('text' in fix) await expectSound(text, fix.text, offered[fix.title]!);
    }),
  );
});

describe('commands', () => {
  const server = { id: 'llama', url: 'http://localhost/v1', timeout: '9' };
  const foreign = { id: 'gpt-4', api: 'chat', configuration: { type: 'azure', api_key: 'secret' } };

  test.each<[Prompt]>([
    [{}],
    [{ top: { model: null } }],
    [{ top: { model: { id: 'old/one', revision: 'v1', weights: 'int4' } } }],
    [{ top: { model: server } }],
    [{ top: { model: foreign } }],
    [{ top: { model: foreign }, settings: { model: { column: 'guess' } } }],
  ])('Choose Model, in %j', (prompt) =>
    inEveryLayout(prompt, (text) =>
      expectSound(
        text,
        withFrontMatter(file, text, (yaml) => withLocalModel(yaml, 'new/one')),
        /^model\.(id|revision|url|timeout|column)$/,
      ),
    ),
  );

  test.each<Data>([null, { limit: '9' }])('choosing a dataset, for data: %j', (data) =>
    inEveryLayout({ settings: { data } }, (text) =>
      expectSound(
        text,
        withFrontMatter(file, text, (yaml) => withData(yaml, treeOf({ file: 'named.csv', label: 'team' }))),
        /^data\.0\.(file|label)$/,
      ),
    ),
  );

  test("Restore Prompt gives the run's text, with the file's key", () =>
    inEveryLayout({ top: { model: foreign }, settings: { model: 'some/model' } }, (text) => {
      expect(withSecretsOf(text, withoutSecrets(text))).toBe(text);
      return Promise.resolve();
    }));

  test.each<[study: string, may: RegExp]>([
    ['data: { limit: 8 }\nvary: { examples.perLabel: [1, 3] }', /^examples\.perLabel$/],
    ['data.limit: 8\nvary: { data.clean: [urls, lowercase] }', /^data\.\d\.clean$/],
    [
      'data: { file: stray.csv, where: { lang: en } }\nvary: { answer.maxTokens: [5, 9] }',
      /^answer\.maxTokens$/,
    ],
    ['models: [new/one, { id: new/two, weights: int4 }]', /^model\.(id|weights)$/],
    ['vary: { model.weights: [int4, float32], examples.seed: [1, 2] }', /^(model\.weights|examples\.seed)$/],
  ])("a study's Use, for %j", (study, may) => {
    const settings = {
      data: ['data.csv', { file: 'other.csv', limit: '20' }],
      examples: 'train.csv',
      labels,
    };
    return inEveryLayout(
      { settings, top: { model: { id: 'old/one', device: 'cpu' } }, body: loop('example.text') },
      async (text) => {
        const header = (await studyHeaders(folder, study, text)).at(-1)!;
        const used = withSettingsOfRun(header, text, files).text;
        await expectSound(text, used, may);
        expect(withSettingsOfRun(header, used, files).text).toBe(used);
      },
    );
  });
});
