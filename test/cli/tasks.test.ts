import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { stringify } from 'csv-stringify/sync';
import { describe, expect, test } from 'vitest';
import type { RunJson } from '../../src/cli/json';
import { assay, evalJson } from '../support/cli';
import { promptText } from '../support/prompts';
import { referenceModel } from '../support/reference';
import { scratchFolder } from '../support/scratch';

const things = {
  food: ['soup', 'pizza', 'bread', 'cheese'],
  travel: ['flight', 'train', 'airport', 'luggage'],
};
const verdicts = [
  ['was awful', 'was awful and cost too much'],
  ['was fine', 'was fine but cost too much'],
  ['was the best', 'was the best but cost too much'],
];
const rows = Object.entries(things)
  .flatMap(([team, own]) =>
    own.flatMap((thing) =>
      verdicts.flatMap((pair, grade) =>
        pair.map((verdict, isDear) => ({
          text: `The ${thing} ${verdict}`,
          team,
          grade: String(grade),
          tags: [team === 'food' ? 'food' : [], isDear ? 'price' : []].flat().join(';') || '[]',
        })),
      ),
    ),
  )
  .map((row, i) => ({
    ...row,
    text: i % 4 ? `${row.text}, order A-${100 + i}` : row.text,
    order: i % 4 ? `A-${100 + i}` : '',
    part: ['train', 'train', 'dev', 'train', 'test'][i % 5]!,
  }));
type Row = (typeof rows)[number];
const csvOf = (some: object[], columns?: string[]) => stringify(some, { header: true, columns });

const llama = JSON.stringify(referenceModel('llama'));
const parted = 'file: data.csv, split: { column: part }';
const project = (settings: string, files: Record<string, string> = {}) =>
  scratchFolder({
    'data.csv': csvOf(rows),
    'new.csv': csvOf(
      rows.filter(({ part }) => part === 'dev'),
      ['text'],
    ),
    'p.prompty': promptText(settings, undefined, llama),
    ...files,
  });
const linesOf = (folder: string, name: string) =>
  readFileSync(path.join(folder, name), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line) as Record<string, unknown>);

async function printed(folder: string, ...args: string[]): Promise<string> {
  const { status, stdout, stderr } = await assay(folder, args);
  expect(status, stderr).toBe(0);
  expect(stdout).not.toMatch(/\bundefined\b|NaN|\[object/);
  return stdout;
}

/** Evaluates the dev part, and checks that `label` then gives its rows the same answers. */
async function evaluatedAndLabelled(folder: string) {
  const run = await evalJson(folder, ['--rows', 'rows.jsonl']);
  const { stdout, stderr } = await assay(folder, [
    'label',
    'p.prompty',
    '--data',
    'new.csv',
    '--out',
    'out.jsonl',
  ]);
  const [judged, labelled] = [linesOf(folder, 'rows.jsonl'), linesOf(folder, 'out.jsonl')];
  expect(labelled.map(({ predicted }) => predicted ?? '')).toEqual(
    judged.map(({ predicted }) => predicted ?? ''),
  );
  return { run, judged, labelled, said: stdout + stderr };
}

test.each<[string, string[], string[], object]>([
  ['multiple', ['tags'], [], { task: 'multiple', labels: { food: { support: 24 }, price: { support: 24 } } }],
  ['graded', ['grade'], [], { task: 'graded' }],
  ['text', ['order'], ['--label', 'order'], { task: 'text' }],
  [
    'fields',
    ['team', 'order', 'tags'],
    ['--label', 'team', '--label', 'order', '--label', 'tags'],
    { fields: { team: { task: 'single' }, order: { task: 'text' }, tags: { task: 'multiple' } } },
  ],
])('init recognises %s, and writes a prompt that runs', async (_, columns, flags, figures) => {
  const folder = scratchFolder({ 'data.csv': csvOf(rows, ['text', ...columns]) });
  await printed(
    folder,
    'init',
    'data.csv',
    '--out',
    'p.prompty',
    '--model',
    referenceModel('llama'),
    ...flags,
  );
  const run = await evalJson(folder, ['--set', 'data.split=null', '--set', 'examples=null']);
  expect(run).toMatchObject({ failed: 0, withoutGold: 0, ...figures });
});

test('init recognises a column for each label', async () => {
  const marked = rows.map(({ text, tags, grade }) => ({
    text,
    food: Number(tags.includes('food')),
    price: Number(tags.includes('price')),
    angry: Number(grade === '0'),
  }));
  const folder = scratchFolder({ 'data.csv': csvOf(marked) });
  await printed(folder, 'init', 'data.csv', '--out', 'p.prompty', '--model', referenceModel('llama'));
  expect(readFileSync(path.join(folder, 'p.prompty'), 'utf8')).toMatch(/task: multiple/);
  await printed(folder, 'check', 'p.prompty');
});

test("a label's share in a dataset is of the rows, which may have several", async () => {
  const folder = project('data: { file: data.csv, label: tags }\ntask: multiple');
  expect(await printed(folder, 'data', 'p.prompty')).toMatch(/^price +24 +50\.0%/m);
});

const kinds = [
  { task: 'multiple', label: 'tags', shows: 'Micro F1', gold: (row: Row) => row.tags },
  { task: 'graded', label: 'grade', shows: 'Spearman', gold: (row: Row) => row.grade },
  { task: 'text', label: 'order', shows: 'The right value', gold: (row: Row) => row.order },
  {
    task: 'fields',
    shows: 'grade: By label',
    gold: ({ team, grade }: Row) => JSON.stringify({ team, grade }),
  },
];

describe.each(kinds)('task: $task', ({ task, label, shows, gold }) => {
  const settingsWith = (data: string) =>
    label
      ? `data: { ${data}, label: ${label} }\ntask: ${task}`
      : `data: { ${data} }\nfields: { team: {}, grade: { task: graded } }`;

  test('is compared, ranked and reported', async () => {
    // The old column has the first row's answer everywhere, and the new one is right.
    const guessed = rows.map((row) => ({ ...row, old: gold(rows[0]!), new: gold(row) }));
    const alike = guessed.filter((row) => row.old === row.new).length;
    const folder = project(`${settingsWith('file: data.csv')}\nmodel: { column: old }`, {
      'data.csv': csvOf(guessed),
      's.assay.yaml': 'prompts: [p.prompty]\nmodels: [{ column: old }, { column: new }]',
    });
    const { runs, study } = JSON.parse(await printed(folder, 'eval', 's.assay.yaml', '--json')) as {
      runs: RunJson[];
      study: { id: string };
    };
    expect(runs).toMatchObject([{ task, accuracy: alike / 48 }, { accuracy: 1 }]);
    const ids = runs.map(({ id }) => id);
    expect(JSON.parse(await printed(folder, 'compare', ...ids, '--json'))).toMatchObject({
      fixed: 48 - alike,
      broke: 0,
      verdict: 'better',
    });
    expect(await printed(folder, 'compare', ...ids)).toContain('Better');
    expect(await printed(folder, 'eval', 'p.prompty')).toMatch(new RegExp(shows, 'i'));
    for (const format of ['md', 'html', 'latex'])
      expect(await printed(folder, 'report', ids[0]!, '--format', format)).toMatch(new RegExp(shows, 'i'));
    const mistakes = await printed(folder, 'report', ids[0]!, '--format', 'csv');
    expect(mistakes.trim().split('\n')).toHaveLength(1 + 48 - alike);
    expect(await printed(folder, 'report', study.id)).toContain('100.0%');
  });

  test('is labelled by a local model as it is evaluated', async () => {
    const folder = project(
      settingsWith(parted) + (task === 'text' ? '\nanswer: { pattern: "(.)", maxTokens: 4 }' : ''),
    );
    const { run } = await evaluatedAndLabelled(folder);
    if (task !== 'text') expect(run).toMatchObject({ rows: 10, failed: 0, unparsed: 0 });
    if (task === 'fields') expect(run.validJson).toBe(1);
  });

  test.each(['learn: true', 'model: { baseline: tfidf }'])(
    'with %s, learns or says why it cannot',
    async (how) => {
      const folder = project(`${settingsWith(parted)}\n${how}`);
      if (task === 'text')
        expect(await assay(folder, ['eval', 'p.prompty'])).toMatchObject({
          status: 2,
          stderr: expect.stringMatching(/^p.prompty:\d+.*(text|labels)/) as string,
        });
      else {
        const { run } = await evaluatedAndLabelled(folder);
        expect(run.accuracy).toBeGreaterThan(run.majority!.share);
      }
    },
  );
});

test.each(['team', 'tags'])('reasoning about %s is never unparsed, and has probabilities', async (label) => {
  const task = label === 'tags' ? 'multiple' : 'single';
  const folder = project(`data: { ${parted}, label: ${label} }\ntask: ${task}\nanswer: { reason: 5 }`);
  const { run, judged } = await evaluatedAndLabelled(folder);
  expect(run).toMatchObject({ rows: 10, unparsed: 0, failed: 0 });
  for (const row of judged)
    expect(row).toMatchObject({
      output: expect.any(String) as string,
      probabilities: { food: expect.any(Number) as number },
    });
  expect(await evalJson(folder)).toMatchObject({ computed: 0, labels: run.labels });
});

test.each(['', 'learn: true'])(
  'with %j, a fitted threshold is the same whatever the judged gold, on the test part and in labelling',
  async (learn) => {
    const folder = project(
      `data: { ${parted}, label: tags }\ntask: multiple\nanswer: { threshold: { recall: 0.7 } }\n${learn}`,
    );
    const { thresholds } = (await evaluatedAndLabelled(folder)).run;
    expect(Object.keys(thresholds!)).toEqual(['food', 'price']);
    const changed = rows.map((row, i) => (row.part === 'train' ? row : { ...row, tags: rows[47 - i]!.tags }));
    writeFileSync(path.join(folder, 'data.csv'), csvOf(changed));
    expect((await evalJson(folder)).thresholds).toEqual(thresholds);
    expect((await evalJson(folder, ['--test'])).thresholds).toEqual(thresholds);
    writeFileSync(
      path.join(folder, 'other.csv'),
      csvOf(
        changed.filter(({ part }) => part !== 'train'),
        ['text', 'tags'],
      ),
    );
    expect((await evalJson(folder, ['--data', 'other.csv'])).thresholds).toEqual(thresholds);
  },
);

test('the share deferred is wherever the metric is, and labelling leaves the same rows for a person', async () => {
  const folder = project(`data: { ${parted}, label: tags }\ntask: multiple\nlearn: true`, {
    's.assay.yaml': 'prompts: [p.prompty]\nvary: { learn.seed: [0], metric: [accuracy] }',
  });
  const plain = await evalJson(folder, ['--rows', 'plain.jsonl']);
  const confidences = linesOf(folder, 'plain.jsonl')
    .map(({ confidence }) => confidence as number)
    .sort((a, b) => a - b);
  const file = path.join(folder, 'p.prompty');
  const below = ((confidences[2]! + confidences[3]!) / 2).toFixed(9);
  writeFileSync(
    file,
    readFileSync(file, 'utf8').replace('learn: true', `$&\n    unsure: { below: ${below} }`),
  );

  const { run, judged, labelled, said } = await evaluatedAndLabelled(folder);
  expect.soft(labelled.map(({ guess }) => guess)).toEqual(judged.map(({ guess }) => guess));
  expect(run).toMatchObject({ deferred: 3, deferredShare: 0.3 });
  expect(labelled.map(({ deferred }) => deferred)).toEqual(
    judged.map(({ outcome }) => outcome === 'deferred'),
  );
  expect(said).toMatch(/Labelled 7 of 10 rows.*3 are deferred/);
  for (const args of [
    ['eval', 'p.prompty'],
    ['eval', 's.assay.yaml'],
    ['runs'],
    ['runs', 'show', run.id],
    ['compare', plain.id, run.id],
    ['report', plain.id, run.id],
    ...['md', 'html', 'latex'].map((format) => ['report', run.id, '--format', format]),
  ])
    expect
      .soft(await printed(folder, ...args), args.join(' '))
      .toMatch(/deferred[^]{0,200}\b3(0(\.0)?\\?%| )|\b3(0(\.0)?\\?%| )[^]{0,200}deferred/i);
  expect((await assay(folder, ['eval', 'p.prompty', '--min', 'accuracy=0.75'])).status).toBe(1);
});
